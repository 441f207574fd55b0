//! What the holdout and the rerun ask of the core.

use flukecheck_core::statistics::{rerun, shortlist as best};
use numpy::PyReadonlyArray1;
use pyo3::prelude::*;

use crate::call::or_raise;
use crate::convert::{Array, read_only};
use crate::policy::Policy;
use crate::scan::Evidence;

#[pyfunction]
pub fn shortlist(py: Python, evidence: &Evidence, policy: &Policy, count: usize) -> PyResult<Vec<usize>> {
    let (min_active_periods, threshold) = (policy.0.min_active_periods.unwrap_or(0), policy.0.distance_threshold);
    evidence.run(py, |evidence, runner| best::shortlist(evidence, count, min_active_periods, threshold, runner))
}

/// `moves` holds a contiguous array of returns for each of one or more assets.
#[pyfunction]
pub fn bar_groups(py: Python, moves: Vec<PyReadonlyArray1<f64>>) -> PyResult<Array<i64>> {
    let moves = moves.iter().map(|asset| asset.as_slice()).collect::<Result<Vec<_>, _>>()?;
    Ok(read_only(py, py.detach(|| rerun::groups(&moves))))
}

#[pyfunction]
pub fn shuffled_bars(groups: PyReadonlyArray1<i64>, seed: u64, rerun: u64) -> PyResult<Array<i64>> {
    Ok(read_only(groups.py(), rerun::shuffled_bars(groups.as_slice()?, seed, rerun)))
}

#[pyfunction]
pub fn most_as_good(reruns: usize, policy: &Policy) -> PyResult<usize> {
    or_raise(rerun::most_as_good(reruns, policy.0.level()))
}

#[pyfunction]
pub fn rerun_p_values(sharpes: PyReadonlyArray1<f64>, null_winners: Vec<f64>) -> Array<f64> {
    let p_value = |&sharpe: &f64| if sharpe.is_nan() { f64::NAN } else { rerun::p_value(sharpe, &null_winners) };
    read_only(sharpes.py(), sharpes.as_array().iter().map(p_value).collect())
}
