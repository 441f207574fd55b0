//! `Scan`: a NumPy array that has been read once. `Evidence`: a scan, with what a statistic must know of its panel.

use std::sync::Arc;

use flukecheck_core::data::exposures::{self, Exposures};
use flukecheck_core::data::matrix::Matrix;
use flukecheck_core::data::moments::Scanned;
use flukecheck_core::data::{digest, evidence, moments};
use flukecheck_core::gate::scrutiny::{Origin, Winners, scrutinise};
use flukecheck_core::runtime::error::Result;
use flukecheck_core::runtime::parallel::Runner;
use numpy::{PyArray1, PyArray2, PyArrayMethods, PyReadonlyArray1, PyReadonlyArray2, PyUntypedArrayMethods};
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::borrowed::{Baseline, Factors, lines_of, misshapen};
use crate::call::released;
use crate::convert::Array;
use crate::moments::Moments;

struct Returns {
    values: Py<PyArray2<f64>>,
    baseline: Option<Baseline>,
}

impl Returns {
    fn run<T: Send>(
        &self,
        py: Python,
        threads: Option<usize>,
        names: Option<&Py<PyAny>>,
        work: impl FnOnce(Matrix, &Runner) -> Result<T> + Send,
    ) -> PyResult<T> {
        let borrowed = self.values.bind(py).try_readonly()?;
        let values = borrowed.as_array();
        let lines = lines_of(values)?;
        Baseline::lend(self.baseline.as_ref(), py, values.dim(), |baseline| {
            released(py, threads, names, |runner| work(Matrix::new(&lines, baseline), runner))
        })
    }
}

#[pyclass(frozen, module = "flukecheck._core")]
pub struct Scan {
    returns: Returns,
    fitted: Option<(Factors, Exposures)>,
    /// Of the returns as they were given.
    #[pyo3(get)]
    raw: Moments,
    /// Of the returns less the baseline.
    #[pyo3(get)]
    excess: Moments,
    /// Of those, less the fitted exposures to the factors. The statistics are of these.
    #[pyo3(get)]
    net: Moments,
}

#[pymethods]
impl Scan {
    #[new]
    #[pyo3(signature = (values, baseline, threads, factors=None, ragged=false))]
    fn new(
        py: Python,
        values: Py<PyArray2<f64>>,
        baseline: Option<Bound<PyAny>>,
        threads: Option<usize>,
        factors: Option<PyReadonlyArray2<f64>>,
        ragged: bool,
    ) -> PyResult<Self> {
        let factors = factors.map(|given| Factors::new(&given, values.bind(py).shape()[0])).transpose()?;
        let returns = Returns { values, baseline: baseline.as_ref().map(Baseline::new).transpose()? };
        let (Scanned { raw, excess }, exposures) = returns.run(py, threads, None, |matrix, runner| match &factors {
            None => Ok((moments::scan(matrix, ragged, runner)?, None)),
            Some(factors) => Exposures::scan_and_fit(matrix, factors.series(), ragged, runner)
                .map(|(scanned, fit)| (scanned, Some(fit))),
        })?;
        let raw = Moments(Arc::new(raw));
        let excess = excess.map_or_else(|| raw.clone(), |excess| Moments(Arc::new(excess)));
        let net = exposures.as_ref().map_or_else(|| excess.clone(), |it| Moments(Arc::new(it.moments.clone())));
        Ok(Self { returns, fitted: factors.zip(exposures), raw, excess, net })
    }
}

#[pyfunction]
pub fn rows_to_fit(factors: usize) -> usize {
    exposures::rows_needed(factors)
}

/// Refuses factors, periods by factors, that cannot be fitted.
#[pyfunction]
pub fn check_factors(py: Python, factors: PyReadonlyArray2<f64>, names: Py<PyAny>) -> PyResult<()> {
    let periods = factors.shape()[0];
    let factors = Factors::new(&factors, periods)?;
    released(py, Some(1), Some(&names), |runner| exposures::check(factors.series(), periods, runner))
}

#[pyclass(frozen, module = "flukecheck._core")]
pub struct Evidence {
    #[pyo3(get)]
    scan: Py<Scan>,
    pub candidates: Py<PyAny>,
    pub periods_per_year: Option<f64>,
    pub strict: bool,
    #[pyo3(get)]
    threads: Option<usize>,
}

impl Evidence {
    /// Runs a statistic.
    pub fn run<T: Send>(
        &self,
        py: Python,
        work: impl FnOnce(&evidence::Evidence, &Runner) -> Result<T> + Send,
    ) -> PyResult<T> {
        let scan = self.scan.get();
        scan.returns.run(py, self.threads, Some(&self.candidates), |matrix, runner| {
            let evidence = match &scan.fitted {
                Some((factors, exposures)) => evidence::Evidence::net_of(matrix, factors.series(), exposures)?,
                None => evidence::Evidence::new(matrix, &scan.excess.0)?,
            };
            assert!(!evidence.evaluated.is_empty(), "the returns did not come from a Panel");
            work(&evidence, runner)
        })
    }

    /// Periods and candidates.
    pub fn shape(&self, py: Python) -> (usize, usize) {
        let shape = self.scan.get().returns.values.bind(py).shape();
        (shape[0], shape[1])
    }
}

#[pymethods]
impl Evidence {
    #[new]
    fn new(
        scan: Py<Scan>,
        candidates: Py<PyAny>,
        periods_per_year: Option<f64>,
        strict: bool,
        threads: Option<usize>,
    ) -> Self {
        Self { scan, candidates, periods_per_year, strict, threads }
    }

    /// The 32 bytes of each candidate's digest, one after another.
    fn candidate_digests<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyBytes>> {
        let digests = self.scan.get().returns.run(py, self.threads, None, digest::of_candidates)?;
        Ok(PyBytes::new(py, digests.as_flattened()))
    }

    /// Refuses a candidate that would clear and is not a strategy's own returns.
    #[allow(clippy::too_many_arguments, reason = "each is passed by name")]
    #[pyo3(signature = (*, contenders, subject, critical_t, min_active_periods, is_from_equity, has_benchmark, risk_free))]
    fn scrutinise(
        &self,
        py: Python,
        contenders: PyReadonlyArray1<bool>,
        subject: Option<usize>,
        critical_t: Option<f64>,
        min_active_periods: usize,
        is_from_equity: bool,
        has_benchmark: bool,
        risk_free: Option<PyReadonlyArray1<f64>>,
    ) -> PyResult<()> {
        let (contenders, rates) = (contenders.as_array().to_vec(), risk_free.map(|rates| rates.as_array().to_vec()));
        let (raw, periods_per_year) = (&self.scan.get().raw.0, self.periods_per_year);
        let risk_free = rates.as_deref();
        let winners = Winners { contenders: &contenders, subject, critical_t, min_active_periods };
        let factors = self.scan.get().fitted.as_ref().map(|(factors, _)| factors.series());
        self.run(py, |evidence, runner| {
            let market = if has_benchmark { evidence.matrix.baseline } else { factors };
            scrutinise(evidence, &Origin { raw, is_from_equity, market, risk_free, periods_per_year }, &winners, runner)
        })
    }

    /// Ascending `columns`, one after another, as the statistics see them.
    fn net_returns(&self, py: Python, columns: Vec<usize>) -> PyResult<Array<f64>> {
        if !columns.is_sorted_by(|a, b| a < b) || columns.last().is_some_and(|&last| last >= self.shape(py).1) {
            return Err(misshapen());
        }
        let returns = self.run(py, |evidence, runner| evidence.net_returns(&columns, runner))?;
        Ok(PyArray1::from_vec(py, returns).unbind())
    }

    fn format_1_digest(&self, py: Python) -> PyResult<String> {
        self.scan.get().returns.run(py, self.threads, None, digest::of_format_1)
    }
}

#[pyfunction]
pub fn digest_of_bytes(data: &[u8]) -> String {
    digest::of_bytes(data)
}

/// Whether the first row holds a NaN.
#[pyfunction]
pub fn starts_with_nan(values: PyReadonlyArray2<f64>) -> bool {
    values.as_array().row(0).iter().any(|value| value.is_nan())
}
