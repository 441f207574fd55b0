//! Following: later trials stay near the earlier ones that did well.
//!
//! A stretch of trials whose scores add up to enough is steered. Fixed sweeps can score too, in three ways, and each
//! has its control. A grid or a sorted list repeats a pattern, so it scores as well with the results moved a few
//! places. Where the best trials are simply the most central, the sweep scores as well backwards, and its results do
//! not climb. Where ideas come one after another, the best one's family is as good from its first member on.
//!
//! The constants are set by simulation on benches/searches.py and benches/fixed_sweeps.py, to hold the false passes of
//! the first while keeping the passes of the second.

use super::fit::SAME;
use super::lineage::{Lineage, PARENTS, Score, TIE};
use super::sketch::{Sketch, dot};
use crate::runtime::error::Result;
use crate::runtime::parallel::Runner;

/// Fewer trials show nothing that chance does not.
const MIN_TRIALS: usize = 16;
/// Results are moved by up to this many places each way, which covers a grid's last parameter or two.
const MAX_SHIFT: usize = 32;
/// A rank-sum z, at the best place to cut the sweep, that shows later trials to be better than earlier ones.
const CLIMB: f64 = 2.8;
/// A long sweep that stands over this share as high backwards has central winners, and needs a steeper climb,
/// unless its leaders score this share of their need.
const CENTRAL_SHARE: f64 = 0.6;
const LEADER_HINT: f64 = 0.5;
const STEEP_CLIMB: f64 = 4.3;
const TRIALS_FOR_A_STEEP_CLIMB: usize = 100;
/// Without a climb, the standing must reach this share of its need. If it does backwards too, it must be that many times
/// as much forwards.
const NOTABLE_SHARE: f64 = 0.75;
const TIMES_BACKWARDS: f64 = 4.0;
/// A list was sorted if this share of its steps rise. Growth is worked out from two moments, so a few may not.
const SORTED_SHARE: f64 = 0.95;

impl Score {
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
    let (mut order, originals): (Vec<usize>, _) = ((0..sketch.trials()).collect(), originals(sketch));
    let strength = |trial: usize| sketch.strengths[originals[trial]];
    order.dedup_by(|trial, before| (strength(*trial) - strength(*before)).abs() <= TIE);
    let results = sorting_measure(sketch, &order).unwrap_or_else(|| order.iter().copied().map(strength).collect());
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

/// For each trial, the first that is the same but for a constant, such as a cost. It is the same point, tried again.
fn originals(sketch: &Sketch) -> Vec<usize> {
    let (mut originals, mut calmest_first): (Vec<usize>, Vec<usize>) = (0..sketch.trials()).map(|it| (it, it)).unzip();
    calmest_first.sort_unstable_by(|&a, &b| sketch.volatilities[a].total_cmp(&sketch.volatilities[b]));
    for alike in calmest_first.chunk_by_mut(|&a, &b| sketch.volatilities[b] <= sketch.volatilities[a] * (1.0 + TIE)) {
        alike.sort_unstable();
        for &trial in alike.iter().filter(|&&trial| dot(sketch.of(trial), sketch.of(alike[0])) > 1.0 - SAME) {
            originals[trial] = alike[0];
        }
    }
    originals
}

/// Each trial's mean or compound growth, if `order` was sorted on that.
///
/// On another measure than the one it was sorted by, a ranking looks like a noisy climb.
fn sorting_measure(sketch: &Sketch, order: &[usize]) -> Option<Vec<f64>> {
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
    [of_mean, of_growth].into_iter().find(is_sorted)
}

/// Whether the results climb or, as when a search starts afresh many times, it follows throughout and does not merely
/// have central winners.
fn shows_only_forwards(sketch: &Sketch, order: &[usize], forwards: &Lineage, runner: &Runner) -> Result<bool> {
    let standing = |lineage: &Lineage| lineage.best_stretch(Score::Standing, 0).0;
    let (rise, ahead) = (climb(&forwards.results), standing(forwards));
    let notable = NOTABLE_SHARE * Score::Standing.needed(sketch.trials());
    let follows_leaders = forwards.best_stretch(Score::Leader, 0).0 > LEADER_HINT * Score::Leader.needed(order.len());
    if rise > if follows_leaders || order.len() < TRIALS_FOR_A_STEEP_CLIMB { CLIMB } else { STEEP_CLIMB } {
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
    /// The first few of a family are often nearest to its best by chance, but not this many times as often as is needed.
    const MAX_LEADING: f64 = 1.5;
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
        && lineage.best_stretch(Score::Leader, 0).0 < MAX_LEADING * Score::Leader.needed(order.len())
        && adjacent as f64 >= MIN_ADJACENT_SHARE * family.len() as f64
        && results[best] - results[family[0]] < MAX_GAIN
        && climb(&family.iter().map(|&trial| results[trial]).collect::<Vec<_>>()) < MAX_CLIMB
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
