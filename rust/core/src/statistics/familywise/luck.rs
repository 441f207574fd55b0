//! The t-statistics that luck gives one tile of candidates, by the studentised bootstrap.

use fearless_simd::{f64x8, prelude::*};

use crate::bootstrap::Resampler;
use crate::bootstrap::block_sums::for_each_resample;
use crate::data::matrix::Row;
use crate::runtime::error::Result;
use crate::runtime::parallel::Runner;

/// The tail is trimmed from the t² of one test at 5%, which has no level to spare, and only as far as first order holds.
const TAIL_FROM: f64 = 2.7;
const TAIL_SPAN: f64 = 9.0;
/// A sum of squares, per standardised row in it, that is only rounding.
pub const NO_VARIANCE: f64 = 1e-18;
/// A spread under this share of the sum of squares is what subtracting the squared mean left by rounding.
const CANCELLATION: f64 = 1e-10;

/// How much heavier a resample's tail is than the observed statistic's, for each unit of t².
///
/// A resample's variance has k − 1 degrees of freedom, and the observed one, from overlapping blocks, has 1.5k. This is
/// the first-order difference between Student's quantiles at the two. Left in, it wastes power on large sweeps.
pub fn tail_excess(draws: usize) -> f64 {
    (1.0 / (draws - 1) as f64 - 1.0 / (1.5 * draws as f64)) / 4.0
}

/// Writes t* = s1 / √(s2 − s1²/k) for each resample in `starts`: all of one lane's, then the next lane's.
///
/// Single precision halves the memory, and makes statistics that differ only by rounding tie.
#[inline(always)]
pub fn t_statistics<S: Simd>(
    simd: S,
    block_sums: &[Row],
    starts: &[u32],
    resampler: Resampler,
    tail_excess: f64,
    statistics: &mut [f32],
    runner: &Runner,
) -> Result<()> {
    let draws = resampler.draws();
    let (zero, resamples) = (f64x8::splat(simd, 0.0), starts.len() / draws);
    let (per_draw, floor) = (1.0 / draws as f64, NO_VARIANCE * (draws * resampler.block_length) as f64);
    for_each_resample(
        simd,
        block_sums,
        starts,
        draws,
        runner,
        #[inline(always)]
        |resample, sum, squares| {
            let spread = squares - sum * sum * per_draw;
            let varies = spread.simd_gt(squares * CANCELLATION + floor);
            let t = varies.select(sum / spread.sqrt(), zero);
            let trimmed = t / ((t * t - TAIL_FROM).max(zero).min(TAIL_SPAN) * tail_excess + 1.0);
            for (lane, value) in trimmed.to_array().into_iter().enumerate() {
                statistics[lane * resamples + resample] = value as f32;
            }
        },
    )
}
