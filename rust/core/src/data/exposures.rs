//! Each candidate's exposures to factors, fitted by least squares over its life, and the moments of what is left.
//!
//! The mean of what is left is alpha. Its error is the mean of the residuals, each weighted by
//! w = 1 − μ′Σ⁻¹(f − μ), where the factors f have means μ and covariances Σ. The weights carry the error of the betas.

use fearless_simd::{dispatch, f64x8, prelude::*};

use crate::data::least_squares::Cholesky;
use crate::data::lives::Lives;
use crate::data::matrix::{LANES, Matrix, Row};
use crate::data::moments::{self, Moments, ROUNDING};
use crate::data::series::{Series, SeriesTile};
use crate::runtime::error::{Code, Error, Result, ensure};
use crate::runtime::parallel::Runner;

const MAX_FACTORS: usize = 100;
/// For each factor, and for alpha. With fewer, a few rows would decide their own residuals.
const MIN_ROWS_PER_TERM: usize = 5;
/// Factors summed side by side, so that no addition waits for the last.
const ABREAST: usize = 3;

/// Tables with a row for each candidate, which is NaN where no fit could be made.
#[derive(Default)]
pub struct Exposures {
    /// A value for each factor.
    pub betas: Vec<f64>,
    /// A constant, and then a value for each factor. The constant less the rest times the factors is a period's weight.
    weights: Vec<f64>,
    /// Of the returns net of the exposures. A candidate with no fit, or with nothing left, counts as constant.
    pub moments: Vec<Moments>,
}

/// Says why, if these shared factors are the reason that no candidate could be fitted. The error's column is a factor's.
pub fn check(factors: Series, periods: usize, runner: &Runner) -> Result<()> {
    let count = factors.count();
    ensure!(
        periods >= rows_needed(count),
        TooManyFactors,
        "Alpha and {count} beta{} need {} periods to fit, and there are {periods}. Give a longer backtest.",
        if count == 1 { "" } else { "s" },
        rows_needed(count)
    );
    Design::of_whole(factors, periods, runner)?.cholesky(0).map(drop).map_err(|factor| {
        let message = "Factor {name} is constant, or a combination of the factors before it, so the betas are not \
                       determined. Leave it out of the factors.";
        Error::about(factor, Code::CollinearFactors, message)
    })
}

pub fn rows_needed(factors: usize) -> usize {
    MIN_ROWS_PER_TERM * (factors + 1)
}

impl Exposures {
    /// `scanned` gives each candidate's life, its activity and the size of its rounding errors.
    pub fn fit(matrix: Matrix, factors: Series, scanned: &[Moments], runner: &Runner) -> Result<Self> {
        runner.announce("Fitting the exposures", 0, 1);
        let (periods, count) = (matrix.periods, factors.count());
        ensure!(count <= MAX_FACTORS, LimitExceeded, "There can be at most {MAX_FACTORS} factors, not {count}.");
        let is_shared = matches!(factors, Series::Shared { .. });
        let of_whole = is_shared.then(|| Design::of_whole(factors, periods, runner)).transpose()?;
        let columns: Vec<usize> = (0..matrix.candidates).collect();
        let tiles = matrix.map_tiles(&columns, (6 + 2 * count) * periods, runner, |columns, tile| {
            let (lives, mut spare) = (Lives::of(columns, |column| scanned[column].life()), None);
            let factors = factors.tile(runner, columns, 0..periods, &mut spare)?;
            let design = match &of_whole {
                Some(design) if lives.are_whole(periods) => design,
                _ => &dispatch!(runner.level, simd => Design::new(simd, factors, count, periods, &lives)),
            };
            let products = dispatch!(runner.level, simd => design.products_with(simd, factors, tile, &lives));
            let mut found = Self::default();
            let inflations: Vec<f64> =
                (0..columns.len()).map(|lane| found.add(design, &products, lane, lives.rows(lane).len())).collect();
            let betas = Row::table(&(0..columns.len()).collect::<Vec<_>>(), &found.betas, count);
            dispatch!(runner.level, simd => factors.subtract_from(simd, tile, &betas));
            let net = moments::of_tile(tile, None, &lives, runner).into_iter().zip(columns).zip(inflations);
            found.moments.extend(net.map(|((net, &column), inflation)| joined(net, &scanned[column], inflation)));
            Ok(found)
        })?;
        Ok(tiles.into_iter().fold(Self::default(), |mut all, tile| {
            all.betas.extend(tile.betas);
            all.weights.extend(tile.weights);
            all.moments.extend(tile.moments);
            all
        }))
    }

    /// Adds a lane's betas and weights. Returns its inflation.
    fn add(&mut self, design: &Design, products: &[Row], lane: usize, periods: usize) -> f64 {
        let (count, length) = (products.len(), periods as f64);
        let is_finite = products.iter().all(|row| row.0[lane].is_finite());
        let Some(cholesky) = design.cholesky(lane).ok().filter(|_| is_finite && periods >= rows_needed(count)) else {
            self.betas.extend(vec![f64::NAN; count]);
            self.weights.extend(vec![f64::NAN; 1 + count]);
            return f64::NAN;
        };
        let means = || design.means.iter().map(|row| row.0[lane]);
        let slopes = cholesky.solve(means().map(|mean| mean * length));
        let squared_sharpe: f64 = slopes.iter().zip(means()).map(|(slope, mean)| slope * mean).sum();
        // Residuals are smaller than errors, by the degrees of freedom that the betas took.
        let shrinkage = (length - 1.0) / (length - 1.0 - count as f64);
        self.betas.extend(cholesky.solve(products.iter().map(|row| row.0[lane])));
        self.weights.extend([1.0 + squared_sharpe].into_iter().chain(slopes).map(|it| it * shrinkage.sqrt()));
        (1.0 + squared_sharpe) * shrinkage
    }

    /// Multiplies each centred period by its weight. Their sum stays zero, since residuals are orthogonal to the factors.
    pub(crate) fn weigh(&self, factors: Series, columns: &[usize], tile: &mut [Row], runner: &Runner) -> Result<()> {
        let (weights, mut spare) = (Row::table(columns, &self.weights, 1 + factors.count()), None);
        let lives = Lives::of(columns, |column| self.moments[column].life());
        let (factors, is_whole) =
            (factors.tile(runner, columns, 0..tile.len(), &mut spare)?, lives.are_whole(tile.len()));
        dispatch!(runner.level, simd => {
            for (period, row) in tile.iter_mut().enumerate() {
                let weighted = row.load(simd) * factors.less(simd, weights[0].load(simd), period, &weights[1..]);
                row.store(if is_whole { weighted } else { lives.or_zero(simd, period, weighted) });
            }
        });
        Ok(())
    }
}

/// A hedge is never flat, so activity and rounding are those of the returns before it.
fn joined(net: Moments, before: &Moments, inflation: f64) -> Moments {
    let size = before.size.max(if net.finite { net.size } else { 0.0 });
    let is_flat = !net.finite || net.maximum - net.minimum <= ROUNDING * size;
    Moments {
        finite: before.finite,
        constant: before.finite && (before.constant || is_flat),
        size,
        active_periods: before.active_periods,
        inflation,
        ..net
    }
}

/// The factors' means and centred sums of products, over each lane's life.
struct Design {
    means: Vec<Row>,
    /// A square, of which only the lower triangle is filled.
    products: Vec<Row>,
    periods: Row,
}

impl Design {
    fn of_whole(factors: Series, periods: usize, runner: &Runner) -> Result<Self> {
        let (count, lives, mut spare) = (factors.count(), Lives::whole(periods), None);
        let factors = factors.tile(runner, &[0], 0..periods, &mut spare)?;
        Ok(dispatch!(runner.level, simd => Self::new(simd, factors, count, periods, &lives)))
    }

    #[inline(always)]
    fn new<S: Simd>(simd: S, factors: SeriesTile, count: usize, periods: usize, lives: &Lives) -> Self {
        let zeros = |count: usize| vec![Row([0.0; LANES]); count];
        let (mut means, mut products, mut deviations) = (zeros(count), zeros(count * count), zeros(count));
        for period in 0..periods {
            for (factor, sum) in means.iter_mut().enumerate() {
                sum.store(sum.load(simd) + lives.or_zero(simd, period, factors.at(simd, period, factor)));
            }
        }
        for mean in &mut means {
            mean.store(mean.load(simd) / lives.periods(simd));
        }
        for period in 0..periods {
            for (factor, sums) in products.chunks_exact_mut(count).enumerate() {
                let deviation =
                    lives.or_zero(simd, period, factors.at(simd, period, factor) - means[factor].load(simd));
                deviations[factor].store(deviation);
                for (sum, other) in sums[..=factor].iter_mut().zip(&deviations) {
                    sum.store(sum.load(simd) + deviation * other.load(simd));
                }
            }
        }
        Self { means, products, periods: Row(lives.periods(simd).to_array()) }
    }

    /// Each centred factor's sum of products with the tile.
    #[inline(always)]
    fn products_with<S: Simd>(&self, simd: S, factors: SeriesTile, tile: &[Row], lives: &Lives) -> Vec<Row> {
        let mut total = f64x8::splat(simd, 0.0);
        for (period, row) in tile.iter().enumerate() {
            total += lives.or_zero(simd, period, row.load(simd));
        }
        let (mean, is_whole) = (total / lives.periods(simd), lives.are_whole(tile.len()));
        let (count, mut products) = (self.means.len(), Vec::new());
        for first in (0..count).step_by(ABREAST) {
            let group: [usize; ABREAST] = std::array::from_fn(|place| (first + place).min(count - 1));
            let (means, mut sums) = (group.map(|factor| self.means[factor]), [f64x8::splat(simd, 0.0); ABREAST]);
            for (period, row) in tile.iter().enumerate() {
                let deviation = row.load(simd) - mean;
                for place in 0..ABREAST {
                    let product = deviation * (factors.at(simd, period, group[place]) - means[place].load(simd));
                    sums[place] += if is_whole { product } else { lives.or_zero(simd, period, product) };
                }
            }
            products.extend(sums.map(|sum| Row(sum.to_array())));
        }
        products.truncate(count);
        products
    }

    fn cholesky(&self, lane: usize) -> std::result::Result<Cholesky, usize> {
        let count = self.means.len();
        Cholesky::new(count, |factor, other| {
            let (product, rounding) =
                (self.products[factor * count + other].0[lane], ROUNDING * self.means[factor].0[lane]);
            if factor == other && product <= self.periods.0[lane] * rounding * rounding { 0.0 } else { product }
        })
    }
}
