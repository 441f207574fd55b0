//! The gate's call and its verdict.

use flukecheck_core::gate::alpha::{self, Benchmark};
use flukecheck_core::gate::outlook::Withheld;
use flukecheck_core::gate::{Search, Submission, gate as judge};
use flukecheck_core::runtime::error::Error;
use flukecheck_core::statistics::estimates::PathSharpes;
use pyo3::prelude::*;

use crate::borrowed::Baseline;
use crate::call::exception;
use crate::convert::{Array, read_only, result_class};
use crate::policy::Policy;
use crate::scan::Evidence;
use crate::statistics::cluster::Clusters;
use crate::statistics::dsr::DeflatedSharpe;
use crate::statistics::estimates::Estimates;
use crate::statistics::expected::Pick;
use crate::statistics::familywise::Familywise;
use crate::statistics::min_trl::TrackRecord;
use crate::statistics::pbo::Overfitting;
use crate::statistics::steering::Steering;

result_class! {
    Alpha(found: alpha::Alpha)
    arrays { alpha: f64, betas: f64 }
    values {}
}

#[pyclass(frozen, get_all, module = "flukecheck._core")]
pub struct Verdict {
    passed: bool,
    clears: Array<bool>,
    contenders: Array<bool>,
    subject: usize,
    /// The key, the value if it was tested, the limit, and whether it was met.
    criteria: Vec<(&'static str, Option<f64>, f64, bool)>,
    ranking: Array<i64>,
    active_periods: Array<i64>,
    estimates: Py<Estimates>,
    deflated_sharpe: Py<DeflatedSharpe>,
    min_track_record: Py<TrackRecord>,
    cluster_trials: Option<Py<Clusters>>,
    pbo: Option<Py<Overfitting>>,
    familywise_test: Option<Py<Familywise>>,
    sharpe_lower_bound: Array<f64>,
    expected_sharpe: Option<Py<Pick>>,
    expected_sharpe_withheld: Option<&'static str>,
    steering: Option<Py<Steering>>,
    alpha: Option<Py<Alpha>>,
    alpha_p: Option<Array<f64>>,
    alpha_p_after_interest: Option<Array<f64>>,
    proven_losers: Vec<usize>,
    variance_by_luck: f64,
    is_resampled_anew: bool,
    /// Why each diagnostic that is `None` could not be computed.
    missing: Vec<(&'static str, String)>,
}

/// None if nothing is known, true if it was steered, false if it was fixed, or the null winners of its reruns.
#[derive(FromPyObject)]
pub enum KnownSearch {
    IsSteered(Option<bool>),
    NullWinners(Vec<f64>),
}

/// What the test of alpha needs, beside the evidence.
#[derive(FromPyObject)]
pub struct Market<'py> {
    /// Less the risk-free return.
    benchmark: Option<Bound<'py, PyAny>>,
    risk_free: Option<Bound<'py, PyAny>>,
    ordinary_interest: Option<f64>,
}

#[pyfunction]
#[allow(clippy::too_many_arguments, reason = "they are the gate's")]
pub fn gate(
    py: Python,
    evidence: &Evidence,
    policy: &Policy,
    candidate: Option<usize>,
    unseen_trials: usize,
    path_sharpes: Vec<PathSharpes>,
    search: KnownSearch,
    market: Market,
) -> PyResult<Verdict> {
    let submission = Submission {
        candidate,
        unseen_trials,
        path_sharpes: &path_sharpes,
        periods_per_year: evidence.periods_per_year,
        strict: evidence.strict,
        benchmark: None,
        ordinary_interest: market.ordinary_interest,
        search: match &search {
            KnownSearch::IsSteered(None) => Search::Unknown,
            KnownSearch::IsSteered(Some(false)) => Search::Fixed,
            KnownSearch::IsSteered(Some(true)) => Search::Steered,
            KnownSearch::NullWinners(sharpes) => Search::Rerun(sharpes),
        },
    };
    let owned = |series: &Option<Bound<PyAny>>| series.as_ref().map(Baseline::new).transpose();
    let (benchmark, risk_free, shape) = (owned(&market.benchmark)?, owned(&market.risk_free)?, evidence.shape(py));
    let found = Baseline::lend(benchmark.as_ref(), py, shape, |excess| {
        Baseline::lend(risk_free.as_ref(), py, shape, |risk_free| {
            let submission =
                Submission { benchmark: excess.map(|excess| Benchmark { excess, risk_free }), ..submission };
            evidence.run(py, |evidence, runner| judge(evidence, &policy.0, &submission, runner))
        })
    })?;

    let refusals: [(&str, Option<&Error>); 3] = [
        ("cluster_trials", found.cluster_trials.as_ref().err()),
        ("pbo", found.pbo.as_ref().err()),
        ("familywise_test", found.familywise_test.as_ref().err()),
    ];
    let mut missing = Vec::new();
    for (name, refusal) in refusals {
        if let Some(refusal) = refusal {
            missing.push((name, exception(py, refusal.clone(), Some(&evidence.candidates))?.to_string()));
        }
    }
    let tested = |value: f64| (!value.is_nan()).then_some(value);
    Ok(Verdict {
        passed: found.passed,
        clears: read_only(py, found.clears),
        contenders: read_only(py, found.contenders),
        subject: found.subject,
        criteria: found.criteria.iter().map(|it| (it.key, tested(it.value), it.limit, it.passed)).collect(),
        ranking: read_only(py, found.ranking),
        active_periods: read_only(py, found.active_periods),
        estimates: Py::new(py, Estimates::new(py, found.estimates))?,
        deflated_sharpe: Py::new(py, DeflatedSharpe::new(py, found.deflated_sharpe))?,
        min_track_record: Py::new(py, TrackRecord::new(py, found.min_track_record))?,
        cluster_trials: found.cluster_trials.ok().map(|it| Py::new(py, Clusters::new(py, it))).transpose()?,
        pbo: found.pbo.ok().map(|it| Py::new(py, Overfitting::new(py, it))).transpose()?,
        familywise_test: found.familywise_test.ok().map(|it| Py::new(py, Familywise::new(py, it))).transpose()?,
        sharpe_lower_bound: read_only(py, found.sharpe_lower_bound),
        expected_sharpe: found.expected_sharpe.ok().map(|it| Py::new(py, Pick::new(py, it))).transpose()?,
        expected_sharpe_withheld: found.expected_sharpe.err().map(|reason| match reason {
            Withheld::Steered => "steered",
            Withheld::UnseenTrials => "unseen_trials",
            Withheld::Untested => "untested",
        }),
        steering: found.steering.map(|it| Py::new(py, Steering::new(py, it))).transpose()?,
        alpha: found.alpha.map(|it| Py::new(py, Alpha::new(py, it))).transpose()?,
        alpha_p: found.alpha_p.map(|it| read_only(py, it)),
        alpha_p_after_interest: found.alpha_p_after_interest.map(|it| read_only(py, it)),
        proven_losers: found.proven_losers,
        variance_by_luck: found.variance_by_luck,
        is_resampled_anew: found.is_resampled_anew,
        missing,
    })
}
