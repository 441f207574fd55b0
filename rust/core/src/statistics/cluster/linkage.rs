//! Complete linkage up to a threshold, by the nearest-neighbour chain, from distances that are only nearly known.
//!
//! Exact distances are asked for only where the error could change a step, so the clusters are those that they give.
//! A library's linkage needs them all, builds the whole tree and cannot be interrupted.

use std::ops::Range;

use fearless_simd::{dispatch, prelude::*};

use crate::data::correlation::{Precision, row_start};
use crate::runtime::error::Result;
use crate::runtime::parallel::Runner;
use crate::runtime::simd::prefetch;

/// Going down a column of the triangle misses the cache at every step, unless it is fetched this far ahead.
const AHEAD: usize = 16;
/// A cluster's row is a whole number of the widest vectors.
const WIDTH: usize = 16;
const STEPS_PER_CHECKPOINT: usize = 16;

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
    fn cell(&self, a: usize, b: usize) -> usize {
        (row_start(self.items[a], self.count) + self.items[b]).wrapping_sub(self.items[a] + 1)
    }

    /// The closeness of each of `places` to every earlier place. They share the cache lines of a walk down the triangle.
    fn columns_of(&self, places: Range<usize>) -> Vec<Vec<E>> {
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

    fn row_of(&self, place: usize, column: &[E]) -> Vec<E> {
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

/// A cluster, which is known by its first member.
struct Cluster<E> {
    members: Vec<usize>,
    /// How close each other cluster was after `merges_seen` merges. It is empty until it is needed.
    row: Vec<E>,
    merges_seen: usize,
}

impl<E: Precision> Cluster<E> {
    /// A row takes in the merges only when it is needed, so no merge has to go down a column.
    fn catch_up(&mut self, merges: &[(u32, u32)]) {
        let row = self.row.as_mut_slice();
        for &(kept, gone) in &merges[self.merges_seen..] {
            let its = std::mem::replace(&mut row[gone as usize], E::from_double(f64::NEG_INFINITY));
            row[kept as usize] = further(row[kept as usize], its);
        }
        self.merges_seen = merges.len();
    }
}

/// For each place in the items, the first place of its cluster; or `None` as soon as `exact` gives that.
///
/// `exact` gives the distance between two places, the earlier first. Among equal distances, the previous link of the
/// chain is nearest, and then the first item.
pub fn complete<E: Precision>(
    pairs: &Pairs<E>,
    threshold: f64,
    mut exact: impl FnMut(usize, usize) -> Result<Option<f64>>,
    runner: &Runner,
) -> Result<Option<Vec<usize>>> {
    let count = pairs.items.len();
    let mut clusters =
        Vec::from_iter((0..count).map(|place| Cluster { members: vec![place], row: Vec::new(), merges_seen: 0 }));
    let (mut merges, mut chain, mut rivals) = (Vec::new(), Vec::<usize>::new(), Vec::new());
    let mut columns: Vec<Vec<Vec<E>>> = vec![Vec::new(); count.div_ceil(WIDTH)];
    let (mut is_open, mut first_open) = (vec![true; count], 0);
    for step in 0usize.. {
        if chain.is_empty() {
            let Some(start) = (first_open..count).find(|&place| is_open[place]) else { break };
            first_open = start;
            chain.push(start);
        }
        if step.is_multiple_of(STEPS_PER_CHECKPOINT) {
            runner.announce("Clustering", merges.len(), count);
            runner.checkpoint()?;
        }
        let (tip, previous) = (chain[chain.len() - 1], chain.len().checked_sub(2).map(|at| chain[at]));
        if clusters[tip].row.is_empty() {
            let (some, first) = (&mut columns[tip / WIDTH], tip / WIDTH * WIDTH);
            if some.is_empty() {
                *some = pairs.columns_of(first..count.min(first + WIDTH));
            }
            clusters[tip].row = pairs.row_of(tip, &std::mem::take(&mut some[tip - first]));
        }
        clusters[tip].catch_up(&merges);
        let closest = dispatch!(runner.level, simd => could_be_nearest(simd, &clusters[tip].row, pairs, &mut rivals));
        let mut neighbour = rivals.first().copied();
        if rivals.len() > 1 || closest < pairs.limit + pairs.error {
            let mut nearest = (f64::INFINITY, None);
            for &rival in &rivals {
                let Some(distance) = exact_between(&clusters[tip], &clusters[rival], pairs, &mut exact)? else {
                    return Ok(None);
                };
                if distance <= threshold && (distance < nearest.0 || (distance == nearest.0 && Some(rival) == previous))
                {
                    nearest = (distance, Some(rival));
                }
            }
            neighbour = nearest.1;
        }
        match neighbour {
            // Merges only lengthen distances, so this cluster is final.
            None => {
                (is_open[tip], clusters[tip].row) = (false, Vec::new());
                chain.pop();
            }
            Some(neighbour) if Some(neighbour) == previous => {
                clusters[neighbour].catch_up(&merges);
                let (kept, gone) = (tip.min(neighbour), tip.max(neighbour));
                let (members, row) =
                    (std::mem::take(&mut clusters[gone].members), std::mem::take(&mut clusters[gone].row));
                clusters[kept].members.extend(members);
                dispatch!(runner.level, _ => clusters[kept].row.iter_mut().zip(row).for_each(|(own, its)| *own = further(*own, its)));
                merges.push((kept as u32, gone as u32));
                is_open[gone] = false;
                chain.truncate(chain.len() - 2);
            }
            Some(neighbour) => chain.push(neighbour),
        }
    }
    let mut first_of = vec![0; count];
    for (first, cluster) in clusters.iter().enumerate() {
        cluster.members.iter().for_each(|&member| first_of[member] = first);
    }
    Ok(Some(first_of))
}

#[inline(always)]
fn further<E: Precision>(one: E, other: E) -> E {
    if other < one { other } else { one }
}

/// Lists the clusters that could be both the nearest and within the threshold. Returns how close the nearest seems.
#[inline(always)]
fn could_be_nearest<S: Simd, E: Precision>(simd: S, row: &[E], pairs: &Pairs<E>, rivals: &mut Vec<usize>) -> f64 {
    let (lanes, mut highest) = (E::Native::<S>::LEN, E::Native::<S>::splat(simd, row[0]));
    for values in row.chunks_exact(lanes) {
        highest = highest.max(E::Native::<S>::from_slice(simd, values));
    }
    let closest = highest.as_slice().iter().map(|&it| it.into()).fold(f64::NEG_INFINITY, f64::max);
    let least = E::from_double((closest - 2.0 * pairs.error).max(pairs.limit - pairs.error));
    rivals.clear();
    for (values, first) in row.chunks_exact(lanes).zip((0..).step_by(lanes)) {
        if E::Native::<S>::from_slice(simd, values).simd_ge(E::Native::<S>::splat(simd, least)).any_true() {
            rivals.extend((first..first + lanes).filter(|&at| row[at] >= least));
        }
    }
    closest
}

/// The longest exact distance among the pairs of members that could be the furthest apart.
fn exact_between<E: Precision>(
    tip: &Cluster<E>,
    rival: &Cluster<E>,
    pairs: &Pairs<E>,
    exact: &mut impl FnMut(usize, usize) -> Result<Option<f64>>,
) -> Result<Option<f64>> {
    if pairs.error == 0.0 {
        return Ok(Some(-tip.row[rival.members[0]].into()));
    }
    let (most, mut longest) = (tip.row[rival.members[0]].into() + 2.0 * pairs.error, f64::NEG_INFINITY);
    for (a, b) in tip.members.iter().flat_map(|&a| rival.members.iter().map(move |&b| (a.min(b), a.max(b)))) {
        if pairs.closeness[pairs.cell(a, b)].into() <= most {
            let Some(distance) = exact(a, b)? else { return Ok(None) };
            longest = longest.max(distance);
        }
    }
    Ok(Some(longest))
}

#[cfg(test)]
mod tests {
    use rand_chacha::ChaCha8Rng;
    use rand_chacha::rand_core::{Rng, SeedableRng};

    use super::*;
    use crate::runtime::parallel::unwatched;

    fn by_kodama(mut distances: Vec<f64>, count: usize, threshold: f64) -> Vec<usize> {
        let tree = kodama::linkage(&mut distances, count, kodama::Method::Complete);
        let mut members: Vec<Vec<usize>> = (0..count).map(|item| vec![item]).collect();
        let mut first_of: Vec<usize> = (0..count).collect();
        for step in tree.steps().iter().take_while(|step| step.dissimilarity <= threshold) {
            let merged = [&members[step.cluster1][..], &members[step.cluster2]].concat();
            merged.iter().for_each(|&item| first_of[item] = *merged.iter().min().unwrap());
            members.push(merged);
        }
        first_of
    }

    #[test]
    fn agrees_with_kodama_from_blurred_distances() {
        let mut random = ChaCha8Rng::seed_from_u64(1);
        for count in 2..60 {
            let distances: Vec<f64> = (0..count * (count - 1) / 2).map(|_| f64::from(random.next_u32())).collect();
            let (threshold, error) = (f64::from(random.next_u32()), 1e7 * (count % 4) as f64);
            let blurred: Vec<f64> = distances.iter().map(|it| error * (it % 3.0 - 1.0) - it).collect();
            let pairs =
                Pairs { closeness: &blurred, count, items: &Vec::from_iter(0..count), error, limit: -threshold };
            let exact = |a: usize, b: usize| Ok(Some(distances[row_start(a, count) + b - a - 1]));
            let found = complete(&pairs, threshold, exact, &unwatched(1)).unwrap();
            assert_eq!(found, Some(by_kodama(distances.clone(), count, threshold)));
        }
    }
}
