//! What serial correlation does to a Sharpe ratio: to its variance, and to its annual value.

use fearless_simd::{dispatch, f64x8, prelude::*};

use crate::error::Result;
use crate::evidence::Evidence;
use crate::matrix::{LANES, Row};
use crate::parallel::Runner;

/// A long-run variance, and the bandwidth that it needs, grow without bound as the autocorrelation nears 1.
pub const MAX_AUTOCORRELATION: f64 = 0.97;

/// Andrews' (1991) α(1) for an AR(1) process, which sets how far a long-run variance has to look.
pub fn andrews_alpha(autocorrelation: f64) -> f64 {
    let square = autocorrelation * autocorrelation;
    4.0 * square / ((1.0 - square) * (1.0 - square))
}

/// For each column, the long-run variance of ψ = u − (SR/2)(u² − 1), with Bartlett weights and Andrews' bandwidth.
pub fn long_run_variance_factors(evidence: &Evidence, runner: &Runner) -> Result<Vec<f64>> {
    runner.announce("Measuring serial correlation", 0, 1);
    let periods = evidence.periods();
    let tiles = evidence.matrix.map_tiles(&evidence.evaluated, 8 * periods, runner, |columns, tile| {
        evidence.standardise(runner.level, columns, tile, periods as f64);
        let half_sharpe = Row::of(columns, |column| evidence.moments[column].sharpe / 2.0);
        Ok(dispatch!(runner.level, simd => long_run_variance(simd, tile, &half_sharpe)))
    })?;
    let mut factors = vec![0.0; evidence.candidates()];
    for (&column, &factor) in evidence.evaluated.iter().zip(tiles.as_flattened()) {
        factors[column] = factor;
    }
    Ok(factors)
}

#[inline(always)]
fn long_run_variance<S: Simd>(simd: S, tile: &mut [Row], half_sharpe: &Row) -> [f64; LANES] {
    let (zero, half_sharpe, periods) = (f64x8::splat(simd, 0.0), half_sharpe.load(simd), tile.len());
    let (mut squares, mut products, mut previous, mut total) = (zero, zero, zero, zero);
    for row in tile.iter_mut() {
        let standardised = row.load(simd);
        let influence = standardised - half_sharpe * (standardised * standardised - 1.0);
        squares += influence * influence;
        products += influence * previous;
        previous = influence;
        total += influence;
        row.store(total);
    }
    let bandwidth = Row(std::array::from_fn(|lane| {
        let autocorrelation = (products[lane] / squares[lane]).clamp(-MAX_AUTOCORRELATION, MAX_AUTOCORRELATION);
        (1.1447 * libm::cbrt(andrews_alpha(autocorrelation) * periods as f64)).max(1.0).min((periods - 1) as f64)
    }));

    // The squares of all moving sums of m terms add up to Σ (m − |k|) γ(k), so any bandwidth costs one pass. A
    // fractional one lies between the two whole windows around it.
    let window = bandwidth.0.map(|width| width as usize);
    let longest = window.into_iter().max().unwrap_or(0);
    let (mut shorter, mut longer, mut dropped_before) = (zero, zero, zero);
    for end in 0..periods + longest {
        let reached = tile[end.min(periods - 1)].load(simd);
        let dropped = if (longest..periods).contains(&end) {
            f64x8::from_fn(
                simd,
                #[inline(always)]
                |lane| tile[end - window[lane]].0[lane],
            )
        } else {
            f64x8::from_fn(simd, |lane| {
                end.checked_sub(window[lane]).map_or(0.0, |at| tile[at.min(periods - 1)].0[lane])
            })
        };
        shorter += (reached - dropped) * (reached - dropped);
        longer += (reached - dropped_before) * (reached - dropped_before);
        dropped_before = dropped;
    }
    let bandwidth = bandwidth.load(simd);
    ((shorter + (longer - shorter) * (bandwidth - bandwidth.floor())) / (bandwidth * periods as f64)).to_array()
}

/// The variance of a sum of q periods of an AR(1) process, over q times that of one: 1 + (2/q) Σ (q − k) ρᵏ.
pub fn variance_ratio(rho: f64, q: f64) -> f64 {
    1.0 + 2.0 * rho / (1.0 - rho) * (1.0 - (1.0 - libm::pow(rho, q)) / (q * (1.0 - rho)))
}

/// Lo's (2002) η(q), which annualises the Sharpe ratio of AR(1) returns in place of √q.
pub fn lo_factor(autocorrelation: f64, periods_per_year: f64) -> f64 {
    (periods_per_year / variance_ratio(autocorrelation, periods_per_year.round().max(1.0))).sqrt()
}
