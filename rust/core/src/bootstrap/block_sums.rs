//! Resamples of one tile of candidates, as sums of blocks.

use fearless_simd::{f64x8, prelude::*};

use crate::data::matrix::{LANES, Row};
use crate::runtime::error::Result;
use crate::runtime::parallel::Runner;

/// Resamples summed side by side, so that no addition waits for the last.
const ABREAST: usize = 4;
const DRAWS_PER_CHECKPOINT: usize = 1 << 16;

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

/// Calls `finish` with each resample's number, the sum of its `draws` block sums, and the sum of their squares.
///
/// It may be called more than once for the last resample. Mark it `#[inline(always)]`, or it loses the vector level.
#[inline(always)]
pub fn for_each_resample<S: Simd>(
    simd: S,
    block_sums: &[Row],
    starts: &[u32],
    draws: usize,
    runner: &Runner,
    mut finish: impl FnMut(usize, f64x8<S>, f64x8<S>),
) -> Result<()> {
    let (zero, resamples) = (f64x8::splat(simd, 0.0), starts.len() / draws);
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
            finish(numbers[place], sums[place], squares[place]);
        }
    }
    Ok(())
}
