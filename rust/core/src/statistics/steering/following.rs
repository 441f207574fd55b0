//! Following: later trials stay near the earlier ones that did well.
//!
//! A trial's parents are the earlier trials most correlated with it. Each trial gets two scores from how well its
//! parents did, and a stretch of trials whose scores add up to enough is steered. Fixed sweeps can score too, in two
//! ways, and each has its control. A grid or a sorted list repeats a pattern, so it scores as well with the results
//! moved a few places. Where the best trials are simply the most central, the sweep scores as well backwards, and its
//! results do not climb.
//!
//! The constants are set by simulation on benches/searches.py and benches/fixed_sweeps.py, to hold the false passes of
//! the first while keeping the passes of the second.

use super::sketch::{Sketch, dot};
use crate::data::correlation::{products, row_start};
use crate::runtime::error::Result;
use crate::runtime::parallel::Runner;

/// Fewer trials show nothing that chance does not.
const MIN_TRIALS: usize = 16;
const PARENTS: usize = 3;
/// Parents are sought among the last one to two times this many trials, and the best before them.
const REACH: usize = 512;
/// A parent's result is compared with this many trials on each side of it.
const NEIGHBOURS: usize = 8;
/// Results are moved by up to this many places each way, which covers a grid's last parameter or two.
const MAX_SHIFT: usize = 32;
/// A rank-sum z, at the best place to cut the sweep, that shows later trials to be better than earlier ones.
const CLIMB: f64 = 2.8;
/// A long sweep that stands over this share as high backwards has central winners, and needs a steeper climb.
const CENTRAL_SHARE: f64 = 0.6;
const STEEP_CLIMB: f64 = 4.3;
const TRIALS_FOR_A_STEEP_CLIMB: usize = 100;
/// Without a climb, the standing must reach this share of its need. If it does backwards too, it must be that many times
/// as much forwards.
const NOTABLE_SHARE: f64 = 0.75;
const TIMES_BACKWARDS: f64 = 4.0;
/// A list was sorted if this share of its steps rise. Growth is worked out from two moments, so a few may not.
const SORTED_SHARE: f64 = 0.95;
/// Results closer than this are those of one trial, repeated.
const TIE: f64 = 1e-9;

/// What each trial is scored on.
#[derive(Clone, Copy)]
enum Score {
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

    /// By how much the total must beat those with the results moved. A short sweep has no room for a margin.
    fn margin(self, trials: usize) -> f64 {
        const FROM_TRIALS: usize = 30;
        const PER_TRIAL: f64 = 0.06;
        const MAX_MARGIN: f64 = 10.0;
        match self {
            Self::Standing => (PER_TRIAL * trials.saturating_sub(FROM_TRIALS) as f64).min(MAX_MARGIN),
            Self::Leader => 0.0,
        }
    }

    /// The total that a stretch needs. A longer sweep has more stretches that could reach it by chance.
    fn needed(self, trials: usize) -> f64 {
        const STANDING_PER_TRIAL: f64 = 0.13;
        const MAX_STANDING: f64 = 18.0;
        const LEADER_SCALE: f64 = 0.6;
        match self {
            Self::Standing => (STANDING_PER_TRIAL * trials as f64).min(MAX_STANDING),
            Self::Leader => LEADER_SCALE * (1.0 + libm::log(trials as f64)),
        }
    }
}

/// The trial at which steering began, if it shows.
pub fn onset(sketch: &Sketch, runner: &Runner) -> Result<Option<usize>> {
    // A trial that only repeats the one before adds nothing, and would water down those that do.
    let mut order: Vec<usize> = (0..sketch.trials()).collect();
    order.dedup_by(|trial, before| (sketch.strengths[*trial] - sketch.strengths[*before]).abs() <= TIE);
    let results = results(sketch, &order);
    let count = order.len();
    if count < MIN_TRIALS {
        return Ok(None);
    }
    let forwards = Lineage::new(sketch, &order, results, runner)?;
    let start_if_shown = |score: Score| {
        let ((total, start), reach) = (forwards.best_stretch(score, 0), MAX_SHIFT.min(count / 3) as isize);
        let mut moved = (-reach..=reach).filter(|&shift| shift != 0).map(|shift| forwards.best_stretch(score, shift).0);
        (total > score.needed(count) && moved.all(|rival| total > rival + score.margin(count))).then_some(start)
    };
    let Some(start) = [Score::Standing, Score::Leader].into_iter().filter_map(start_if_shown).min() else {
        return Ok(None);
    };
    if best_is_in_a_flat_block(sketch, &order, &forwards) || !shows_only_forwards(sketch, &order, &forwards, runner)? {
        return Ok(None);
    }
    // Steps that each improved on the last score nothing, but are part of the climb.
    let start = (PARENTS..start)
        .rfind(|&trial| forwards.leads_until[forwards.parents[trial][0]] < trial)
        .map_or(0, |it| it + 1);
    // Steering begins a little before it shows, and a handful of trials before that cannot show that they were free.
    Ok(Some(order[if start < MIN_TRIALS { 1 } else { start - PARENTS }]))
}

/// How each trial in `order` did: its t-statistic, unless the list was sorted on its mean or its compound growth.
///
/// On another measure than the one it was sorted by, a ranking looks like a noisy climb.
fn results(sketch: &Sketch, order: &[usize]) -> Vec<f64> {
    let largest = sketch.volatilities.iter().copied().fold(0.0, f64::max);
    let of_each = |measure: &dyn Fn(f64, f64) -> f64| -> Vec<f64> {
        order.iter().map(|&trial| measure(sketch.strengths[trial], sketch.volatilities[trial])).collect()
    };
    let is_sorted = |results: &Vec<f64>| {
        results.windows(2).filter(|pair| pair[0] <= pair[1]).count() as f64 >= SORTED_SHARE * (order.len() - 1) as f64
    };
    let of_mean = of_each(&|strength, volatility| strength * volatility / largest);
    let drag = (sketch.periods as f64).sqrt() / 2.0;
    let of_growth = of_each(&|strength, volatility| (strength - drag * volatility) * volatility / largest);
    [of_mean, of_growth].into_iter().find(is_sorted).unwrap_or_else(|| of_each(&|strength, _| strength))
}

/// Whether the results climb or, as when a search starts afresh many times, it follows throughout and does not merely
/// have central winners.
fn shows_only_forwards(sketch: &Sketch, order: &[usize], forwards: &Lineage, runner: &Runner) -> Result<bool> {
    let standing = |lineage: &Lineage| lineage.best_stretch(Score::Standing, 0).0;
    let (rise, ahead) = (climb(&forwards.results), standing(forwards));
    let notable = NOTABLE_SHARE * Score::Standing.needed(sketch.trials());
    if rise > if order.len() < TRIALS_FOR_A_STEEP_CLIMB { CLIMB } else { STEEP_CLIMB } {
        return Ok(true);
    }
    let (order, results): (Vec<_>, _) = order.iter().copied().zip(forwards.results.iter().copied()).rev().unzip();
    let backwards = standing(&Lineage::new(sketch, &order, results, runner)?);
    let is_one_sided = ahead > notable && (backwards <= notable || ahead > TIMES_BACKWARDS * backwards);
    Ok(is_one_sided || (rise > CLIMB && backwards <= CENTRAL_SHARE * ahead))
}

/// Whether the best trial's family came all together, after or among others, and did as well from its first member on.
///
/// A sweep of several ideas, one after another, steps up where the good one begins. Nothing was learnt there.
fn best_is_in_a_flat_block(sketch: &Sketch, order: &[usize], lineage: &Lineage) -> bool {
    const RELATED: f32 = 0.3;
    const MIN_MEMBERS: usize = 8;
    /// Sorting by name scatters a few members.
    const MIN_ADJACENT_SHARE: f64 = 0.75;
    const MAX_CLIMB: f64 = 2.5;
    const MAX_GAIN: f64 = 1.2;
    let (results, mut founders) = (&lineage.results, (0..order.len()).collect::<Vec<_>>());
    for (child, &[parent, ..]) in lineage.parents.iter().enumerate().skip(PARENTS) {
        if dot(sketch.of(order[child]), sketch.of(order[parent])) > RELATED {
            founders[child] = founders[parent];
        }
    }
    let best = (0..order.len()).max_by(|&a, &b| results[a].total_cmp(&results[b])).unwrap_or(0);
    let family: Vec<usize> = (0..order.len()).filter(|&trial| founders[trial] == founders[best]).collect();
    let adjacent = family.windows(2).filter(|pair| pair[1] == pair[0] + 1).count();
    // A founder that others come back to was chosen for its result.
    (MIN_MEMBERS..=order.len() / 2).contains(&family.len())
        && family[1] == family[0] + 1
        && adjacent as f64 >= MIN_ADJACENT_SHARE * family.len() as f64
        && results[best] - results[family[0]] < MAX_GAIN
        && climb(&family.iter().map(|&trial| results[trial]).collect::<Vec<_>>()) < MAX_CLIMB
}

/// The trials in some order, with their parents and how each did. All are indexed by place in that order.
struct Lineage {
    results: Vec<f64>,
    /// Nearest first.
    parents: Vec<[usize; PARENTS]>,
    /// Wins less losses, as a share, against the trials just before, and against the next 1, 2, … trials.
    against_earlier: Vec<f32>,
    against_later: Vec<[f32; NEIGHBOURS]>,
    /// The first later trial that is better, for a trial that is the best so far. Otherwise 0.
    leads_until: Vec<usize>,
}

impl Lineage {
    fn new(sketch: &Sketch, order: &[usize], results: Vec<f64>, runner: &Runner) -> Result<Self> {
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
    fn best_stretch(&self, score: Score, shift: isize) -> (f64, usize) {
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

/// The largest z, over every cut, of the rank-sum test that the trials after it did better than those before.
fn climb(results: &[f64]) -> f64 {
    let mut order: Vec<usize> = (0..results.len()).collect();
    order.sort_by(|&a, &b| results[a].total_cmp(&results[b]));
    let (count, mut centred_ranks, mut below) = (results.len() as f64, vec![0.0; results.len()], 0.0);
    for equals in order.chunk_by(|&a, &b| results[a] == results[b]) {
        equals.iter().for_each(|&trial| centred_ranks[trial] = below + (equals.len() as f64 - count) / 2.0);
        below += equals.len() as f64;
    }
    let (mut shortfall, mut largest) = (0.0, 0.0f64);
    for (before, rank) in (1..results.len()).map(|before| before as f64).zip(centred_ranks) {
        shortfall -= rank;
        largest = largest.max(shortfall / (before * (count - before) * (count + 1.0) / 12.0).sqrt());
    }
    largest
}
