//! The gate's call and its verdict.

use flukecheck_core::gate::{Search, Submission, gate as judge};
use flukecheck_core::runtime::error::Error;
use flukecheck_core::statistics::estimates::PathSharpes;
use pyo3::prelude::*;

use crate::call::exception;
use crate::convert::{Array, read_only};
use crate::policy::Policy;
use crate::scan::Evidence;
use crate::statistics::cluster::Clusters;
use crate::statistics::dsr::DeflatedSharpe;
use crate::statistics::estimates::Estimates;
use crate::statistics::familywise::Familywise;
use crate::statistics::min_trl::TrackRecord;
use crate::statistics::pbo::Overfitting;
use crate::statistics::steering::Steering;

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
    steering: Option<Py<Steering>>,
    /// Why each diagnostic that is `None` could not be computed.
    missing: Vec<(&'static str, String)>,
}

/// None if nothing is known, true if it was steered, false if it was fixed, or the null winners of its reruns.
#[derive(FromPyObject)]
pub enum KnownSearch {
    IsSteered(Option<bool>),
    NullWinners(Vec<f64>),
}

#[pyfunction]
pub fn gate(
    py: Python,
    evidence: &Evidence,
    policy: &Policy,
    candidate: Option<usize>,
    unseen_trials: usize,
    path_sharpes: Vec<PathSharpes>,
    search: KnownSearch,
) -> PyResult<Verdict> {
    let submission = Submission {
        candidate,
        unseen_trials,
        path_sharpes: &path_sharpes,
        periods_per_year: evidence.periods_per_year,
        strict: evidence.strict,
        search: match &search {
            KnownSearch::IsSteered(None) => Search::Unknown,
            KnownSearch::IsSteered(Some(false)) => Search::Fixed,
            KnownSearch::IsSteered(Some(true)) => Search::Steered,
            KnownSearch::NullWinners(sharpes) => Search::Rerun(sharpes),
        },
    };
    let found = evidence.run(py, |evidence, runner| judge(evidence, &policy.0, &submission, runner))?;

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
        steering: found.steering.map(|it| Py::new(py, Steering::new(py, it))).transpose()?,
        missing,
    })
}
