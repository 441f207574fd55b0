//! What a second look at a few columns tells, that their moments do not.

use fearless_simd::{dispatch, f64x8, prelude::*};

use super::Origin;
use crate::data::evidence::Evidence;
use crate::data::matrix::{LANES, Row};
use crate::runtime::error::Result;
use crate::runtime::parallel::Runner;

/// A cubic holds a logarithm, or any leverage, to well within rounding.
const DEGREE: usize = 3;

/// Of the raw returns. What does not apply to the panel is NaN, which breaks no rule.
#[derive(Clone, Copy)]
pub struct Traits {
    /// The sum of the losses, as a positive number.
    pub losses: f64,
    /// The periods that equal the one before and are not zero, and what they add to the gain over the risk-free rate.
    pub repeats: f64,
    pub carried: f64,
    /// How often a new value equals the last but one, which is how often values as coarse as these repeat by chance.
    pub chance_repeats: f64,
    /// The last level of equity over the first.
    pub growth: f64,
    /// The variance of the running total about its trend, in units of one period's.
    pub stray: f64,
    /// The share of the variance that a polynomial in the benchmark explains.
    pub benchmark_share: f64,
}

pub fn measure(evidence: &Evidence, origin: &Origin, columns: &[usize], runner: &Runner) -> Result<Vec<Traits>> {
    let periods = evidence.periods();
    let powers = evidence.matrix.baseline.filter(|_| origin.has_benchmark).map(orthonormal_powers);
    let tiles = evidence.matrix.without_baseline().map_tiles(columns, 3 * periods, runner, |own, tile| {
        let mean = Row::of(own, |column| origin.raw[column].mean);
        let scale = Row::of(own, |column| 1.0 / origin.raw[column].standard_deviation);
        Ok(dispatch!(runner.level, simd => of_tile(simd, tile, origin, &mean, &scale, powers.as_deref())))
    })?;
    Ok(tiles.into_iter().flatten().take(columns.len()).collect())
}

#[inline(always)]
fn of_tile<S: Simd>(
    simd: S,
    tile: &[Row],
    origin: &Origin,
    mean: &Row,
    scale: &Row,
    powers: Option<&[[f64; DEGREE]]>,
) -> [Traits; LANES] {
    let [zero, one, unknown] = [0.0, 1.0, f64::NAN].map(|value| f64x8::splat(simd, value));
    let (mean, scale, periods) = (mean.load(simd), scale.load(simd), tile.len() as f64);
    let [mut losses, mut repeats, mut carried, mut chance_repeats] = [zero; 4];
    let (mut last, mut last_but_one) = (unknown, unknown);
    for (period, row) in tile.iter().enumerate() {
        let value = row.load(simd);
        let (is_same, counts) = (value.simd_eq(last), value.simd_eq(zero).select(zero, one));
        let repeat = is_same.select(counts, zero);
        losses -= value.min(zero);
        repeats += repeat;
        carried += repeat * (value - origin.risk_free.map_or(0.0, |rates| rates[period]));
        chance_repeats += value.simd_eq(last_but_one).select(counts, zero);
        (last_but_one, last) = (is_same.select(last_but_one, last), value);
    }
    let (mut growth, mut stray, mut benchmark_share) = (unknown, unknown, unknown);
    if origin.is_from_equity {
        let [mut total, mut sum, mut squares] = [zero; 3];
        growth = one;
        for row in tile {
            growth *= one + row.load(simd);
            total += (row.load(simd) - mean) * scale;
            (sum, squares) = (sum + total, squares + total * total);
        }
        stray = (squares - sum * sum / periods) / periods;
    }
    if let Some(powers) = powers {
        let mut loadings = [zero; DEGREE];
        for (row, powers) in tile.iter().zip(powers) {
            let deviation = (row.load(simd) - mean) * scale;
            for degree in 0..DEGREE {
                loadings[degree] += deviation * powers[degree];
            }
        }
        benchmark_share = zero;
        for loading in loadings {
            benchmark_share += loading * loading / (periods - 1.0);
        }
    }
    std::array::from_fn(move |lane| Traits {
        losses: losses[lane],
        repeats: repeats[lane],
        carried: carried[lane],
        chance_repeats: chance_repeats[lane],
        growth: growth[lane],
        stray: stray[lane],
        benchmark_share: benchmark_share[lane],
    })
}

/// By Gram–Schmidt, after a constant. A power that adds nothing, as of a benchmark with two values, is left at zero.
fn orthonormal_powers(benchmark: &[f64]) -> Vec<[f64; DEGREE]> {
    const NOTHING_NEW: f64 = 1e-6;
    let dot = |one: &[f64], other: &[f64]| one.iter().zip(other).map(|(one, other)| one * other).sum::<f64>();
    let largest = benchmark.iter().fold(0.0, |largest, value| value.abs().max(largest));
    let mut basis = vec![vec![1.0 / (benchmark.len() as f64).sqrt(); benchmark.len()]];
    for degree in 0..DEGREE {
        let mut next: Vec<f64> = basis[degree].iter().zip(benchmark).map(|(it, value)| it * value / largest).collect();
        for earlier in &basis {
            let along = dot(&next, earlier);
            next.iter_mut().zip(earlier).for_each(|(it, earlier)| *it -= along * earlier);
        }
        let length = dot(&next, &next).sqrt();
        let scale = if length > NOTHING_NEW { 1.0 / length } else { 0.0 };
        basis.push(next.into_iter().map(|it| it * scale).collect());
    }
    (0..benchmark.len()).map(|period| std::array::from_fn(|degree| basis[degree + 1][period])).collect()
}
