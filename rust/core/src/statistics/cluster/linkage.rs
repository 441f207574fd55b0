//! Complete linkage up to a threshold, by the nearest-neighbour chain, from distances that are only nearly known.
//!
//! Exact distances are asked for only where the error could change a step, so the clusters are those that they give.
//! A library's linkage needs them all, builds the whole tree and cannot be interrupted.

use super::growing::Growing;
use super::pairs::Pairs;
use super::shortcuts::{Detours, Nearest, knot_around};
use crate::data::product::Precision;
use crate::runtime::error::Result;
use crate::runtime::parallel::Runner;

const STEPS_PER_CHECKPOINT: usize = 16;
/// So many close calls in one step show that the rough distances settle little.
const MAX_DOUBTFUL: usize = 1 << 18;

/// For each place in the items, the first place of its cluster; or `None` if too many exact distances are needed.
///
/// `exact` gives the distances of pairs of places, the earlier first, and is told the merges so far. Among equal
/// distances, the previous link of the chain is nearest, and then the first item.
pub fn complete<E: Precision>(
    pairs: &Pairs<E>,
    threshold: f64,
    mut exact: impl FnMut(&[[usize; 2]], usize) -> Result<Option<Vec<f64>>>,
    runner: &Runner,
) -> Result<Option<Vec<usize>>> {
    let (count, mut clusters) = (pairs.items.len(), Growing::new(pairs, runner.level));
    let (mut chain, mut first_open, mut detours) = (Vec::<usize>::new(), 0, Detours::new());
    for step in 0usize.. {
        if chain.is_empty() {
            let Some(start) = (first_open..count).find(|&place| clusters.is_open[place]) else { break };
            first_open = start;
            chain.push(start);
        }
        if step.is_multiple_of(STEPS_PER_CHECKPOINT) {
            runner.announce("Clustering", clusters.merges(), count);
            runner.checkpoint()?;
        }
        let (tip, previous) = (chain[chain.len() - 1], chain.len().checked_sub(2).map(|at| chain[at]));
        let Nearest { closest, rivals, is_sure } = Nearest::to(tip, &mut clusters, pairs);
        let mut neighbour = rivals.first().copied();
        if !is_sure {
            if let Some(knot) = knot_around(tip, closest, &mut clusters, pairs) {
                while chain.pop_if(|link| knot.contains(link)).is_some() {}
                knot.into_iter().reduce(|one, other| clusters.merge(one, other));
                continue;
            }
            if detours.merge_rivals(&rivals, &chain, &mut clusters, pairs) {
                continue;
            }
            let Some(distances) = exact_from(tip, &rivals, &mut clusters, pairs, &mut exact)? else { return Ok(None) };
            let shortest = distances.iter().copied().fold(threshold, f64::min);
            let nearest = rivals.into_iter().zip(distances).filter(|it| it.1 == shortest).map(|it| it.0);
            neighbour = nearest.min_by_key(|&rival| Some(rival) != previous);
        }
        match neighbour {
            // Merges only lengthen distances, so this cluster is final.
            None => {
                clusters.close(tip);
                chain.pop();
            }
            Some(neighbour) if Some(neighbour) == previous => {
                clusters.merge(tip, neighbour);
                chain.truncate(chain.len() - 2);
            }
            Some(neighbour) => chain.push(neighbour),
        }
    }
    Ok(Some(clusters.firsts()))
}

/// For each rival, the longest exact distance among the pairs of members that could be the furthest apart.
fn exact_from<E: Precision>(
    tip: usize,
    rivals: &[usize],
    clusters: &mut Growing<E>,
    pairs: &Pairs<E>,
    exact: &mut impl FnMut(&[[usize; 2]], usize) -> Result<Option<Vec<f64>>>,
) -> Result<Option<Vec<f64>>> {
    let row = clusters.row(tip);
    let seeming = Vec::from_iter(rivals.iter().map(|&rival| row[rival].into()));
    if pairs.error == 0.0 {
        return Ok(Some(seeming.into_iter().map(|closeness: f64| -closeness).collect()));
    }
    let (mut doubtful, mut owners) = (Vec::new(), Vec::new());
    for (at, (&rival, closeness)) in rivals.iter().zip(seeming).enumerate() {
        let theirs = clusters.members(rival);
        let all = clusters.members(tip).iter().flat_map(|&a| theirs.iter().map(move |&b| [a.min(b), a.max(b)]));
        doubtful.extend(
            all.filter(|&[a, b]| pairs.closeness[pairs.cell(a, b)].into() <= closeness + 2.0 * pairs.error)
                .take(MAX_DOUBTFUL),
        );
        if doubtful.len() >= MAX_DOUBTFUL {
            return Ok(None);
        }
        owners.resize(doubtful.len(), at);
    }
    Ok(exact(&doubtful, clusters.merges())?.map(|distances| {
        let mut longest = vec![f64::NEG_INFINITY; rivals.len()];
        owners.into_iter().zip(distances).for_each(|(at, distance)| longest[at] = longest[at].max(distance));
        longest
    }))
}

#[cfg(test)]
mod tests {
    use rand_chacha::ChaCha8Rng;
    use rand_chacha::rand_core::{Rng, SeedableRng};

    use super::*;
    use crate::data::product::row_start;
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
            let exact = |some: &[[usize; 2]], _| {
                Ok(Some(some.iter().map(|&[a, b]| distances[row_start(a, count) + b - a - 1]).collect()))
            };
            let found = complete(&pairs, threshold, exact, &unwatched(1)).unwrap();
            assert_eq!(found, Some(by_kodama(distances.clone(), count, threshold)));
        }
    }

    /// Whole distances on a line or a grid tie often, and every tie must fall as it does when the distances are exact.
    #[test]
    fn shortcuts_change_no_tie() {
        let (mut random, mut asked) = (ChaCha8Rng::seed_from_u64(2), [0; 2]);
        for round in 0..600 {
            let (count, spread) = (2 + round % 41, [1, 30][round % 2]);
            let mut spot = || spread * (random.next_u32() % 14) + random.next_u32() % 3;
            let spots = Vec::from_iter((0..count).map(|_| [spot(), spot() * (round as u32 % 3)]));
            let between = |a: [u32; 2], b: [u32; 2]| f64::from(a[0].abs_diff(b[0]) + a[1].abs_diff(b[1]));
            let from = |one: usize| Vec::from_iter(spots[one + 1..].iter().map(|&it| between(it, spots[one])));
            let distances = Vec::from_iter((0..count).flat_map(from));
            let (threshold, items) = (f64::from(random.next_u32() % (20 * spread)), &Vec::from_iter(0..count));
            let mut firsts_within = |error: f64| {
                let blurred =
                    Vec::from_iter(distances.iter().map(|it| error * f64::from(random.next_u32() % 3) - error - it));
                let exact = |some: &[[usize; 2]], _| {
                    asked[usize::from(error > 100.0)] += some.len();
                    Ok(Some(some.iter().map(|&[a, b]| distances[row_start(a, count) + b - a - 1]).collect()))
                };
                complete(
                    &Pairs { closeness: &blurred, count, items, error, limit: -threshold },
                    threshold,
                    exact,
                    &unwatched(1),
                )
            };
            // So large an error leaves no shortcut, and asks for every distance.
            assert_eq!(firsts_within([0.25, 0.25, 0.25, 0.75, 2.0][round % 5]).unwrap(), firsts_within(1e4).unwrap());
        }
        assert!(asked[0] < asked[1] / 10);
    }
}
