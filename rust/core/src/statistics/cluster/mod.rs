//! Effective trials: complete-linkage clusters of the candidates, on 1 − Pearson correlation.

mod linkage;
mod screen;

use crate::data::correlation;
use crate::data::evidence::Evidence;
use crate::runtime::error::{Result, ensure};
use crate::runtime::parallel::Runner;
use screen::Component;

pub const MAX_CANDIDATES: usize = 30_000;
/// Distances are rounded to multiples of 2⁻⁴⁰, so that those that differ only by rounding tie.
const STEPS_PER_UNIT: f64 = (1u64 << 40) as f64;
/// A component this large is worth all the threads.
const LARGE_COMPONENT: usize = 256;

#[derive(Debug, Clone)]
pub struct Clusters {
    /// Numbered from 0 by first appearance, and −1 for a candidate that was left out.
    pub labels: Vec<i64>,
    pub clusters: usize,
    /// The clusters, and one for each candidate that was left out.
    pub effective_trials: usize,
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
    check_threshold(distance_threshold)?;
    evidence.need_two_candidates("Clustering")?;
    let count = evidence.evaluated.len();
    ensure!(
        count <= MAX_CANDIDATES,
        LimitExceeded,
        "Clustering takes at most 30,000 candidates, not {count}. Declare effective_trials=, or use gate, which then \
         counts every candidate as a trial."
    );

    let link = |component: &Component| -> Result<Vec<usize>> {
        let columns = &component.columns;
        if component.is_one_cluster {
            return Ok(vec![columns[0]; columns.len()]);
        }
        let mut distances = correlation::condensed::<f64>(evidence, columns, runner)?;
        runner.announce("Clustering", 0, 1);
        runner.map(distances.chunks_mut(1 << 16), columns.len() * columns.len() / 4, |(), correlations| {
            correlations.iter_mut().for_each(|value| *value = in_steps(1.0 - *value));
            Ok(())
        })?;
        let firsts = linkage::complete(&mut distances, columns.len(), in_steps(distance_threshold), runner)?;
        Ok(firsts.into_iter().map(|first| columns[first]).collect())
    };
    let mut components = screen::components(evidence, distance_threshold, runner)?;
    components.sort_by_key(|component| std::cmp::Reverse(component.columns.len()));
    let (large, small) = components.split_at(components.partition_point(|it| it.columns.len() >= LARGE_COMPONENT));
    let mut firsts = large.iter().map(link).collect::<Result<Vec<_>>>()?;
    let unsettled: usize = small.iter().filter(|it| !it.is_one_cluster).map(|it| it.columns.len()).sum();
    runner.announce("Clustering", 0, 1);
    firsts.extend(runner.map(small.iter(), 2 * unsettled * evidence.periods(), |(), component| link(component))?);

    let mut first_of = vec![0; evidence.candidates()];
    for (component, firsts) in components.iter().zip(firsts) {
        component.columns.iter().zip(firsts).for_each(|(&column, first)| first_of[column] = first);
    }
    let (mut labels, mut clusters) = (vec![-1; evidence.candidates()], 0);
    for &column in &evidence.evaluated {
        labels[column] = if first_of[column] == column { clusters as i64 } else { labels[first_of[column]] };
        clusters += usize::from(first_of[column] == column);
    }
    Ok(Clusters { labels, clusters, effective_trials: clusters + evidence.left_out() })
}

fn in_steps(distance: f64) -> f64 {
    // Adding 1.5·2⁵² rounds to a whole number, and vectorises where `round` would not.
    const ROUNDER: f64 = 6_755_399_441_055_744.0;
    (distance * STEPS_PER_UNIT + ROUNDER) - ROUNDER
}

/// The correlations of these evaluated columns, in ascending order, as a condensed upper triangle.
pub fn correlations(evidence: &Evidence, columns: &[usize], runner: &Runner) -> Result<Vec<f64>> {
    let usable =
        columns.is_sorted_by(|a, b| a < b) && columns.iter().all(|it| evidence.evaluated.binary_search(it).is_ok());
    ensure!(usable && !columns.is_empty(), InvalidParameter, "The columns must be evaluated ones, in ascending order.");
    correlation::condensed(evidence, columns, runner)
}
