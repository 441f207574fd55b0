//! Complete linkage up to a threshold, by the nearest-neighbour chain.
//!
//! A library's linkage builds the whole tree and cannot be interrupted; this one stops at the threshold and at Ctrl-C.

use crate::data::correlation::row_start;
use crate::runtime::error::Result;
use crate::runtime::parallel::Runner;
use crate::runtime::simd::prefetch;

/// Going down a column of the triangle misses the cache at every step, unless it is fetched this far ahead.
const AHEAD: usize = 24;

/// For each of `count` items, the first item of its cluster. Overwrites the condensed `distances`.
///
/// Among equal distances, the previous link of the chain is nearest, and then the first item.
pub fn complete(distances: &mut [f64], count: usize, threshold: f64, runner: &Runner) -> Result<Vec<usize>> {
    // The pair (a, b), with a < b, is at rows[a] + b. The first offset is −1, so the sums wrap.
    let rows: Vec<usize> = (0..count).map(|row| row_start(row, count).wrapping_sub(row + 1)).collect();
    let cell = |a: usize, b: usize| rows[a.min(b)].wrapping_add(a.max(b));
    let mut first_of: Vec<usize> = (0..count).collect();
    // The clusters that may still merge, each known by its first item, in order.
    let mut open = first_of.clone();
    let mut chain: Vec<usize> = Vec::new();
    while open.len() > 1 {
        if chain.is_empty() {
            chain.push(open[0]);
        }
        runner.announce("Clustering", count - open.len(), count);
        runner.checkpoint()?;
        let (tip, previous) = (chain[chain.len() - 1], chain.len().checked_sub(2).map(|at| chain[at]));
        let place = open.partition_point(|&item| item < tip);
        let mut nearest = previous.map_or((f64::INFINITY, tip), |previous| (distances[cell(tip, previous)], previous));
        let mut consider = |other: usize, distance: f64| {
            if distance < nearest.0 {
                nearest = (distance, other);
            }
        };
        for (at, &other) in open[..place].iter().enumerate() {
            prefetch(distances, rows[open[(at + AHEAD).min(place)]].wrapping_add(tip));
            consider(other, distances[rows[other].wrapping_add(tip)]);
        }
        for &other in &open[place + 1..] {
            consider(other, distances[rows[tip].wrapping_add(other)]);
        }
        let (distance, neighbour) = nearest;
        if distance > threshold {
            // Merges only lengthen distances, so this cluster is final.
            open.remove(place);
            chain.pop();
        } else if Some(neighbour) == previous {
            let (kept, gone) = (tip.min(neighbour), tip.max(neighbour));
            open.remove(open.partition_point(|&item| item < gone));
            for (at, &other) in open.iter().enumerate().filter(|&(_, &other)| other != kept) {
                let coming = open[(at + AHEAD).min(open.len() - 1)];
                prefetch(distances, cell(kept, coming));
                prefetch(distances, cell(gone, coming));
                distances[cell(kept, other)] = distances[cell(kept, other)].max(distances[cell(gone, other)]);
            }
            first_of[gone] = kept;
            chain.truncate(chain.len() - 2);
        } else {
            chain.push(neighbour);
        }
    }
    for item in 0..count {
        first_of[item] = first_of[first_of[item]];
    }
    Ok(first_of)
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
    fn agrees_with_kodama() {
        let mut random = ChaCha8Rng::seed_from_u64(1);
        for count in 2..60 {
            let mut distances: Vec<f64> = (0..count * (count - 1) / 2).map(|_| f64::from(random.next_u32())).collect();
            let threshold = f64::from(random.next_u32());
            let expected = by_kodama(distances.clone(), count, threshold);
            assert_eq!(complete(&mut distances, count, threshold, &unwatched(1)).unwrap(), expected);
        }
    }
}
