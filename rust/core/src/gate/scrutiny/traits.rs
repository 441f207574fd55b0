//! What a second look at a few columns tells, that their moments do not.

use fearless_simd::{dispatch, f64x8, prelude::*};

use super::Origin;
use crate::data::evidence::Evidence;
use crate::data::matrix::{LANES, Row};
use crate::runtime::error::Result;
use crate::runtime::parallel::Runner;

/// A cubic holds a logarithm, or any leverage, to well within rounding.
const DEGREE: usize = 3;
/// Wider strips read whole cache lines, but there must be enough to share among the threads.
const MAX_STRIP_TILES: usize = 4;
const MIN_STRIPS: usize = 8;
const PERIODS_AT_ONCE: usize = 512;

/// Of the raw returns. `growth` and `stray` are measured only from equity.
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
    let (matrix, periods) = (evidence.matrix.without_baseline(), evidence.periods());
    let powers = evidence.matrix.baseline.filter(|_| origin.has_benchmark).map(orthonormal_powers);
    let width = LANES * (columns.len() / LANES / MIN_STRIPS).clamp(1, MAX_STRIP_TILES);
    let strips = runner.map(columns.chunks(width), columns.len() * periods / 2, |buffer, strip| {
        let mut sums: Vec<Sums> = strip.chunks(LANES).map(|own| Sums::new(own, origin)).collect();
        for first in (0..periods).step_by(PERIODS_AT_ONCE) {
            let rows = first..periods.min(first + PERIODS_AT_ONCE);
            let tiles = matrix.read(runner, strip, rows.clone(), buffer)?.chunks(rows.len());
            dispatch!(runner.level, simd => {
                for (sums, tile) in sums.iter_mut().zip(tiles) {
                    sums.add_repeats(simd, tile, origin.risk_free.map(|rates| &rates[rows.clone()]));
                    if origin.is_from_equity {
                        sums.add_growth(simd, tile);
                    }
                    if let Some(powers) = &powers {
                        sums.add_loadings(simd, tile, &powers[rows.clone()]);
                    }
                }
            });
        }
        Ok((0..strip.len()).map(|at| sums[at / LANES].traits(at % LANES, periods as f64)).collect::<Vec<_>>())
    })?;
    Ok(strips.concat())
}

/// The running sums of a tile, which is read a stretch at a time so that it stays in the cache.
struct Sums {
    mean: Row,
    scale: Row,
    /// Losses, repeats, what they carry, chance repeats, the last value, and the last that differed from it.
    repeats: [Row; 6],
    /// Growth, the running total of deviations, and the sum and the sum of squares of that.
    growth: [Row; 4],
    loadings: [Row; DEGREE],
}

impl Sums {
    fn new(columns: &[usize], origin: &Origin) -> Self {
        let all = |value: f64| Row([value; LANES]);
        Self {
            mean: Row::of(columns, |column| origin.raw[column].mean),
            scale: Row::of(columns, |column| 1.0 / origin.raw[column].standard_deviation),
            repeats: [0.0, 0.0, 0.0, 0.0, f64::NAN, f64::NAN].map(all),
            growth: [1.0, 0.0, 0.0, 0.0].map(all),
            loadings: [all(0.0); DEGREE],
        }
    }

    #[inline(always)]
    fn add_repeats<S: Simd>(&mut self, simd: S, tile: &[Row], rates: Option<&[f64]>) {
        let (zero, one) = (f64x8::splat(simd, 0.0), f64x8::splat(simd, 1.0));
        let [mut losses, mut repeats, mut carried, mut chance, mut last, mut last_but_one] =
            loaded(simd, &self.repeats);
        for (period, row) in tile.iter().enumerate() {
            let value = row.load(simd);
            let (is_same, counts) = (value.simd_eq(last), value.simd_eq(zero).select(zero, one));
            let repeat = is_same.select(counts, zero);
            losses -= value.min(zero);
            repeats += repeat;
            carried += repeat * (value - rates.map_or(0.0, |rates| rates[period]));
            chance += value.simd_eq(last_but_one).select(counts, zero);
            (last_but_one, last) = (is_same.select(last_but_one, last), value);
        }
        store(&mut self.repeats, [losses, repeats, carried, chance, last, last_but_one]);
    }

    #[inline(always)]
    fn add_growth<S: Simd>(&mut self, simd: S, tile: &[Row]) {
        let (mean, scale) = (self.mean.load(simd), self.scale.load(simd));
        let [mut growth, mut total, mut sum, mut squares] = loaded(simd, &self.growth);
        for row in tile {
            growth *= row.load(simd) + 1.0;
            total += (row.load(simd) - mean) * scale;
            (sum, squares) = (sum + total, squares + total * total);
        }
        store(&mut self.growth, [growth, total, sum, squares]);
    }

    #[inline(always)]
    fn add_loadings<S: Simd>(&mut self, simd: S, tile: &[Row], powers: &[[f64; DEGREE]]) {
        let (mean, scale, mut loadings) = (self.mean.load(simd), self.scale.load(simd), loaded(simd, &self.loadings));
        for (row, powers) in tile.iter().zip(powers) {
            let deviation = (row.load(simd) - mean) * scale;
            for degree in 0..DEGREE {
                loadings[degree] += deviation * powers[degree];
            }
        }
        store(&mut self.loadings, loadings);
    }

    fn traits(&self, lane: usize, periods: f64) -> Traits {
        let [losses, repeats, carried, chance_repeats, ..] = self.repeats.map(|row| row.0[lane]);
        let [growth, _, sum, squares] = self.growth.map(|row| row.0[lane]);
        let stray = (squares - sum * sum / periods) / periods;
        let benchmark_share = self.loadings.iter().map(|row| row.0[lane] * row.0[lane]).sum::<f64>() / (periods - 1.0);
        Traits { losses, repeats, carried, chance_repeats, growth, stray, benchmark_share }
    }
}

#[inline(always)]
fn loaded<S: Simd, const COUNT: usize>(simd: S, rows: &[Row; COUNT]) -> [f64x8<S>; COUNT] {
    let mut vectors = [f64x8::splat(simd, 0.0); COUNT];
    for (vector, row) in vectors.iter_mut().zip(rows) {
        *vector = row.load(simd);
    }
    vectors
}

#[inline(always)]
fn store<S: Simd, const COUNT: usize>(rows: &mut [Row; COUNT], vectors: [f64x8<S>; COUNT]) {
    for (row, vector) in rows.iter_mut().zip(vectors) {
        row.store(vector);
    }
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
