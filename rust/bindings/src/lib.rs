//! The extension module `flukecheck._core`: convert, release the GIL, call the core, convert.

mod allocator;
mod call;
mod formulas;
mod results;
mod survey;

use pyo3::prelude::*;

#[pymodule]
mod _core {
    use flukecheck_core::{cscv, digest};
    use numpy::{PyArray1, PyReadonlyArray1};
    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::formulas::{formula_of_arrays, formula_of_numbers};
    #[pymodule_export]
    use crate::survey::Survey;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    #[pyfunction]
    fn check_policy(policy: crate::survey::PolicyFields) -> PyResult<()> {
        crate::call::or_raise(policy.read().and_then(|policy| policy.check()))
    }

    #[pyfunction]
    fn default_threads(py: Python) -> PyResult<usize> {
        crate::call::released(py, None, None, |runner| Ok(runner.threads()))
    }

    #[pyfunction]
    fn digest_of_bytes(data: &[u8]) -> String {
        digest::of_bytes(data)
    }

    #[pyfunction]
    fn in_sample_blocks(py: Python<'_>, blocks: usize) -> Bound<'_, PyArray1<i8>> {
        PyArray1::from_vec(py, py.detach(|| cscv::in_sample_blocks(blocks)))
    }

    #[pyfunction]
    fn logits<'py>(ranks: PyReadonlyArray1<'py, f64>, candidates: usize) -> Bound<'py, PyArray1<f64>> {
        PyArray1::from_iter(ranks.py(), ranks.as_array().iter().map(|&rank| cscv::logit(rank, candidates)))
    }
}
