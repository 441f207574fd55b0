//! The probabilistic Sharpe ratio, and the confidence that it is held to.

use crate::maths::normal::{upper_quantile, upper_tail};
use crate::runtime::error::{Result, ensure};

/// Φ((SR − reference) / SE).
#[inline(always)]
pub fn probabilistic_sharpe(sharpe: f64, reference: f64, standard_error: f64) -> f64 {
    upper_tail((reference - sharpe) / standard_error)
}

/// 1 − PSR, taken from the tail so that a small value keeps its digits.
#[inline(always)]
pub fn p_value(sharpe: f64, reference: f64, standard_error: f64) -> f64 {
    upper_tail((sharpe - reference) / standard_error)
}

/// Φ⁻¹(confidence). `name` is what the caller calls the confidence.
pub fn critical_z(name: &str, confidence: f64) -> Result<f64> {
    ensure!(
        confidence > 0.5 && confidence < 1.0,
        InvalidParameter,
        "{name} must lie strictly between 0.5 and 1 (0.95 is usual), not {confidence}."
    );
    Ok(upper_quantile(1.0 - confidence))
}
