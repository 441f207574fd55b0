//! The gate: the diagnostics, joined by a policy into a verdict.

pub mod alpha;
pub mod criteria;
mod family;
pub mod outlook;
pub mod policy;
pub mod scrutiny;
mod trials;

use std::cell::OnceCell;

use crate::data::evidence::Evidence;
use crate::runtime::error::{Code, Error, Result, ensure};
use crate::runtime::parallel::Runner;
use crate::statistics::cluster::{self, Clusters};
use crate::statistics::cscv::{self, Metric, Overfitting};
use crate::statistics::dsr::{self, Deflated};
use crate::statistics::estimates::{Estimates, PathSharpes};
use crate::statistics::familywise::Familywise;
use crate::statistics::familywise::picking::Pick;
use crate::statistics::min_trl::{TrackRecord, min_track_record};
use crate::statistics::steering::{self, Measure, Question, Steering};
use alpha::{Alpha, Benchmark};
use criteria::{Criterion, Findings};
use family::{Family, Tested};
use outlook::Withheld;
use policy::{Policy, USUAL_CONFIDENCE};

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
    pub benchmark: Option<Benchmark<'a>>,
    /// What a period's interest could be, where there are exposures and the rate is unknown.
    pub ordinary_interest: Option<f64>,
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
    /// Per period, allowing for the search. NaN for a column that was not tested.
    pub sharpe_lower_bound: Vec<f64>,
    pub expected_sharpe: std::result::Result<Pick, Withheld>,
    /// `None` if the search was declared fixed or was rerun, or no candidate met the other criteria.
    pub steering: Option<Steering>,
    /// `None` with neither a benchmark nor factors.
    pub alpha: Option<Alpha>,
    /// `None` without a benchmark.
    pub alpha_p: Option<Vec<f64>>,
    /// `None` unless the rate is unknown, and NaN where interest could add nothing.
    pub alpha_p_after_interest: Option<Vec<f64>>,
    /// The columns that were left out of the variance of the Sharpe ratios.
    pub proven_losers: Vec<usize>,
    pub variance_by_luck: f64,
    /// Whether the bootstrap did more than centre the returns and take the resamples that were asked for.
    pub is_resampled_anew: bool,
}

pub fn gate(evidence: &Evidence, policy: &Policy, submission: &Submission, runner: &Runner) -> Result<Verdict> {
    policy.check()?;
    ensure!(
        policy.min_annual_sharpe.is_none() || submission.periods_per_year.is_some(),
        InvalidParameter,
        "min_annual_sharpe needs the periods in a year. Give the returns dates, or periods_per_year= (--periods-per-year)."
    );
    if let Some(column) = submission.candidate.filter(|&column| !evidence.moments[column].is_evaluated()) {
        let message = "{candidate} is constant or has no values, so it cannot be judged. Name another candidate.";
        return Err(Error::about(column, Code::CandidateLeftOut, message));
    }
    let is_active =
        |column: usize| evidence.moments[column].active_periods as usize >= policy.min_active_periods.unwrap_or(0);
    let active: Vec<usize> = evidence.evaluated.iter().copied().filter(|&column| is_active(column)).collect();

    let estimates =
        Estimates::new(evidence, policy.error_model, submission.path_sharpes, submission.periods_per_year, runner)?;
    let Submission { benchmark, unseen_trials, search, .. } = *submission;
    let betas = benchmark.map(|it| it.fit(evidence, runner)).transpose()?;
    let net_of_beta = benchmark.zip(betas.as_ref()).map(|(it, betas)| it.net_of_beta(evidence, betas)).transpose()?;
    let exposures = betas.as_ref().or(evidence.exposures);
    let interest = submission.ordinary_interest.zip(exposures);
    let interest = interest.map(|(rate, exposures)| alpha::interest(rate, exposures, benchmark.is_some()));
    let resample = || -> Result<_> {
        let family =
            Family::run(evidence, net_of_beta.as_ref(), interest.clone(), &active, policy, unseen_trials, runner)?;
        let pbo = cscv::pbo(evidence, policy.blocks, Metric::Sharpe, 0.0, submission.strict, runner);
        Ok((family, required_if(policy.max_pbo.is_some(), pbo)?))
    };
    let waits = cluster::may_leave_threads_idle(evidence);
    let resampled = if waits { OnceCell::new() } else { OnceCell::from(Ok(resample()?)) };
    let meanwhile: &dyn Fn() = &|| _ = resampled.get_or_init(resample);
    let clusters = cluster::count_trials(
        evidence,
        policy.distance_threshold,
        submission.strict,
        waits.then_some(meanwhile),
        runner,
    );
    let cluster_trials = required_if(false, clusters)?;
    let (mut family, pbo) = resampled.into_inner().unwrap_or_else(resample)?;

    let confidence = policy.min_dsr.unwrap_or(USUAL_CONFIDENCE);
    let eligible = submission.candidate.as_ref().map_or(active.as_slice(), std::slice::from_ref);
    let annual_scale = submission.periods_per_year.map_or(f64::NAN, f64::sqrt);
    let bounds_of = |tested: &Tested, steering: Option<&Steering>| {
        outlook::lower_bounds(evidence, tested.returns.as_ref().ok(), search, steering, policy.level())
    };
    let (mut tested, mut proven_losers, mut deflated_sharpe, mut lower_bounds);
    let findings = loop {
        tested = family.tested();
        proven_losers =
            tested.returns.as_ref().ok().filter(|_| !submission.strict).map_or(Vec::new(), trials::proven_losers);
        let trials = trials::count(evidence, cluster_trials.as_ref().ok(), unseen_trials, &proven_losers);
        (deflated_sharpe, lower_bounds) =
            (dsr::deflate(evidence, &estimates, trials, confidence)?, bounds_of(&tested, None));
        let findings = Findings {
            policy,
            evidence,
            deflated_sharpe: &deflated_sharpe,
            tested: &tested,
            pbo: pbo.as_ref().ok(),
            steering: None,
            search,
            lower_bounds: &lower_bounds,
            annual_scale,
        };
        let best_p = eligible.iter().filter_map(|&column| findings.deciding_p_value(column)).fold(f64::NAN, f64::min);
        if !family.refine(best_p, runner)? {
            break findings;
        }
    };

    let contenders: Vec<usize> = active.iter().copied().filter(|&column| findings.meets_all(column)).collect();
    let question = Question {
        contenders: &contenders,
        named: submission.candidate,
        is_declared_steered: search == Search::Steered,
        level: policy.level(),
        unseen_trials,
    };
    let mut measures = vec![Measure { evidence, familywise_test: tested.returns.as_ref().ok() }];
    measures.extend(net_of_beta.as_ref().map(|evidence| Measure { evidence, familywise_test: tested.alpha.as_ref() }));
    let needs_guard = !contenders.is_empty() && matches!(search, Search::Unknown | Search::Steered);
    let steering = needs_guard.then(|| steering::guard(&measures, &question, runner)).transpose()?;
    let sharpe_lower_bound = bounds_of(&tested, steering.as_ref());
    let findings = Findings { steering: steering.as_ref(), lower_bounds: &sharpe_lower_bound, ..findings };
    let mut is_contender = vec![false; evidence.candidates()];
    contenders.iter().for_each(|&column| is_contender[column] = true);
    let clears: Vec<bool> = (0..is_contender.len()).map(|at| is_contender[at] && findings.meets_all(at)).collect();
    // The lead over the hurdle orders candidates as DSR does, and still does where DSR has rounded to 1.
    let hurdle = |at: usize| deflated_sharpe.expected_max_sharpe * evidence.luck_scale(at);
    let lead = evidence.per_candidate(|at| (estimates.sharpe[at] - hurdle(at)) / estimates.standard_error[at]);
    let mut ranking = evidence.evaluated.clone();
    let is_untested = |at: usize| tested.returns.as_ref().is_ok_and(|test| test.p_value[at].is_nan());
    let standing = |at: usize| (clears[at], is_contender[at], is_active(at) && !is_untested(at));
    ranking.sort_by(|&a, &b| standing(b).cmp(&standing(a)).then(lead[b].total_cmp(&lead[a])));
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
        familywise_test: tested.returns,
        sharpe_lower_bound,
        expected_sharpe: outlook::expected(evidence, family.pick(), search, steering.as_ref(), unseen_trials),
        steering,
        alpha: exposures.map(|it| Alpha {
            alpha: it.moments.iter().map(|moments| moments.mean).collect(),
            betas: it.betas.clone(),
        }),
        alpha_p: tested.alpha_p,
        alpha_p_after_interest: tested.alpha_p_after_interest,
        proven_losers,
        is_resampled_anew: family.is_resampled_anew(),
        variance_by_luck: dsr::variance_by_luck(evidence),
    })
}

/// A refusal stops the gate when a criterion needs the diagnostic, and is otherwise kept as the reason it is missing.
fn required_if<T>(required: bool, diagnostic: Result<T>) -> Result<Result<T>> {
    match diagnostic {
        Err(error) if required || error.is_transient() => Err(error),
        kept => Ok(kept),
    }
}
