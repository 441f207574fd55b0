use std::ops::Range;

use flukecheck_core::runtime::error::Error;
use flukecheck_core::statistics::cscv::{self, Metric};
use numpy::{PyArray1, PyArrayMethods, PyReadonlyArray1};
use pyo3::prelude::*;

use crate::convert::{Array, read_only, result_class};
use crate::scan::Evidence;

result_class! {
    Overfitting(found: cscv::Overfitting)
    arrays { winner: i64, in_sample: f64, out_of_sample: f64, oos_rank: f64 }
    values {
        pbo: f64,
        probability_of_loss: f64,
        degradation_slope: Option<f64>,
        blocks: usize,
        threshold: f64,
        flat_columns: Vec<usize>,
    }
}

/// `metric` is "mean", "sharpe", or a function from (start, stop) runs of rows to an array of scores.
#[pyfunction]
pub fn pbo(py: Python, evidence: &Evidence, blocks: usize, metric: Py<PyAny>, threshold: f64) -> PyResult<Overfitting> {
    let (name, strict) = (metric.extract::<String>(py).ok(), evidence.strict);
    let mut metric_raised = None;
    let mut score = |rows: &[Range<usize>]| {
        let runs: Vec<(usize, usize)> = rows.iter().map(|run| (run.start, run.end)).collect();
        let scores = Python::attach(|py| Ok(metric.bind(py).call1((runs,))?.cast_into::<PyArray1<f64>>()?.to_vec()?));
        scores.map_err(|exception: PyErr| {
            metric_raised = Some(exception);
            Error::interrupted()
        })
    };
    let found = evidence.run(py, |evidence, runner| {
        let metric = match name.as_deref() {
            Some("mean") => Metric::Mean,
            Some("sharpe") => Metric::Sharpe,
            _ => Metric::Custom(&mut score),
        };
        cscv::pbo(evidence, blocks, metric, threshold, strict, runner)
    });
    Ok(Overfitting::new(py, found.map_err(|refusal| metric_raised.unwrap_or(refusal))?))
}

#[pyfunction]
pub fn in_sample_blocks(py: Python, blocks: usize) -> Array<i8> {
    read_only(py, py.detach(|| cscv::in_sample_blocks(blocks)))
}

#[pyfunction]
pub fn logits(ranks: PyReadonlyArray1<f64>, candidates: usize) -> Array<f64> {
    read_only(ranks.py(), ranks.as_array().iter().map(|&rank| cscv::logit(rank, candidates)).collect())
}
