use flukecheck_core::statistics::familywise::picking;
use pyo3::prelude::*;

use crate::convert::result_class;
use crate::scan::Evidence;

result_class! {
    Pick(found: picking::Pick)
    arrays {}
    values { column: usize, sharpe: f64, expected_sharpe: f64 }
}

#[pyfunction]
pub fn expected_sharpe(py: Python, evidence: &Evidence, seed: u64, block_length: Option<usize>) -> PyResult<Pick> {
    Ok(Pick::new(
        py,
        evidence.run(py, |evidence, runner| picking::expected_sharpe(evidence, seed, block_length, runner))?,
    ))
}
