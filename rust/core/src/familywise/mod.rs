//! The family-wise test: each candidate's t-statistic against the best that luck gives this sweep, by a studentised
//! block bootstrap and Romano and Wolf's (2005) step-down.

mod block_length;
mod draws;
mod resample;

use fearless_simd::dispatch;

use crate::error::{Result, ensure};
use crate::evidence::Evidence;
use crate::matrix::LANES;
use crate::parallel::Runner;
use crate::standard_error::Observed;

pub const MIN_PERIODS: usize = 36;
pub const MAX_RESAMPLES: usize = 1_000_000;
/// How many evenly spaced quantiles of the best t-statistic under luck a result keeps.
const QUANTILES: usize = 199;
/// Resamples are taken in batches whose statistics, and whose draws, each fit in this.
const BATCH_BYTES: usize = 32 << 20;
/// With fewer resamples in a batch, reading the returns again for each would cost more than the bootstrap.
const MIN_BATCH: usize = 256;

#[derive(Debug, Clone, Copy)]
pub struct Bootstrap {
    pub resamples: usize,
    pub seed: u64,
    pub block_length: Option<usize>,
}

impl Bootstrap {
    pub(crate) fn check(&self) -> Result<()> {
        let resamples = self.resamples;
        ensure!(resamples <= MAX_RESAMPLES, "limit_exceeded", "resamples can be at most 1,000,000, not {resamples}.");
        ensure!(resamples >= 1, "invalid_parameter", "resamples must be at least 1.");
        ensure!(
            self.block_length != Some(0),
            "invalid_parameter",
            "block_length must be at least 1, or None to choose it."
        );
        Ok(())
    }
}

/// The vectors hold a value for each column, NaN for those that were not tested.
#[derive(Debug, Clone)]
pub struct Familywise {
    pub t_statistic: Vec<f64>,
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
    crate::psr::critical_z("confidence", confidence)?;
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
        "too_few_rows",
        "The family-wise test needs at least {MIN_PERIODS} periods, and there are {periods}. Give a longer backtest."
    );
    let block_length = block_length::choose(evidence, columns, bootstrap.block_length)?;
    let mut tally = Tally::run(evidence, columns, bootstrap, block_length, runner)?;

    // 1 − 0.9 is a little under 0.1, and a p-value of 0.1 must still count.
    let level = 1.0 - confidence + 1e-12;
    let Bootstrap { resamples, seed, .. } = bootstrap;
    let chance = |count: u32| f64::from(1 + count) / (1 + resamples) as f64;
    tally.maxima.sort_unstable_by(f32::total_cmp);
    let allowed = (level / (1 + unseen_trials) as f64 * (1 + resamples) as f64) as usize;
    let critical_t = tally.maxima.get(resamples - allowed).map_or(f64::INFINITY, |&t| f64::from(t));

    let untested = vec![f64::NAN; evidence.candidates()];
    let (mut t_statistic, mut p_value, mut sharpe_lower_bound) = (untested.clone(), untested.clone(), untested);
    let mut stronger_p = 0.0f64;
    for (&place, &[family, own]) in tally.weakest_first.iter().zip(&tally.reached).rev() {
        let (column, studentised) = (columns[place], tally.studentised[place]);
        stronger_p = stronger_p.max(chance(family));
        t_statistic[column] = studentised.t;
        p_value[column] = (stronger_p + unseen_trials as f64 * chance(own)).min(1.0);
        // The bootstrap bounds the mean; the variance factor adds what the standard deviation's own error can cost.
        let moments = &evidence.moments[column];
        let observed =
            Observed { sharpe: moments.sharpe, skewness: moments.skewness, raw_kurtosis: moments.raw_kurtosis };
        let error = studentised.error * observed.variance_factor().max(1.0).sqrt();
        sharpe_lower_bound[column] =
            if error.is_finite() { moments.sharpe - critical_t * error } else { f64::NEG_INFINITY };
    }
    Ok(Familywise {
        t_statistic,
        significant: p_value.iter().map(|&p| p <= level).collect(),
        p_value,
        sharpe_lower_bound,
        critical_t,
        luck_quantiles: (1..=QUANTILES)
            .map(|step| f64::from(tally.maxima[step * resamples / (QUANTILES + 1)]))
            .collect(),
        block_length,
        resamples,
        seed,
        confidence,
    })
}

#[derive(Clone, Copy)]
struct Studentised {
    t: f64,
    /// The block standard error of the mean, in standard deviations. Infinite where the blocks do not vary.
    error: f64,
}

/// What the resamples showed. Places count the tested columns.
#[derive(Default)]
struct Tally {
    studentised: Vec<Studentised>,
    weakest_first: Vec<usize>,
    /// In that order: the resamples in which this or a weaker candidate reached its t, and those in which it did itself.
    reached: Vec<[u32; 2]>,
    maxima: Vec<f32>,
}

impl Tally {
    fn run(
        evidence: &Evidence,
        columns: &[usize],
        bootstrap: Bootstrap,
        block_length: usize,
        runner: &Runner,
    ) -> Result<Self> {
        let periods = evidence.periods();
        let draws = periods / block_length;
        let fitting = |cells_each: usize| BATCH_BYTES / size_of::<f32>() / cells_each;
        let batches =
            bootstrap.resamples.div_ceil(fitting(columns.len().max(64)).max(MIN_BATCH).min(fitting(draws)).max(1));
        let mut tally = Self { reached: vec![[0; 2]; columns.len()], ..Self::default() };
        for batch in 0..batches {
            runner.announce("Bootstrapping", batch, batches);
            let resamples = batch * bootstrap.resamples / batches..(batch + 1) * bootstrap.resamples / batches;
            let starts = draws::starts(bootstrap.seed, resamples.clone(), draws, periods);
            let tiles = evidence.matrix.map_tiles(columns, 3 * periods + starts.len(), runner, |columns, tile| {
                evidence.standardise(runner.level, columns, tile, (periods - 1) as f64);
                let squares = dispatch!(runner.level, simd => resample::sum_blocks(simd, tile, block_length));
                let statistics =
                    dispatch!(runner.level, simd => resample::statistics(simd, tile, &starts, draws, block_length, runner))?;
                Ok((squares, statistics))
            })?;
            if batch == 0 {
                tally.rank(evidence, columns, tiles.iter().flat_map(|(squares, _)| *squares), block_length);
            }
            runner.announce("Bootstrapping", batch + 1, batches + 1);
            let of_place = |place: usize| &tiles[place / LANES].1[place % LANES * resamples.len()..][..resamples.len()];
            tally.count(resamples.len(), of_place, runner)?;
        }
        Ok(tally)
    }

    fn rank(
        &mut self,
        evidence: &Evidence,
        columns: &[usize],
        block_squares: impl Iterator<Item = f64>,
        block_length: usize,
    ) {
        let periods = evidence.periods() as f64;
        let studentise = |(&column, squares): (&usize, f64)| {
            let variance = squares / block_length as f64;
            let error =
                if variance > resample::NO_VARIANCE * periods { variance.sqrt() / periods } else { f64::INFINITY };
            Studentised { t: evidence.moments[column].sharpe / error, error }
        };
        self.studentised = columns.iter().zip(block_squares).map(studentise).collect();
        self.weakest_first = (0..columns.len()).collect();
        self.weakest_first.sort_by(|&a, &b| self.studentised[a].t.total_cmp(&self.studentised[b].t));
    }

    /// Walks up from the weakest candidate with each resample's running maximum.
    fn count<'a>(
        &mut self,
        resamples: usize,
        of_place: impl Fn(usize) -> &'a [f32] + Sync,
        runner: &Runner,
    ) -> Result<()> {
        const RESAMPLES_PER_TASK: usize = 1024;
        let nanoseconds = resamples * self.reached.len() / 8;
        let parts = runner.map((0..resamples).step_by(RESAMPLES_PER_TASK), nanoseconds, |(), first| {
            let mut maxima = vec![f32::NEG_INFINITY; RESAMPLES_PER_TASK.min(resamples - first)];
            let reached = self.weakest_first.iter().map(|&place| {
                let (statistics, observed) = (&of_place(place)[first..], self.studentised[place].t as f32);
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
