//! The gate's resampled tests: of the returns, of their alpha, and of their alpha after interest.

use super::alpha::has_own_return;
use super::policy::Policy;
use crate::bootstrap::{Bootstrap, MAX_RESAMPLES, MIN_PERIODS};
use crate::data::evidence::Evidence;
use crate::runtime::error::{Result, ensure};
use crate::runtime::parallel::Runner;
use crate::statistics::familywise::picking::Pick;
use crate::statistics::familywise::{Familywise, Test};

/// Ten times the fewest at which a p-value could still reach 0.05, so that the draws do not decide it.
const RESAMPLES_PER_UNSEEN_TRIAL: usize = 200;
/// A p-value within this many of its standard errors of the limit could fall on either side with another seed.
const DOUBTFUL_ERRORS: f64 = 3.0;
/// Each round of more resamples halves that error.
const GROWTH: usize = 4;
const MAX_ROUNDS: usize = 3;
/// A few seconds' work. It is counted and not timed, so that the result is the same on every machine.
const MAX_ADDITIONS: usize = 20_000_000_000;

pub struct Family<'a> {
    policy: &'a Policy,
    unseen_trials: usize,
    returns: Result<Test<'a>>,
    /// Against a benchmark: the evidence net of beta, and its test unless no active candidate has anything left.
    alpha: Option<(&'a Evidence<'a>, Option<Test<'a>>)>,
    /// The most that interest could add to each column's alpha, where the rate is unknown.
    interest: Option<Vec<f64>>,
    rounds: usize,
}

/// What the resamples so far have shown. A p-value is NaN for a column that was not tested.
pub struct Tested {
    pub returns: Result<Familywise>,
    pub alpha: Option<Familywise>,
    pub alpha_p: Option<Vec<f64>>,
    /// Also NaN where interest could add nothing.
    pub alpha_p_after_interest: Option<Vec<f64>>,
}

impl<'a> Family<'a> {
    pub fn run(
        evidence: &'a Evidence,
        net_of_beta: Option<&'a Evidence>,
        interest: Option<Vec<f64>>,
        active: &[usize],
        policy: &'a Policy,
        unseen_trials: usize,
        runner: &Runner,
    ) -> Result<Self> {
        let is_required = policy.max_familywise_p.or(policy.min_annual_sharpe).is_some()
            || net_of_beta.is_some()
            || interest.is_some();
        let returns = super::required_if(is_required, test(evidence, active, policy, unseen_trials, runner))?;
        let mut alpha = None;
        if let Some(net) = net_of_beta {
            let columns: Vec<usize> = active.iter().copied().filter(|&at| has_own_return(evidence, net, at)).collect();
            let test = (!columns.is_empty()).then(|| test(net, &columns, policy, unseen_trials, runner));
            alpha = Some((net, test.transpose()?));
        }
        Ok(Self { policy, unseen_trials, returns, alpha, interest, rounds: 0 })
    }

    pub fn tested(&self) -> Tested {
        let alpha = self.alpha.as_ref().and_then(|(_, test)| test.as_ref().map(Test::result));
        let untested = |net: &Evidence| vec![f64::NAN; net.candidates()];
        let of_alpha = self.alpha.as_ref().map_or(self.returns.as_ref().ok(), |(_, test)| test.as_ref());
        let after_interest = |(interest, test): (&Vec<f64>, &Test)| {
            let p_values = test.p_values_above(|column| interest[column]).into_iter().zip(interest);
            p_values.map(|(p_value, &most)| if most > 0.0 { p_value } else { f64::NAN }).collect()
        };
        Tested {
            returns: self.returns.as_ref().map(Test::result).map_err(Clone::clone),
            alpha_p: self.alpha.as_ref().map(|(net, _)| alpha.as_ref().map_or(untested(net), |it| it.p_value.clone())),
            alpha,
            alpha_p_after_interest: self.interest.as_ref().zip(of_alpha).map(after_interest),
        }
    }

    pub fn pick(&self) -> Option<Pick> {
        self.returns.as_ref().ok().map(Test::pick)
    }

    pub fn is_resampled_anew(&self) -> bool {
        self.rounds > 0 || self.returns.as_ref().is_ok_and(Test::has_quiet_losers)
    }

    /// Takes more resamples if the verdict rests on `p_value`, and another seed could put that across its limit.
    /// Returns whether it did.
    pub fn refine(&mut self, p_value: f64, runner: &Runner) -> Result<bool> {
        let Ok(returns) = &mut self.returns else { return Ok(false) };
        let (level, done) = (self.policy.level(), returns.resamples());
        // The root of a small share has the same error wherever it lies.
        let error = ((1 + self.unseen_trials) as f64 / done as f64).sqrt() / 2.0;
        let total = (GROWTH * (done + 1) - 1).min(MAX_RESAMPLES).min(MAX_ADDITIONS / returns.additions_per_resample());
        let goes_on = (p_value.sqrt() - level.sqrt()).abs() <= DOUBTFUL_ERRORS * error
            && self.rounds < MAX_ROUNDS
            && total > done;
        if goes_on {
            self.rounds += 1;
            for test in [returns].into_iter().chain(self.alpha.as_mut().and_then(|(_, test)| test.as_mut())) {
                test.resample_to(total, runner)?;
            }
        }
        Ok(goes_on)
    }
}

fn test<'a>(
    evidence: &'a Evidence,
    active: &[usize],
    policy: &Policy,
    unseen_trials: usize,
    runner: &Runner,
) -> Result<Test<'a>> {
    let level = policy.level();
    let for_unseen = unseen_trials.saturating_mul(RESAMPLES_PER_UNSEEN_TRIAL).min(MAX_RESAMPLES);
    let resamples = policy.bootstrap.resamples.max(for_unseen);
    let smallest_p = (1.0 + unseen_trials as f64) / (1 + resamples) as f64;
    ensure!(
        smallest_p <= level,
        TooFewResamples,
        "With {resamples} resamples and {unseen_trials} unseen trials no family-wise p-value can be below \
         {smallest_p:.3}, so none could meet {level}. Raise resamples (at most 1,000,000), or put the trials in the panel."
    );
    ensure!(
        !active.is_empty() || evidence.periods() < MIN_PERIODS,
        TooFewActivePeriods,
        "No candidate is active in {} periods, so none can enter the family-wise test. Give a longer backtest.",
        policy.min_active_periods.unwrap_or(0)
    );
    Test::run(evidence, active, 1.0 - level, Bootstrap { resamples, ..policy.bootstrap }, unseen_trials, runner)
}
