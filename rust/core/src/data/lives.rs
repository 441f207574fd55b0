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
    pub fn found_in(tile: &[Row]) -> Self {
        let life = |lane: usize| {
            let is_present = |row: &Row| !row.0[lane].is_nan();
            let ends = tile.iter().position(is_present).zip(tile.iter().rposition(is_present));
            ends.map_or(0..tile.len(), |(first, last)| first..last + 1)
        };
        let lives: [Range<usize>; LANES] = std::array::from_fn(life);
        Self::of(&std::array::from_fn::<_, LANES, _>(|lane| lane), |lane| lives[lane].clone())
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
