//! How long the bootstrap's blocks must be to hold the dependence in the returns.

use fearless_simd::{dispatch, f64x8, prelude::*};

use crate::error::{Result, ensure};
use crate::evidence::Evidence;
use crate::matrix::Row;
use crate::parallel::Runner;
use crate::serial::andrews_alpha;

const LAGS: usize = 5;

pub fn choose(evidence: &Evidence, columns: &[usize], requested: Option<usize>, runner: &Runner) -> Result<usize> {
    let periods = evidence.periods();
    if let Some(length) = requested {
        let most = periods / 4;
        ensure!(
            length <= most,
            "invalid_parameter",
            "block_length can be at most a quarter of the rows, {most}, not {length}."
        );
        return Ok(length);
    }
    super::allowance::need_independent_periods(evidence, columns)?;
    runner.announce("Measuring serial correlation", 0, 1);
    let by_tile = evidence.matrix.map_tiles(columns, 4 * periods, runner, |columns, tile| {
        evidence.standardise(runner.level, columns, tile, 1.0);
        Ok(dispatch!(runner.level, simd => largest_autocorrelation(simd, tile)))
    })?;
    let largest = by_tile.into_iter().fold(0.0, f64::max).min(0.95);
    let measured = 2.29 * libm::cbrt(andrews_alpha(largest) * periods as f64);
    Ok((measured.max(0.7 * (periods as f64).sqrt()).round() as usize).min(periods / 10))
}

/// In magnitude, at lags 1 to [`LAGS`], among columns whose squares sum to 1.
#[inline(always)]
fn largest_autocorrelation<S: Simd>(simd: S, tile: &[Row]) -> f64 {
    let mut products = [f64x8::splat(simd, 0.0); LAGS];
    for (period, row) in tile[..LAGS].iter().enumerate() {
        for lag in 1..=period {
            products[lag - 1] += row.load(simd) * tile[period - lag].load(simd);
        }
    }
    for rows in tile.windows(LAGS + 1) {
        for lag in 1..=LAGS {
            products[lag - 1] = rows[LAGS].load(simd).mul_add_precise(rows[LAGS - lag].load(simd), products[lag - 1]);
        }
    }
    products.into_iter().flat_map(|lanes| lanes.to_array()).map(f64::abs).fold(0.0, f64::max)
}
