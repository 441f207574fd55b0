//! The policy and the table of criteria, as the core holds them.

use flukecheck_core::bootstrap::Bootstrap;
use flukecheck_core::gate::criteria::{self, Direction};
use flukecheck_core::gate::policy;
use flukecheck_core::runtime::error::{Code, Error};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::call::or_raise;

/// A policy that has been checked.
#[pyclass(frozen, module = "flukecheck._core")]
pub struct Policy(pub policy::Policy);

#[pymethods]
impl Policy {
    /// Every key is required and no other is taken, so a criterion that one side forgot cannot fail open.
    #[new]
    #[pyo3(signature = (
        *, min_dsr, max_familywise_p, min_active_periods, max_pbo, min_annual_sharpe, error_model, distance_threshold,
        blocks, resamples, seed, block_length, **unknown
    ))]
    #[allow(clippy::too_many_arguments, reason = "they are the policy's keys")]
    fn new(
        min_dsr: Option<f64>,
        max_familywise_p: Option<f64>,
        min_active_periods: Option<usize>,
        max_pbo: Option<f64>,
        min_annual_sharpe: Option<f64>,
        error_model: &str,
        distance_threshold: f64,
        blocks: usize,
        resamples: usize,
        seed: u64,
        block_length: Option<usize>,
        unknown: Option<&Bound<PyDict>>,
    ) -> PyResult<Self> {
        if let Some((key, _)) = unknown.into_iter().flatten().next() {
            let message = format!("The policy has a key, {key}, that the gate does not know and so could not enforce.");
            return or_raise(Err(Error::new(Code::UnknownPolicyKey, message)));
        }
        let policy = policy::Policy {
            min_dsr,
            max_familywise_p,
            min_active_periods,
            max_pbo,
            min_annual_sharpe,
            error_model: or_raise(error_model.parse())?,
            distance_threshold,
            blocks,
            bootstrap: Bootstrap { resamples, seed, block_length },
        };
        or_raise(policy.check()).map(|()| Self(policy))
    }

    #[getter]
    fn level(&self) -> f64 {
        self.0.level()
    }
}

/// A row of the table of criteria.
#[pyclass(frozen, module = "flukecheck._core")]
pub struct Rule(&'static criteria::Rule);

#[pymethods]
impl Rule {
    #[getter]
    fn key(&self) -> &str {
        self.0.key
    }

    #[getter]
    fn direction(&self) -> &str {
        match self.0.direction {
            Direction::AtLeast => "at least",
            Direction::AtMost => "at most",
        }
    }

    #[getter]
    fn title(&self) -> &str {
        self.0.title
    }

    #[getter]
    fn sentence(&self) -> &str {
        self.0.sentence
    }

    fn is_met(&self, value: Option<f64>, limit: f64) -> bool {
        value.is_some_and(|value| self.0.is_met(value, limit))
    }
}

#[pyfunction]
pub fn rules() -> Vec<Rule> {
    criteria::RULES.iter().map(Rule).collect()
}
