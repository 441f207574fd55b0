//! Scores the splits with the caller's own metric.

use std::ops::Range;

use fearless_simd::{dispatch, prelude::*};

use super::contest::{Leader, Outcome, Score};
use super::splits::{Splits, members};
use crate::data::evidence::Evidence;
use crate::runtime::error::{Code, Error, Result, ensure};
use crate::runtime::parallel::Runner;

/// Gives one score for each evaluated candidate on these runs of rows, larger being better.
pub type ScoreRows<'a> = &'a mut dyn FnMut(&[Range<usize>]) -> Result<Vec<f64>>;

pub fn outcomes(evidence: &Evidence, splits: &Splits, score: ScoreRows, runner: &Runner) -> Result<Vec<Outcome>> {
    let mut outcomes = vec![Outcome::default(); splits.count];
    let mut checked_scores = |split: usize| {
        let rows: Vec<_> = members(splits.blocks_of(split)).map(|block| splits.rows(block)).collect();
        let scores = score(&rows)?;
        let (given, wanted) = (scores.len(), evidence.evaluated.len());
        ensure!(
            given == wanted,
            BadMetric,
            "The metric must give one score for each of {wanted} candidates, not {given}."
        );
        match scores.iter().position(|score| !score.is_finite()) {
            None => Ok(scores),
            Some(at) => {
                let message = format!("The metric gave {} for {{candidate}}. Every score must be finite.", scores[at]);
                Err(Error::about(evidence.evaluated[at], Code::BadMetric, message))
            }
        }
    };
    let returns_size = evidence.evaluated.iter().map(|&column| evidence.moments[column].size).fold(0.0, f64::max);
    for split in 0..splits.count / 2 {
        runner.announce("Cross-validating (PBO)", split, splits.count / 2);
        runner.checkpoint()?;
        let complement = splits.count - 1 - split;
        let (this, other) = (checked_scores(split)?, checked_scores(complement)?);
        let size = typical_size(&this, &other, returns_size);
        outcomes[split] = dispatch!(runner.level, simd => contest(simd, &this, &other, size));
        outcomes[complement] = dispatch!(runner.level, simd => contest(simd, &other, &this, size));
    }
    Ok(outcomes)
}

/// The scale of the scores' rounding errors. Their median magnitude resists a wild score, but may itself be only
/// rounding, so the largest counts too, up to the size of the returns.
fn typical_size(this: &[f64], other: &[f64], returns_size: f64) -> f64 {
    let mut sizes: Vec<f64> = this.iter().chain(other).map(|score| score.abs()).collect();
    let (_, &mut median, larger) = sizes.select_nth_unstable_by(this.len(), f64::total_cmp);
    larger.iter().fold(median, |size, larger| size.max(larger.min(returns_size)))
}

/// One split, the same in every lane: beside a call to the metric, the waste is small.
#[inline(always)]
fn contest<S: Simd>(simd: S, in_sample: &[f64], out_of_sample: &[f64], size: f64) -> Outcome {
    let (one, size) = (S::f64s::splat(simd, 1.0), S::f64s::splat(simd, size));
    let mut leader = Leader::<S, false>::nobody(simd);
    for (candidate, (&inside, &outside)) in in_sample.iter().zip(out_of_sample).enumerate() {
        let scores: [Score<S, false>; 2] =
            [Score { top: one * inside, bottom: one }, Score { top: one * outside, bottom: one }];
        if scores[0].above(leader.bar).any_true() {
            leader.challenge(candidate, size, scores, one);
        }
    }
    let mut ranking = leader.start_ranking(one);
    for &rival in out_of_sample {
        ranking.compare(Score { top: one * rival, bottom: one });
    }
    // The sign of someone else's score says nothing about money.
    Outcome { sign_of_return: 0, ..ranking.outcome(&leader, 0, in_sample.len()) }
}
