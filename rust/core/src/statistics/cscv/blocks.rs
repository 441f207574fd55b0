//! Each block of each candidate, reduced once to the few numbers that the splits need.

use fearless_simd::{dispatch, f64x8, prelude::*};

use super::contest::TIE;
use super::splits::{Splits, members};
use crate::data::evidence::Evidence;
use crate::data::matrix::{LANES, Row};
use crate::data::moments::{ROUNDING, USUAL_BLOCKS};
use crate::runtime::error::Result;
use crate::runtime::parallel::Runner;

#[derive(Clone, Copy, Default)]
pub struct Block {
    pub sum: f64,
    /// For the Sharpe metric only, in units of the column's size. A flat block has exactly no squares, and flat
    /// blocks at one level have exactly one mean, so a flat half is known by its zero.
    pub mean: f64,
    pub centred_squares: f64,
}

/// Indexed by position among the evaluated candidates.
pub struct BlockStatistics {
    blocks: usize,
    periods: usize,
    table: Vec<Block>,
    /// The largest magnitude among each candidate's returns.
    pub sizes: Vec<f64>,
    pub flat_columns: Vec<usize>,
    /// Whether any half is flat at a level other than zero, where its score must be forced to 0.
    pub flat_away_from_zero: bool,
}

impl BlockStatistics {
    pub fn new(evidence: &Evidence, splits: &Splits, sharpe: bool, runner: &Runner) -> Result<Self> {
        let (blocks, periods) = (splits.blocks, evidence.periods());
        let mut table = if blocks == USUAL_BLOCKS && !sharpe {
            let sums = evidence.evaluated.iter().flat_map(|&column| evidence.moments[column].block_sums);
            sums.map(|sum| Block { sum, ..Block::default() }).collect()
        } else {
            tabulate(evidence, splits, sharpe, runner)?
        };
        let (mut flat_columns, mut flat_away_from_zero) = (Vec::new(), false);
        for (&column, blocks) in evidence.evaluated.iter().zip(table.chunks_mut(blocks)).filter(|_| sharpe) {
            let mut levels = level_flat_blocks(blocks);
            levels.retain(|&(_, count)| count >= splits.half());
            flat_columns.extend(levels.first().map(|_| column));
            flat_away_from_zero |= levels.iter().any(|&(level, _)| level != 0.0);
        }
        let sizes = evidence.evaluated.iter().map(|&column| evidence.moments[column].size).collect();
        Ok(Self { blocks, periods, table, sizes, flat_columns, flat_away_from_zero })
    }

    pub fn candidates(&self) -> usize {
        self.sizes.len()
    }

    #[inline(always)]
    pub fn of(&self, candidate: usize) -> &[Block] {
        &self.table[candidate * self.blocks..][..self.blocks]
    }

    /// Whether the candidate's returns over the blocks in `mask` sum to less than zero, by more than rounding.
    pub fn loses_money(&self, candidate: usize, mask: u32) -> bool {
        let total: f64 = members(mask).map(|block| self.of(candidate)[block].sum).sum();
        total < -TIE * self.sizes[candidate] * (self.periods / 2) as f64
    }
}

fn tabulate(evidence: &Evidence, splits: &Splits, sharpe: bool, runner: &Runner) -> Result<Vec<Block>> {
    let add = |(done, table): &mut (usize, Vec<Block>), columns: &[usize], rows: &mut [Row]| {
        let scale = Row::of(columns, |column| 1.0 / evidence.moments[column].size);
        let lanes = dispatch!(runner.level, simd => reduce(simd, rows, sharpe.then_some(&scale)));
        table.resize(splits.blocks * columns.len(), Block::default());
        table.iter_mut().skip(*done).step_by(splits.blocks).zip(lanes).for_each(|(slot, lane)| *slot = lane);
        *done += 1;
        Ok(())
    };
    let blocks = Vec::from_iter((0..splits.blocks).map(|block| splits.rows(block)));
    let tiles = evidence.matrix.fold_tiles(&evidence.evaluated, &blocks, 3 * evidence.periods(), runner, add)?;
    Ok(tiles.into_iter().flat_map(|(_, table)| table).collect())
}

/// How far apart values near `level` may be, as a share of the column's size, and still differ only by rounding.
fn rounding_at(level: f64) -> f64 {
    (ROUNDING * level.abs()).max(1e-13)
}

#[inline(always)]
fn reduce<S: Simd>(simd: S, rows: &[Row], scale: Option<&Row>) -> [Block; LANES] {
    let (zero, count) = (f64x8::splat(simd, 0.0), rows.len() as f64);
    let mut sum = zero;
    for row in rows {
        sum += row.load(simd);
    }
    let Some(scale) = scale else {
        return sum.to_array().map(|sum| Block { sum, ..Block::default() });
    };
    let (rough_mean, scale) = (sum / count, scale.load(simd));
    let (mut shift, mut squares) = (zero, zero);
    for row in rows {
        let deviation = (row.load(simd) - rough_mean) * scale;
        shift += deviation;
        squares += deviation * deviation;
    }
    let (mean, squares) = (rough_mean * scale + shift / count, squares - shift * shift / count);
    std::array::from_fn(|lane| {
        let flat = squares[lane] <= count * rounding_at(mean[lane]) * rounding_at(mean[lane]);
        Block { sum: sum[lane], mean: mean[lane], centred_squares: if flat { 0.0 } else { squares[lane] } }
    })
}

/// Gives flat blocks whose means differ only by rounding the same mean. Returns each level, zero first, and how
/// many share it.
fn level_flat_blocks(blocks: &mut [Block]) -> Vec<(f64, usize)> {
    let mut levels = vec![(0.0, 0)];
    for block in blocks.iter_mut().filter(|block| block.centred_squares == 0.0) {
        match levels.iter_mut().find(|(level, _)| (block.mean - level).abs() <= rounding_at(*level)) {
            Some((level, count)) => (block.mean, *count) = (*level, *count + 1),
            None => levels.push((block.mean, 1)),
        }
    }
    levels
}
