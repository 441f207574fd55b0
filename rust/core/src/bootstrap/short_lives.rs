//! Block sums for a tile in which some candidates lack some periods.
//!
//! A draw outside a life cannot count as zero: a resample would then hold only a few real blocks, or none. So it lands
//! on another of the candidate's own blocks. A draw inside the life is the same date for every candidate.

use fearless_simd::dispatch;

use super::block_sums::sum_blocks;
use crate::data::lives::Lives;
use crate::data::matrix::{LANES, Row};
use crate::runtime::parallel::Runner;

/// As [`sum_blocks`], with each lane wrapping round its own life, in blocks of the length that `own_length` gives for it.
pub fn sum_own_blocks(
    tile: &mut [Row],
    lives: &Lives,
    own_length: impl Fn(usize) -> usize,
    runner: &Runner,
) -> [f64; LANES] {
    let periods = tile.len();
    let is_short = |&lane: &usize| lives.rows(lane).len() < periods;
    let taken_out = |lane: usize| (lane, tile[lives.rows(lane)].iter().map(|row| row.0[lane]).collect());
    let short: Vec<(usize, Vec<f64>)> = (0..LANES).filter(is_short).map(taken_out).collect();
    let mut squares = [0.0; LANES];
    if short.len() < LANES {
        squares = dispatch!(runner.level, simd => sum_blocks(simd, tile, own_length(periods)));
    }
    let (mut sums, mut totals) = (vec![0.0; if short.is_empty() { 0 } else { periods }], Row([0.0; LANES]));
    for (lane, returns) in &short {
        let life = lives.rows(*lane);
        squares[*lane] = sum_round(returns, own_length(life.len()), &mut sums[life.clone()]);
        repeat_outside(&mut sums, life);
        for (row, &sum) in tile.iter_mut().zip(&sums) {
            row.0[*lane] = sum;
        }
    }
    if !short.is_empty() {
        // Some blocks now stand once more than others, which moves the mean off zero.
        let weights = Row(std::array::from_fn(|lane| f64::from(is_short(&lane)) / periods as f64));
        dispatch!(runner.level, simd => {
            for row in tile.iter() {
                totals.store(totals.load(simd) + row.load(simd));
            }
            let mean = totals.load(simd) * weights.load(simd);
            for row in tile.iter_mut() {
                row.store(row.load(simd) - mean);
            }
        });
    }
    squares
}

/// Writes the sum of `length` returns from each, wrapping round. Returns their squares' sum.
fn sum_round(returns: &[f64], length: usize, sums: &mut [f64]) -> f64 {
    let (mut window, mut squares) = (returns[..length].iter().sum::<f64>(), 0.0);
    let (early, late) = sums.split_at_mut(returns.len() - length);
    let (leaving_early, leaving_late) = returns.split_at(early.len());
    for (sums, leaving, entering) in [(early, leaving_early, &returns[length..]), (late, leaving_late, returns)] {
        for ((sum, leaving), entering) in sums.iter_mut().zip(leaving).zip(entering) {
            (*sum, squares, window) = (window, squares + window * window, window + (entering - leaving));
        }
    }
    squares
}

/// Fills the other rows from those a half, a quarter, … of the history away. Lives of much the same length take the
/// same step, and so keep their correlation there too.
fn repeat_outside(sums: &mut [f64], life: std::ops::Range<usize>) {
    let mut step = sums.len();
    while step > life.len() {
        step /= 2;
    }
    for first in (life.end..sums.len()).step_by(step) {
        let count = step.min(sums.len() - first);
        sums.copy_within(first - step..first - step + count, first);
    }
    for stop in (1..=life.start).rev().step_by(step) {
        let first = stop.saturating_sub(step);
        sums.copy_within(first + step..stop + step, first);
    }
}
