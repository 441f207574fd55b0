//! A holdout's shortlist: the best candidates on the rows that a search saw, each from another cluster.

use crate::data::evidence::Evidence;
use crate::runtime::error::Result;
use crate::runtime::parallel::Runner;
use crate::statistics::cluster::{MAX_CANDIDATES, cluster_trials};

/// The columns that are active enough and live to the last row, highest Sharpe ratio first. Among equals the earlier comes first.
pub fn best_first(evidence: &Evidence, min_active_periods: usize) -> Vec<usize> {
    let moments = evidence.moments;
    let is_active = |&column: &usize| {
        moments[column].active_periods as usize >= min_active_periods
            && moments[column].life().end == evidence.periods()
    };
    let mut columns: Vec<usize> = evidence.evaluated.iter().copied().filter(is_active).collect();
    columns.sort_by(|&a, &b| evidence.comparable_sharpe(b).total_cmp(&evidence.comparable_sharpe(a)));
    columns
}

/// Up to `count` columns, best first. There are fewer if there are fewer clusters.
pub fn shortlist(
    evidence: &Evidence,
    count: usize,
    min_active_periods: usize,
    distance_threshold: f64,
    runner: &Runner,
) -> Result<Vec<usize>> {
    let mut ranked = best_first(evidence, min_active_periods);
    ranked.truncate(MAX_CANDIDATES);
    if count > 1 && ranked.len() > 1 {
        let mut evaluated = ranked.clone();
        evaluated.sort_unstable();
        let clusters = cluster_trials(&Evidence { evaluated, ..*evidence }, distance_threshold, runner)?;
        let mut is_taken = vec![false; clusters.clusters];
        ranked.retain(|&column| !std::mem::replace(&mut is_taken[clusters.labels[column] as usize], true));
    }
    ranked.truncate(count);
    Ok(ranked)
}
