//! How long the bootstrap's blocks must be to hold the dependence in the returns.

use fearless_simd::{dispatch, f64x8, prelude::*};

use crate::data::evidence::Evidence;
use crate::data::matrix::{LANES, Row};
use crate::maths::serial::andrews_alpha;
use crate::runtime::error::{Result, ensure};
use crate::runtime::parallel::Runner;

/// A week of trading days, which shows smoothing, overlap and a late echo.
const LAGS: usize = 5;
/// Past this the length that is called for grows without bound, and is cut by [`MIN_CHOSEN_BLOCKS`] in any case.
const MAX_AUTOCORRELATION: f64 = 0.95;
/// Twice Andrews' scale for Bartlett weights: his bandwidth gives the best estimate, and a test needs less bias.
const SCALE: f64 = 2.29;
/// The least length, as a share of √T, so that dependence too faint to measure is still held.
const MIN_SHARE_OF_ROOT: f64 = 0.7;
/// A resample is studentised by the spread of its blocks, which takes this many to be steady.
pub(super) const MIN_CHOSEN_BLOCKS: usize = 10;
pub(super) const MIN_GIVEN_BLOCKS: usize = 4;

pub fn check(length: usize, periods: usize) -> Result<usize> {
    let most = periods / MIN_GIVEN_BLOCKS;
    ensure!(
        length <= most,
        InvalidParameter,
        "block_length can be at most a quarter of the rows, {most}, not {length}."
    );
    Ok(length)
}

pub fn choose(evidence: &Evidence, columns: &[usize], runner: &Runner) -> Result<usize> {
    let periods = evidence.periods();
    runner.announce("Measuring serial correlation", 0, 1);
    let by_tile = evidence.matrix.map_tiles(columns, 4 * periods, runner, |columns, tile| {
        evidence.normalise(runner.level, columns, tile);
        let largest = dispatch!(runner.level, simd => largest_autocorrelations(simd, tile));
        let need = |(&column, largest): (&usize, f64)| {
            andrews_alpha(largest.min(MAX_AUTOCORRELATION)) * evidence.moments[column].periods as f64
        };
        Ok(columns.iter().zip(largest).map(need).fold(0.0, f64::max))
    })?;
    let measured = SCALE * libm::cbrt(by_tile.into_iter().fold(0.0, f64::max));
    let least = MIN_SHARE_OF_ROOT * (periods as f64).sqrt();
    Ok((measured.max(least).round() as usize).min(periods / MIN_CHOSEN_BLOCKS))
}

/// In magnitude, at lags 1 to [`LAGS`], among columns whose squares sum to 1.
#[inline(always)]
fn largest_autocorrelations<S: Simd>(simd: S, tile: &[Row]) -> [f64; LANES] {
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
    std::array::from_fn(move |lane| products.iter().map(|lanes| lanes[lane].abs()).fold(0.0, f64::max))
}
