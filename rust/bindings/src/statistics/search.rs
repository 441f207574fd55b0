//! What the holdout and the rerun ask of the core.

use flukecheck_core::statistics::null_prices::{self, Volatility};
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

#[pyfunction]
pub fn fit_volatility(py: Python, returns: PyReadonlyArray1<f64>) -> PyResult<Volatility> {
    let returns = returns.as_slice()?;
    Ok(py.detach(|| null_prices::fit_volatility(returns)))
}

#[pyfunction]
pub fn shuffled_bars(py: Python, count: usize, seed: u64, rerun: u64) -> Array<usize> {
    read_only(py, null_prices::shuffled_bars(count, seed, rerun))
}

#[pyfunction]
pub fn null_returns(
    py: Python,
    assets: Vec<(PyReadonlyArray1<f64>, Volatility)>,
    bars: PyReadonlyArray1<usize>,
) -> PyResult<Vec<(Array<f64>, Array<f64>)>> {
    let assets = assets.iter().map(|(returns, model)| Ok((returns.as_slice()?, *model)));
    let nulls = null_prices::null_returns(&assets.collect::<PyResult<Vec<_>>>()?, bars.as_slice()?);
    Ok(nulls.into_iter().map(|it| (read_only(py, it.returns), read_only(py, it.stretches))).collect())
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
