//! Pearson correlations as a symmetric matrix product, in single or double precision.

use std::ops::{AddAssign, Range};

use fearless_simd::{SimdFloatElement, dispatch, prelude::*};

use crate::data::evidence::Evidence;
use crate::data::matrix::{Buffer, LANES};
use crate::runtime::error::Result;
use crate::runtime::memory::zeroed;
use crate::runtime::parallel::Runner;

/// Each product is summed over this many periods at a time. The number fixes the rounding, so it is never tuned.
pub const PERIODS_PER_SUM: usize = 512;
/// The standardised returns are packed this much at a time, and never held whole.
const SLAB_BYTES: usize = 2 << 20;
/// Three cache lines, which every shape of the inner kernel divides.
const PANEL_BYTES: usize = 192;
pub const COLUMNS_PER_PANEL: usize = PANEL_BYTES / size_of::<f32>();

pub trait Precision: SimdFloatElement + bytemuck::Zeroable + PartialOrd + Into<f64> + AddAssign + Send + Sync {
    /// A sum is taken in parts of this many periods, which keeps its rounding errors small.
    const PERIODS_PER_PART: usize;

    fn from_double(value: f64) -> Self;
}

impl Precision for f32 {
    const PERIODS_PER_PART: usize = 64;

    #[inline(always)]
    fn from_double(value: f64) -> Self {
        value as f32
    }
}

impl Precision for f64 {
    const PERIODS_PER_PART: usize = PERIODS_PER_SUM;

    #[inline(always)]
    fn from_double(value: f64) -> Self {
        value
    }
}

/// Some periods of the standardised columns, in panels of a few columns, each stored period by period.
struct Slab<'a, E> {
    panels: &'a [E],
    periods: usize,
    columns: usize,
    is_first: bool,
}

/// Where the pairs of `row` with each later one start, in the condensed upper triangle of `count` items.
#[inline(always)]
pub fn row_start(row: usize, count: usize) -> usize {
    row * (2 * count - row - 1) / 2
}

/// The most that a single-precision correlation can be off.
///
/// A term meets one rounding in each factor, one in each step of its part, and one as each part and each sum is added.
/// By Cauchy–Schwarz the terms' magnitudes add up to at most 1 (Higham's γₙ). A few more roundings cover those of the
/// thresholds and of the exact distances.
pub fn single_precision_error(periods: usize) -> f64 {
    let steps = f32::PERIODS_PER_PART + PERIODS_PER_SUM / f32::PERIODS_PER_PART + periods.div_ceil(PERIODS_PER_SUM);
    let share = (steps + 8) as f64 * f64::from(f32::EPSILON) / 2.0;
    share / (1.0 - share)
}

/// The correlation of each pair of ascending `columns`, as a condensed upper triangle.
pub fn condensed<E: Precision>(evidence: &Evidence, columns: &[usize], runner: &Runner) -> Result<Vec<E>> {
    first_rows(evidence, columns, columns.len(), runner)
}

/// The first `rows` of that triangle. The columns need ascend only within each [`COLUMNS_PER_PANEL`].
pub fn first_rows<E: Precision>(
    evidence: &Evidence,
    columns: &[usize],
    rows: usize,
    runner: &Runner,
) -> Result<Vec<E>> {
    let pack_panel = |items: Range<usize>, periods, panel: &mut [E], buffer: &mut Buffer| {
        pack(evidence, &columns[items], periods, panel, buffer, runner)
    };
    multiply(columns.len(), rows, evidence.periods(), pack_panel, runner)
}

/// The product of each pair of `vectors`, which are of one length, as a condensed upper triangle.
pub fn products<E: Precision>(vectors: &[&[E]], runner: &Runner) -> Result<Vec<E>> {
    let pack_panel = |items: Range<usize>, periods: Range<usize>, panel: &mut [E], _: &mut Buffer| {
        let width = panel.len() / periods.len();
        for (place, vector) in vectors[items].iter().enumerate() {
            panel.chunks_exact_mut(width).zip(&vector[periods.clone()]).for_each(|(row, &value)| row[place] = value);
        }
        Ok(())
    };
    multiply(vectors.len(), vectors.len(), vectors[0].len(), pack_panel, runner)
}

/// `pack_panel` writes some periods of some of the `count` items into a panel, and may use the buffer.
fn multiply<E: Precision>(
    count: usize,
    row_count: usize,
    periods: usize,
    pack_panel: impl Fn(Range<usize>, Range<usize>, &mut [E], &mut Buffer) -> Result<()> + Sync,
    runner: &Runner,
) -> Result<Vec<E>> {
    let width = PANEL_BYTES / size_of::<E>();
    let padded = count.next_multiple_of(width);
    let slab_periods = periods.min(PERIODS_PER_SUM * (SLAB_BYTES / (size_of::<E>() * padded * PERIODS_PER_SUM)).max(1));
    let mut storage = zeroed::<E>(padded * slab_periods + 64, "Correlating")?;
    let aligned = storage.as_ptr().align_offset(64).min(64);
    let mut products = zeroed::<E>(row_start(row_count, count), "Correlating")?;
    let rows_per_task = if count < 400 { 24 } else { 48 };

    for (round, first_period) in (0..periods).step_by(slab_periods).enumerate() {
        let range = first_period..periods.min(first_period + slab_periods);
        let panels = &mut storage[aligned..][..padded * range.len()];
        runner.announce("Correlating", 2 * round, 2 * periods.div_ceil(slab_periods));
        let tasks = (0..count).step_by(width).zip(panels.chunks_mut(width * range.len()));
        runner.map(tasks, count * range.len() / 2, |buffer, (first, panel)| {
            pack_panel(first..count.min(first + width), range.clone(), panel, buffer)
        })?;

        runner.announce("Correlating", 2 * round + 1, 2 * periods.div_ceil(slab_periods));
        let slab = Slab { panels, periods: range.len(), columns: count, is_first: round == 0 };
        let (mut tasks, mut rest) = (Vec::new(), products.as_mut_slice());
        for first in (0..row_count).step_by(rows_per_task) {
            let rows = first..row_count.min(first + rows_per_task);
            let cells = row_start(rows.end, count) - row_start(first, count);
            tasks.push((rows, rest.split_off_mut(..cells).unwrap_or_default()));
        }
        runner.map(tasks.into_iter(), padded * row_count * range.len() / 100, |(), (rows, products)| {
            dispatch!(runner.level, simd => add_rows(simd, &slab, rows, products));
            Ok(())
        })?;
    }
    Ok(products)
}

fn pack<E: Precision>(
    evidence: &Evidence,
    columns: &[usize],
    periods: Range<usize>,
    panel: &mut [E],
    buffer: &mut Buffer,
    runner: &Runner,
) -> Result<()> {
    const PERIODS_AT_ONCE: usize = 128;
    let width = panel.len() / periods.len();
    for (panel, first) in panel.chunks_mut(width * PERIODS_AT_ONCE).zip(periods.step_by(PERIODS_AT_ONCE)) {
        let length = panel.len() / width;
        let tiles = evidence.matrix.read(runner, columns, first..first + length, buffer)?;
        for (number, (columns, tile)) in columns.chunks(LANES).zip(tiles.chunks_mut(length)).enumerate() {
            evidence.normalise(runner.level, columns, tile);
            dispatch!(runner.level, _ => {
                for (row, target) in tile.iter().zip(panel.chunks_exact_mut(width)) {
                    target[number * LANES..][..LANES].copy_from_slice(&row.0.map(E::from_double));
                }
            });
        }
    }
    Ok(())
}

/// Adds the slab's share of the correlations of `rows` with every later column.
#[inline(always)]
fn add_rows<S: Simd, E: Precision>(simd: S, slab: &Slab<E>, rows: Range<usize>, products: &mut [E]) {
    // As many sums as the registers hold: 24 of 32 with AVX-512, and 12 of 16 without.
    if S::f64s::LEN == 8 {
        add_rows_by::<S, E, 8, 3>(simd, slab, rows, products);
    } else {
        add_rows_by::<S, E, 6, 2>(simd, slab, rows, products);
    }
}

#[inline(always)]
fn add_rows_by<S: Simd, E: Precision, const HEIGHT: usize, const VECTORS: usize>(
    simd: S,
    slab: &Slab<E>,
    rows: Range<usize>,
    products: &mut [E],
) {
    let (width, lanes) = (PANEL_BYTES / size_of::<E>(), E::Native::<S>::LEN);
    let (span, zero) = (VECTORS * lanes, E::Native::<S>::splat(simd, E::default()));
    let origin = row_start(rows.start, slab.columns);
    for first_period in (0..slab.periods).step_by(PERIODS_PER_SUM) {
        let length = PERIODS_PER_SUM.min(slab.periods - first_period);
        let panel_of =
            |column: usize| &slab.panels[(column / width * slab.periods + first_period) * width..][..length * width];
        for left in (rows.start / span * span..slab.columns).step_by(span) {
            for top in (rows.start..rows.end.min(left + span - 1)).step_by(HEIGHT) {
                // The clamps change nothing, but let the compiler drop the bounds checks from the inner loop.
                let (row_at, column_at) = ((top % width).min(width - HEIGHT), (left % width).min(width - span));
                let mut spilled = [[E::default(); COLUMNS_PER_PANEL]; HEIGHT];
                let part = E::PERIODS_PER_PART * width;
                for (downs, acrosses) in panel_of(top).chunks(part).zip(panel_of(left).chunks(part)) {
                    let mut sums = [[zero; VECTORS]; HEIGHT];
                    for (down, across) in downs.chunks_exact(width).zip(acrosses.chunks_exact(width)) {
                        let mut loaded = [zero; VECTORS];
                        for (vector, values) in loaded.iter_mut().zip(across[column_at..][..span].chunks_exact(lanes)) {
                            *vector = SimdBase::from_slice(simd, values);
                        }
                        for (sums, &value) in sums.iter_mut().zip(&down[row_at..row_at + HEIGHT]) {
                            let value = E::Native::<S>::splat(simd, value);
                            for (sum, across) in sums.iter_mut().zip(loaded) {
                                *sum = value.mul_add_precise(across, *sum);
                            }
                        }
                    }
                    for (sums, spilled) in sums.into_iter().zip(&mut spilled) {
                        for (vector, sum) in sums.into_iter().enumerate() {
                            let target = &mut spilled[vector * lanes..][..lanes];
                            (sum + E::Native::<S>::from_slice(simd, target)).store_slice(target);
                        }
                    }
                }
                for (row, sums) in (top..rows.end).zip(&spilled) {
                    let (from, to) = (left.max(row + 1), slab.columns.min(left + span));
                    if from < to {
                        let targets = &mut products[row_start(row, slab.columns) - origin + from - row - 1..];
                        let sums = &sums[from - left..to - left];
                        if slab.is_first && first_period == 0 {
                            // Reading fresh memory before writing it would fault each page twice.
                            targets[..sums.len()].copy_from_slice(sums);
                        } else {
                            targets.iter_mut().zip(sums).for_each(|(target, &sum)| *target += sum);
                        }
                    }
                }
            }
        }
    }
}
