//! Runs the resamples in batches, and counts those that reach each candidate's t-statistic.

use std::sync::Mutex;

use fearless_simd::dispatch;

use super::{allowance, luck};
use crate::bootstrap::block_sums::sum_blocks;
use crate::bootstrap::{Bootstrap, Resampler};
use crate::data::evidence::Evidence;
use crate::data::matrix::LANES;
use crate::runtime::error::Result;
use crate::runtime::memory::zeroed;
use crate::runtime::parallel::Runner;

/// Resamples are taken in batches whose statistics, and whose draws, each fit in this.
const BATCH_BYTES: usize = 32 << 20;
/// With fewer resamples in a batch, reading the returns again for each would cost more than the bootstrap.
const MIN_BATCH: usize = 256;
/// However few the columns, so that a batch still ends often enough to report progress.
const MIN_CELLS_PER_RESAMPLE: usize = 64;
/// A resample this close under an observed t-statistic reaches it, even at zero.
const TIE: f64 = 1e-9;

#[derive(Clone, Copy)]
pub struct Studentised {
    pub t: f64,
    pub allowance: f64,
    /// The block standard error of the mean, in standard deviations. Infinite where the blocks do not vary.
    pub error: f64,
}

impl Studentised {
    fn tested(&self) -> f64 {
        self.t / self.allowance
    }
}

/// What the resamples showed. Places count the tested columns.
#[derive(Default)]
pub struct Tally {
    pub studentised: Vec<Studentised>,
    pub weakest_first: Vec<usize>,
    /// In that order: the resamples in which this or a weaker candidate reached its t, and those in which it did itself.
    pub reached: Vec<[u32; 2]>,
    pub maxima: Vec<f32>,
}

impl Tally {
    pub fn run(
        evidence: &Evidence,
        columns: &[usize],
        bootstrap: Bootstrap,
        resampler: Resampler,
        runner: &Runner,
    ) -> Result<Self> {
        let periods = evidence.periods();
        let (block_length, draws) = (resampler.block_length, resampler.draws());
        let tail_excess = if bootstrap.block_length.is_none() { luck::tail_excess(draws) } else { 0.0 };
        let fitting = |cells_each: usize| BATCH_BYTES / size_of::<f32>() / cells_each;
        let per_batch = fitting(columns.len().max(MIN_CELLS_PER_RESAMPLE)).max(MIN_BATCH).min(fitting(draws));
        let batches = bootstrap.resamples.div_ceil(per_batch.max(1));
        let mut tally = Self { reached: vec![[0; 2]; columns.len()], ..Self::default() };
        let tiles = columns.len().div_ceil(LANES);
        let mut statistics = zeroed::<f32>(tiles * LANES * bootstrap.resamples.div_ceil(batches), "The bootstrap")?;
        for batch in 0..batches {
            runner.announce("Bootstrapping", batch, batches);
            let resamples = batch * bootstrap.resamples / batches..(batch + 1) * bootstrap.resamples / batches;
            let starts = resampler.starts(resamples.clone());
            let of_tile: Vec<_> = statistics.chunks_mut(LANES * resamples.len()).take(tiles).map(Mutex::new).collect();
            let squares = evidence.matrix.map_tiles(columns, 3 * periods + starts.len(), runner, |own, tile| {
                let mut target = of_tile[columns.partition_point(|&column| column < own[0]) / LANES].lock().unwrap();
                evidence.standardise(runner.level, own, tile, (periods - 1) as f64);
                let squares = dispatch!(runner.level, simd => sum_blocks(simd, tile, block_length));
                dispatch!(runner.level, simd => {
                    luck::t_statistics(simd, tile, &starts, resampler, tail_excess, &mut target, runner)
                })?;
                Ok(squares)
            })?;
            if batch == 0 {
                let squares = squares.into_iter().flatten().take(columns.len());
                let ratios: Vec<f64> = squares.map(|squares| squares / (block_length * periods) as f64).collect();
                let allowances = match bootstrap.block_length {
                    None => allowance::allowances(evidence, columns, &ratios, block_length),
                    Some(_) => vec![1.0; columns.len()],
                };
                tally.rank(evidence, columns, &ratios, &allowances);
            }
            runner.announce("Bootstrapping", batch + 1, batches + 1);
            let of_place = |place: usize| &statistics[place * resamples.len()..][..resamples.len()];
            tally.count(resamples.len(), of_place, runner)?;
        }
        Ok(tally)
    }

    fn rank(&mut self, evidence: &Evidence, columns: &[usize], variance_ratios: &[f64], allowances: &[f64]) {
        let periods = evidence.periods() as f64;
        let studentise = |((&column, &ratio), &allowance): ((&usize, &f64), &f64)| {
            let error = if ratio > luck::NO_VARIANCE { (ratio / periods).sqrt() } else { f64::INFINITY };
            Studentised { t: evidence.moments[column].sharpe / error, allowance, error }
        };
        self.studentised = columns.iter().zip(variance_ratios).zip(allowances).map(studentise).collect();
        self.weakest_first = (0..columns.len()).collect();
        self.weakest_first.sort_by(|&a, &b| self.studentised[a].tested().total_cmp(&self.studentised[b].tested()));
    }

    /// Walks up from the weakest candidate with each resample's running maximum.
    fn count<'a>(
        &mut self,
        resamples: usize,
        of_place: impl Fn(usize) -> &'a [f32] + Sync,
        runner: &Runner,
    ) -> Result<()> {
        const RESAMPLES_PER_TASK: usize = 512;
        let nanoseconds = resamples * self.reached.len() / 8;
        let parts = runner.map((0..resamples).step_by(RESAMPLES_PER_TASK), nanoseconds, |(), first| {
            let mut maxima = vec![f32::NEG_INFINITY; RESAMPLES_PER_TASK.min(resamples - first)];
            let reached = self.weakest_first.iter().map(|&place| {
                let (statistics, observed) =
                    (&of_place(place)[first..], (self.studentised[place].tested() - TIE) as f32);
                dispatch!(runner.level, _ => raise_and_count(&mut maxima, statistics, observed))
            });
            Ok((reached.collect::<Vec<_>>(), maxima))
        })?;
        for (reached, maxima) in parts {
            self.maxima.extend(maxima);
            for (total, part) in self.reached.iter_mut().zip(reached) {
                *total = [total[0] + part[0], total[1] + part[1]];
            }
        }
        Ok(())
    }
}

#[inline(always)]
fn raise_and_count(maxima: &mut [f32], statistics: &[f32], observed: f32) -> [u32; 2] {
    let (mut family, mut own) = (0, 0);
    for (maximum, &statistic) in maxima.iter_mut().zip(statistics) {
        *maximum = if statistic > *maximum { statistic } else { *maximum };
        family += u32::from(*maximum >= observed);
        own += u32::from(statistic >= observed);
    }
    [family, own]
}
