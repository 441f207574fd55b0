//! What the gate deflates a Sharpe ratio for.

use crate::data::evidence::Evidence;
use crate::statistics::cluster::Clusters;
use crate::statistics::dsr::{Trials, sharpe_variance, variance_by_luck};
use crate::statistics::familywise::Familywise;

/// The ascending columns that are as far below zero as a candidate must be above it to be significant.
pub fn proven_losers(test: &Familywise) -> Vec<usize> {
    let is_proven = |&column: &usize| test.t_statistic[column] / test.allowance[column] < -test.critical_t.max(0.0);
    (0..test.t_statistic.len()).filter(is_proven).collect()
}

/// One cluster counts as two. With a single candidate there are none.
pub fn count(evidence: &Evidence, clusters: Option<&Clusters>, unseen_trials: usize, losers: &[usize]) -> Trials {
    let in_panel = clusters.map_or(evidence.candidates(), |it| it.effective_trials.max(2 + evidence.left_out()));
    // Sharpe ratios that were never seen vary at least as those of skill-less strategies do.
    let blind = unseen_trials > 0 || (evidence.evaluated.len() == 1 && evidence.left_out() > 0);
    let least_variance = if blind { variance_by_luck(evidence) } else { 0.0 };
    Trials {
        effective: in_panel as f64 + unseen_trials as f64,
        raw: evidence.candidates() as u64 + unseen_trials as u64,
        sharpe_variance: sharpe_variance(evidence, losers).max(least_variance),
    }
}
