//! Runs the resamples in batches, and counts those that reach each candidate's t-statistic.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use fearless_simd::dispatch;

use super::picking::Picking;
use super::quiet::Repayment;
use super::shortness::Shortness;
use super::{allowance, luck};
use crate::bootstrap::short_lives::sum_own_blocks;
use crate::bootstrap::{Bootstrap, Resampler};
use crate::data::evidence::Evidence;
use crate::data::matrix::{LANES, Row};
use crate::data::moments::Moments;
use crate::runtime::error::Result;
use crate::runtime::memory::zeroed;
use crate::runtime::parallel::Runner;

/// Resamples are taken in batches whose statistics fit in this.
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
    pub shortness: Option<Shortness>,
}

impl Studentised {
    /// What the resamples are compared with, for a t-statistic of this candidate.
    pub fn tested_at(&self, t: f64) -> f64 {
        self.shortness.map_or(t / self.allowance, |it| it.to_resampled(t / self.allowance))
    }
}

/// What the resamples showed. Places count the tested columns.
pub struct Tally<'a> {
    pub evidence: &'a Evidence<'a>,
    pub columns: Vec<usize>,
    pub bootstrap: Bootstrap,
    pub resampler: Resampler,
    pub studentised: Vec<Studentised>,
    pub weakest_first: Vec<usize>,
    /// In that order: what was tested.
    tested: Vec<f64>,
    /// In that order: the resamples in which this or a weaker candidate reached its t, and those in which it did itself.
    pub reached: Vec<[u32; 2]>,
    /// The best t-statistic of each resample, ascending.
    pub maxima: Vec<f32>,
    pub picking: Picking,
    /// Off where nobody will ask for the Sharpe ratio to expect.
    pub is_picking: bool,
    pub has_quiet_losers: AtomicBool,
}

impl<'a> Tally<'a> {
    pub fn new(evidence: &'a Evidence, columns: Vec<usize>, bootstrap: Bootstrap, resampler: Resampler) -> Self {
        let reached = vec![[0; 2]; columns.len()];
        let (studentised, weakest_first, tested, maxima, picking, has_quiet_losers) = Default::default();
        Self {
            evidence,
            columns,
            bootstrap,
            resampler,
            studentised,
            weakest_first,
            tested,
            reached,
            maxima,
            picking,
            is_picking: true,
            has_quiet_losers,
        }
    }

    /// Goes on to `total` resamples, which gives what taking them all at once would.
    pub fn resample_to(&mut self, total: usize, runner: &Runner) -> Result<()> {
        let (evidence, resampler, done) = (self.evidence, self.resampler, self.maxima.len());
        let (count, draws, added) = (self.columns.len(), resampler.draws(), total - done);
        let tail_excess = if self.bootstrap.block_length.is_none() { luck::tail_excess(draws) } else { 0.0 };
        let per_batch = (BATCH_BYTES / size_of::<f32>() / count.max(MIN_CELLS_PER_RESAMPLE))
            .max(MIN_BATCH)
            .min(resampler.most_at_once());
        let (batches, tiles) = (added.div_ceil(per_batch), count.div_ceil(LANES));
        let mut statistics = zeroed::<f32>(tiles * LANES * added.div_ceil(batches), "The bootstrap")?;
        for batch in 0..batches {
            runner.announce("Bootstrapping", batch, batches);
            let resamples = done + batch * added / batches..done + (batch + 1) * added / batches;
            let (columns, starts) = (&self.columns, resampler.starts(resamples.clone()));
            let of_tile: Vec<_> = statistics.chunks_mut(LANES * resamples.len()).take(tiles).map(Mutex::new).collect();
            let nanoseconds = 3 * resampler.periods + starts.len();
            let squares = evidence.matrix.map_tiles(columns, nanoseconds, runner, |own, tile| {
                let mut target = of_tile[columns.partition_point(|&column| column < own[0]) / LANES].lock().unwrap();
                let squares = self.null_block_sums(own, tile, runner)?;
                dispatch!(runner.level, simd => {
                    luck::t_statistics(simd, tile, &starts, resampler, tail_excess, &mut target, runner)
                })?;
                Ok(squares)
            })?;
            if self.studentised.is_empty() {
                self.rank(squares.as_flattened());
            }
            runner.announce("Bootstrapping", batch + 1, batches + 1);
            let of_place = |place: usize| &statistics[place * resamples.len()..][..resamples.len()];
            if self.is_picking {
                let errors = self.columns.iter().copied().zip(self.studentised.iter().map(|it| it.error));
                self.picking.add(evidence, errors, resamples.clone(), of_place, runner);
            }
            self.count(resamples.len(), of_place, runner)?;
        }
        self.maxima.sort_unstable_by(f32::total_cmp);
        Ok(())
    }

    fn own_length(&self, periods: usize) -> usize {
        self.bootstrap.own_block_length(self.resampler.block_length, periods)
    }

    /// Turns returns into the block sums of candidates with no skill. Returns the squares' sum of the centred ones.
    fn null_block_sums(&self, columns: &[usize], tile: &mut [Row], runner: &Runner) -> Result<[f64; LANES]> {
        let (evidence, lives, length) = (self.evidence, self.evidence.lives(columns), self.resampler.block_length);
        evidence.standardise(runner.level, columns, tile, |periods| periods - 1);
        evidence.weigh_for_betas(columns, tile, runner)?;
        let sum_blocks = |tile: &mut [Row]| sum_own_blocks(tile, &lives, |periods| self.own_length(periods), runner);
        let means = Row::of(columns, |column| evidence.moments[column].sharpe);
        let Some(repayment) = dispatch!(runner.level, simd => Repayment::of(simd, tile, &means, &lives, length)) else {
            return Ok(sum_blocks(tile));
        };
        self.has_quiet_losers.store(true, Ordering::Relaxed);
        let squares = sum_blocks(&mut tile.to_vec());
        dispatch!(runner.level, simd => repayment.apply(simd, tile, &lives));
        sum_blocks(tile);
        Ok(squares)
    }

    fn rank(&mut self, squares: &[f64]) {
        let moments = || self.columns.iter().map(|&column| &self.evidence.moments[column]);
        let ratio = |(it, squares): (&Moments, &f64)| squares / (self.own_length(it.periods) * it.periods) as f64;
        let ratios: Vec<f64> = moments().zip(squares).map(ratio).collect();
        let allowances = if self.bootstrap.block_length.is_some() {
            vec![1.0; ratios.len()]
        } else {
            // What the fitting adds to the variance is no sign of dependence.
            let of_dependence: Vec<f64> = moments().zip(&ratios).map(|(it, ratio)| ratio / it.inflation).collect();
            allowance::allowances(self.evidence, &self.columns, &of_dependence, |periods| self.own_length(periods))
        };
        let studentise = |((it, ratio), allowance): ((&Moments, f64), f64)| {
            let error = if ratio > luck::NO_VARIANCE { (ratio / it.periods as f64).sqrt() } else { f64::INFINITY };
            let shortness = Shortness::of(it, self.own_length(it.periods), self.resampler);
            Studentised { t: it.sharpe / error, allowance, error, shortness }
        };
        self.studentised = moments().zip(ratios).zip(allowances).map(studentise).collect();
        let tested: Vec<f64> = self.studentised.iter().map(|it| it.tested_at(it.t)).collect();
        self.weakest_first = (0..tested.len()).collect();
        self.weakest_first.sort_by(|&a, &b| tested[a].total_cmp(&tested[b]));
        self.tested = self.weakest_first.iter().map(|&place| tested[place]).collect();
    }

    /// The number of resamples whose best t-statistic reaches `tested`.
    pub fn reaching(&self, tested: f64) -> usize {
        self.maxima.len() - self.maxima.partition_point(|&best| best < (tested - TIE) as f32)
    }

    /// Walks up from the weakest candidate with each resample's running maximum.
    fn count<'b>(
        &mut self,
        resamples: usize,
        of_place: impl Fn(usize) -> &'b [f32] + Sync,
        runner: &Runner,
    ) -> Result<()> {
        const RESAMPLES_PER_TASK: usize = 512;
        let nanoseconds = resamples * self.reached.len() / 8;
        let parts = runner.map((0..resamples).step_by(RESAMPLES_PER_TASK), nanoseconds, |(), first| {
            let mut maxima = vec![f32::NEG_INFINITY; RESAMPLES_PER_TASK.min(resamples - first)];
            let reached = self.weakest_first.iter().zip(&self.tested).map(|(&place, tested)| {
                let (statistics, observed) = (&of_place(place)[first..], (tested - TIE) as f32);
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
