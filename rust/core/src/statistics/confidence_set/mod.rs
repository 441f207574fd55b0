//! The model confidence set (Hansen, Lunde and Nason 2011) on the Sharpe ratio, by the range rule.
//!
//! The rule drops the candidate that some other beats by the most standard errors, again and again. Standard errors of
//! differences obey the triangle inequality, so that other is never dropped first, and one look at each pair gives the
//! whole order (Barde 2026). A second look, from the last to be dropped to the first, gives each step's resampled range.

mod pairs;

use std::sync::Mutex;

use fearless_simd::dispatch;

use super::influence::{self, RESOLUTION};
use crate::bootstrap::block_sums::{for_each_resample, sum_blocks};
use crate::bootstrap::{Bootstrap, Resampler, long_enough};
use crate::data::evidence::Evidence;
use crate::data::matrix::LANES;
use crate::data::moments::Moments;
use crate::maths::serial::{persistence, variance_beyond_block};
use crate::maths::standard_error::Observed;
use crate::maths::student::to_normal;
use crate::runtime::error::{Result, ensure};
use crate::runtime::parallel::Runner;
use pairs::Errors;

/// With more candidates than blocks, the resampled ranges are too narrow. By simulation, counting only this share of
/// the blocks makes up for it.
const SHARE_OF_BLOCKS: f64 = 0.6;
const MAX_CANDIDATES: usize = 50_000;
/// Candidates times resamples, which take 8 bytes each.
const MAX_CELLS: usize = 250_000_000;

/// The vectors hold a value for each column. One that was left out has NaN, and is not included.
#[derive(Debug, Clone)]
pub struct ConfidenceSet {
    pub p_value: Vec<f64>,
    pub included: Vec<bool>,
    pub block_length: usize,
}

pub fn confidence_set(
    evidence: &Evidence,
    confidence: f64,
    bootstrap: Bootstrap,
    runner: &Runner,
) -> Result<ConfidenceSet> {
    crate::maths::psr::critical_z("confidence", confidence)?;
    bootstrap.check()?;
    evidence.need_equal_lives("The confidence set")?;
    let (count, resamples, periods) = (evidence.evaluated.len(), bootstrap.resamples, evidence.periods() as f64);
    ensure!(count <= MAX_CANDIDATES, LimitExceeded, "The confidence set takes at most 50,000 candidates, not {count}.");
    ensure!(
        count * resamples <= MAX_CELLS,
        LimitExceeded,
        "With {count} candidates, the confidence set takes at most {} resamples, not {resamples}.",
        MAX_CELLS / count
    );
    let columns = long_enough(evidence, &evidence.evaluated, bootstrap, "confidence set")?;
    let resampler = bootstrap.resampler(evidence, &columns, runner)?;
    let errors = resampled_errors(evidence, bootstrap, resampler, runner)?;

    let heights: Vec<f64> = columns.iter().map(|&column| evidence.moments[column].sharpe * periods.sqrt()).collect();
    let mut order = Vec::from_iter(0..count);
    order.sort_by(|&a, &b| heights[b].total_cmp(&heights[a]));
    let gap = |better: usize, worse: usize| heights[better] - heights[worse] - RESOLUTION;
    let mut shortfalls = Vec::from_iter(order.iter().copied().zip(errors.shortfalls(&order, gap, runner)?));
    shortfalls.sort_by(|a, b| a.1.total_cmp(&b.1));
    let order = Vec::from_iter(shortfalls.iter().map(|&(place, _)| place));
    let tested = as_tested(evidence, bootstrap, resampler);
    let reached =
        errors.ranges_reaching(&order, &Vec::from_iter(shortfalls.iter().map(|it| tested(it.1) as f32)), runner)?;

    let (mut p_value, mut highest) = (vec![f64::NAN; evidence.candidates()], 0);
    for (&place, &reached) in order.iter().zip(&reached).rev() {
        highest = reached.max(highest);
        p_value[columns[place]] = (1 + highest) as f64 / (1 + resamples) as f64;
    }
    let included = p_value.iter().map(|&p| p > 1.0 - confidence + 1e-12).collect();
    Ok(ConfidenceSet { p_value, included, block_length: resampler.block_length })
}

/// The resamples take each standard error as known, and as holding all the dependence. The observed one is neither.
fn as_tested(evidence: &Evidence, bootstrap: Bootstrap, resampler: Resampler) -> impl Fn(f64) -> f64 {
    let (periods, length, columns) = (resampler.periods as f64, resampler.block_length as f64, &evidence.evaluated);
    let typical = columns.iter().map(|&at| evidence.moments[at].autocorrelation).sum::<f64>() / columns.len() as f64;
    let allowance = variance_beyond_block(persistence(typical, periods), length).sqrt();
    move |t| {
        if bootstrap.block_length.is_some() { t } else { to_normal(t / allowance, SHARE_OF_BLOCKS * periods / length) }
    }
}

/// Each evaluated candidate's error in each resample, in Sharpe ratios times the root of the periods.
fn resampled_errors(
    evidence: &Evidence,
    bootstrap: Bootstrap,
    resampler: Resampler,
    runner: &Runner,
) -> Result<Errors> {
    // A few lucky gains raise both the ratio and the skewness, which together would make its error look small.
    let sharpe = |column: usize| {
        let Moments { sharpe, skewness, raw_kurtosis, .. } = evidence.moments[column];
        let is_flattered =
            bootstrap.block_length.is_none() && Observed { sharpe, skewness, raw_kurtosis }.variance_factor() < 1.0;
        if is_flattered { 0.0 } else { sharpe }
    };
    let resamples = bootstrap.resamples;
    let (columns, draws, step) = (&evidence.evaluated, resampler.draws(), resampler.most_at_once());
    let (mut errors, scale) =
        (Errors::zeroed(columns.len(), resamples)?, 1.0 / ((draws * resampler.block_length) as f64).sqrt());
    let stride = errors.stride();
    let of_tile: Vec<_> = errors.values_mut().chunks_mut(LANES * stride).map(Mutex::new).collect();
    for first in (0..resamples).step_by(step) {
        runner.announce("Bootstrapping", first / step, resamples.div_ceil(step));
        let starts = resampler.starts(first..resamples.min(first + step));
        evidence.matrix.map_tiles(columns, 6 * resampler.periods + starts.len(), runner, |own, tile| {
            let mut target = of_tile[columns.partition_point(|&column| column < own[0]) / LANES].lock().unwrap();
            influence::on_sharpe(evidence, own, sharpe, tile, runner)?;
            dispatch!(runner.level, simd => {
                sum_blocks(simd, tile, resampler.block_length);
                for_each_resample(simd, tile, &starts, draws, runner, #[inline(always)] |resample, sum, _| {
                    for lane in 0..own.len() {
                        target[lane * stride + first + resample] = (sum[lane] * scale) as f32;
                    }
                })
            })
        })?;
    }
    drop(of_tile);
    Ok(errors)
}
