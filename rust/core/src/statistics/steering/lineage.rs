//! Each trial's parents, which are the earlier trials most correlated with it, and its scores from how well they did.

use super::sketch::Sketch;
use crate::data::product::{products, row_start};
use crate::runtime::error::Result;
use crate::runtime::parallel::Runner;

pub const PARENTS: usize = 3;
/// Parents are sought among the last one to two times this many trials, and the best before them.
const REACH: usize = 512;
/// A parent's result is compared with this many trials on each side of it.
const NEIGHBOURS: usize = 8;
/// Results closer than this are those of one trial, repeated.
pub const TIE: f64 = 1e-9;

/// What each trial is scored on.
#[derive(Clone, Copy)]
pub enum Score {
    /// From −1 to 1: how its parents did against their neighbours in the order. It shows long, loose steering.
    Standing,
    /// 1 if its nearest parent is the best trial so far. It shows a short climb from a winner.
    Leader,
}

impl Score {
    /// What a trial of a fixed sweep may score on average, which is taken off each.
    fn allowance(self) -> f64 {
        match self {
            Self::Standing => 0.06,
            Self::Leader => 0.2,
        }
    }
}

/// The trials in some order, with their parents and how each did. All are indexed by place in that order.
pub struct Lineage {
    pub results: Vec<f64>,
    /// Nearest first.
    pub parents: Vec<[usize; PARENTS]>,
    /// Wins less losses, as a share, against the trials just before, and against the next 1, 2, … trials.
    against_earlier: Vec<f32>,
    against_later: Vec<[f32; NEIGHBOURS]>,
    /// The first later trial that is better, for a trial that is the best so far. Otherwise 0.
    pub leads_until: Vec<usize>,
}

impl Lineage {
    pub fn new(sketch: &Sketch, order: &[usize], results: Vec<f64>, runner: &Runner) -> Result<Self> {
        let count = order.len();
        let outcome = |one: usize, other: usize| {
            let lead = results[one] - results[other];
            f32::from(i8::from(lead > TIE) - i8::from(lead < -TIE))
        };
        let against_earlier = (0..count).map(|at| {
            let rivals = at.saturating_sub(NEIGHBOURS)..at;
            rivals.clone().map(|rival| outcome(at, rival)).sum::<f32>() / rivals.len().max(1) as f32
        });
        let against_later = (0..count).map(|at| {
            let mut balance = 0.0;
            std::array::from_fn(|step| {
                balance += outcome(at, (at + 1 + step).min(count - 1));
                balance / (step + 1) as f32
            })
        });
        let (mut leads_until, mut leaders) = (vec![0; count], vec![0]);
        for at in 1..count {
            let lead = outcome(at, leaders[0]);
            if lead > 0.0 {
                leaders.drain(..).for_each(|leader| leads_until[leader] = at);
            }
            if lead >= 0.0 {
                leaders.push(at);
            }
        }
        leaders.into_iter().for_each(|leader| leads_until[leader] = count);
        Ok(Self {
            parents: find_parents(sketch, order, &leads_until, runner)?,
            against_earlier: against_earlier.collect(),
            against_later: against_later.collect(),
            leads_until,
            results,
        })
    }

    /// A trial's score, with every result read from `shift` places further on.
    fn score(&self, score: Score, child: usize, shift: isize) -> f32 {
        // The very last trial says nothing, since a grid stays near it too. The first has nothing to be compared with.
        let shifted = |parent: usize| {
            let (between, place) = (child - parent - 1, parent.checked_add_signed(shift)?);
            (between > 0 && place > 0 && place + between.min(NEIGHBOURS) < self.parents.len())
                .then_some((place, between))
        };
        let parents = self.parents[child];
        match score {
            Score::Standing => {
                let both_sides = |(place, between): (usize, usize)| {
                    self.against_earlier[place] + self.against_later[place][between.min(NEIGHBOURS) - 1]
                };
                parents.into_iter().filter_map(shifted).map(both_sides).sum::<f32>() / (2 * PARENTS) as f32
            }
            Score::Leader => {
                // Moving onto a repeat of the same trial moves nothing.
                let is_moved =
                    |place: usize| shift == 0 || (self.results[place] - self.results[parents[0]]).abs() > TIE;
                let leads =
                    |(place, between): (usize, usize)| self.leads_until[place] > place + between && is_moved(place);
                f32::from(shifted(parents[0]).is_some_and(leads))
            }
        }
    }

    /// The largest total of any stretch of trials, each less the allowance, and the trial that it starts at.
    pub fn best_stretch(&self, score: Score, shift: isize) -> (f64, usize) {
        let (mut best, mut running) = ((0.0, PARENTS), (0.0, PARENTS));
        for child in PARENTS..self.parents.len() {
            running.0 += f64::from(self.score(score, child, shift)) - score.allowance();
            if running.0 < 0.0 {
                running = (0.0, child + 1);
            } else if running.0 > best.0 {
                best = running;
            }
        }
        best
    }
}

fn find_parents(
    sketch: &Sketch,
    order: &[usize],
    leads_until: &[usize],
    runner: &Runner,
) -> Result<Vec<[usize; PARENTS]>> {
    let count = order.len();
    // The first two spans are one piece of work, since the second reaches back over all of the first.
    let firsts = (0..count).step_by(REACH).filter(|&first| first != REACH).collect::<Vec<_>>();
    let nanoseconds = count * count.min(2 * REACH) * 2;
    let of_span = |first: usize| {
        let (from, to) = (first.saturating_sub(REACH), count.min(first.max(REACH) + REACH));
        let earlier_leader = (0..from).rfind(|&place| leads_until[place] > 0);
        let places: Vec<usize> = earlier_leader.into_iter().chain(from..to).collect();
        let vectors: Vec<&[f32]> = places.iter().map(|&place| &sketch.of(order[place])[..sketch.length]).collect();
        let nearest = nearest_earlier(&products(&vectors, runner)?, places.len(), places.len() - (to - first));
        Ok(nearest.into_iter().map(|parents| parents.map(|at| places[at])).collect::<Vec<_>>())
    };
    // A lone span shares its own product among the threads.
    match firsts[..] {
        [first] => of_span(first),
        _ => Ok(runner.map(firsts.into_iter(), nanoseconds, |(), first| of_span(first))?.concat()),
    }
}

/// For each item from `first` on, the earlier ones most correlated with it. Among equals, the later is nearer.
fn nearest_earlier(correlations: &[f32], count: usize, first: usize) -> Vec<[usize; PARENTS]> {
    const AT_ONCE: usize = 16;
    let mut nearest = vec![[(f32::NEG_INFINITY, 0); PARENTS]; count];
    let mut floors = vec![f32::NEG_INFINITY; count];
    // From the latest back, since the nearest are most often recent and then little else gets past them.
    for parent in (0..count - 1).rev() {
        let from = first.max(parent + 1);
        let row = &correlations[row_start(parent, count)..][from - parent - 1..count - parent - 1];
        let groups =
            row.chunks(AT_ONCE).zip(floors[from..].chunks_mut(AT_ONCE)).zip(nearest[from..].chunks_mut(AT_ONCE));
        for ((row, floors), nearest) in groups {
            if !row.iter().zip(&*floors).fold(false, |any, (value, floor)| any | (value > floor)) {
                continue;
            }
            for ((&value, floor), nearest) in
                row.iter().zip(floors).zip(nearest).filter(|((value, floor), _)| *value > *floor)
            {
                let mut rank = PARENTS - 1;
                while rank > 0 && value > nearest[rank - 1].0 {
                    nearest[rank] = nearest[rank - 1];
                    rank -= 1;
                }
                nearest[rank] = (value, parent);
                *floor = nearest[PARENTS - 1].0;
            }
        }
    }
    nearest[first..].iter().map(|parents| parents.map(|(_, parent)| parent)).collect()
}
