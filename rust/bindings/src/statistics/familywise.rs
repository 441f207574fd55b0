use flukecheck_core::bootstrap::Bootstrap;
use flukecheck_core::statistics::familywise;
use pyo3::prelude::*;

use crate::convert::result_class;
use crate::scan::Evidence;

result_class! {
    Familywise(found: familywise::Familywise)
    arrays {
        t_statistic: f64,
        allowance: f64,
        p_value: f64,
        significant: bool,
        sharpe_lower_bound: f64,
        luck_quantiles: f64,
    }
    values { critical_t: f64, block_length: usize, resamples: usize, seed: u64, confidence: f64 }
}

#[pyfunction]
pub fn familywise_test(
    py: Python,
    evidence: &Evidence,
    confidence: f64,
    resamples: usize,
    seed: u64,
    block_length: Option<usize>,
) -> PyResult<Familywise> {
    let bootstrap = Bootstrap { resamples, seed, block_length };
    let found =
        evidence.run(py, |evidence, runner| familywise::familywise_test(evidence, confidence, bootstrap, runner))?;
    Ok(Familywise::new(py, found))
}
