//! A matrix with its moments: what every statistic starts from.

use fearless_simd::{Level, dispatch, prelude::*};

use crate::data::matrix::{Matrix, Row};
use crate::data::moments::Moments;
use crate::runtime::error::{Code, Error, Result, ensure};

/// Within these magnitudes no sum, scale or reciprocal in a kernel leaves the range of a double.
const SIZES: std::ops::RangeInclusive<f64> = 1e-280..=1e280;

pub struct Evidence<'a> {
    pub matrix: Matrix<'a>,
    pub moments: &'a [Moments],
    /// The columns that are finite and vary. The others are left out, but still count as trials.
    pub evaluated: Vec<usize>,
}

impl<'a> Evidence<'a> {
    /// `Panel` has already refused a matrix with too few rows, or with no column that varies.
    pub fn new(matrix: Matrix<'a>, moments: &'a [Moments]) -> Result<Self> {
        let evaluated: Vec<usize> = (0..moments.len()).filter(|&column| moments[column].is_evaluated()).collect();
        assert!(!evaluated.is_empty(), "the returns did not come from a Panel");
        if let Some(&column) = evaluated.iter().find(|&&column| !SIZES.contains(&moments[column].size)) {
            let size = moments[column].size;
            let message =
                format!("The returns of {{candidate}} reach {size:e}, outside 1e-280 to 1e280. Rescale them.");
            return Err(Error::about(column, Code::OutOfRange, message));
        }
        Ok(Self { matrix, moments, evaluated })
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

    /// Centres a tile of `columns`, and scales it so that each column's sum of squares over all periods is `squares`.
    pub(crate) fn standardise(&self, level: Level, columns: &[usize], tile: &mut [Row], squares: f64) {
        let factor = (squares / (self.periods() - 1) as f64).sqrt();
        let mean = Row::of(columns, |column| self.moments[column].mean);
        let scale = Row::of(columns, |column| factor / self.moments[column].standard_deviation);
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
