use flukecheck_core::statistics::cluster;
use pyo3::prelude::*;

use crate::convert::{Array, read_only, result_class};
use crate::scan::Evidence;

result_class! {
    Clusters(found: cluster::Clusters)
    arrays { labels: i64 }
    values { clusters: usize, effective_trials: usize, is_estimated: bool, raw_trials: usize = found.labels.len() }
}

#[pyfunction]
pub fn cluster_trials(py: Python, evidence: &Evidence, distance_threshold: f64) -> PyResult<Clusters> {
    let found = evidence.run(py, |evidence, runner| cluster::cluster_trials(evidence, distance_threshold, runner))?;
    Ok(Clusters::new(py, found))
}

/// Of each pair of ascending `columns`, as a condensed upper triangle.
#[pyfunction]
pub fn correlations(py: Python, evidence: &Evidence, columns: Vec<usize>) -> PyResult<Array<f64>> {
    Ok(read_only(py, evidence.run(py, |evidence, runner| cluster::correlations(evidence, &columns, runner))?))
}
