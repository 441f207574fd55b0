//! Each candidate's exposures to factors, fitted by least squares over its life, and the moments of what is left.
//!
//! The mean of what is left is alpha. Its error is the mean of the residuals, each weighted by
//! w = 1 − μ′Σ⁻¹(f − μ), where the factors f have means μ and covariances Σ. The weights carry the error of the betas.

use fearless_simd::dispatch;

use crate::data::design::{Design, products_with};
use crate::data::lives::Lives;
use crate::data::matrix::{LANES, Matrix, Row};
use crate::data::moments::{self, Moments, ROUNDING, Scanned};
use crate::data::series::Series;
use crate::runtime::error::{Code, Error, Result, ensure};
use crate::runtime::parallel::Runner;

const MAX_FACTORS: usize = 100;
/// For each factor, and for alpha. With fewer, a few rows would decide their own residuals.
const MIN_ROWS_PER_TERM: usize = 5;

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
    Design::of_whole(factors, periods, runner).map_or(Ok(()), |design| design.cholesky(0).map(drop)).map_err(|factor| {
        let message = "Factor {name} is constant, or a combination of the factors before it, so the betas are not \
                       determined. Leave it out of the factors.";
        Error::about(factor, Code::CollinearFactors, message)
    })
}

pub fn rows_needed(factors: usize) -> usize {
    MIN_ROWS_PER_TERM * (factors + 1)
}

/// Fits one tile after another.
struct Fitter<'a> {
    factors: Series<'a>,
    /// For the tiles that share their factors and have every period.
    of_whole: Option<Design>,
}

impl<'a> Fitter<'a> {
    fn new(factors: Series<'a>, periods: usize, runner: &Runner) -> Result<Self> {
        let count = factors.count();
        ensure!(count <= MAX_FACTORS, LimitExceeded, "There can be at most {MAX_FACTORS} factors, not {count}.");
        Ok(Self { factors, of_whole: Design::of_whole(factors, periods, runner) })
    }

    fn nanoseconds_per_row(&self) -> usize {
        6 + 2 * self.factors.count()
    }

    /// `scanned` gives each lane's life, its activity and the size of its rounding errors.
    fn fit(&self, columns: &[usize], tile: &mut [Row], scanned: &[Moments], runner: &Runner) -> Result<Exposures> {
        let (periods, count, lanes) = (tile.len(), self.factors.count(), Vec::from_iter(0..columns.len()));
        let (lives, mut spare) = (Lives::of(&lanes, |lane| scanned[lane].life()), None);
        let factors = self.factors.tile(runner, columns, 0..periods, &mut spare)?;
        let design = match &self.of_whole {
            Some(design) if lives.are_whole(periods) => design,
            _ => &dispatch!(runner.level, simd => Design::new(simd, factors, count, periods, &lives)),
        };
        let products = dispatch!(runner.level, simd => products_with(simd, factors, &design.means, tile, &lives));
        let mut found = Exposures::default();
        let inflations: Vec<f64> =
            lanes.iter().map(|&lane| found.add(design, &products, lane, lives.rows(lane).len())).collect();
        let betas = Row::table(&lanes, &found.betas, count);
        dispatch!(runner.level, simd => factors.subtract_from(simd, tile, &betas));
        let net = moments::of_tile(tile, None, &lives, runner).into_iter().zip(scanned).zip(inflations);
        found.moments.extend(net.map(|((net, before), inflation)| joined(net, before, inflation)));
        Ok(found)
    }
}

impl Exposures {
    /// Of returns that have been scanned.
    pub fn fit(matrix: Matrix, factors: Series, scanned: &[Moments], runner: &Runner) -> Result<Self> {
        runner.announce("Fitting the exposures", 0, 1);
        let (fitter, columns) = (Fitter::new(factors, matrix.periods, runner)?, Vec::from_iter(0..matrix.candidates));
        let nanoseconds = fitter.nanoseconds_per_row() * matrix.periods;
        let fit = |columns: &[usize], tile: &mut [Row]| fitter.fit(columns, tile, &scanned[columns[0]..], runner);
        Ok(Self::of_tiles(matrix.map_tiles(&columns, nanoseconds, runner, fit)?))
    }

    /// In one reading of the returns.
    pub fn scan_and_fit(matrix: Matrix, factors: Series, ragged: bool, runner: &Runner) -> Result<(Scanned, Self)> {
        let fitter = Fitter::new(factors, matrix.periods, runner)?;
        let fit = |columns: &[usize], tile: &mut [Row], scanned: &[Moments; LANES]| {
            fitter.fit(columns, tile, scanned, runner)
        };
        let (scanned, tiles) = moments::scan_then(matrix, ragged, fitter.nanoseconds_per_row(), runner, fit)?;
        Ok((scanned, Self::of_tiles(tiles)))
    }

    fn of_tiles(tiles: Vec<Self>) -> Self {
        tiles.into_iter().fold(Self::default(), |mut all, tile| {
            all.betas.extend(tile.betas);
            all.weights.extend(tile.weights);
            all.moments.extend(tile.moments);
            all
        })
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
            factors.for_each_less(simd, tile, &weights[1..], #[inline(always)] |_| weights[0].load(simd), #[inline(always)] |period, row, weight| {
                let weighted = row.load(simd) * weight;
                row.store(if is_whole { weighted } else { lives.or_zero(simd, period, weighted) });
            })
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
