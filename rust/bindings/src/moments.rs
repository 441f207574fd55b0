//! What a scan found.

use std::sync::Arc;

use flukecheck_core::data::moments;
use numpy::Element;
use pyo3::prelude::*;

use crate::convert::{Array, read_only};

/// 2⁶⁴ over the golden ratio. Being odd, it loses no bits.
const ODD_MULTIPLIER: u64 = 0x9e37_79b9_7f4a_7c15;

/// What a scan found, with a value for each column.
#[pyclass(frozen, module = "flukecheck._core")]
#[derive(Clone)]
pub struct Moments(pub Arc<Vec<moments::Moments>>);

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

    #[getter]
    fn first_row(&self, py: Python) -> Array<i64> {
        self.each(py, |it| it.first_row as i64)
    }

    #[getter]
    fn periods(&self, py: Python) -> Array<i64> {
        self.each(py, |it| if it.finite { it.periods as i64 } else { 0 })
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
