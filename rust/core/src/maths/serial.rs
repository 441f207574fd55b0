//! What serial correlation does to a Sharpe ratio: to its variance, and to its annual value.

/// A long-run variance, and the bandwidth that it needs, grow without bound as the autocorrelation nears 1.
pub const MAX_AUTOCORRELATION: f64 = 0.97;

/// Andrews' (1991) α(1) for an AR(1) process, which sets how far a long-run variance has to look.
pub fn andrews_alpha(autocorrelation: f64) -> f64 {
    let square = autocorrelation * autocorrelation;
    4.0 * square / ((1.0 - square) * (1.0 - square))
}

/// The variance of a sum of q periods of an AR(1) process, over q times that of one: 1 + (2/q) Σ (q − k) ρᵏ.
pub fn variance_ratio(rho: f64, q: f64) -> f64 {
    1.0 + 2.0 * rho / (1.0 - rho) * (1.0 - (1.0 - libm::pow(rho, q)) / (q * (1.0 - rho)))
}

/// Lo's (2002) η(q), which annualises the Sharpe ratio of AR(1) returns in place of √q.
pub fn lo_factor(autocorrelation: f64, periods_per_year: f64) -> f64 {
    (periods_per_year / variance_ratio(autocorrelation, periods_per_year.round().max(1.0))).sqrt()
}
