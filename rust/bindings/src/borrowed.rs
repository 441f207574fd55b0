//! NumPy arrays, as the core reads them in place.

use flukecheck_core::data::matrix::Lines;
use flukecheck_core::data::series::Series;
use numpy::ndarray::{ArrayView2, Axis};
use numpy::{PyArray2, PyArrayMethods, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

pub fn misshapen() -> PyErr {
    PyValueError::new_err("the values need a unit stride, and series of their length")
}

pub fn lines_of(values: ArrayView2<'_, f64>) -> PyResult<Lines<'_>> {
    let along = |axis: Axis| {
        values.index_axis_move(axis, 0).to_slice()?;
        if let Some(all) = values.to_slice_memory_order().filter(|_| values.stride_of(axis) > 0) {
            return Some(all.chunks_exact(all.len() / values.len_of(axis)).collect());
        }
        let mut lines = Vec::with_capacity(values.len_of(axis));
        lines.extend((0..values.len_of(axis)).filter_map(|at| values.index_axis_move(axis, at).to_slice()));
        Some(lines)
    };
    let lines = || along(Axis(1)).map(Lines::Candidates).or_else(|| along(Axis(0)).map(Lines::Periods));
    (!values.is_empty()).then(lines).flatten().ok_or_else(misshapen)
}

/// One series for all the candidates, or a column for each.
pub enum Baseline {
    Shared(Vec<f64>),
    Own(Py<PyArray2<f64>>),
}

impl Baseline {
    pub fn new(given: &Bound<PyAny>) -> PyResult<Self> {
        Ok(match given.extract::<PyReadonlyArray1<f64>>() {
            Ok(shared) => Self::Shared(shared.as_array().to_vec()),
            Err(_) => Self::Own(given.cast::<PyArray2<f64>>()?.clone().unbind()),
        })
    }

    /// Lends it, if there is one, to `work`. It must fit returns of this `shape`.
    pub fn lend<T>(
        baseline: Option<&Self>,
        py: Python,
        shape: (usize, usize),
        work: impl FnOnce(Option<Series>) -> PyResult<T>,
    ) -> PyResult<T> {
        match baseline {
            None => work(None),
            Some(Self::Shared(values)) if values.len() == shape.0 => work(Some(Series::one(values))),
            Some(Self::Shared(_)) => Err(misshapen()),
            Some(Self::Own(array)) => {
                let borrowed = array.bind(py).try_readonly()?;
                let values = Some(borrowed.as_array()).filter(|it| it.dim() == shape).ok_or_else(misshapen)?;
                work(Some(Series::Own(&lines_of(values)?)))
            }
        }
    }
}

/// Factors, period by period.
pub struct Factors {
    values: Vec<f64>,
    count: usize,
}

impl Factors {
    pub fn new(given: &PyReadonlyArray2<f64>, periods: usize) -> PyResult<Self> {
        let given =
            Some(given.as_array()).filter(|it| it.nrows() == periods && !it.is_empty()).ok_or_else(misshapen)?;
        Ok(Self {
            values: given.to_slice().map_or_else(|| given.iter().copied().collect(), <[f64]>::to_vec),
            count: given.ncols(),
        })
    }

    pub fn series(&self) -> Series<'_> {
        Series::Shared { values: &self.values, count: self.count }
    }
}
