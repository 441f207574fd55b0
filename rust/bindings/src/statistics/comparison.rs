use flukecheck_core::bootstrap::Bootstrap;
use flukecheck_core::statistics::comparison;
use pyo3::prelude::*;

use crate::convert::result_class;
use crate::scan::Evidence;

result_class! {
    Comparison(found: comparison::Comparison)
    arrays {}
    values { difference: f64, standard_error: f64, interval: (f64, f64), p_value: f64, significant: bool, block_length: usize }
}

#[pyfunction]
pub fn compare(
    py: Python,
    evidence: &Evidence,
    confidence: f64,
    resamples: usize,
    seed: u64,
    block_length: Option<usize>,
) -> PyResult<Comparison> {
    let bootstrap = Bootstrap { resamples, seed, block_length };
    let found = evidence.run(py, |evidence, runner| comparison::compare(evidence, confidence, bootstrap, runner))?;
    Ok(Comparison::new(py, found))
}
