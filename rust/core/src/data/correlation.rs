//! Pearson correlations, in single or double precision.

use std::ops::Range;

use fearless_simd::dispatch;

use crate::data::evidence::Evidence;
use crate::data::matrix::{Buffer, LANES};
use crate::data::product::{Precision, ROWS_PER_SUM, multiply};
use crate::runtime::error::Result;
use crate::runtime::parallel::Runner;

/// The most that a single-precision correlation can be off.
///
/// A term meets one rounding in each factor, one in each step of its part, and one as each part and each sum is added.
/// By Cauchy–Schwarz the terms' magnitudes add up to at most 1 (Higham's γₙ). A few more roundings cover those of the
/// thresholds and of the exact distances.
pub fn single_precision_error(periods: usize) -> f64 {
    let steps = f32::TERMS_PER_PART + ROWS_PER_SUM / f32::TERMS_PER_PART + periods.div_ceil(ROWS_PER_SUM);
    let share = (steps + 8) as f64 * f64::from(f32::EPSILON) / 2.0;
    share / (1.0 - share)
}

/// The correlation of each pair of ascending `columns`, as a condensed upper triangle.
pub fn condensed<E: Precision>(evidence: &Evidence, columns: &[usize], runner: &Runner) -> Result<Vec<E>> {
    first_rows(evidence, columns, columns.len(), runner)
}

/// The first `rows` of that triangle. The columns need ascend only within each panel of the product.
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
