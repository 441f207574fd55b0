//! `Scan`: a NumPy array that has been read once. `Evidence`: a scan, with what a statistic must know of its panel.

use std::sync::Arc;

use flukecheck_core::data::matrix::{Lines, Matrix};
use flukecheck_core::data::{digest, evidence, moments};
use flukecheck_core::gate::scrutiny::{Origin, Winners, scrutinise};
use flukecheck_core::runtime::error::Result;
use flukecheck_core::runtime::parallel::Runner;
use numpy::ndarray::{ArrayView2, Axis};
use numpy::{Element, PyArray2, PyArrayMethods, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::call::released;
use crate::convert::{Array, read_only};

/// 2⁶⁴ over the golden ratio. Being odd, it loses no bits.
const ODD_MULTIPLIER: u64 = 0x9e37_79b9_7f4a_7c15;

/// What a scan found, with a value for each column.
#[pyclass(frozen, module = "flukecheck._core")]
#[derive(Clone)]
pub struct Moments(Arc<Vec<moments::Moments>>);

impl Moments {
    fn each<T: Element>(&self, py: Python, value: impl Fn(&moments::Moments) -> T) -> Array<T> {
        read_only(py, self.0.iter().map(value).collect())
    }
}

#[pymethods]
impl Moments {
    #[getter]
    fn finite(&self, py: Python) -> Array<bool> {
        self.each(py, |it| it.finite)
    }

    #[getter]
    fn constant(&self, py: Python) -> Array<bool> {
        self.each(py, |it| it.constant)
    }

    #[getter]
    fn evaluated(&self, py: Python) -> Array<bool> {
        self.each(py, moments::Moments::is_evaluated)
    }

    #[getter]
    fn minimum(&self, py: Python) -> Array<f64> {
        self.each(py, |it| it.minimum)
    }

    #[getter]
    fn maximum(&self, py: Python) -> Array<f64> {
        self.each(py, |it| it.maximum)
    }

    #[getter]
    fn mean(&self, py: Python) -> Array<f64> {
        self.each(py, |it| it.mean)
    }

    #[getter]
    fn standard_deviation(&self, py: Python) -> Array<f64> {
        self.each(py, |it| it.standard_deviation)
    }

    #[getter]
    fn sharpe(&self, py: Python) -> Array<f64> {
        self.each(py, |it| if it.is_evaluated() { it.sharpe } else { f64::NAN })
    }

    #[getter]
    fn autocorrelation(&self, py: Python) -> Array<f64> {
        self.each(py, |it| it.autocorrelation)
    }

    #[getter]
    fn active_periods(&self, py: Python) -> Array<i64> {
        self.each(py, |it| it.active_periods.into())
    }

    #[getter]
    fn losing_periods(&self, py: Python) -> Array<i64> {
        self.each(py, |it| it.losing_periods.into())
    }

    /// Over all the columns: the highest minimum, the lowest maximum and the highest autocorrelation, unless one is NaN.
    fn extremes(&self) -> Option<(f64, f64, f64)> {
        self.0.iter().try_fold((f64::NEG_INFINITY, f64::INFINITY, f64::NEG_INFINITY), |(low, high, smooth), it| {
            let extremes = (it.minimum.max(low), it.maximum.min(high), it.autocorrelation.max(smooth));
            (!it.autocorrelation.is_nan()).then_some(extremes)
        })
    }

    /// The lowest value of any finite column.
    fn lowest(&self) -> f64 {
        self.0.iter().filter(|it| it.finite).map(|it| it.minimum).fold(f64::INFINITY, f64::min)
    }

    /// Changes with any edit that could change what the checks found.
    fn fingerprint(&self) -> u64 {
        let bits = self.0.iter().flat_map(|it| [it.mean, it.standard_deviation, it.autocorrelation].map(f64::to_bits));
        bits.fold(0, |mixed, word| (mixed.rotate_left(5) ^ word).wrapping_mul(ODD_MULTIPLIER))
    }

    fn duplicates(&self) -> Vec<Vec<usize>> {
        moments::duplicates(&self.0)
    }
}

struct Returns {
    values: Py<PyArray2<f64>>,
    baseline: Option<Vec<f64>>,
}

fn lines_of(values: ArrayView2<'_, f64>) -> Option<Lines<'_>> {
    let along = |axis: Axis| {
        values.index_axis_move(axis, 0).to_slice()?;
        let mut lines = Vec::with_capacity(values.len_of(axis));
        lines.extend((0..values.len_of(axis)).filter_map(|at| values.index_axis_move(axis, at).to_slice()));
        Some(lines)
    };
    along(Axis(1)).map(Lines::Candidates).or_else(|| along(Axis(0)).map(Lines::Periods))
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
        let fits = !values.is_empty() && self.baseline.as_ref().is_none_or(|baseline| baseline.len() == values.nrows());
        let lines = fits.then(|| lines_of(values)).flatten();
        let lines = lines
            .ok_or_else(|| PyValueError::new_err("the values need a unit stride, and a baseline of their length"))?;
        released(py, threads, names, |runner| work(Matrix::new(&lines, self.baseline.as_deref()), runner))
    }
}

#[pyclass(frozen, module = "flukecheck._core")]
pub struct Scan {
    returns: Returns,
    /// Of the returns as they were given.
    #[pyo3(get)]
    raw: Moments,
    /// Of the returns less the baseline.
    #[pyo3(get)]
    excess: Moments,
}

#[pymethods]
impl Scan {
    #[new]
    fn new(
        py: Python,
        values: Py<PyArray2<f64>>,
        baseline: Option<PyReadonlyArray1<f64>>,
        threads: Option<usize>,
    ) -> PyResult<Self> {
        let returns = Returns { values, baseline: baseline.map(|baseline| baseline.as_array().to_vec()) };
        let (raw, excess) = returns.run(py, threads, None, moments::scan)?;
        let raw = Moments(Arc::new(raw));
        let excess = excess.map_or_else(|| raw.clone(), |excess| Moments(Arc::new(excess)));
        Ok(Self { returns, raw, excess })
    }
}

#[pyclass(frozen, module = "flukecheck._core")]
pub struct Evidence {
    #[pyo3(get)]
    scan: Py<Scan>,
    pub candidates: Py<PyAny>,
    pub periods_per_year: Option<f64>,
    pub strict: bool,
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
            work(&evidence::Evidence::new(matrix, &scan.excess.0)?, runner)
        })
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
        let origin = Origin { raw, is_from_equity, has_benchmark, risk_free: rates.as_deref(), periods_per_year };
        let winners = Winners { contenders: &contenders, subject, critical_t, min_active_periods };
        self.run(py, |evidence, runner| scrutinise(evidence, &origin, &winners, runner))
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
