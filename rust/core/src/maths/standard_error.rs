//! The one standard error of a Sharpe ratio. PSR, DSR and MinTRL all get theirs here.

/// An observed per-period Sharpe ratio and the shape of the returns that gave it.
#[derive(Debug, Clone, Copy)]
pub struct Observed {
    pub sharpe: f64,
    pub skewness: f64,
    /// 3 for a normal distribution.
    pub raw_kurtosis: f64,
}

impl Observed {
    /// T − 1 times the variance of the estimate, for independent returns.
    #[inline(always)]
    pub fn variance_factor(&self) -> f64 {
        1.0 - self.skewness * self.sharpe + (self.raw_kurtosis - 1.0) / 4.0 * self.sharpe * self.sharpe
    }
}

/// The standard error of the observed Sharpe ratio. It takes no hurdle: it describes the estimate alone.
///
/// `factor_floor` is what other evidence (serial correlation, cross-validated paths) says that the variance factor
/// is, or 0. It can only widen the error.
#[inline(always)]
pub fn standard_error(observed: Observed, observations: f64, factor_floor: f64) -> f64 {
    (observed.variance_factor().max(factor_floor) / (observations - 1.0)).sqrt()
}
