//! Candidates that are another over again, but for leverage or a constant. Grids hold many, and each is taken once.

use fearless_simd::{dispatch, f64x8, prelude::*};
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

use crate::data::evidence::Evidence;
use crate::runtime::error::Result;
use crate::runtime::parallel::Runner;

/// Copies have the same shape to within this, and only columns that do are read.
const SAME_SHAPE: f64 = 1e-10;
/// Two random projections of normalised columns agree to within this. Columns whose distance does not round to zero
/// would do so once in 10¹² times.
const SAME_PROJECTION: f64 = 1e-12;

/// For each column, the first of the ascending `columns` that it copies, or else itself.
pub fn originals(evidence: &Evidence, columns: &[usize], runner: &Runner) -> Result<Vec<usize>> {
    let shape = |column: usize| evidence.moments[column].autocorrelation + evidence.moments[column].skewness;
    let shapes = columns.iter().map(|&column| (shape(column), column)).collect();
    let mut suspects = alike(shapes, SAME_SHAPE).concat();
    suspects.sort_unstable();
    let mut original_of = Vec::from_iter(0..evidence.candidates());
    if suspects.is_empty() {
        return Ok(original_of);
    }
    let projections = projections(evidence, &suspects, runner)?;
    for group in alike(projections.iter().enumerate().map(|(at, it)| (it[0], at)).collect(), SAME_PROJECTION) {
        for copies in alike(group.into_iter().map(|at| (projections[at][1], suspects[at])).collect(), SAME_PROJECTION) {
            let first = copies.iter().copied().min().unwrap_or(0);
            copies.into_iter().for_each(|column| original_of[column] = first);
        }
    }
    Ok(original_of)
}

/// The groups of two or more items whose values lie within `tolerance` of the next.
fn alike(mut items: Vec<(f64, usize)>, tolerance: f64) -> Vec<Vec<usize>> {
    items.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let groups = items.chunk_by(|a, b| b.0 - a.0 <= tolerance).filter(|group| group.len() > 1);
    groups.map(|group| group.iter().map(|it| it.1).collect()).collect()
}

fn projections(evidence: &Evidence, columns: &[usize], runner: &Runner) -> Result<Vec<[f64; 2]>> {
    let mut generator = ChaCha8Rng::from_seed([0; 32]);
    let mut draw = || f64::from(generator.next_u32() as i32) / f64::from(i32::MAX);
    let weights = Vec::from_iter((0..evidence.periods()).map(|_| [draw(), draw()]));
    let tiles = evidence.matrix.map_tiles(columns, 4 * evidence.periods(), runner, |columns, tile| {
        evidence.normalise(runner.level, columns, tile);
        Ok(dispatch!(runner.level, simd => {
            let (mut first, mut second) = (f64x8::splat(simd, 0.0), f64x8::splat(simd, 0.0));
            for (row, weights) in tile.iter().zip(&weights) {
                (first, second) = (first + row.load(simd) * weights[0], second + row.load(simd) * weights[1]);
            }
            Vec::from_iter((0..columns.len()).map(|lane| [first[lane], second[lane]]))
        }))
    })?;
    Ok(tiles.concat())
}
