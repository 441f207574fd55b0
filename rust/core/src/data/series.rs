//! Series that stand beside the returns: a risk-free rate, a benchmark or factors.

use std::ops::Range;

use fearless_simd::{f64x8, prelude::*};

use crate::data::matrix::{Buffer, LANES, Lines, Matrix, Row};
use crate::runtime::error::Result;
use crate::runtime::parallel::Runner;
use crate::runtime::simd::prefetch;

/// Periods that share each load of a weight.
const ABREAST: usize = 4;
/// Long series come from memory in short stretches, which the hardware is slow to foresee.
const VALUES_AHEAD: usize = 512;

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

    /// Hands `finish` each period of the tile, with what `start` makes of its row less each series times its weight.
    #[inline(always)]
    pub fn for_each_less<S: Simd>(
        &self,
        simd: S,
        tile: &mut [Row],
        weights: &[Row],
        start: impl Fn(&Row) -> f64x8<S>,
        finish: impl Fn(usize, &mut Row, f64x8<S>),
    ) {
        let whole = match *self {
            Self::Shared { values, count } => {
                let groups = tile.as_chunks_mut::<ABREAST>().0.iter_mut().zip(values.chunks_exact(ABREAST * count));
                for (group, (rows, values)) in groups.enumerate() {
                    for line in (0..ABREAST * count).step_by(LANES) {
                        prefetch(values, VALUES_AHEAD + line);
                    }
                    let mut totals = [start(&rows[0]), start(&rows[1]), start(&rows[2]), start(&rows[3])];
                    let of_rows: [&[f64]; ABREAST] = std::array::from_fn(|place| &values[place * count..][..count]);
                    for (series, weight) in weights[..count].iter().enumerate() {
                        for (total, values) in totals.iter_mut().zip(of_rows) {
                            *total -= weight.load(simd) * values[series];
                        }
                    }
                    for (place, (row, total)) in rows.iter_mut().zip(totals).enumerate() {
                        finish(group * ABREAST + place, row, total);
                    }
                }
                tile.len() / ABREAST * ABREAST
            }
            Self::Own(_) => 0,
        };
        for (period, row) in tile.iter_mut().enumerate().skip(whole) {
            let mut total = start(row);
            for (series, weight) in weights.iter().enumerate() {
                total -= weight.load(simd) * self.at(simd, period, series);
            }
            finish(period, row, total);
        }
    }

    #[inline(always)]
    pub fn subtract_from<S: Simd>(&self, simd: S, tile: &mut [Row], weights: &[Row]) {
        self.for_each_less(
            simd,
            tile,
            weights,
            #[inline(always)]
            |row| row.load(simd),
            #[inline(always)]
            |_, row, net| row.store(net),
        );
    }
}
