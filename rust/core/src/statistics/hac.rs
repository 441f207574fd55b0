//! The variance of a Sharpe ratio under serial correlation, by a heteroskedasticity and autocorrelation consistent sum.

use fearless_simd::{dispatch, f64x8, prelude::*};

use crate::data::evidence::Evidence;
use crate::data::lives::Lives;
use crate::data::matrix::{LANES, Row};
use crate::maths::serial::{MAX_AUTOCORRELATION, andrews_alpha};
use crate::runtime::error::Result;
use crate::runtime::parallel::Runner;

/// Andrews' (1991) best bandwidth for Bartlett weights is this times ∛(αT).
const BARTLETT_SCALE: f64 = 1.1447;

/// For each column, the long-run variance of ψ = u − (SR/2)(u² − 1), with Bartlett weights and Andrews' bandwidth.
pub fn long_run_variance_factors(evidence: &Evidence, runner: &Runner) -> Result<Vec<f64>> {
    runner.announce("Measuring serial correlation", 0, 1);
    let periods = evidence.periods();
    let tiles = evidence.matrix.map_tiles(&evidence.evaluated, 8 * periods, runner, |columns, tile| {
        evidence.standardise(runner.level, columns, tile, |periods| periods);
        let half_sharpe = Row::of(columns, |column| evidence.moments[column].sharpe / 2.0);
        Ok(dispatch!(runner.level, simd => long_run_variance(simd, tile, &half_sharpe, &evidence.lives(columns))))
    })?;
    let mut factors = vec![0.0; evidence.candidates()];
    for (&column, &factor) in evidence.evaluated.iter().zip(tiles.as_flattened()) {
        factors[column] = factor;
    }
    Ok(factors)
}

#[inline(always)]
fn long_run_variance<S: Simd>(simd: S, tile: &mut [Row], half_sharpe: &Row, lives: &Lives) -> [f64; LANES] {
    let (zero, half_sharpe, periods) = (f64x8::splat(simd, 0.0), half_sharpe.load(simd), tile.len());
    let (mut squares, mut products, mut previous, mut total) = (zero, zero, zero, zero);
    let life = lives.periods(simd);
    for (period, row) in tile.iter_mut().enumerate() {
        let standardised = row.load(simd);
        let influence = lives.or_zero(simd, period, standardised - half_sharpe * (standardised * standardised - 1.0));
        squares += influence * influence;
        products += influence * previous;
        previous = influence;
        total += influence;
        row.store(total);
    }
    let bandwidth = Row(std::array::from_fn(|lane| {
        let autocorrelation = (products[lane] / squares[lane]).clamp(-MAX_AUTOCORRELATION, MAX_AUTOCORRELATION);
        (BARTLETT_SCALE * libm::cbrt(andrews_alpha(autocorrelation) * life[lane])).max(1.0).min(life[lane] - 1.0)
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
    ((shorter + (longer - shorter) * (bandwidth - bandwidth.floor())) / (bandwidth * life)).to_array()
}
