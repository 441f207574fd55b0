//! The gate: the diagnostics, joined by a policy into a verdict.

use crate::cluster::{Clusters, cluster_trials};
use crate::cscv::{self, Metric, Overfitting};
use crate::dsr::{self, Deflated, Trials};
use crate::error::{Error, Result, ensure};
use crate::estimates::{Estimates, PathSharpes};
use crate::evidence::Evidence;
use crate::familywise::{self, Bootstrap, Familywise, MAX_RESAMPLES};
use crate::min_trl::{TrackRecord, min_track_record};
use crate::parallel::Runner;
use crate::policy::Policy;

/// The confidence at which a diagnostic is reported when its criterion is off.
const USUAL_CONFIDENCE: f64 = 0.95;
const RESAMPLES_PER_UNSEEN_TRIAL: usize = 200;
/// A candidate that loses in at most one active period in this many is cash, or knows the future.
const CASH_PERIODS_PER_LOSS: u64 = 20;

/// What the gate is told about a sweep, beside its returns.
pub struct Submission<'a> {
    pub candidate: Option<usize>,
    pub unseen_trials: usize,
    pub path_sharpes: &'a [PathSharpes],
    pub periods_per_year: Option<f64>,
    /// Whether a risk-free return or a benchmark was given, even as 0.
    pub has_baseline: bool,
    pub strict: bool,
}

#[derive(Debug, Clone)]
pub struct Criterion {
    pub name: &'static str,
    /// NaN for the family-wise p-value of a candidate too inactive to be tested.
    pub value: f64,
    pub limit: f64,
    pub passed: bool,
}

/// A diagnostic that no criterion needs may be missing, and then holds the reason.
#[derive(Debug, Clone)]
pub struct Verdict {
    pub passed: bool,
    pub clears: Vec<bool>,
    /// The column whose criteria are shown: the one named, or else the strongest.
    pub subject: usize,
    pub criteria: Vec<Criterion>,
    /// The evaluated columns: those that clear first, then those active enough, each group by DSR.
    pub ranking: Vec<i64>,
    pub active_periods: Vec<i64>,
    pub estimates: Estimates,
    pub deflated_sharpe: Deflated,
    pub min_track_record: TrackRecord,
    pub cluster_trials: Result<Clusters>,
    pub pbo: Result<Overfitting>,
    pub familywise_test: Result<Familywise>,
}

pub fn gate(evidence: &Evidence, policy: &Policy, submission: &Submission, runner: &Runner) -> Result<Verdict> {
    policy.check()?;
    if let Some(column) = submission.candidate.filter(|&column| !evidence.moments[column].is_evaluated()) {
        let message = "{candidate} is constant or has no values, so it cannot be judged. Name another candidate.";
        return Err(Error::about(column, "candidate_left_out", message));
    }
    let is_active =
        |column: usize| evidence.moments[column].active_periods as usize >= policy.min_active_periods.unwrap_or(0);
    let active: Vec<usize> = evidence.evaluated.iter().copied().filter(|&column| is_active(column)).collect();
    if !submission.has_baseline {
        refuse_cash(evidence, &active)?;
    }

    let estimates =
        Estimates::new(evidence, policy.error_model, submission.path_sharpes, submission.periods_per_year, runner)?;
    let familywise_test = test_family(evidence, &active, policy, submission.unseen_trials, runner);
    let familywise_test = required_if(policy.max_familywise_p.is_some(), familywise_test)?;
    let pbo = cscv::pbo(evidence, policy.blocks, Metric::Sharpe, 0.0, submission.strict, runner);
    let pbo = required_if(policy.max_pbo.is_some(), pbo)?;
    let cluster_trials = required_if(false, cluster_trials(evidence, policy.distance_threshold, runner))?;
    let confidence = policy.min_dsr.unwrap_or(USUAL_CONFIDENCE);
    let trials = count_trials(evidence, cluster_trials.as_ref().ok(), submission.unseen_trials);
    let deflated_sharpe = dsr::deflate(evidence, &estimates, trials, confidence)?;

    let criteria_of = |column: usize| {
        let at_least = |name, value, limit| Criterion { name, value, limit, passed: value >= limit };
        let at_most = |name, value, limit| Criterion { name, value, limit, passed: value <= limit };
        let familywise_p = familywise_test.as_ref().map_or(f64::NAN, |test| test.p_value[column]);
        let active_periods = f64::from(evidence.moments[column].active_periods);
        let criteria = [
            policy.min_dsr.map(|limit| at_least("min_dsr", deflated_sharpe.dsr[column], limit)),
            policy.max_familywise_p.map(|limit| at_most("max_familywise_p", familywise_p, limit)),
            policy.min_active_periods.map(|limit| at_least("min_active_periods", active_periods, limit as f64)),
            policy.max_pbo.map(|limit| at_most("max_pbo", pbo.as_ref().map_or(f64::NAN, |pbo| pbo.pbo), limit)),
        ];
        criteria.into_iter().flatten()
    };
    let clears: Vec<bool> = (0..evidence.candidates()).map(|column| criteria_of(column).all(|it| it.passed)).collect();
    // The lead over the hurdle orders candidates as DSR does, and still does where DSR has rounded to 1.
    let lead = |at: usize| (estimates.sharpe[at] - deflated_sharpe.expected_max_sharpe) / estimates.standard_error[at];
    let mut ranking = evidence.evaluated.clone();
    ranking
        .sort_by(|&a, &b| (clears[b], is_active(b)).cmp(&(clears[a], is_active(a))).then(lead(b).total_cmp(&lead(a))));
    let subject = submission.candidate.unwrap_or(ranking[0]);

    Ok(Verdict {
        passed: clears[subject],
        criteria: criteria_of(subject).collect(),
        clears,
        subject,
        ranking: ranking.into_iter().map(|column| column as i64).collect(),
        active_periods: evidence
            .moments
            .iter()
            .map(|it| if it.finite { it.active_periods.into() } else { 0 })
            .collect(),
        min_track_record: min_track_record(evidence, &estimates, 0.0, confidence)?,
        estimates,
        deflated_sharpe,
        cluster_trials,
        pbo,
        familywise_test,
    })
}

/// A refusal stops the gate when a criterion needs the diagnostic, and is otherwise kept as the reason it is missing.
fn required_if<T>(required: bool, diagnostic: Result<T>) -> Result<Result<T>> {
    match diagnostic {
        Err(error) if required || error.is_accident() => Err(error),
        kept => Ok(kept),
    }
}

/// Cash beats zero with certainty, so it would pass any sweep that holds it.
fn refuse_cash(evidence: &Evidence, active: &[usize]) -> Result<()> {
    for &column in active {
        let (losing, active) = (evidence.moments[column].losing_periods, evidence.moments[column].active_periods);
        // A handful of trades can all win by chance.
        if u64::from(active) >= CASH_PERIODS_PER_LOSS * u64::from(losing.max(1)) {
            let message = format!(
                "{{candidate}} loses in {losing} of its {active} active periods, which means cash or look-ahead. Give \
                 risk_free= (--risk-free), so that it must beat cash; an explicit 0 will do if these are excess returns."
            );
            return Err(Error::about(column, "cash_like", message));
        }
    }
    Ok(())
}

fn test_family(
    evidence: &Evidence,
    active: &[usize],
    policy: &Policy,
    unseen_trials: usize,
    runner: &Runner,
) -> Result<Familywise> {
    let level = policy.max_familywise_p.unwrap_or(1.0 - USUAL_CONFIDENCE);
    let for_unseen = unseen_trials.saturating_mul(RESAMPLES_PER_UNSEEN_TRIAL).min(MAX_RESAMPLES);
    let resamples = policy.bootstrap.resamples.max(for_unseen);
    let smallest_p = (1.0 + unseen_trials as f64) / (1 + resamples) as f64;
    ensure!(
        smallest_p <= level,
        "too_few_resamples",
        "With {resamples} resamples and {unseen_trials} unseen trials no family-wise p-value can be below \
         {smallest_p:.3}, so none could meet {level}. Raise resamples (at most 1,000,000), or put the trials in the panel."
    );
    ensure!(
        !active.is_empty() || evidence.periods() < familywise::MIN_PERIODS,
        "too_few_active_periods",
        "No candidate is active in {} periods, so none can enter the family-wise test. Give a longer backtest.",
        policy.min_active_periods.unwrap_or(0)
    );
    familywise::test(evidence, active, 1.0 - level, Bootstrap { resamples, ..policy.bootstrap }, unseen_trials, runner)
}

/// Without clusters (one candidate, or too many), every candidate is a trial.
fn count_trials(evidence: &Evidence, clusters: Option<&Clusters>, unseen_trials: usize) -> Trials {
    let in_panel = clusters.map_or(evidence.candidates(), |it| it.clusters.max(2) + evidence.left_out());
    // Sharpe ratios that were never seen vary at least as those of skill-less strategies do.
    let blind = unseen_trials > 0 || (evidence.evaluated.len() == 1 && evidence.left_out() > 0);
    let least_variance = if blind { 1.0 / (evidence.periods() - 1) as f64 } else { 0.0 };
    Trials {
        effective: in_panel as f64 + unseen_trials as f64,
        raw: evidence.candidates() as u64 + unseen_trials as u64,
        sharpe_variance: dsr::sharpe_variance(evidence).max(least_variance),
    }
}
