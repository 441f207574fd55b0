//! Calls into the core without the GIL, with Ctrl-C and progress, and turns its refusals into `EvidenceError`.

use std::sync::OnceLock;

use flukecheck_core::error::{Error, Result};
use flukecheck_core::parallel::Runner;
use pyo3::prelude::*;

/// The `EvidenceError` for a refusal. `names` are the candidates' names, where they are known.
pub fn exception<'py>(py: Python<'py>, error: Error, names: Option<&Py<PyAny>>) -> PyResult<Bound<'py, PyAny>> {
    py.import("flukecheck._names")?.call_method1("refusal", (error.code, error.message, error.column, names))
}

fn raised(py: Python, error: Error, names: Option<&Py<PyAny>>) -> PyErr {
    exception(py, error, names).map_or_else(|failure| failure, PyErr::from_value)
}

pub fn or_raise<T>(result: Result<T>) -> PyResult<T> {
    result.map_err(|error| Python::attach(|py| raised(py, error, None)))
}

/// Runs `work` without the GIL. An exception from a signal handler or the progress callback stops it and is raised.
pub fn released<T: Send>(
    py: Python,
    threads: Option<usize>,
    names: Option<&Py<PyAny>>,
    work: impl FnOnce(&Runner) -> Result<T> + Send,
) -> PyResult<T> {
    let stopped_by = OnceLock::new();
    let watcher = |stage: &str, share_done: f64| {
        let heard = Python::attach(|py| {
            py.check_signals()?;
            py.import("flukecheck._progress")?.call_method1("report", (stage, share_done)).map(drop)
        });
        heard.map_err(|exception| stopped_by.set(exception)).is_ok()
    };
    let result = Runner::new(threads, &watcher).and_then(|runner| py.detach(|| work(&runner)));
    result.map_err(|error| stopped_by.into_inner().unwrap_or_else(|| raised(py, error, names)))
}
