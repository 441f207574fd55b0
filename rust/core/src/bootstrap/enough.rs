//! Whether the returns hold enough independent periods to be resampled.

use super::Bootstrap;
use crate::data::evidence::Evidence;
use crate::data::moments::Moments;
use crate::maths::serial::{long_run_ratio, persistence};
use crate::runtime::error::{Result, ensure};

/// Three years of months. With fewer, ten blocks are too short to hold any dependence.
pub const MIN_PERIODS: usize = 36;
/// With fewer, no allowance held the level on overlapping returns.
const MIN_INDEPENDENT_PERIODS: f64 = 10.0;

/// The columns that can be tested. A short life is passed over where a whole sweep like it would be refused.
pub fn long_enough(evidence: &Evidence, columns: &[usize], bootstrap: Bootstrap, test: &str) -> Result<Vec<usize>> {
    let (periods, moments) = (evidence.periods(), evidence.moments);
    let longest = columns.iter().map(|&column| moments[column].periods).max().unwrap_or(periods);
    ensure!(
        longest >= MIN_PERIODS,
        TooFewRows,
        "The {test} needs at least {MIN_PERIODS} periods, and {} {longest}. Give a longer backtest.",
        if longest == periods { "there are" } else { "the longest life has" }
    );
    let is_chosen = bootstrap.block_length.is_none();
    if is_chosen {
        need_independent_periods(evidence, columns, test)?;
    }
    let can_be_tested = |it: &Moments| {
        it.periods >= MIN_PERIODS
            && bootstrap.fits(it.periods)
            && (!is_chosen || independent_periods(it.autocorrelation, it.periods as f64) >= MIN_INDEPENDENT_PERIODS)
    };
    let is_kept = |&column: &usize| moments[column].periods == periods || can_be_tested(&moments[column]);
    let kept: Vec<usize> = columns.iter().copied().filter(is_kept).collect();
    ensure!(
        !kept.is_empty(),
        TooFewRows,
        "No life holds enough independent blocks to be tested. Give a longer backtest."
    );
    Ok(kept)
}

fn independent_periods(autocorrelation: f64, periods: f64) -> f64 {
    periods / long_run_ratio(persistence(autocorrelation, periods))
}

/// Refuses a sweep whose typical candidate holds too few independent periods for any test to keep its level.
fn need_independent_periods(evidence: &Evidence, columns: &[usize], test: &str) -> Result<()> {
    let periods = columns.iter().map(|&at| evidence.moments[at].periods).max().unwrap_or(0) as f64;
    let mut autocorrelations: Vec<f64> = columns.iter().map(|&at| evidence.moments[at].autocorrelation).collect();
    let median = *autocorrelations.select_nth_unstable_by((columns.len() - 1) / 2, f64::total_cmp).1;
    let independent = independent_periods(median, periods);
    ensure!(
        independent >= MIN_INDEPENDENT_PERIODS,
        TooDependent,
        "With a typical lag-1 autocorrelation of {median:.2}, these {periods} periods are worth about {:.0} independent \
         ones, and the {test} needs {MIN_INDEPENDENT_PERIODS}. Give a longer backtest, with returns that do not \
         overlap and are not smoothed.",
        independent.floor()
    );
    Ok(())
}
