//! The verdict of reruns: how often a search does as well on null prices as it did on the real ones.

use crate::runtime::error::{Result, ensure};

const MAX_RERUNS: usize = 100_000;

/// (1 + the null winners that are at least as good) / (1 + the reruns). A NaN is a rerun that failed, and counts as one.
pub fn p_value(sharpe: f64, null_winners: &[f64]) -> f64 {
    let as_good = null_winners.iter().filter(|&&winner| winner >= sharpe || winner.is_nan()).count();
    (1 + as_good) as f64 / (1 + null_winners.len()) as f64
}

/// How many of `reruns` null winners may be at least as good, with the p-value still at most `level`.
pub fn most_as_good(reruns: usize, level: f64) -> Result<usize> {
    ensure!(reruns <= MAX_RERUNS, LimitExceeded, "reruns can be at most 100,000, not {reruns}.");
    let allowed = (1..=reruns).take_while(|&count| count as f64 / (1 + reruns) as f64 <= level).count();
    ensure!(
        allowed > 0,
        TooFewResamples,
        "With {reruns} reruns no p-value can be below 1/{}, so none could meet {level}. Give at least {} reruns.",
        reruns + 1,
        (1.0 / level - 1.0).ceil()
    );
    Ok(allowed - 1)
}

/// What a winner's Sharpe ratio must exceed for its p-value to be at most `level`, or else the best of too few reruns.
pub fn critical_sharpe(null_winners: &[f64], level: f64) -> f64 {
    let mut winners: Vec<f64> = null_winners.iter().map(|&it| if it.is_nan() { f64::INFINITY } else { it }).collect();
    winners.sort_unstable_by(|a, b| b.total_cmp(a));
    winners.get(most_as_good(winners.len(), level).unwrap_or(0)).copied().unwrap_or(f64::INFINITY)
}
