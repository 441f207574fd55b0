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
mod pruned;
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
}

/// One measure of the trials, which a search may have steered by, and which a contender must be beyond luck on.
#[derive(Clone, Copy)]
pub struct Measure<'a> {
    pub evidence: &'a Evidence<'a>,
    pub familywise_test: Option<&'a Familywise>,
}

/// A sign on any measure counts for all, and a candidate that is held is shown on the measure where it does worst.
pub fn guard(measures: &[Measure], question: &Question, runner: &Runner) -> Result<Steering> {
    let (mut found, mut probes) = (Steering::default(), 0);
    for measure in measures {
        probes = probes.max(look_for_signs(measure.evidence, question, &mut found, runner)?);
    }
    let onset = found.following_from.into_iter().chain(found.probing_from).min().unwrap_or(usize::MAX);
    let is_held =
        |column: &usize| question.is_declared_steered || *column >= onset || found.blends.binary_search(column).is_ok();
    let columns: Vec<usize> = question.contenders.iter().copied().filter(is_held).collect();
    for measure in measures.iter().filter(|_| !columns.is_empty()) {
        let held = hold(measure, &columns, &found.blends, probes, question, runner)?;
        let margin = |it: &Held| it.t_statistic - it.bar;
        let worse =
            |now: Held| found.held_at(now.column).filter(|it| margin(it) < margin(&now)).cloned().unwrap_or(now);
        found.held = held.into_iter().map(worse).collect();
    }
    Ok(found)
}

fn weakest_first(evidence: &Evidence) -> Vec<usize> {
    let mut by_sharpe: Vec<_> = evidence.evaluated.iter().map(|&at| (evidence.comparable_sharpe(at), at)).collect();
    by_sharpe.sort_by(|a, b| a.0.total_cmp(&b.0));
    by_sharpe.into_iter().map(|(_, column)| column).collect()
}

/// Adds to `found`, and returns the number of probes.
fn look_for_signs(evidence: &Evidence, question: &Question, found: &mut Steering, runner: &Runner) -> Result<usize> {
    let probes = probing::probes(evidence, &weakest_first(evidence));
    found.probing_from = probes.iter().copied().chain(found.probing_from).min();
    if !question.is_declared_steered {
        runner.announce("Looking for steering", 0, 1);
        let sketch = Sketch::new(evidence, 0..evidence.periods(), runner)?;
        let onset = following::onset(&sketch, runner)?.map(|trial| evidence.evaluated[trial]);
        let among_pruned = pruned::onset(evidence, runner)?;
        found.following_from = [onset, among_pruned, found.following_from].into_iter().flatten().min();
        let trial_of = |column: &usize| evidence.evaluated.binary_search(column).ok();
        let open = question.contenders.iter().filter(|&&column| column < found.following_from.unwrap_or(usize::MAX));
        let open: Vec<usize> = open.filter_map(trial_of).collect();
        let blends = blending::blends(&sketch, &open, question.named.as_ref().and_then(trial_of), runner)?;
        found.blends.extend(blends.into_iter().map(|trial| evidence.evaluated[trial]));
        found.blends.sort_unstable();
        found.blends.dedup();
    }
    Ok(probes.len())
}

fn hold(
    &Measure { evidence, familywise_test }: &Measure,
    columns: &[usize],
    blends: &[usize],
    probes: usize,
    question: &Question,
    runner: &Runner,
) -> Result<Vec<Held>> {
    let level = if question.is_declared_steered { question.level } else { SHARE_OF_LEVEL * question.level };
    let bars_in = |order: &[usize]| bar::bars(evidence, order, columns, level, question.unseen_trials + probes, runner);
    // Wherever a blend stands, it was tried after its parts.
    let mut as_tried = evidence.evaluated.clone();
    as_tried.sort_by_key(|column| blends.binary_search(column).is_ok());
    let mut bars = bars_in(&as_tried)?;
    if question.is_declared_steered {
        // No sign has shown that the order is the true one, and a result put before what it was built on gets a low bar.
        bars.iter_mut().zip(bars_in(&weakest_first(evidence))?).for_each(|(bar, other)| *bar = bar.max(other));
    }
    let held = |(&column, bar): (&usize, f64)| {
        // The search saw the plain t-statistic, and the bootstrap's allows for dependence. `min` passes over a NaN.
        let blocked = familywise_test.map_or(f64::NAN, |it| it.t_statistic[column] / it.allowance[column]);
        Held { column, t_statistic: evidence.moments[column].plain_t().min(blocked), bar }
    };
    Ok(columns.iter().zip(bars).map(held).collect())
}
