use flukecheck_core::statistics::estimates;
use pyo3::prelude::*;

use crate::convert::result_class;

result_class! {
    Estimates(found: estimates::Estimates)
    arrays {
        sharpe: f64,
        annual_sharpe: f64,
        annual_sharpe_lo: f64,
        skewness: f64,
        raw_kurtosis: f64,
        autocorrelation: f64,
        standard_error: f64,
        error_source: u8 = found.error_source.into_iter().map(|source| source as u8).collect(),
    }
    values {}
}
