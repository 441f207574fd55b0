//! Calls into the core without the GIL, with Ctrl-C and progress, and raises its refusals.

use std::sync::OnceLock;

use flukecheck_core::runtime::error::{Error, Result};
use flukecheck_core::runtime::parallel::Runner;
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;

/// The package's own functions, which it hands over so that the extension need not import it.
struct Hooks {
    refusal: Py<PyAny>,
    report: Py<PyAny>,
}

static HOOKS: OnceLock<Hooks> = OnceLock::new();

/// `refusal(code, message, column, names)` makes an exception, and `report(stage, share_done)` hears of progress.
#[pyfunction]
pub fn connect(refusal: Py<PyAny>, report: Py<PyAny>) {
    HOOKS.get_or_init(|| Hooks { refusal, report });
}

fn hooks() -> PyResult<&'static Hooks> {
    HOOKS.get().ok_or_else(|| PyRuntimeError::new_err("the extension is used before connect() was called"))
}

/// The exception for a refusal. `names` are the candidates' names, where they are known.
pub fn exception(py: Python, error: Error, names: Option<&Py<PyAny>>) -> PyResult<Py<PyAny>> {
    hooks()?.refusal.call1(py, (error.code.name(), error.message, error.column, names))
}

fn raised(py: Python, error: Error, names: Option<&Py<PyAny>>) -> PyErr {
    exception(py, error, names).map_or_else(|failure| failure, |it| PyErr::from_value(it.into_bound(py)))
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
            hooks()?.report.call1(py, (stage, share_done)).map(drop)
        });
        heard.map_err(|exception| stopped_by.set(exception)).is_ok()
    };
    let result = Runner::new(threads, &watcher).and_then(|runner| py.detach(|| work(&runner)));
    result.map_err(|error| stopped_by.into_inner().unwrap_or_else(|| raised(py, error, names)))
}

#[pyfunction]
pub fn default_threads(py: Python) -> PyResult<usize> {
    released(py, None, None, |runner| Ok(runner.threads()))
}
