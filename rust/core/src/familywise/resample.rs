//! The studentised circular block bootstrap of one tile of candidates.

use fearless_simd::{f64x8, prelude::*};

use crate::error::Result;
use crate::matrix::{LANES, Row};
use crate::parallel::Runner;

/// Resamples summed side by side, so that no addition waits for the last.
const ABREAST: usize = 4;
const DRAWS_PER_CHECKPOINT: usize = 1 << 16;
/// The tail is trimmed from the t² of one test at 5%, which has no level to spare, and only as far as first order holds.
const TAIL_FROM: f64 = 2.7;
const TAIL_SPAN: f64 = 9.0;
/// A sum of squares, per standardised row in it, that is only rounding.
pub const NO_VARIANCE: f64 = 1e-18;

/// Replaces each centred row with the sum of `block_length` rows from it, wrapping round. Returns their squares' sum.
#[inline(always)]
pub fn sum_blocks<S: Simd>(simd: S, tile: &mut [Row], block_length: usize) -> [f64; LANES] {
    let first_rows = tile[..block_length].to_vec();
    let (mut window, mut squares) = (f64x8::splat(simd, 0.0), f64x8::splat(simd, 0.0));
    for row in &first_rows {
        window += row.load(simd);
    }
    for start in 0..tile.len() {
        let end = start + block_length;
        let entering = if end < tile.len() { &tile[end] } else { &first_rows[end - tile.len()] };
        let change = entering.load(simd) - tile[start].load(simd);
        tile[start].store(window);
        squares += window * window;
        window += change;
    }
    squares.to_array()
}

/// How much heavier a resample's tail is than the observed statistic's, for each unit of t².
///
/// A resample's variance has k − 1 degrees of freedom, and the observed one, from overlapping blocks, has 1.5k. This is
/// the first-order difference between Student's quantiles at the two. Left in, it wastes power on large sweeps.
pub fn tail_excess(draws: usize) -> f64 {
    (1.0 / (draws - 1) as f64 - 1.0 / (1.5 * draws as f64)) / 4.0
}

/// Writes t* = s1 / √(s2 − s1²/k) for each resample of `draws` block sums: all of one lane's, then the next lane's.
///
/// Single precision halves the memory, and makes statistics that differ only by rounding tie.
#[inline(always)]
#[allow(clippy::too_many_arguments)]
pub fn statistics<S: Simd>(
    simd: S,
    block_sums: &[Row],
    starts: &[u32],
    draws: usize,
    block_length: usize,
    tail_excess: f64,
    statistics: &mut [f32],
    runner: &Runner,
) -> Result<()> {
    let (zero, resamples) = (f64x8::splat(simd, 0.0), starts.len() / draws);
    let (per_draw, floor) = (1.0 / draws as f64, NO_VARIANCE * (draws * block_length) as f64);
    let groups_per_checkpoint = DRAWS_PER_CHECKPOINT.div_ceil(ABREAST * draws).next_power_of_two();
    for (group, first) in (0..resamples).step_by(ABREAST).enumerate() {
        if group & (groups_per_checkpoint - 1) == 0 {
            runner.checkpoint()?;
        }
        // The last group repeats the last resample.
        let numbers: [usize; ABREAST] = std::array::from_fn(|offset| (first + offset).min(resamples - 1));
        let [a, b, c, d] = numbers.map(|number| &starts[number * draws..][..draws]);
        let (mut sums, mut squares) = ([zero; ABREAST], [zero; ABREAST]);
        for (((&a, &b), &c), &d) in a.iter().zip(b).zip(c).zip(d) {
            for (place, start) in [a, b, c, d].into_iter().enumerate() {
                let block = block_sums[start as usize].load(simd);
                sums[place] += block;
                squares[place] = block.mul_add_precise(block, squares[place]);
            }
        }
        for place in 0..ABREAST {
            let spread = squares[place] - sums[place] * sums[place] * per_draw;
            let varies = spread.simd_gt(squares[place] * 1e-10 + floor);
            let t = varies.select(sums[place] / spread.sqrt(), zero);
            let values = (t / ((t * t - TAIL_FROM).max(zero).min(TAIL_SPAN) * tail_excess + 1.0)).to_array();
            for (lane, value) in values.into_iter().enumerate() {
                statistics[lane * resamples + numbers[place]] = value as f32;
            }
        }
    }
    Ok(())
}
