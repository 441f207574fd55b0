//! The guard against steered searches, in which trials were chosen from earlier results.
//!
//! The bootstrap takes the candidates as fixed, so it does not allow for the trials that other luck would have led to.
//! The guard looks for three signs of steering, and holds the candidates that they touch to a bar that no way of
//! choosing reaches by luck. Columns are taken to be in the order in which they were tried.

mod bar;
mod blending;
mod fit;
mod following;
mod lineage;
mod probing;
mod sketch;

use crate::data::evidence::Evidence;
use crate::runtime::error::Result;
use crate::runtime::parallel::Runner;
use crate::statistics::familywise::Familywise;
use sketch::Sketch;

/// Beside candidates that are judged as usual, and so use nearly all of the level, the bar gets this share of it.
const SHARE_OF_LEVEL: f64 = 0.2;

/// A candidate that met every other criterion, and must also reach a bar.
#[derive(Debug, Clone)]
pub struct Held {
    pub column: usize,
    pub t_statistic: f64,
    pub bar: f64,
}

#[derive(Debug, Clone, Default)]
pub struct Steering {
    /// The column from which trials stay near the earlier ones that did well.
    pub following_from: Option<usize>,
    /// The column from which trials differ by a hair, as when a gradient is measured.
    pub probing_from: Option<usize>,
    /// The columns that are blends of weaker trials.
    pub blends: Vec<usize>,
    /// In column order.
    pub held: Vec<Held>,
}

impl Steering {
    pub fn held_at(&self, column: usize) -> Option<&Held> {
        self.held.binary_search_by_key(&column, |it| it.column).ok().map(|at| &self.held[at])
    }
}

/// What the guard is asked.
pub struct Question<'a> {
    /// The ascending columns that meet every other criterion.
    pub contenders: &'a [usize],
    pub named: Option<usize>,
    pub is_declared_steered: bool,
    pub level: f64,
    pub unseen_trials: usize,
    pub familywise_test: Option<&'a Familywise>,
}

pub fn guard(evidence: &Evidence, question: &Question, runner: &Runner) -> Result<Steering> {
    let mut by_sharpe: Vec<_> = evidence.evaluated.iter().map(|&at| (evidence.moments[at].sharpe, at)).collect();
    by_sharpe.sort_by(|a, b| a.0.total_cmp(&b.0));
    let weakest_first: Vec<usize> = by_sharpe.into_iter().map(|(_, column)| column).collect();
    let probes = probing::probes(evidence, &weakest_first);
    let mut found = Steering { probing_from: probes.iter().copied().min(), ..Steering::default() };
    if !question.is_declared_steered {
        runner.announce("Looking for steering", 0, 1);
        let sketch = Sketch::new(evidence, runner)?;
        found.following_from = following::onset(&sketch, runner)?.map(|trial| evidence.evaluated[trial]);
        let trial_of = |column: &usize| evidence.evaluated.partition_point(|other| other < column);
        let open = question.contenders.iter().filter(|&&column| column < found.following_from.unwrap_or(usize::MAX));
        let open: Vec<usize> = open.map(trial_of).collect();
        let blends = blending::blends(&sketch, &open, question.named.as_ref().map(trial_of), runner)?;
        found.blends = blends.into_iter().map(|trial| evidence.evaluated[trial]).collect();
    }

    let onset = found.following_from.into_iter().chain(found.probing_from).min().unwrap_or(usize::MAX);
    let is_held =
        |column: &usize| question.is_declared_steered || *column >= onset || found.blends.binary_search(column).is_ok();
    let columns: Vec<usize> = question.contenders.iter().copied().filter(is_held).collect();
    if columns.is_empty() {
        return Ok(found);
    }
    let level = if question.is_declared_steered { question.level } else { SHARE_OF_LEVEL * question.level };
    let hidden_directions = question.unseen_trials + probes.len();
    let bars_in = |order: &[usize]| bar::bars(evidence, order, &columns, level, hidden_directions, runner);
    // Wherever a blend stands, it was tried after its parts.
    let mut as_tried = evidence.evaluated.clone();
    as_tried.sort_by_key(|column| found.blends.binary_search(column).is_ok());
    let mut bars = bars_in(&as_tried)?;
    if question.is_declared_steered {
        // No sign has shown that the order is the true one, and a result put before what it was built on gets a low bar.
        bars.iter_mut().zip(bars_in(&weakest_first)?).for_each(|(bar, other)| *bar = bar.max(other));
    }
    let held = |(column, bar): (usize, f64)| {
        // The search saw the plain t-statistic, and the bootstrap's allows for dependence. `min` passes over a NaN.
        let plain = evidence.moments[column].sharpe * (evidence.periods() as f64).sqrt();
        let blocked = question.familywise_test.map_or(f64::NAN, |it| it.t_statistic[column] / it.allowance[column]);
        Held { column, t_statistic: plain.min(blocked), bar }
    };
    found.held = columns.into_iter().zip(bars).map(held).collect();
    Ok(found)
}
