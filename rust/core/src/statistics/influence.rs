//! What each period adds to a candidate's mean and to its variance, and so to the error of its Sharpe ratio.

use fearless_simd::dispatch;

use crate::data::evidence::Evidence;
use crate::data::matrix::Row;
use crate::runtime::error::Result;
use crate::runtime::parallel::Runner;

/// Sharpe ratios, times the root of the periods, that are closer than this differ only by rounding in a file.
pub const RESOLUTION: f64 = 1e-5;

/// Turns a tile into its standardised returns u, weighted for any fitted betas, and returns u² − 1. Both sum to zero.
pub fn on_mean_and_variance(
    evidence: &Evidence,
    columns: &[usize],
    tile: &mut [Row],
    runner: &Runner,
) -> Result<Vec<Row>> {
    evidence.standardise(runner.level, columns, tile, |periods| periods);
    let mut on_variance = tile.to_vec();
    dispatch!(runner.level, simd => {
        for row in &mut on_variance {
            row.store(row.load(simd) * row.load(simd) - 1.0);
        }
    });
    evidence.weigh_for_betas(columns, tile, runner)?;
    Ok(on_variance)
}

/// Turns a tile into ψ = u − (SR/2)(u² − 1), whose mean is the error of the Sharpe ratio to first order.
pub fn on_sharpe(
    evidence: &Evidence,
    columns: &[usize],
    sharpe: impl Fn(usize) -> f64,
    tile: &mut [Row],
    runner: &Runner,
) -> Result<()> {
    let on_variance = on_mean_and_variance(evidence, columns, tile, runner)?;
    let half_sharpe = Row::of(columns, |column| sharpe(column) / 2.0);
    dispatch!(runner.level, simd => {
        for (row, on_variance) in tile.iter_mut().zip(&on_variance) {
            row.store(row.load(simd) - half_sharpe.load(simd) * on_variance.load(simd));
        }
    });
    Ok(())
}
