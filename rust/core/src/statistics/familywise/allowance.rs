//! An allowance for dependence that reaches past the bootstrap's blocks.
//!
//! Blocks of L periods see only part of the long-run variance, and the bootstrap cannot know of the rest. So each
//! t-statistic is divided by the root of how much larger that variance could be. The constants are set by simulation,
//! to hold the false passes to their level at the least cost in power.

use crate::data::evidence::Evidence;
use crate::maths::serial::{MAX_AUTOCORRELATION, persistence, unseen_variance, variance_beyond_block, variance_ratio};

/// How far slow dependence is taken to reach, once it shows.
const SLOW_PERIODS: f64 = 50.0;
/// The standard errors by which a variance ratio must exceed 1 to count as slow dependence.
const SLOW_EVIDENCE: f64 = 1.25;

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
        // 4L/3T is the variance of a variance ratio from overlapping blocks of independent returns.
        let by_chance = 1.0 + SLOW_EVIDENCE * (4.0 * length / (3.0 * periods)).sqrt();
        let rho = persistence(autocorrelation(column), periods);
        let fast = variance_beyond_block(rho, length);
        // Slow dependence: variance in the blocks that this process does not explain.
        let excess = (ratio / variance_ratio(rho, length)).max(sweep_excess);
        let slow = (SLOW_PERIODS / length * (1.0 - by_chance / excess)).clamp(0.0, 1.0);
        fast.max(1.0 + unseen_variance(periods) + slow).sqrt()
    };
    columns.iter().zip(ratios).map(allowance).collect()
}
