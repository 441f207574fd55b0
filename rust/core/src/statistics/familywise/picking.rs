//! The Sharpe ratio to expect from picking the best, from the resamples of the family-wise test.
//!
//! A resample gives every candidate an error e like that of its Sharpe ratio. SR + a·e and SR − e/a are then
//! uncorrelated, so a winner that is picked on the first gets no luck of selection in the second. That pick is made on
//! noisier evidence than the real one and so does worse, for which a share of the observed lead is given back, as in
//! Efron's (1983) .632 rule.

use std::ops::Range;

use fearless_simd::dispatch;

use super::Test;
use crate::bootstrap::{Bootstrap, long_enough};
use crate::data::evidence::Evidence;
use crate::runtime::error::Result;
use crate::runtime::parallel::Runner;

/// Another seed then moves the estimate by a few hundredths of a standard error.
const RESAMPLES: usize = 500;
/// a, and the share given back. By simulation, they give nearly the least error at well under half the observed bias.
const NOISE: f64 = 1.2;
const SHARE_GIVEN_BACK: f64 = 0.2;

/// The candidate with the best Sharpe ratio, and what to expect of it. Both ratios are per period.
#[derive(Debug, Clone, Copy)]
pub struct Pick {
    pub column: usize,
    pub sharpe: f64,
    pub expected_sharpe: f64,
}

pub fn expected_sharpe(evidence: &Evidence, seed: u64, block_length: Option<usize>, runner: &Runner) -> Result<Pick> {
    const ANY_CONFIDENCE: f64 = 0.95;
    let bootstrap = Bootstrap { resamples: RESAMPLES, seed, block_length };
    bootstrap.check()?;
    let columns = long_enough(evidence, &evidence.evaluated, bootstrap, "expected Sharpe ratio")?;
    Ok(Test::run(evidence, &columns, ANY_CONFIDENCE, bootstrap, 0, runner)?.pick())
}

/// The winner of each resample with its errors added, and then with them taken off: its column, and its SR − e/a.
#[derive(Default)]
pub(super) struct Picking([Vec<(usize, f64)>; 2]);

impl Picking {
    /// `tested` gives each place's column and the standard error of its Sharpe ratio, and `of_place` its t-statistics.
    pub fn add<'a>(
        &mut self,
        evidence: &Evidence,
        tested: impl Iterator<Item = (usize, f64)>,
        resamples: Range<usize>,
        of_place: impl Fn(usize) -> &'a [f32],
        runner: &Runner,
    ) {
        let count = resamples.end.min(RESAMPLES).saturating_sub(resamples.start);
        if count == 0 {
            return;
        }
        // Blocks that do not vary have an infinite error, and resamples that are all zero.
        let tested: Vec<_> =
            tested.map(|(column, error)| (column, if error.is_finite() { error } else { 0.0 })).collect();
        let mut leaders = [(); 2].map(|()| (vec![f32::NEG_INFINITY; count], vec![0u32; count]));
        for (place, &(column, error)) in tested.iter().enumerate() {
            let (sharpe, noise) = (evidence.comparable_sharpe(column), NOISE * error / evidence.luck_scale(column));
            dispatch!(runner.level, _ => {
                for ((bests, winners), noise) in leaders.iter_mut().zip([noise, -noise]) {
                    challenge(bests, winners, place as u32, [sharpe as f32, noise as f32], of_place(place));
                }
            });
        }
        for ((picks, (_, winners)), sign) in self.0.iter_mut().zip(leaders).zip([1.0, -1.0]) {
            picks.extend(winners.into_iter().enumerate().map(|(resample, place)| {
                let ((column, error), t) = (tested[place as usize], f64::from(of_place(place as usize)[resample]));
                (column, evidence.moments[column].sharpe - sign * error * t / NOISE)
            }));
        }
    }

    /// Among unequal lives, the best is the one that luck explains least.
    pub fn pick(&self, evidence: &Evidence, columns: &[usize]) -> Pick {
        let by_sharpe =
            |a: &&usize, b: &&usize| evidence.comparable_sharpe(**b).total_cmp(&evidence.comparable_sharpe(**a));
        let column = *columns.iter().min_by(by_sharpe).expect("a test has a column");
        let mean = |scale: &dyn Fn(usize) -> f64| {
            let pairs = self.0[0].iter().zip(&self.0[1]);
            pairs.map(|(a, b)| a.1 / scale(a.0) + b.1 / scale(b.0)).sum::<f64>() / (2 * self.0[0].len()) as f64
        };
        let lead = evidence.comparable_sharpe(column) - mean(&|column| evidence.luck_scale(column));
        let sharpe = evidence.moments[column].sharpe;
        let expected_sharpe =
            if columns.len() == 1 { sharpe } else { sharpe.min(mean(&|_| 1.0) + SHARE_GIVEN_BACK * lead) };
        Pick { column, sharpe, expected_sharpe }
    }
}

#[inline(always)]
fn challenge(bests: &mut [f32], winners: &mut [u32], place: u32, [sharpe, noise]: [f32; 2], statistics: &[f32]) {
    for ((best, winner), t) in bests.iter_mut().zip(winners).zip(statistics) {
        let score = sharpe + noise * t;
        (*best, *winner) = if score > *best { (score, place) } else { (*best, *winner) };
    }
}
