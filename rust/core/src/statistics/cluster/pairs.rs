//! The triangle of rough distances, and the reading of whole rows from it.

use std::ops::Range;

use crate::data::product::{Precision, row_start};
use crate::runtime::simd::prefetch;

/// Going down a column of the triangle misses the cache at every step, unless it is fetched this far ahead.
const AHEAD: usize = 16;
/// A row is a whole number of the widest vectors.
pub const WIDTH: usize = 16;

/// How close some items are: more is nearer, and each value may be off by `error`. With none, it is minus the distance.
pub struct Pairs<'a, E> {
    /// The condensed upper triangle of `count` items, of which the ascending `items` are to be clustered.
    pub closeness: &'a [E],
    pub count: usize,
    pub items: &'a [usize],
    pub error: f64,
    /// The closeness at the threshold.
    pub limit: f64,
}

impl<E: Precision> Pairs<'_, E> {
    /// Between two places in `items`, the earlier first.
    pub fn cell(&self, a: usize, b: usize) -> usize {
        (row_start(self.items[a], self.count) + self.items[b]).wrapping_sub(self.items[a] + 1)
    }

    /// The closeness of each of `places` to every earlier place. They share the cache lines of a walk down the triangle.
    pub fn columns_of(&self, places: Range<usize>) -> Vec<Vec<E>> {
        let mut columns = Vec::from_iter(places.clone().map(|place| vec![E::default(); place]));
        let items = &self.items[places.clone()];
        for earlier in 0..places.end - 1 {
            let coming = (earlier + AHEAD).min(places.start);
            prefetch(self.closeness, self.cell(coming, places.start));
            prefetch(self.closeness, self.cell(coming, places.end - 1));
            let (skipped, item) = ((earlier + 1).saturating_sub(places.start), self.items[earlier]);
            let later = &self.closeness[row_start(item, self.count)..];
            for (column, other) in columns[skipped..].iter_mut().zip(&items[skipped..]) {
                column[earlier] = later[other - item - 1];
            }
        }
        columns
    }

    pub fn row_of(&self, place: usize, column: &[E]) -> Vec<E> {
        let (item, mut row) = (self.items[place], Vec::with_capacity(self.items.len() + WIDTH));
        row.extend(column);
        row.push(E::from_double(f64::NEG_INFINITY));
        let later = &self.closeness[row_start(item, self.count)..][..self.count - item - 1];
        if self.items.len() == self.count {
            row.extend(later);
        } else {
            row.extend(self.items[place + 1..].iter().map(|other| later[other - item - 1]));
        }
        row.resize(row.len().next_multiple_of(WIDTH), row[place]);
        row
    }
}
