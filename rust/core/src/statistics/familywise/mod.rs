//! The family-wise test: each candidate's t-statistic against the best that luck gives this sweep, by a studentised
//! block bootstrap and Romano and Wolf's (2005) step-down.

mod allowance;
mod luck;
mod tally;

use crate::bootstrap::Bootstrap;
use crate::data::evidence::Evidence;
use crate::data::moments::Moments;
use crate::runtime::error::{Result, ensure};
use crate::runtime::parallel::Runner;
use tally::Tally;

/// Three years of months. With fewer, ten blocks are too short to hold any dependence.
pub const MIN_PERIODS: usize = 36;
/// How many evenly spaced quantiles of the best t-statistic under luck a result keeps.
const QUANTILES: usize = 199;

/// The vectors hold a value for each column, NaN for those that were not tested.
#[derive(Debug, Clone)]
pub struct Familywise {
    pub t_statistic: Vec<f64>,
    /// What the t-statistic is divided by before it is tested, for dependence beyond the blocks.
    pub allowance: Vec<f64>,
    pub p_value: Vec<f64>,
    pub significant: Vec<bool>,
    /// Per period. All the bounds hold together at the confidence, so the winner's does too.
    pub sharpe_lower_bound: Vec<f64>,
    pub critical_t: f64,
    /// The 0.5%, 1%, … 99.5% points of the best t-statistic in a resample.
    pub luck_quantiles: Vec<f64>,
    pub block_length: usize,
    pub resamples: usize,
    pub seed: u64,
    pub confidence: f64,
}

pub fn familywise_test(
    evidence: &Evidence,
    confidence: f64,
    bootstrap: Bootstrap,
    runner: &Runner,
) -> Result<Familywise> {
    crate::maths::psr::critical_z("confidence", confidence)?;
    test(evidence, &evidence.evaluated, confidence, bootstrap, 0, runner)
}

/// Tests `columns` as one family. Each unseen trial adds a candidate's own one-test p-value to its family-wise one.
pub(crate) fn test(
    evidence: &Evidence,
    columns: &[usize],
    confidence: f64,
    bootstrap: Bootstrap,
    unseen_trials: usize,
    runner: &Runner,
) -> Result<Familywise> {
    bootstrap.check()?;
    let periods = evidence.periods();
    ensure!(
        periods >= MIN_PERIODS,
        TooFewRows,
        "The family-wise test needs at least {MIN_PERIODS} periods, and there are {periods}. Give a longer backtest."
    );
    if bootstrap.block_length.is_none() {
        allowance::need_independent_periods(evidence, columns)?;
    }
    let resampler = bootstrap.resampler(evidence, columns, runner)?;
    let mut tally = Tally::run(evidence, columns, bootstrap, resampler, runner)?;

    // 1 − 0.9 is a little under 0.1, and a p-value of 0.1 must still count.
    let level = 1.0 - confidence + 1e-12;
    let Bootstrap { resamples, seed, .. } = bootstrap;
    let chance = |count: u32| f64::from(1 + count) / (1 + resamples) as f64;
    tally.maxima.sort_unstable_by(f32::total_cmp);
    let allowed = (level / (1 + unseen_trials) as f64 * (1 + resamples) as f64) as usize;
    let critical_t = tally.maxima.get(resamples - allowed).map_or(f64::INFINITY, |&t| f64::from(t));

    let untested = vec![f64::NAN; evidence.candidates()];
    let [mut t_statistic, mut allowance, mut p_value, mut sharpe_lower_bound] = [(); 4].map(|()| untested.clone());
    let mut stronger_p = 0.0f64;
    for (&place, &[family, own]) in tally.weakest_first.iter().zip(&tally.reached).rev() {
        let (column, studentised) = (columns[place], tally.studentised[place]);
        stronger_p = stronger_p.max(chance(family));
        (t_statistic[column], allowance[column]) = (studentised.t, studentised.allowance);
        p_value[column] = (stronger_p + unseen_trials as f64 * chance(own)).min(1.0);
        let mean_error = studentised.allowance * studentised.error;
        sharpe_lower_bound[column] = lower_bound(&evidence.moments[column], periods, mean_error, critical_t);
    }
    Ok(Familywise {
        t_statistic,
        allowance,
        significant: p_value.iter().map(|&p| p <= level).collect(),
        p_value,
        sharpe_lower_bound,
        critical_t,
        luck_quantiles: (1..=QUANTILES)
            .map(|step| f64::from(tally.maxima[step * resamples / (QUANTILES + 1)]))
            .collect(),
        block_length: resampler.block_length,
        resamples,
        seed,
        confidence,
    })
}

/// The bootstrap bounds the mean. The standard deviation is then given its own error in full, in the direction that
/// lowers the bound, since under heavy tails a sample usually understates it.
fn lower_bound(moments: &Moments, periods: usize, mean_error: f64, critical_t: f64) -> f64 {
    if mean_error.is_infinite() || critical_t.is_infinite() {
        return f64::NEG_INFINITY;
    }
    let mean_bound = moments.sharpe - critical_t * mean_error;
    let spread = 1.0 + critical_t.max(0.0) * ((moments.raw_kurtosis - 1.0).max(0.0) / (4 * periods) as f64).sqrt();
    (mean_bound / spread).min(mean_bound * spread)
}
