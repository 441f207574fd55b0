//! The family-wise test: each candidate's t-statistic against the best that luck gives this sweep, by a studentised
//! block bootstrap and Romano and Wolf's (2005) step-down.

mod allowance;
mod luck;
pub mod picking;
mod quiet;
mod shortness;
mod tally;

use std::sync::atomic::Ordering;

use crate::bootstrap::{Bootstrap, long_enough};
use crate::data::evidence::Evidence;
use crate::data::moments::Moments;
use crate::runtime::error::Result;
use crate::runtime::parallel::Runner;
use picking::Pick;
use tally::Tally;

/// How many evenly spaced quantiles of the best t-statistic under luck a result keeps.
const QUANTILES: usize = 199;

/// The vectors hold a value for each column, NaN for those that were not tested.
#[derive(Debug, Clone)]
pub struct Familywise {
    pub t_statistic: Vec<f64>,
    /// What the t-statistic is divided by before it is tested, for dependence beyond the blocks and for a short life.
    pub allowance: Vec<f64>,
    pub p_value: Vec<f64>,
    pub significant: Vec<bool>,
    /// Per period. All the bounds hold together at the confidence, so the winner's does too.
    pub sharpe_lower_bound: Vec<f64>,
    pub critical_t: f64,
    /// The 0.5%, 1%, … 99.5% points of the best t-statistic in a resample.
    pub luck_quantiles: Vec<f64>,
    pub block_length: usize,
    pub resamples: usize,
    pub seed: u64,
    pub confidence: f64,
}

pub fn familywise_test(
    evidence: &Evidence,
    confidence: f64,
    bootstrap: Bootstrap,
    runner: &Runner,
) -> Result<Familywise> {
    crate::maths::psr::critical_z("confidence", confidence)?;
    let mut test = Test::new(evidence, &evidence.evaluated, confidence, bootstrap, 0, runner)?;
    test.tally.is_picking = false;
    test.resample_to(bootstrap.resamples, runner)?;
    Ok(test.result())
}

/// A test that has been run, and can take more resamples.
pub(crate) struct Test<'a> {
    tally: Tally<'a>,
    confidence: f64,
    unseen_trials: usize,
}

impl<'a> Test<'a> {
    /// Tests those of `columns` that live long enough, as one family. Each unseen trial adds a candidate's own one-test
    /// p-value to its family-wise one.
    pub fn run(
        evidence: &'a Evidence,
        columns: &[usize],
        confidence: f64,
        bootstrap: Bootstrap,
        unseen_trials: usize,
        runner: &Runner,
    ) -> Result<Self> {
        let mut test = Self::new(evidence, columns, confidence, bootstrap, unseen_trials, runner)?;
        test.resample_to(bootstrap.resamples, runner)?;
        Ok(test)
    }

    fn new(
        evidence: &'a Evidence,
        columns: &[usize],
        confidence: f64,
        bootstrap: Bootstrap,
        unseen_trials: usize,
        runner: &Runner,
    ) -> Result<Self> {
        bootstrap.check()?;
        let columns = long_enough(evidence, columns, bootstrap, "family-wise test")?;
        let resampler = bootstrap.resampler(evidence, &columns, runner)?;
        Ok(Self { tally: Tally::new(evidence, columns, bootstrap, resampler), confidence, unseen_trials })
    }

    pub fn resamples(&self) -> usize {
        self.tally.maxima.len()
    }

    pub fn pick(&self) -> Pick {
        self.tally.picking.pick(self.tally.evidence, &self.tally.columns)
    }

    pub fn has_quiet_losers(&self) -> bool {
        self.tally.has_quiet_losers.load(Ordering::Relaxed)
    }

    /// The blocks that one resample adds up, over all the candidates.
    pub fn additions_per_resample(&self) -> usize {
        self.tally.columns.len() * self.tally.resampler.draws()
    }

    pub fn resample_to(&mut self, total: usize, runner: &Runner) -> Result<()> {
        self.tally.resample_to(total, runner)
    }

    fn chance(&self, count: usize) -> f64 {
        (1 + count) as f64 / (1 + self.resamples()) as f64
    }

    pub fn result(&self) -> Familywise {
        let Self { ref tally, confidence, unseen_trials } = *self;
        let (evidence, resamples) = (tally.evidence, self.resamples());
        // 1 − 0.9 is a little under 0.1, and a p-value of 0.1 must still count.
        let level = 1.0 - confidence + 1e-12;
        let allowed = (level / (1 + unseen_trials) as f64 * (1 + resamples) as f64) as usize;
        let critical_t = tally.maxima.get(resamples - allowed).map_or(f64::INFINITY, |&t| f64::from(t));

        let untested = vec![f64::NAN; evidence.candidates()];
        let [mut t_statistic, mut allowance, mut p_value, mut sharpe_lower_bound] = [(); 4].map(|()| untested.clone());
        let mut stronger_p = 0.0f64;
        for (&place, &[family, own]) in tally.weakest_first.iter().zip(&tally.reached).rev() {
            let (column, it) = (tally.columns[place], tally.studentised[place]);
            stronger_p = stronger_p.max(self.chance(family as usize));
            // Near zero the ratio says nothing, and no verdict rests on it.
            let is_shrunk = it.shortness.is_some() && it.t.abs() > it.allowance && it.t * it.tested_at(it.t) > 0.0;
            (t_statistic[column], allowance[column]) =
                (it.t, if is_shrunk { it.t / it.tested_at(it.t) } else { it.allowance });
            p_value[column] = (stronger_p + unseen_trials as f64 * self.chance(own as usize)).min(1.0);
            let own_critical_t = it.shortness.map_or(critical_t, |shortness| shortness.to_own(critical_t));
            sharpe_lower_bound[column] =
                lower_bound(&evidence.moments[column], it.allowance * it.error, own_critical_t);
        }
        Familywise {
            t_statistic,
            allowance,
            significant: p_value.iter().map(|&p| p <= level).collect(),
            p_value,
            sharpe_lower_bound,
            critical_t,
            luck_quantiles: (1..=QUANTILES)
                .map(|step| f64::from(tally.maxima[step * resamples / (QUANTILES + 1)]))
                .collect(),
            block_length: tally.resampler.block_length,
            resamples,
            seed: tally.resampler.seed,
            confidence,
        }
    }

    /// For each column, the p-value of its mean being above `floor` of it, against the best of the whole family.
    pub fn p_values_above(&self, floor: impl Fn(usize) -> f64) -> Vec<f64> {
        let mut p_values = vec![f64::NAN; self.tally.evidence.candidates()];
        for (&column, it) in self.tally.columns.iter().zip(&self.tally.studentised) {
            let moments = &self.tally.evidence.moments[column];
            let t = (moments.mean - floor(column)) / moments.standard_deviation / it.error;
            p_values[column] =
                ((1 + self.unseen_trials) as f64 * self.chance(self.tally.reaching(it.tested_at(t)))).min(1.0);
        }
        p_values
    }
}

/// The bootstrap bounds the mean. The standard deviation is then given its own error in full, in the direction that
/// lowers the bound, since under heavy tails a sample usually understates it.
fn lower_bound(moments: &Moments, mean_error: f64, critical_t: f64) -> f64 {
    let periods = moments.periods;
    if mean_error.is_infinite() || critical_t.is_infinite() {
        return f64::NEG_INFINITY;
    }
    let mean_bound = moments.sharpe - critical_t * mean_error;
    let spread = 1.0 + critical_t.max(0.0) * ((moments.raw_kurtosis - 1.0).max(0.0) / (4 * periods) as f64).sqrt();
    (mean_bound / spread).min(mean_bound * spread)
}
