//! The null for a losing candidate whose risk lies in a few stretches.
//!
//! Centring lifts a loser to zero by paying it the same in every period. If it is quiet in most, a resample that misses
//! its few stretches sees a gain with no risk, and a t-statistic that no real candidate could have. So such a candidate
//! is paid in proportion to each period's squared return.

use fearless_simd::{f64x8, prelude::*};

use crate::data::lives::Lives;
use crate::data::matrix::{LANES, Row};

/// A block is quiet with less than this share of the average block's sum of squares.
const QUIET: f64 = 0.1;
/// From this share of quiet blocks on, the rest can be missed.
const MIN_SHARE_QUIET: f64 = 0.5;

/// How a tile's centred returns are to be moved. Both are zero in a lane that is left as it is.
pub struct Repayment {
    lift: Row,
    per_square: Row,
}

impl Repayment {
    /// `None` if no lane needs it. `means` are what centring took off the tile, in its own units.
    #[inline(always)]
    pub fn of<S: Simd>(simd: S, tile: &[Row], means: &Row, lives: &Lives, block_length: usize) -> Option<Self> {
        if means.0.iter().all(|&mean| mean >= 0.0) {
            return None;
        }
        let zero = f64x8::splat(simd, 0.0);
        let (mut of_blocks, mut total) = (Vec::with_capacity(tile.len() / block_length + 1), zero);
        for block in tile.chunks(block_length) {
            let mut squares = zero;
            for row in block {
                squares += row.load(simd) * row.load(simd);
            }
            total += squares;
            of_blocks.push((Row((squares / block.len() as f64).to_array()), block.len() as f64));
        }
        let life = lives.periods(simd);
        // The periods outside a life are quiet too, and do not count.
        let (average, mut quiet_periods) = (total / life, life - tile.len() as f64);
        for (squares, length) in &of_blocks {
            quiet_periods += squares.load(simd).simd_lt(average * QUIET).select(zero + *length, zero);
        }
        let is_moved = means.load(simd).simd_lt(zero) & quiet_periods.simd_gt(life * MIN_SHARE_QUIET);
        let (lift, per_square) =
            (is_moved.select(means.load(simd), zero), is_moved.select(means.load(simd) / average, zero));
        (lift.to_array() != [0.0; LANES])
            .then(|| Self { lift: Row(lift.to_array()), per_square: Row(per_square.to_array()) })
    }

    /// Takes back the even payment and makes the uneven one, which leaves each lane's sum at zero.
    #[inline(always)]
    pub fn apply<S: Simd>(&self, simd: S, tile: &mut [Row], lives: &Lives) {
        let (lift, per_square) = (self.lift.load(simd), self.per_square.load(simd));
        for (period, row) in tile.iter_mut().enumerate() {
            let value = row.load(simd);
            row.store(value + lives.or_zero(simd, period, lift - per_square * value * value));
        }
    }
}
