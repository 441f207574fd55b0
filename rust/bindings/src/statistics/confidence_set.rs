use flukecheck_core::bootstrap::Bootstrap;
use flukecheck_core::statistics::confidence_set as set;
use pyo3::prelude::*;

use crate::convert::result_class;
use crate::scan::Evidence;

result_class! {
    ConfidenceSet(found: set::ConfidenceSet)
    arrays { p_value: f64, included: bool }
    values { block_length: usize }
}

#[pyfunction]
pub fn confidence_set(
    py: Python,
    evidence: &Evidence,
    confidence: f64,
    resamples: usize,
    seed: u64,
    block_length: Option<usize>,
) -> PyResult<ConfidenceSet> {
    let bootstrap = Bootstrap { resamples, seed, block_length };
    let found = evidence.run(py, |evidence, runner| set::confidence_set(evidence, confidence, bootstrap, runner))?;
    Ok(ConfidenceSet::new(py, found))
}
