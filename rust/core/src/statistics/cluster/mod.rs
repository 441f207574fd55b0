//! Effective trials: complete-linkage clusters of the candidates, on 1 − Pearson correlation.

mod copies;
mod estimate;
mod exact;
mod growing;
mod linkage;
mod pairs;
mod rough;
mod screen;
mod shortcuts;

use crate::data::correlation;
use crate::data::evidence::Evidence;
use crate::runtime::error::{Result, ensure};
use crate::runtime::parallel::Runner;
use exact::Exact;
use pairs::Pairs;
use rough::{Grain, Rough};
use screen::Component;

pub const MAX_CANDIDATES: usize = 30_000;
/// Distances are rounded to multiples of 2⁻⁴⁰, so that those that differ only by rounding tie.
const STEPS_PER_UNIT: f64 = (1u64 << 40) as f64;
/// Adding 1.5·2⁵² rounds to a whole number, and vectorises where `round` would not.
const ROUNDER: f64 = 6_755_399_441_055_744.0;
/// A component this large is worth all the threads.
const LARGE_COMPONENT: usize = 256;
/// The linkage of this many takes some milliseconds, which is worth a thread of its own.
const LONG_LINKAGE: usize = 1500;
/// Past this many, the exact count would take most of a gate's time.
const MAX_COUNTED_EXACTLY: usize = 10_000;

/// Other work, which may be called while a long linkage holds only one thread.
pub type Meanwhile<'a> = Option<&'a dyn Fn()>;

#[derive(Debug, Clone)]
pub struct Clusters {
    /// Numbered from 0 by first appearance, and −1 for a candidate that was left out.
    pub labels: Vec<i64>,
    pub clusters: usize,
    /// The clusters, or an estimate that errs high, and one for each candidate that was left out.
    pub effective_trials: usize,
    pub is_estimated: bool,
}

pub(crate) fn check_threshold(distance_threshold: f64) -> Result<()> {
    ensure!(
        (0.0..=2.0).contains(&distance_threshold),
        InvalidParameter,
        "distance_threshold is 1 − correlation, so it must be from 0 to 2, not {distance_threshold}."
    );
    Ok(())
}

pub fn cluster_trials(evidence: &Evidence, distance_threshold: f64, runner: &Runner) -> Result<Clusters> {
    count_exactly(evidence, distance_threshold, None, runner)
}

fn count_exactly(
    evidence: &Evidence,
    distance_threshold: f64,
    meanwhile: Meanwhile,
    runner: &Runner,
) -> Result<Clusters> {
    check_threshold(distance_threshold)?;
    evidence.need_two_candidates("Clustering")?;
    let count = evidence.evaluated.len();
    ensure!(
        count <= MAX_CANDIDATES,
        LimitExceeded,
        "Clustering takes at most 30,000 candidates, not {count}. Declare effective_trials=, or use gate, which \
         estimates the count for any number."
    );
    clusters_by(evidence, runner, |distinct| {
        let grain = Grain::to_start_with(distinct.len(), evidence.periods());
        Ok((firsts_at(grain, evidence, distinct, distance_threshold, meanwhile, runner)?, None))
    })
}

/// Whether other work should wait for the linkage. In a larger sweep that could hold up a refusal for seconds.
pub fn may_leave_threads_idle(evidence: &Evidence) -> bool {
    (LONG_LINKAGE..=MAX_COUNTED_EXACTLY).contains(&evidence.evaluated.len())
}

/// The exact count for up to 10,000 candidates, or up to its limit if `strict`, and for more an estimate in near-linear time.
pub fn count_trials(
    evidence: &Evidence,
    distance_threshold: f64,
    strict: bool,
    meanwhile: Meanwhile,
    runner: &Runner,
) -> Result<Clusters> {
    if evidence.evaluated.len() <= if strict { MAX_CANDIDATES } else { MAX_COUNTED_EXACTLY } {
        return count_exactly(evidence, distance_threshold, meanwhile, runner);
    }
    clusters_by(evidence, runner, |distinct| estimate::firsts_and_count(evidence, distinct, distance_threshold, runner))
}

/// `group` gives each distinct column a column that stands for its cluster, and their count if it is only estimated.
fn clusters_by(
    evidence: &Evidence,
    runner: &Runner,
    group: impl Fn(&[usize]) -> Result<(Vec<usize>, Option<usize>)>,
) -> Result<Clusters> {
    let mut standing_for = copies::originals(evidence, &evidence.evaluated, runner)?;
    let distinct = Vec::from_iter(evidence.evaluated.iter().copied().filter(|&column| standing_for[column] == column));
    let ((groups, estimate), original_of) = (group(&distinct)?, standing_for.clone());
    distinct.iter().zip(groups).for_each(|(&column, group)| standing_for[column] = group);
    let (mut labels, mut label_of, mut clusters) =
        (vec![-1; evidence.candidates()], vec![None; evidence.candidates()], 0);
    for &column in &evidence.evaluated {
        labels[column] = *label_of[standing_for[original_of[column]]].get_or_insert_with(|| {
            clusters += 1;
            clusters as i64 - 1
        });
    }
    let effective_trials = estimate.unwrap_or(clusters) + evidence.left_out();
    Ok(Clusters { labels, clusters, effective_trials, is_estimated: estimate.is_some() })
}

/// For each of the ascending `columns`, the first column of its cluster.
fn firsts(evidence: &Evidence, columns: &[usize], distance_threshold: f64, runner: &Runner) -> Result<Vec<usize>> {
    let grain = Grain::to_start_with(columns.len(), evidence.periods());
    firsts_at(grain, evidence, columns, distance_threshold, None, runner)
}

/// A component with too many close calls is taken again at a finer grain.
fn firsts_at(
    grain: Grain,
    evidence: &Evidence,
    columns: &[usize],
    distance_threshold: f64,
    meanwhile: Meanwhile,
    runner: &Runner,
) -> Result<Vec<usize>> {
    let Rough { closeness, error, limit } = match grain {
        Grain::SixteenBits => rough::in_16_bits(evidence, columns, distance_threshold, runner)?,
        Grain::Single => rough::in_single_precision(evidence, columns, distance_threshold, runner)?,
        Grain::Double => return firsts_in_double_precision(evidence, columns, distance_threshold, runner),
    };
    let all = Pairs { closeness: &closeness, count: columns.len(), items: &[], error, limit };
    let link = |Component { items, is_one_cluster }: &Component, meanwhile: Meanwhile| -> Result<Vec<usize>> {
        let own = Vec::from_iter(items.iter().map(|&item| columns[item]));
        if *is_one_cluster {
            return Ok(vec![own[0]; own.len()]);
        }
        let from_rough = |runner: &Runner| {
            let mut exact = Exact::among(&own, evidence);
            let distances = |pairs: &[[usize; 2]], merges: usize| {
                let found = exact.correlations(pairs, exact::budget(grain, own.len(), merges), runner)?;
                Ok(found.map(|found| found.into_iter().map(|it| in_steps(1.0 - it)).collect()))
            };
            linkage::complete(&Pairs { items, ..all }, in_steps(distance_threshold), distances, runner)
        };
        let places = match meanwhile.filter(|_| items.len() >= LONG_LINKAGE) {
            Some(other_work) => runner.beside(from_rough, &|| {
                other_work();
                runner.announce("Clustering", 0, 1);
            }),
            None => from_rough(runner),
        };
        match places? {
            Some(places) => Ok(places.into_iter().map(|place| own[place]).collect()),
            None => firsts_at(grain.finer(own.len()), evidence, &own, distance_threshold, None, runner),
        }
    };
    let mut components = screen::components(&all, runner)?;
    components.sort_by_key(|component| std::cmp::Reverse(component.items.len()));
    let (large, small) = components.split_at(components.partition_point(|it| it.items.len() >= LARGE_COMPONENT));
    let mut linked = large.iter().map(|component| link(component, meanwhile)).collect::<Result<Vec<_>>>()?;
    let unsettled: usize = small.iter().filter(|it| !it.is_one_cluster).map(|it| it.items.len()).sum();
    runner.announce("Clustering", 0, 1);
    linked.extend(runner.map(small.iter(), 600 * unsettled, |(), component| link(component, None))?);

    let mut firsts = vec![0; columns.len()];
    for (component, linked) in components.iter().zip(linked) {
        component.items.iter().zip(linked).for_each(|(&item, first)| firsts[item] = first);
    }
    Ok(firsts)
}

/// For a few columns, or ones with so many near ties that rough distances settle little.
fn firsts_in_double_precision(
    evidence: &Evidence,
    columns: &[usize],
    distance_threshold: f64,
    runner: &Runner,
) -> Result<Vec<usize>> {
    let (mut closeness, count) = (correlation::condensed::<f64>(evidence, columns, runner)?, columns.len());
    runner.announce("Clustering", 0, 1);
    runner.map(closeness.chunks_mut(1 << 16), count * count / 4, |(), correlations| {
        correlations.iter_mut().for_each(|value| *value = -in_steps(1.0 - *value));
        Ok(())
    })?;
    let (threshold, items) = (in_steps(distance_threshold), &Vec::from_iter(0..count));
    let pairs = Pairs { closeness: &closeness, count, items, error: 0.0, limit: -threshold };
    let places =
        linkage::complete(&pairs, threshold, |_, _| Ok(None), runner)?.expect("exact distances need no others");
    Ok(places.into_iter().map(|place| columns[place]).collect())
}

fn in_steps(distance: f64) -> f64 {
    (distance * STEPS_PER_UNIT + ROUNDER) - ROUNDER
}

/// The correlations of these evaluated columns, in ascending order, as a condensed upper triangle.
pub fn correlations(evidence: &Evidence, columns: &[usize], runner: &Runner) -> Result<Vec<f64>> {
    let usable =
        columns.is_sorted_by(|a, b| a < b) && columns.iter().all(|it| evidence.evaluated.binary_search(it).is_ok());
    ensure!(usable && !columns.is_empty(), InvalidParameter, "The columns must be evaluated ones, in ascending order.");
    correlation::condensed(evidence, columns, runner)
}
