//! A matrix with its moments: what every statistic starts from.

use fearless_simd::{Level, dispatch, prelude::*};

use crate::data::exposures::Exposures;
use crate::data::lives::Lives;
use crate::data::matrix::{Hedge, Matrix, Row};
use crate::data::moments::Moments;
use crate::data::series::Series;
use crate::runtime::error::{Code, Error, Result, ensure};
use crate::runtime::parallel::Runner;

/// Within these magnitudes no sum, scale or reciprocal in a kernel leaves the range of a double.
const SIZES: std::ops::RangeInclusive<f64> = 1e-280..=1e280;

pub struct Evidence<'a> {
    pub matrix: Matrix<'a>,
    pub moments: &'a [Moments],
    /// The columns that are finite and vary. The others are left out, but still count as trials.
    pub evaluated: Vec<usize>,
    pub exposures: Option<&'a Exposures>,
}

impl<'a> Evidence<'a> {
    /// `Panel` has already refused a matrix with too few rows, or with no column that varies.
    pub fn new(matrix: Matrix<'a>, moments: &'a [Moments]) -> Result<Self> {
        let evaluated: Vec<usize> = (0..moments.len()).filter(|&column| moments[column].is_evaluated()).collect();
        if let Some(&column) = evaluated.iter().find(|&&column| !SIZES.contains(&moments[column].size)) {
            let size = moments[column].size;
            let message =
                format!("The returns of {{candidate}} reach {size:e}, outside 1e-280 to 1e280. Rescale them.");
            return Err(Error::about(column, Code::OutOfRange, message));
        }
        let is_ragged = evaluated.iter().any(|&column| moments[column].periods < matrix.periods);
        let matrix = Matrix { outside_life: is_ragged.then_some(moments), ..matrix };
        Ok(Self { matrix, moments, evaluated, exposures: None })
    }

    /// The returns net of their fitted exposures. It may be that no column has anything left.
    pub fn net_of(matrix: Matrix<'a>, factors: Series<'a>, exposures: &'a Exposures) -> Result<Self> {
        let hedged = Matrix { hedge: Some(Hedge { factors, betas: &exposures.betas }), ..matrix };
        Ok(Self { exposures: Some(exposures), ..Self::new(hedged, &exposures.moments)? })
    }

    /// Whether some evaluated candidate lacks some of the periods.
    pub fn is_ragged(&self) -> bool {
        self.matrix.outside_life.is_some()
    }

    pub(crate) fn lives(&self, columns: &[usize]) -> Lives {
        Lives::of(columns, |column| self.moments[column].life())
    }

    /// How many times further luck takes a column's Sharpe ratio than it would over all the periods.
    #[inline(always)]
    pub(crate) fn luck_scale(&self, column: usize) -> f64 {
        if self.is_ragged() { (self.periods() as f64 / self.moments[column].periods as f64).sqrt() } else { 1.0 }
    }

    /// The Sharpe ratio that would be as unlikely over all the periods, by which unequal lives can be compared.
    pub(crate) fn comparable_sharpe(&self, column: usize) -> f64 {
        self.moments[column].sharpe / self.luck_scale(column)
    }

    /// Ascending `columns`, one after another, as the statistics see them. They are NaN outside their lives.
    pub fn net_returns(&self, columns: &[usize], runner: &Runner) -> Result<Vec<f64>> {
        let matrix = Matrix { outside_life: None, ..self.matrix };
        let tiles = matrix.map_tiles(columns, 8 * self.periods(), runner, |columns, tile| {
            Ok((0..columns.len()).flat_map(|lane| tile.iter().map(move |row| row.0[lane])).collect::<Vec<_>>())
        })?;
        Ok(tiles.concat())
    }

    pub fn periods(&self) -> usize {
        self.matrix.periods
    }

    pub fn candidates(&self) -> usize {
        self.matrix.candidates
    }

    pub fn left_out(&self) -> usize {
        self.candidates() - self.evaluated.len()
    }

    pub(crate) fn need_two_candidates(&self, purpose: &str) -> Result<()> {
        ensure!(
            self.evaluated.len() >= 2,
            TooFewCandidates,
            "{purpose} needs at least 2 candidates that vary, and there is 1. Give every candidate that was tried, or \
             judge a single strategy with gate or min_track_record."
        );
        Ok(())
    }

    /// A value for every column, with NaN for those left out. `value` is called for those too, so that the loop has no
    /// branch and can be vectorised.
    #[inline(always)]
    pub(crate) fn per_candidate(&self, value: impl Fn(usize) -> f64) -> Vec<f64> {
        let mut values = vec![0.0; self.candidates()];
        for (column, slot) in values.iter_mut().enumerate() {
            *slot = value(column);
        }
        for (slot, _) in values.iter_mut().zip(self.moments).filter(|(_, moments)| !moments.is_evaluated()) {
            *slot = f64::NAN;
        }
        values
    }

    pub(crate) fn need_equal_lives(&self, purpose: &str) -> Result<()> {
        ensure!(
            !self.is_ragged(),
            UnequalLives,
            "{purpose} sets the candidates against each other period by period, and these have unequal lives. Keep the \
             periods that they all have, with start= and end= (--start, --end)."
        );
        Ok(())
    }

    /// Weighs a centred tile, so that its mean carries the error of any fitted betas.
    pub(crate) fn weigh_for_betas(&self, columns: &[usize], tile: &mut [Row], runner: &Runner) -> Result<()> {
        let fitted = self.exposures.zip(self.matrix.hedge);
        fitted.map_or(Ok(()), |(exposures, hedge)| exposures.weigh(hedge.factors, columns, tile, runner))
    }

    /// Centres a tile of `columns`, and scales it so that each column's sum of squares over its life is 1.
    pub(crate) fn normalise(&self, level: Level, columns: &[usize], tile: &mut [Row]) {
        self.standardise(level, columns, tile, |_| 1);
    }

    /// The same, to the sum of squares that `squares` gives for the length of a life.
    pub(crate) fn standardise(&self, level: Level, columns: &[usize], tile: &mut [Row], squares: fn(usize) -> usize) {
        let mean = Row::of(columns, |column| self.moments[column].mean);
        let scale = Row::of(columns, |column| {
            let it = &self.moments[column];
            (squares(it.periods) as f64 / (it.periods - 1) as f64).sqrt() / it.standard_deviation
        });
        dispatch!(level, simd => shift_and_scale(simd, tile, &mean, &scale));
    }
}

#[inline(always)]
fn shift_and_scale<S: Simd>(simd: S, tile: &mut [Row], mean: &Row, scale: &Row) {
    let (mean, scale) = (mean.load(simd), scale.load(simd));
    for row in tile {
        row.store((row.load(simd) - mean) * scale);
    }
}
