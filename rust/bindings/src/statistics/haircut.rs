use flukecheck_core::statistics::haircut;
use pyo3::prelude::*;

use crate::convert::result_class;
use crate::scan::Evidence;

result_class! {
    Haircuts(found: haircut::Haircuts)
    arrays { sharpe: f64, p_value: f64, adjusted_p_value: f64, haircut_sharpe: f64, haircut: f64 }
    values { raw_trials: usize }
}

#[pyfunction]
pub fn haircut_sharpe(py: Python, evidence: &Evidence, method: &str, unseen_trials: usize) -> PyResult<Haircuts> {
    let found = evidence.run(py, |evidence, _| haircut::haircut_sharpe(evidence, method.parse()?, unseen_trials))?;
    Ok(Haircuts::new(py, found))
}
