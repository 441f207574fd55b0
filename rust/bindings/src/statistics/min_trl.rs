use flukecheck_core::statistics::{estimates, min_trl};
use pyo3::prelude::*;

use super::estimates::Estimates;
use crate::convert::result_class;
use crate::scan::Evidence;

result_class! {
    TrackRecord(found: min_trl::TrackRecord)
    arrays { psr: f64, min_track_record: f64, extra_observations: f64, significant: bool }
    values { reference_sharpe: f64, confidence: f64 }
}

#[pyfunction]
pub fn min_track_record(
    py: Python,
    evidence: &Evidence,
    reference_sharpe: f64,
    confidence: f64,
    error_model: &str,
) -> PyResult<(TrackRecord, Estimates)> {
    let periods_per_year = evidence.periods_per_year;
    let (found, estimates) = evidence.run(py, |evidence, runner| {
        let estimates = estimates::Estimates::new(evidence, error_model.parse()?, &[], periods_per_year, runner)?;
        Ok((min_trl::min_track_record(evidence, &estimates, reference_sharpe, confidence)?, estimates))
    })?;
    Ok((TrackRecord::new(py, found), Estimates::new(py, estimates)))
}
