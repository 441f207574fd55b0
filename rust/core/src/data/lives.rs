//! The rows in which each candidate of a tile has returns.

use std::ops::Range;

use fearless_simd::{f64x8, prelude::*};

use crate::data::matrix::{LANES, Row};

#[derive(Clone, Copy)]
pub(crate) struct Lives {
    first: Row,
    stop: Row,
}

impl Lives {
    pub fn of(columns: &[usize], life: impl Fn(usize) -> Range<usize>) -> Self {
        Self {
            first: Row::of(columns, |column| life(column).start as f64),
            stop: Row::of(columns, |column| life(column).end as f64),
        }
    }

    pub fn whole(periods: usize) -> Self {
        Self::of(&[0], |_| 0..periods)
    }

    /// From each lane's first value to its last. A lane with none gets the whole tile, and is then seen to lack values.
    #[inline(always)]
    pub fn found_in<S: Simd>(simd: S, tile: &[Row]) -> Self {
        let periods = tile.len() as f64;
        let (before, after) = (missing_at_start(simd, tile.iter()), missing_at_start(simd, tile.iter().rev()));
        let (has_values, zero) = (before.simd_lt(periods), f64x8::splat(simd, 0.0));
        Self {
            first: Row(has_values.select(before, zero).to_array()),
            stop: Row((zero + periods - has_values.select(after, zero)).to_array()),
        }
    }

    pub fn rows(&self, lane: usize) -> Range<usize> {
        self.first.0[lane] as usize..self.stop.0[lane] as usize
    }

    pub fn are_whole(&self, periods: usize) -> bool {
        (0..LANES).all(|lane| self.rows(lane).len() == periods)
    }

    #[inline(always)]
    pub fn periods<S: Simd>(&self, simd: S) -> f64x8<S> {
        self.stop.load(simd) - self.first.load(simd)
    }

    /// `inside` for the lanes that live in this period, and `outside` for the rest.
    #[inline(always)]
    pub fn choose<S: Simd>(&self, simd: S, period: usize, inside: f64x8<S>, outside: f64x8<S>) -> f64x8<S> {
        let period = f64x8::splat(simd, period as i64 as f64);
        (period.simd_ge(self.first.load(simd)) & period.simd_lt(self.stop.load(simd))).select(inside, outside)
    }

    #[inline(always)]
    pub fn or_zero<S: Simd>(&self, simd: S, period: usize, inside: f64x8<S>) -> f64x8<S> {
        self.choose(simd, period, inside, f64x8::splat(simd, 0.0))
    }
}

/// For each lane, the rows before its first value.
#[inline(always)]
fn missing_at_start<'a, S: Simd>(simd: S, rows: impl Iterator<Item = &'a Row>) -> f64x8<S> {
    let zero = f64x8::splat(simd, 0.0);
    let (mut count, mut is_counting) = (zero, zero.simd_eq(zero));
    for row in rows {
        is_counting &= !row.load(simd).simd_eq(row.load(simd));
        if !is_counting.any_true() {
            break;
        }
        count += is_counting.select(zero + 1.0, zero);
    }
    count
}
