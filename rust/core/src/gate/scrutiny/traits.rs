//! What a second look at a few columns tells, that their moments do not.

use fearless_simd::{dispatch, f64x8, prelude::*};

use super::Origin;
use super::powers::{DEGREE, Powers};
use crate::data::evidence::Evidence;
use crate::data::matrix::{LANES, Lines, Matrix, Row};
use crate::data::series::Series;
use crate::runtime::error::Result;
use crate::runtime::parallel::Runner;

const COLUMNS_PER_TASK: usize = 4 * LANES;
pub const PERIODS_PER_TASK: usize = 16 * PERIODS_AT_ONCE;
const PERIODS_AT_ONCE: usize = 256;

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
    /// The share of the variance that a polynomial in the benchmark, or in the first factor, explains.
    pub benchmark_share: f64,
}

pub fn measure(evidence: &Evidence, origin: &Origin, columns: &[usize], runner: &Runner) -> Result<Vec<Traits>> {
    let matrix = evidence.matrix.raw();
    let is_alone =
        |column: &usize| origin.raw[*column].periods < matrix.periods || matches!(origin.market, Some(Series::Own(_)));
    let (alone, together): (Vec<usize>, Vec<usize>) = columns.iter().partition(|column| is_alone(column));
    let mut together = measure_together(matrix, origin, &together, runner)?.into_iter();
    // A candidate with a life or a benchmark of its own is cut out, and measured as a panel of one.
    let alone = runner.map(alone.iter(), 8 * alone.len() * matrix.periods, |(), &column| {
        let life = origin.raw[column].life();
        let (returns, market) =
            (matrix.raw_column(column, life.clone()), origin.market.map(|it| it.first_of(column, life.clone())));
        let (raw, market) = (&origin.raw[column..=column], market.as_deref().map(Series::one));
        let origin = Origin { raw, market, risk_free: origin.risk_free.map(|rates| &rates[life]), ..*origin };
        Ok(measure_together(Matrix::new(&Lines::Candidates(vec![&returns]), None), &origin, &[0], runner)?[0])
    })?;
    let mut alone = alone.into_iter();
    Ok(columns.iter().filter_map(|column| if is_alone(column) { alone.next() } else { together.next() }).collect())
}

fn measure_together(matrix: Matrix, origin: &Origin, columns: &[usize], runner: &Runner) -> Result<Vec<Traits>> {
    let periods = matrix.periods;
    let market = origin.market.map(|it| it.first_of(0, 0..periods));
    let powers = market.as_deref().map(Powers::new);
    let stretches = periods.div_ceil(PERIODS_PER_TASK);
    let strips = columns.chunks(COLUMNS_PER_TASK);
    let tasks = strips.flat_map(|strip| (0..stretches).map(move |stretch| (strip, stretch * PERIODS_PER_TASK)));
    let tasks = tasks.collect::<Vec<_>>().into_iter();
    let parts = runner.map(tasks, columns.len() * periods / 2, |buffer, (strip, start)| {
        let mut sums: Vec<Sums> = strip.chunks(LANES).map(|own| Sums::new(own, origin)).collect();
        for first in (start..periods.min(start + PERIODS_PER_TASK)).step_by(PERIODS_AT_ONCE) {
            let rows = first..periods.min(first + PERIODS_AT_ONCE);
            let tiles = matrix.read(runner, strip, rows.clone(), buffer)?.chunks(rows.len());
            dispatch!(runner.level, simd => {
                let mut polynomials = [[0.0; DEGREE]; PERIODS_AT_ONCE];
                if let Some(powers) = &powers {
                    for (values, &benchmark) in polynomials.iter_mut().zip(&powers.benchmark[rows.clone()]) {
                        *values = powers.at(benchmark);
                    }
                }
                for (sums, tile) in sums.iter_mut().zip(tiles) {
                    sums.add_repeats(simd, tile, origin.risk_free.map(|rates| &rates[rows.clone()]));
                    if origin.is_from_equity {
                        sums.add_growth(simd, tile);
                    }
                    if powers.is_some() {
                        sums.add_loadings(simd, tile, &polynomials);
                    }
                }
            });
        }
        Ok(sums)
    })?;
    let of_place = |place: usize| {
        let (strip, tile) = (place / COLUMNS_PER_TASK, place % COLUMNS_PER_TASK / LANES);
        traits(parts[strip * stretches..][..stretches].iter().map(|sums| &sums[tile]), place % LANES, periods)
    };
    Ok((0..columns.len()).map(of_place).collect())
}

/// From the sums of one lane's stretches, in order.
fn traits<'a>(stretches: impl Iterator<Item = &'a Sums>, lane: usize, periods: usize) -> Traits {
    let (mut counts, mut loadings) = ([0.0; 4], [0.0; DEGREE]);
    let [mut growth, mut total, mut sum, mut squares] = [1.0, 0.0, 0.0, 0.0];
    for (stretch, sums) in stretches.enumerate() {
        counts.iter_mut().zip(&sums.repeats).for_each(|(count, row)| *count += row.0[lane]);
        loadings.iter_mut().zip(&sums.loadings).for_each(|(loading, row)| *loading += row.0[lane]);
        // Each stretch's running total began at zero, and not where the last had ended.
        let length = PERIODS_PER_TASK.min(periods - stretch * PERIODS_PER_TASK) as f64;
        let [own_growth, own_total, own_sum, own_squares] = sums.growth.map(|row| row.0[lane]);
        squares += own_squares + total * (2.0 * own_sum + length * total);
        sum += own_sum + length * total;
        (growth, total) = (growth * own_growth, total + own_total);
    }
    let ([losses, repeats, carried, chance_repeats], periods) = (counts, periods as f64);
    let stray = (squares - sum * sum / periods) / periods;
    let benchmark_share = loadings.iter().map(|it| it * it).sum::<f64>() / (periods - 1.0);
    Traits { losses, repeats, carried, chance_repeats, growth, stray, benchmark_share }
}

/// The running sums of a stretch of a tile, which is read a little at a time so that it stays in the cache.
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
    fn add_loadings<S: Simd>(&mut self, simd: S, tile: &[Row], polynomials: &[[f64; DEGREE]]) {
        let (mean, scale, mut loadings) = (self.mean.load(simd), self.scale.load(simd), loaded(simd, &self.loadings));
        for (row, values) in tile.iter().zip(polynomials) {
            let deviation = (row.load(simd) - mean) * scale;
            for degree in 0..DEGREE {
                loadings[degree] += deviation * values[degree];
            }
        }
        store(&mut self.loadings, loadings);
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
