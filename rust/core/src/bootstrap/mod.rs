//! The circular block bootstrap, for every statistic that resamples.
//!
//! A statistic asks [`Bootstrap::resampler`] for a [`Resampler`], takes its `starts` for a range of resamples, turns a
//! tile into block sums, and is handed each resample's totals. Every candidate gets the same draws, which keeps their
//! correlations.

mod block_length;
pub(crate) mod block_sums;
mod draws;
mod enough;
pub(crate) mod short_lives;

pub(crate) use draws::Resampler;
pub use enough::MIN_PERIODS;
pub(crate) use enough::long_enough;

use crate::data::evidence::Evidence;
use crate::runtime::error::{Result, ensure};
use crate::runtime::parallel::Runner;

pub const MAX_RESAMPLES: usize = 1_000_000;

#[derive(Debug, Clone, Copy)]
pub struct Bootstrap {
    pub resamples: usize,
    pub seed: u64,
    /// A length that is given is taken to hold all the dependence, and the resamples are then used as they are.
    pub block_length: Option<usize>,
}

impl Bootstrap {
    pub(crate) fn check(&self) -> Result<()> {
        let resamples = self.resamples;
        ensure!(resamples <= MAX_RESAMPLES, LimitExceeded, "resamples can be at most 1,000,000, not {resamples}.");
        ensure!(resamples >= 1, InvalidParameter, "resamples must be at least 1.");
        ensure!(
            self.block_length != Some(0),
            InvalidParameter,
            "block_length must be at least 1, or None to choose it."
        );
        Ok(())
    }

    /// The block length of a candidate that lives for `periods`, if the sweep's is `length`.
    pub(crate) fn own_block_length(&self, length: usize, periods: usize) -> usize {
        if self.block_length.is_some() { length } else { length.min(periods / block_length::MIN_CHOSEN_BLOCKS) }
    }

    /// Whether a life of `periods` holds enough blocks of a length that was given.
    pub(crate) fn fits(&self, periods: usize) -> bool {
        self.block_length.is_none_or(|given| given <= periods / block_length::MIN_GIVEN_BLOCKS)
    }

    /// Settles the block length, from the dependence in `columns` unless one was given.
    pub(crate) fn resampler(&self, evidence: &Evidence, columns: &[usize], runner: &Runner) -> Result<Resampler> {
        let periods = evidence.periods();
        let block_length = match self.block_length {
            Some(given) => block_length::check(given, periods)?,
            None => block_length::choose(evidence, columns, runner)?,
        };
        Ok(Resampler { seed: self.seed, periods, block_length })
    }
}
