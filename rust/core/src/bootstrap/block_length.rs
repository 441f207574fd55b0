//! How long the bootstrap's blocks must be to hold the dependence in the returns.

use fearless_simd::{dispatch, f64x8, prelude::*};

use crate::data::evidence::Evidence;
use crate::data::matrix::{LANES, Row};
use crate::maths::serial::andrews_alpha;
use crate::runtime::error::{Result, ensure};
use crate::runtime::parallel::Runner;

/// A week of trading days, which shows smoothing, overlap and a late echo.
const LAGS: usize = 5;
const PERIODS_AT_ONCE: usize = 2048;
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
    let add = |products: &mut Option<[Row; LAGS]>, columns: &[usize], tile: &mut [Row]| {
        evidence.normalise(runner.level, columns, tile);
        dispatch!(runner.level, simd => add_lagged_products(simd, products, tile));
        Ok(())
    };
    let by_tile = evidence.matrix.fold_tiles(
        columns,
        &evidence.matrix.stretches(PERIODS_AT_ONCE, LAGS),
        4 * periods,
        runner,
        add,
    )?;
    let need = |(place, &column): (usize, &usize)| {
        let largest = by_tile[place / LANES].iter().flatten().map(|row| row.0[place % LANES].abs()).fold(0.0, f64::max);
        andrews_alpha(largest.min(MAX_AUTOCORRELATION)) * evidence.moments[column].periods as f64
    };
    let measured = SCALE * libm::cbrt(columns.iter().enumerate().map(need).fold(0.0, f64::max));
    let least = MIN_SHARE_OF_ROOT * (periods as f64).sqrt();
    Ok((measured.max(least).round() as usize).min(periods / MIN_CHOSEN_BLOCKS))
}

/// At lags 1 to [`LAGS`]. The first rows of any stretch but the first were the last of the one before.
#[inline(always)]
fn add_lagged_products<S: Simd>(simd: S, so_far: &mut Option<[Row; LAGS]>, tile: &[Row]) {
    let mut products = [f64x8::splat(simd, 0.0); LAGS];
    for (lag, product) in (1..).zip(&mut products) {
        match so_far {
            Some(rows) => *product = rows[lag - 1].load(simd),
            None => {
                for period in lag..LAGS {
                    *product += tile[period].load(simd) * tile[period - lag].load(simd);
                }
            }
        }
    }
    for rows in tile.windows(LAGS + 1) {
        for lag in 1..=LAGS {
            products[lag - 1] = rows[LAGS].load(simd).mul_add_precise(rows[LAGS - lag].load(simd), products[lag - 1]);
        }
    }
    *so_far = Some(products.map(|lanes| Row(lanes.to_array())));
}
