//! An allowance for dependence that reaches past the bootstrap's blocks.
//!
//! Blocks of L periods see only part of the long-run variance, and the bootstrap cannot know of the rest. So each
//! t-statistic is divided by the root of how much larger that variance could be. The constants are set by simulation,
//! to hold the false passes to their level at the least cost in power.

use crate::data::evidence::Evidence;
use crate::data::moments::Moments;
use crate::maths::serial::{MAX_AUTOCORRELATION, variance_ratio};
use crate::runtime::error::{Result, ensure};

/// With fewer, no allowance held the level on overlapping returns.
const MIN_INDEPENDENT_PERIODS: f64 = 10.0;
/// From this many periods on, dependence that matters shows in the sample.
const PERIODS_THAT_SHOW_DEPENDENCE: f64 = 1000.0;
/// The share of variance that a faint drift adds unseen, in a sample too short to show it.
const UNSEEN_VARIANCE: f64 = 0.55;
/// The shortest samples also hide echoes, which add this many periods' worth of variance.
const UNSEEN_PERIODS: f64 = 20.0;
/// How far slow dependence is taken to reach, once it shows.
const SLOW_PERIODS: f64 = 50.0;
/// The standard errors by which a variance ratio must exceed 1 to count as slow dependence.
const SLOW_EVIDENCE: f64 = 1.25;

/// The lag-1 autocorrelation, less its small-sample bias of −(1 + 3ρ)/T. Mean reversion earns no credit.
fn persistence(autocorrelation: f64, periods: f64) -> f64 {
    (autocorrelation + (1.0 + 3.0 * autocorrelation) / periods).clamp(0.0, MAX_AUTOCORRELATION)
}

fn long_run_ratio(persistence: f64) -> f64 {
    (1.0 + persistence) / (1.0 - persistence)
}

fn independent_periods(autocorrelation: f64, periods: f64) -> f64 {
    periods / long_run_ratio(persistence(autocorrelation, periods))
}

pub fn has_independent_periods(moments: &Moments) -> bool {
    independent_periods(moments.autocorrelation, moments.periods as f64) >= MIN_INDEPENDENT_PERIODS
}

/// Refuses a sweep whose typical candidate holds too few independent periods for any test to keep its level.
pub fn need_independent_periods(evidence: &Evidence, columns: &[usize]) -> Result<()> {
    let periods = columns.iter().map(|&at| evidence.moments[at].periods).max().unwrap_or(0) as f64;
    let mut autocorrelations: Vec<f64> = columns.iter().map(|&at| evidence.moments[at].autocorrelation).collect();
    let median = *autocorrelations.select_nth_unstable_by((columns.len() - 1) / 2, f64::total_cmp).1;
    let independent = independent_periods(median, periods);
    ensure!(
        independent >= MIN_INDEPENDENT_PERIODS,
        TooDependent,
        "With a typical lag-1 autocorrelation of {median:.2}, these {periods} periods are worth about {:.0} independent \
         ones, and the family-wise test needs {MIN_INDEPENDENT_PERIODS}. Give a longer backtest, with returns that do \
         not overlap and are not smoothed.",
        independent.floor()
    );
    Ok(())
}

/// The divisor, at least 1, of each column's t-statistic. `ratios` are the variances of its block sums, over L times
/// the variance of its returns, and `own_length` gives L for the length of a life.
pub fn allowances(
    evidence: &Evidence,
    columns: &[usize],
    ratios: &[f64],
    own_length: impl Fn(usize) -> usize,
) -> Vec<f64> {
    let (autocorrelation, life) =
        (|at: usize| evidence.moments[at].autocorrelation, |at: usize| evidence.moments[at].periods);
    // A candidate passes by luck when its own variance happens to look small, so the whole sweep's counts too.
    let weight = |column: usize| life(column) as f64 / evidence.periods() as f64;
    let count = columns.iter().map(|&column| weight(column)).sum::<f64>();
    let mean_autocorrelation = columns.iter().map(|&at| weight(at) * autocorrelation(at)).sum::<f64>() / count;
    let sweep_excess = columns.iter().zip(ratios).map(|(&column, ratio)| weight(column) * ratio).sum::<f64>()
        / count
        / variance_ratio(mean_autocorrelation.clamp(0.0, MAX_AUTOCORRELATION), own_length(evidence.periods()) as f64);

    let allowance = |(&column, &ratio): (&usize, &f64)| {
        let (periods, length) = (life(column) as f64, own_length(life(column)) as f64);
        // A short sample can hide faint dependence altogether.
        let unseen =
            (UNSEEN_VARIANCE + UNSEEN_PERIODS / periods) * (1.0 - periods / PERIODS_THAT_SHOW_DEPENDENCE).max(0.0);
        // 4L/3T is the variance of a variance ratio from overlapping blocks of independent returns.
        let by_chance = 1.0 + SLOW_EVIDENCE * (4.0 * length / (3.0 * periods)).sqrt();
        let rho = persistence(autocorrelation(column), periods);
        // Fast dependence: what an AR(1) process with this autocorrelation has beyond one block.
        let fast = long_run_ratio(rho) / variance_ratio(rho, length);
        // Slow dependence: variance in the blocks that this process does not explain.
        let excess = (ratio / variance_ratio(rho, length)).max(sweep_excess);
        let slow = (SLOW_PERIODS / length * (1.0 - by_chance / excess)).clamp(0.0, 1.0);
        fast.max(1.0 + unseen + slow).sqrt()
    };
    columns.iter().zip(ratios).map(allowance).collect()
}
