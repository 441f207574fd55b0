//! What serial correlation does to a Sharpe ratio: to its variance, and to its annual value.

/// A long-run variance, and the bandwidth that it needs, grow without bound as the autocorrelation nears 1.
pub const MAX_AUTOCORRELATION: f64 = 0.97;
/// From this many periods on, dependence that matters shows in the sample.
const PERIODS_THAT_SHOW_DEPENDENCE: f64 = 1000.0;
/// The share of variance that a faint drift adds unseen, in a sample too short to show it.
const UNSEEN_VARIANCE: f64 = 0.55;
/// The shortest samples also hide echoes, which add this many periods' worth of variance.
const UNSEEN_PERIODS: f64 = 20.0;

/// Andrews' (1991) α(1) for an AR(1) process, which sets how far a long-run variance has to look.
pub fn andrews_alpha(autocorrelation: f64) -> f64 {
    let square = autocorrelation * autocorrelation;
    4.0 * square / ((1.0 - square) * (1.0 - square))
}

/// The variance of a sum of q periods of an AR(1) process, over q times that of one: 1 + (2/q) Σ (q − k) ρᵏ.
pub fn variance_ratio(rho: f64, q: f64) -> f64 {
    1.0 + 2.0 * rho / (1.0 - rho) * (1.0 - (1.0 - libm::pow(rho, q)) / (q * (1.0 - rho)))
}

/// The lag-1 autocorrelation, less its small-sample bias of −(1 + 3ρ)/T. Mean reversion earns no credit.
pub fn persistence(autocorrelation: f64, periods: f64) -> f64 {
    (autocorrelation + (1.0 + 3.0 * autocorrelation) / periods).clamp(0.0, MAX_AUTOCORRELATION)
}

/// The long-run variance of an AR(1) process, over that of one period.
pub fn long_run_ratio(rho: f64) -> f64 {
    (1.0 + rho) / (1.0 - rho)
}

/// How many times larger that is than what a block of this length sees.
pub fn variance_beyond_block(rho: f64, length: f64) -> f64 {
    long_run_ratio(rho) / variance_ratio(rho, length)
}

/// The share of variance that faint dependence could add, and a sample of this length hide altogether.
pub fn unseen_variance(periods: f64) -> f64 {
    (UNSEEN_VARIANCE + UNSEEN_PERIODS / periods) * (1.0 - periods / PERIODS_THAT_SHOW_DEPENDENCE).max(0.0)
}

/// Lo's (2002) η(q), which annualises the Sharpe ratio of AR(1) returns in place of √q.
pub fn lo_factor(autocorrelation: f64, periods_per_year: f64) -> f64 {
    (periods_per_year / variance_ratio(autocorrelation, periods_per_year.round().max(1.0))).sqrt()
}
