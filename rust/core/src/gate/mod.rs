//! The gate: the diagnostics, joined by a policy into a verdict.

pub mod criteria;
pub mod policy;
pub mod scrutiny;

use crate::bootstrap::{Bootstrap, MAX_RESAMPLES};
use crate::data::evidence::Evidence;
use crate::runtime::error::{Code, Error, Result, ensure};
use crate::runtime::parallel::Runner;
use crate::statistics::cluster::{Clusters, cluster_trials};
use crate::statistics::cscv::{self, Metric, Overfitting};
use crate::statistics::dsr::{self, Deflated, Trials};
use crate::statistics::estimates::{Estimates, PathSharpes};
use crate::statistics::familywise::{self, Familywise};
use crate::statistics::min_trl::{TrackRecord, min_track_record};
use crate::statistics::steering::{self, Question, Steering};
use criteria::{Criterion, Findings};
use policy::{Policy, USUAL_CONFIDENCE};

/// Ten times the fewest at which a p-value could still reach 0.05, so that the draws do not decide it.
const RESAMPLES_PER_UNSEEN_TRIAL: usize = 200;

/// What is known of how the trials were chosen.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Search<'a> {
    /// Nothing, so the guard looks for signs of steering.
    Unknown,
    Fixed,
    Steered,
    /// The search was run again on null prices, and these are its winners' Sharpe ratios.
    Rerun(&'a [f64]),
}

/// What the gate is told about a sweep, beside its returns.
pub struct Submission<'a> {
    pub candidate: Option<usize>,
    pub unseen_trials: usize,
    pub path_sharpes: &'a [PathSharpes],
    pub periods_per_year: Option<f64>,
    pub strict: bool,
    pub search: Search<'a>,
}

/// A diagnostic that no criterion needs may be missing, and then holds the reason.
#[derive(Debug, Clone)]
pub struct Verdict {
    pub passed: bool,
    pub clears: Vec<bool>,
    /// Those that clear, and those that only the guard stops.
    pub contenders: Vec<bool>,
    /// The column whose criteria are shown: the one named, or else the strongest.
    pub subject: usize,
    pub criteria: Vec<Criterion>,
    /// The evaluated columns: those that clear, those that only the guard stops, then those active enough, each group by DSR.
    pub ranking: Vec<i64>,
    pub active_periods: Vec<i64>,
    pub estimates: Estimates,
    pub deflated_sharpe: Deflated,
    pub min_track_record: TrackRecord,
    pub cluster_trials: Result<Clusters>,
    pub pbo: Result<Overfitting>,
    pub familywise_test: Result<Familywise>,
    /// `None` if the search was declared fixed or was rerun, or no candidate met the other criteria.
    pub steering: Option<Steering>,
}

pub fn gate(evidence: &Evidence, policy: &Policy, submission: &Submission, runner: &Runner) -> Result<Verdict> {
    policy.check()?;
    if let Some(column) = submission.candidate.filter(|&column| !evidence.moments[column].is_evaluated()) {
        let message = "{candidate} is constant or has no values, so it cannot be judged. Name another candidate.";
        return Err(Error::about(column, Code::CandidateLeftOut, message));
    }
    let is_active =
        |column: usize| evidence.moments[column].active_periods as usize >= policy.min_active_periods.unwrap_or(0);
    let active: Vec<usize> = evidence.evaluated.iter().copied().filter(|&column| is_active(column)).collect();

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

    let findings = Findings {
        policy,
        evidence,
        deflated_sharpe: &deflated_sharpe,
        familywise_test: familywise_test.as_ref().ok(),
        pbo: pbo.as_ref().ok(),
        steering: None,
        search: submission.search,
    };
    let meets = |findings: &Findings, column: usize| findings.criteria_of(column).all(|it| it.passed);
    let contenders: Vec<usize> = active.iter().copied().filter(|&column| meets(&findings, column)).collect();
    let question = Question {
        contenders: &contenders,
        named: submission.candidate,
        is_declared_steered: submission.search == Search::Steered,
        level: policy.level(),
        unseen_trials: submission.unseen_trials,
        familywise_test: findings.familywise_test,
    };
    let needs_guard = !contenders.is_empty() && matches!(submission.search, Search::Unknown | Search::Steered);
    let steering = needs_guard.then(|| steering::guard(evidence, &question, runner)).transpose()?;
    let findings = Findings { steering: steering.as_ref(), ..findings };
    let mut is_contender = vec![false; evidence.candidates()];
    contenders.iter().for_each(|&column| is_contender[column] = true);
    let clears: Vec<bool> = (0..is_contender.len()).map(|at| is_contender[at] && meets(&findings, at)).collect();
    // The lead over the hurdle orders candidates as DSR does, and still does where DSR has rounded to 1.
    let lead = |at: usize| (estimates.sharpe[at] - deflated_sharpe.expected_max_sharpe) / estimates.standard_error[at];
    let mut ranking = evidence.evaluated.clone();
    let standing = |column: usize| (clears[column], is_contender[column], is_active(column));
    ranking.sort_by(|&a, &b| standing(b).cmp(&standing(a)).then(lead(b).total_cmp(&lead(a))));
    let subject = submission.candidate.unwrap_or(ranking[0]);

    Ok(Verdict {
        passed: clears[subject],
        criteria: findings.criteria_of(subject).collect(),
        clears,
        contenders: is_contender,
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
        steering,
    })
}

/// A refusal stops the gate when a criterion needs the diagnostic, and is otherwise kept as the reason it is missing.
fn required_if<T>(required: bool, diagnostic: Result<T>) -> Result<Result<T>> {
    match diagnostic {
        Err(error) if required || error.is_transient() => Err(error),
        kept => Ok(kept),
    }
}

fn test_family(
    evidence: &Evidence,
    active: &[usize],
    policy: &Policy,
    unseen_trials: usize,
    runner: &Runner,
) -> Result<Familywise> {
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
        !active.is_empty() || evidence.periods() < familywise::MIN_PERIODS,
        TooFewActivePeriods,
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
