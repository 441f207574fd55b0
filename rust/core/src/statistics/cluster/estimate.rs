//! The number of clusters among very many candidates, in near-linear time. It is made to err high.
//!
//! A sample is clustered exactly, and every other candidate joins the cluster of the nearest one in it. Those that are
//! near none get another round. A group counts as the sample says only where the sample shows its whole extent. Any other
//! is clustered exactly in parts, which gives more clusters than the whole would.

use fearless_simd::dispatch;

use super::firsts;
use crate::data::correlation;
use crate::data::evidence::Evidence;
use crate::data::product::{COLUMNS_PER_PANEL, row_start};
use crate::runtime::error::Result;
use crate::runtime::parallel::Runner;

const SAMPLE: usize = 16 * COLUMNS_PER_PANEL;
const BATCH: usize = 16 * SAMPLE;
/// This few are clustered exactly, which costs no more than a few rounds would.
const FEW: usize = 4000;
const PART: usize = 1024;
/// Rounds go on while each places this share of what is left, and together they look at no more than so many sweeps.
const MIN_SHARE_PLACED: f64 = 0.1;
const MAX_SWEEPS: usize = 3;
/// The sample shows a group's extent if its typical member is within this share of the threshold of a sampled one.
const DENSE: f32 = 0.5;
/// With fewer of a group in the sample, nothing is known of its extent.
const MIN_SAMPLED: usize = 8;
/// Clusters that touch are cut up differently in each sample, and more finely in a denser one. The first few count one
/// and a half times. More than this many mean more dimensions, and count twice.
const FEW_TOUCHING: usize = 8;
/// The furthest of all pairs lies beyond the furthest from the sample, by up to this share of the distances' spread.
const UNSEEN_SPREAD: f32 = 0.1;

/// How a candidate stands to the sample, in correlations.
#[derive(Clone, Copy)]
struct Standing {
    /// The sample's cluster that holds the nearest, and the nearest and the furthest in that.
    cluster: u32,
    nearest: f32,
    furthest: f32,
    /// How many clusters have a member within the threshold.
    within_reach: u32,
}

/// For each of the ascending `columns`, a column that stands for its group; and the count, unless it is exact.
pub fn firsts_and_count(
    evidence: &Evidence,
    columns: &[usize],
    distance_threshold: f64,
    runner: &Runner,
) -> Result<(Vec<usize>, Option<usize>)> {
    if columns.len() <= FEW {
        return Ok((firsts(evidence, columns, distance_threshold, runner)?, None));
    }
    let (mut first_of, mut unknown) = (Vec::from_iter(0..evidence.candidates()), Vec::new());
    let (mut left, mut looked_at, mut touching) = (columns.to_vec(), 0, 0);
    let mut are_all_apart = false;
    while left.len() > FEW && looked_at + left.len() <= MAX_SWEEPS * columns.len() && !are_all_apart {
        let (groups, unplaced) = round(evidence, &left, distance_threshold, runner)?;
        for group in groups {
            let members = Vec::from_iter(group.iter().map(|it| it.0));
            match extent(&group, distance_threshold as f32) {
                Extent::Unknown => unknown.push(members),
                known => {
                    touching += usize::from(known == Extent::Touching);
                    members.iter().for_each(|&column| first_of[column] = members[0]);
                }
            }
        }
        are_all_apart = ((left.len() - SAMPLE - unplaced.len()) as f64) < MIN_SHARE_PLACED * left.len() as f64;
        (looked_at, left) = (looked_at + left.len(), unplaced);
    }
    if !left.is_empty() && left.len() <= FEW {
        left.iter()
            .zip(firsts(evidence, &left, distance_threshold, runner)?)
            .for_each(|(&column, first)| first_of[column] = first);
    }
    let unseen = cluster_in_parts(evidence, &unknown, &mut first_of, distance_threshold, runner)?;

    let groups = columns.iter().filter(|&&column| first_of[column] == column).count();
    let count = groups + touching - touching.min(FEW_TOUCHING) / 2 + unseen;
    Ok((columns.iter().map(|&column| first_of[column]).collect(), Some(count.min(columns.len()))))
}

/// Every part has a cluster however alike its members are, so each part's first is joined to its group's first. Returns
/// the clusters to count for the pairs that lie in different parts: one for each doubling.
fn cluster_in_parts(
    evidence: &Evidence,
    groups: &[Vec<usize>],
    first_of: &mut [usize],
    distance_threshold: f64,
    runner: &Runner,
) -> Result<usize> {
    let count_of = |group: &Vec<usize>| group.len().div_ceil(PART);
    let parts = Vec::from_iter(
        groups.iter().flat_map(|it| it.chunks(it.len().div_ceil(count_of(it))).map(|part| (it[0], part))),
    );
    runner.announce("Clustering", 0, 1);
    let linked =
        runner.map(parts.iter(), usize::MAX, |(), (_, part)| firsts(evidence, part, distance_threshold, runner))?;
    for ((of_group, part), firsts) in parts.into_iter().zip(linked) {
        part.iter()
            .zip(firsts)
            .for_each(|(&column, first)| first_of[column] = if first == part[0] { of_group } else { first });
    }
    Ok(groups.iter().map(|group| count_of(group).next_power_of_two().ilog2() as usize).sum())
}

/// Ascending columns. Those of the sample itself have no standing.
type Group = Vec<(usize, Option<Standing>)>;

#[derive(PartialEq)]
enum Extent {
    /// One cluster, well away from the others.
    Apart,
    Touching,
    Unknown,
}

fn extent(group: &Group, threshold: f32) -> Extent {
    let standings = || group.iter().filter_map(|it| it.1);
    let mut nearest = Vec::from_iter(standings().map(|it| 1.0 - it.nearest));
    if nearest.len() < 2 {
        return if group.len() == 1 { Extent::Apart } else { Extent::Unknown };
    }
    let middle = nearest.len() / 2;
    let typical = *nearest.select_nth_unstable_by(middle, f32::total_cmp).1;
    let furthest = standings().map(|it| 1.0 - it.furthest).fold(0.0, f32::max);
    let is_well_sampled = group.len() - nearest.len() >= MIN_SAMPLED;
    let is_tight = is_well_sampled && furthest + UNSEEN_SPREAD * (furthest - typical) <= threshold;
    // Even from one sampled member, two others are at most four times as far apart as each is from it.
    match (is_tight || 4.0 * furthest <= threshold, standings().all(|it| it.within_reach == 1)) {
        (true, true) => Extent::Apart,
        (is_tight, _) if is_tight || (typical <= DENSE * threshold && is_well_sampled) => Extent::Touching,
        _ => Extent::Unknown,
    }
}

/// The groups around the clusters of a sample, and the columns that are not within the threshold of any in it.
fn round(
    evidence: &Evidence,
    columns: &[usize],
    distance_threshold: f64,
    runner: &Runner,
) -> Result<(Vec<Group>, Vec<usize>)> {
    // One from each stretch. Steps of the golden ratio do not fall in with the period of a parameter grid.
    let spot = |step: usize| {
        let stretch = step * columns.len() / SAMPLE..(step + 1) * columns.len() / SAMPLE;
        columns[stretch.start + ((step as f64 * 0.618_033_988_749_895).fract() * stretch.len() as f64) as usize]
    };
    let sample = Vec::from_iter((0..SAMPLE).map(spot));
    let mut by_cluster = Vec::from_iter(firsts(evidence, &sample, distance_threshold, runner)?.into_iter().zip(0..));
    by_cluster.sort_unstable();
    let clusters: Vec<Vec<usize>> =
        by_cluster.chunk_by(|a, b| a.0 == b.0).map(|it| it.iter().map(|it| it.1).collect()).collect();
    let mut groups: Vec<Group> =
        clusters.iter().map(|places| places.iter().map(|&at| (sample[at], None)).collect()).collect();
    let mut unplaced = Vec::new();
    for batch in columns.chunks(BATCH) {
        // The sample's own columns stay in the batch, so that its tiles are whole.
        let items = [&sample, batch].concat();
        let products = correlation::first_rows::<f32>(evidence, &items, SAMPLE, runner)?;
        let row_of = |place: usize| &products[row_start(place, items.len()) + SAMPLE - place - 1..][..batch.len()];
        let standings = dispatch!(runner.level, _ => standings(&clusters, row_of, (1.0 - distance_threshold) as f32));
        for (&column, it) in batch.iter().zip(standings).filter(|(column, _)| sample.binary_search(column).is_err()) {
            if it.within_reach == 0 {
                unplaced.push(column)
            } else {
                groups[it.cluster as usize].push((column, Some(it)))
            }
        }
    }
    groups.iter_mut().for_each(|group| group.sort_unstable_by_key(|it| it.0));
    Ok((groups, unplaced))
}

/// `row_of` gives the correlations of a place in the sample with each of a batch.
#[inline(always)]
fn standings<'a>(clusters: &[Vec<usize>], row_of: impl Fn(usize) -> &'a [f32], limit: f32) -> Vec<Standing> {
    let mut standings =
        vec![Standing { cluster: 0, nearest: f32::NEG_INFINITY, furthest: 0.0, within_reach: 0 }; row_of(0).len()];
    for (places, cluster) in clusters.iter().zip(0..) {
        let (mut highest, mut lowest) = (row_of(places[0]).to_vec(), row_of(places[0]).to_vec());
        for &place in &places[1..] {
            for ((highest, lowest), &value) in highest.iter_mut().zip(&mut lowest).zip(row_of(place)) {
                (*highest, *lowest) =
                    (if value > *highest { value } else { *highest }, if value < *lowest { value } else { *lowest });
            }
        }
        for ((it, nearest), furthest) in standings.iter_mut().zip(highest).zip(lowest) {
            it.within_reach += u32::from(nearest >= limit);
            if nearest > it.nearest {
                *it = Standing { cluster, nearest, furthest, ..*it };
            }
        }
    }
    standings
}
