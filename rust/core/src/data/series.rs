//! Series that stand beside the returns: a risk-free rate, a benchmark or factors.

use std::ops::Range;

use fearless_simd::{f64x8, prelude::*};

use crate::data::matrix::{Buffer, Lines, Matrix, Row};
use crate::runtime::error::Result;
use crate::runtime::parallel::Runner;

#[derive(Clone, Copy)]
pub enum Series<'a> {
    /// `count` series that every candidate shares, stored period by period.
    Shared { values: &'a [f64], count: usize },
    /// One series for each candidate, in the shape of the returns.
    Own(&'a Lines<'a>),
}

impl<'a> Series<'a> {
    pub fn one(values: &'a [f64]) -> Self {
        Self::Shared { values, count: 1 }
    }

    /// How many series a candidate has.
    pub fn count(&self) -> usize {
        match self {
            Self::Shared { count, .. } => *count,
            Self::Own(_) => 1,
        }
    }

    /// Some rows of a candidate's first series.
    pub(crate) fn first_of(&self, column: usize, rows: Range<usize>) -> Vec<f64> {
        match *self {
            Self::Shared { values, count } => rows.map(|row| values[row * count]).collect(),
            Self::Own(lines) => Matrix::new(lines, None).raw_column(column, rows),
        }
    }

    /// What one tile of `columns` sees in `periods`.
    pub(crate) fn tile<'b>(
        &self,
        runner: &Runner,
        columns: &[usize],
        periods: Range<usize>,
        buffer: &'b mut Option<Box<Buffer>>,
    ) -> Result<SeriesTile<'b>>
    where
        'a: 'b,
    {
        Ok(match *self {
            Self::Shared { values, count } => {
                SeriesTile::Shared { values: &values[periods.start * count..periods.end * count], count }
            }
            Self::Own(lines) => SeriesTile::Own(Matrix::new(lines, None).read(
                runner,
                columns,
                periods,
                buffer.get_or_insert_default(),
            )?),
        })
    }
}

#[derive(Clone, Copy)]
pub(crate) enum SeriesTile<'a> {
    Shared { values: &'a [f64], count: usize },
    Own(&'a [Row]),
}

impl SeriesTile<'_> {
    #[inline(always)]
    pub fn at<S: Simd>(&self, simd: S, period: usize, series: usize) -> f64x8<S> {
        match *self {
            Self::Shared { values, count } => f64x8::splat(simd, values[period * count + series]),
            Self::Own(rows) => rows[period].load(simd),
        }
    }

    /// `total`, less each series of the period times its weight.
    #[inline(always)]
    pub fn less<S: Simd>(&self, simd: S, mut total: f64x8<S>, period: usize, weights: &[Row]) -> f64x8<S> {
        match *self {
            Self::Shared { values, count } => {
                for (weight, &value) in weights.iter().zip(&values[period * count..][..count]) {
                    total -= weight.load(simd) * value;
                }
                total
            }
            Self::Own(rows) => total - weights[0].load(simd) * rows[period].load(simd),
        }
    }

    #[inline(always)]
    pub fn subtract_from<S: Simd>(&self, simd: S, tile: &mut [Row], weights: &[Row]) {
        for (period, row) in tile.iter_mut().enumerate() {
            row.store(self.less(simd, row.load(simd), period, weights));
        }
    }
}
