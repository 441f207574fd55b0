use flukecheck_core::statistics::estimates::PathSharpes;
use flukecheck_core::statistics::{dsr, estimates};
use pyo3::prelude::*;

use super::estimates::Estimates;
use crate::convert::result_class;
use crate::scan::Evidence;

result_class! {
    DeflatedSharpe(found: dsr::Deflated)
    arrays {
        dsr: f64,
        p_value: f64,
        significant: bool,
        dsr_all_trials: f64,
        observations_needed: f64,
        sharpe_needed: f64,
        max_trials: f64,
    }
    values {
        effective_trials: f64 = found.trials.effective,
        raw_trials: u64 = found.trials.raw,
        sharpe_variance: f64 = found.trials.sharpe_variance,
        expected_max_sharpe: f64,
        confidence: f64,
    }
}

#[pyfunction]
pub fn deflated_sharpe(
    py: Python,
    evidence: &Evidence,
    effective_trials: Option<f64>,
    distance_threshold: f64,
    confidence: f64,
    error_model: &str,
    path_sharpes: Vec<PathSharpes>,
) -> PyResult<(DeflatedSharpe, Estimates)> {
    let periods_per_year = evidence.periods_per_year;
    let (found, estimates) = evidence.run(py, |evidence, runner| {
        let estimates =
            estimates::Estimates::new(evidence, error_model.parse()?, &path_sharpes, periods_per_year, runner)?;
        let found =
            dsr::deflated_sharpe(evidence, &estimates, effective_trials, distance_threshold, confidence, runner)?;
        Ok((found, estimates))
    })?;
    Ok((DeflatedSharpe::new(py, found), Estimates::new(py, estimates)))
}
