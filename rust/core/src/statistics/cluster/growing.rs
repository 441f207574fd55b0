//! The clusters so far, each known by its first member, and how close each seems to the others.

use fearless_simd::{Level, dispatch, prelude::*};

use super::pairs::{Pairs, WIDTH};
use crate::data::product::Precision;

#[derive(Default)]
struct Cluster<E> {
    members: Vec<usize>,
    /// How close each other cluster was after `merges_seen` merges. It is empty until it is needed.
    row: Vec<E>,
    merges_seen: usize,
}

pub struct Growing<'a, E> {
    pairs: &'a Pairs<'a, E>,
    level: Level,
    clusters: Vec<Cluster<E>>,
    /// The cluster that was kept, and the one that it took in.
    merges: Vec<(u32, u32)>,
    /// The parts of rows that have been read down the triangle, for neighbouring places at once.
    columns: Vec<Vec<Vec<E>>>,
    pub is_open: Vec<bool>,
}

impl<'a, E: Precision> Growing<'a, E> {
    pub fn new(pairs: &'a Pairs<E>, level: Level) -> Self {
        let count = pairs.items.len();
        let clusters = (0..count).map(|place| Cluster { members: vec![place], ..Cluster::default() }).collect();
        let columns = vec![Vec::new(); count.div_ceil(WIDTH)];
        Self { pairs, level, clusters, merges: Vec::new(), columns, is_open: vec![true; count] }
    }

    pub fn merges(&self) -> usize {
        self.merges.len()
    }

    pub fn members(&self, place: usize) -> &[usize] {
        &self.clusters[place].members
    }

    /// How close an open cluster is to each other. A row takes in the merges only now, so none has to go down a column.
    pub fn row(&mut self, place: usize) -> &mut [E] {
        let cluster = &mut self.clusters[place];
        if cluster.row.is_empty() {
            let (some, first) = (&mut self.columns[place / WIDTH], place / WIDTH * WIDTH);
            if some.is_empty() {
                *some = self.pairs.columns_of(first..self.is_open.len().min(first + WIDTH));
            }
            cluster.row = self.pairs.row_of(place, &std::mem::take(&mut some[place - first]));
        }
        let row = cluster.row.as_mut_slice();
        for &(kept, gone) in &self.merges[cluster.merges_seen..] {
            let its = std::mem::replace(&mut row[gone as usize], E::from_double(f64::NEG_INFINITY));
            row[kept as usize] = further(row[kept as usize], its);
        }
        cluster.merges_seen = self.merges.len();
        row
    }

    pub fn closest_to(&mut self, place: usize) -> f64 {
        let (level, row) = (self.level, self.row(place));
        dispatch!(level, simd => highest(simd, row))
    }

    /// The ascending clusters that seem at least this close to one. The list may stop once it has `enough`.
    pub fn near(&mut self, place: usize, least: f64, enough: usize) -> Vec<usize> {
        let (level, row) = (self.level, self.row(place));
        dispatch!(level, simd => at_least(simd, row, E::from_double(least), enough))
    }

    /// Gives the place of the merged cluster.
    pub fn merge(&mut self, one: usize, other: usize) -> usize {
        let (kept, gone, level) = (one.min(other), one.max(other), self.level);
        self.row(gone);
        let Cluster { members, row, .. } = std::mem::take(&mut self.clusters[gone]);
        let own = self.row(kept);
        dispatch!(level, _ => own.iter_mut().zip(row).for_each(|(own, its)| *own = further(*own, its)));
        self.clusters[kept].members.extend(members);
        self.merges.push((kept as u32, gone as u32));
        self.is_open[gone] = false;
        kept
    }

    pub fn close(&mut self, place: usize) {
        (self.is_open[place], self.clusters[place].row) = (false, Vec::new());
    }

    /// For each place, the first place of its cluster.
    pub fn firsts(&self) -> Vec<usize> {
        let mut first_of = vec![0; self.clusters.len()];
        for (first, cluster) in self.clusters.iter().enumerate() {
            cluster.members.iter().for_each(|&member| first_of[member] = first);
        }
        first_of
    }
}

#[inline(always)]
fn further<E: Precision>(one: E, other: E) -> E {
    if other < one { other } else { one }
}

#[inline(always)]
fn highest<S: Simd, E: Precision>(simd: S, row: &[E]) -> f64 {
    let mut highest = E::Native::<S>::splat(simd, row[0]);
    for values in row.chunks_exact(E::Native::<S>::LEN) {
        highest = highest.max(E::Native::<S>::from_slice(simd, values));
    }
    highest.as_slice().iter().map(|&it| it.into()).fold(f64::NEG_INFINITY, f64::max)
}

#[inline(always)]
fn at_least<S: Simd, E: Precision>(simd: S, row: &[E], least: E, enough: usize) -> Vec<usize> {
    let (lanes, mut places) = (E::Native::<S>::LEN, Vec::new());
    for (values, first) in row.chunks_exact(lanes).zip((0..).step_by(lanes)) {
        if E::Native::<S>::from_slice(simd, values).simd_ge(E::Native::<S>::splat(simd, least)).any_true() {
            places.extend((first..first + lanes).filter(|&at| row[at] >= least));
            if places.len() >= enough {
                break;
            }
        }
    }
    places
}
