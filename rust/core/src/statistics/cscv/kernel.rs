//! Scores a rectangle of splits, and their complements, on the mean or the Sharpe ratio.
//!
//! For a tile of candidates, each early and each late subset is reduced once. A split then costs one merge of an early
//! entry, which is broadcast, with a vector of late ones. Arrays of two hold a split and its complement.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::blocks::{Block, BlockStatistics};
use super::contest::{Leader, Outcome, Ranking, Score};
use super::splits::{Rectangle, Splits};
use crate::runtime::error::Result;
use crate::runtime::parallel::Runner;

/// One late and one early vector of tables for this many candidates fit in the first-level cache.
const TILE_CANDIDATES: usize = 64;
/// Stands in for a flat half's zero squares. It is far below any other sum, and its products are still normal numbers.
const NO_SQUARES: f64 = 1e-100;

/// The rows of some blocks, reduced: their sum or, with `SHARPE`, their mean and centred sum of squares.
#[derive(Clone, Copy)]
struct Part<S: Simd> {
    centre: S::f64s,
    squares: S::f64s,
}

/// The weights with which a part of m rows takes in one of n: n/(m + n), and mn/(m + n).
#[derive(Clone, Copy)]
struct Merge<S: Simd> {
    share: S::f64s,
    cross: S::f64s,
}

impl<S: Simd> Merge<S> {
    #[inline(always)]
    fn new(rows: S::f64s, new_rows: S::f64s) -> Self {
        let share = new_rows / (rows + new_rows).max(1.0);
        Self { share, cross: rows * share }
    }

    /// Chan's merge of centred sums, which never subtracts one large sum from another.
    #[inline(always)]
    fn apply<const SHARPE: bool>(self, part: Part<S>, new: Part<S>) -> Part<S> {
        if !SHARPE {
            return Part { centre: part.centre + new.centre, ..part };
        }
        let gap = new.centre - part.centre;
        Part {
            centre: gap.mul_add_precise(self.share, part.centre),
            squares: (gap * self.cross).mul_add_precise(gap, part.squares + new.squares),
        }
    }
}

/// A vector of subsets of the early or the late blocks, and of their complements there.
struct Subsets<S: Simd> {
    blocks: Range<usize>,
    /// For each block: 1 in the lanes that hold it, and how they merge it.
    steps: Vec<[(S::f64s, Merge<S>); 2]>,
    rows: [S::f64s; 2],
}

impl<S: Simd> Subsets<S> {
    #[inline(always)]
    fn of(simd: S, splits: &Splits, masks: &[u32], blocks: Range<usize>) -> Vec<Self> {
        let mut vectors = Vec::new();
        for masks in masks.chunks(S::f64s::LEN) {
            let (mut steps, mut rows) = (Vec::with_capacity(blocks.len()), [S::f64s::splat(simd, 0.0); 2]);
            for (bit, block) in blocks.clone().enumerate() {
                let held = S::f64s::from_fn(simd, |lane| f64::from(masks[lane.min(masks.len() - 1)] >> bit & 1));
                let held = [held, -held + 1.0];
                let new_rows = [held[0] * splits.rows(block).len() as f64, held[1] * splits.rows(block).len() as f64];
                steps.push([(held[0], Merge::new(rows[0], new_rows[0])), (held[1], Merge::new(rows[1], new_rows[1]))]);
                rows = [rows[0] + new_rows[0], rows[1] + new_rows[1]];
            }
            vectors.push(Self { blocks: blocks.clone(), steps, rows });
        }
        vectors
    }

    /// Appends the parts of each candidate in `tile`.
    #[inline(always)]
    fn tabulate<const SHARPE: bool>(
        &self,
        statistics: &BlockStatistics,
        tile: Range<usize>,
        table: &mut Vec<[Part<S>; 2]>,
    ) {
        let zero = S::f64s::splat(self.rows[0].token(), 0.0);
        for candidate in tile {
            let mut parts = [Part { centre: zero, squares: zero + NO_SQUARES / 2.0 }; 2];
            for (&Block { sum, mean, centred_squares }, step) in
                statistics.of(candidate)[self.blocks.clone()].iter().zip(&self.steps)
            {
                for (part, &(held, merge)) in parts.iter_mut().zip(step) {
                    if SHARPE {
                        let block =
                            Part { centre: S::f64s::splat(zero.token(), mean), squares: held * centred_squares };
                        *part = merge.apply::<SHARPE>(*part, block);
                    } else {
                        part.centre = held.mul_add_precise(sum, part.centre);
                    }
                }
            }
            table.push(parts);
        }
    }
}

/// One early subset joined to a vector of late ones, over a tile of candidates.
struct Joined<'a, S: Simd> {
    /// Counts the joined vectors of the rectangle, early subset by early subset.
    number: usize,
    first_candidate: usize,
    early: &'a [[Part<S>; 2]],
    early_lane: usize,
    late: &'a [[Part<S>; 2]],
    merges: [Merge<S>; 2],
    rows: [S::f64s; 2],
}

impl<S: Simd> Joined<'_, S> {
    #[inline(always)]
    fn score<const SHARPE: bool, const FLATS: bool>(
        &self,
        early: &[Part<S>; 2],
        late: &[Part<S>; 2],
        side: usize,
    ) -> Score<S, SHARPE> {
        let (simd, lane) = (late[side].centre.token(), self.early_lane % S::f64s::LEN);
        let early = Part {
            centre: S::f64s::splat(simd, early[side].centre[lane]),
            squares: S::f64s::splat(simd, early[side].squares[lane]),
        };
        let Part { centre, squares } = self.merges[side].apply::<SHARPE>(early, late[side]);
        let mut top = if SHARPE { centre * centre.abs() } else { centre };
        if FLATS {
            top = squares.simd_gt(NO_SQUARES).select(top, S::f64s::splat(simd, 0.0));
        }
        Score { top, bottom: squares }
    }
}

struct Tables<S: Simd> {
    early: Vec<Subsets<S>>,
    late: Vec<Subsets<S>>,
    early_count: usize,
}

impl<S: Simd> Tables<S> {
    #[inline(always)]
    fn early_rows(&self, subset: usize, side: usize) -> S::f64s {
        let rows = self.early[subset / S::f64s::LEN].rows[side];
        S::f64s::splat(rows.token(), rows[subset % S::f64s::LEN])
    }

    /// Brings every candidate, in order, past every split.
    #[inline(always)]
    fn sweep<const SHARPE: bool>(
        &self,
        statistics: &BlockStatistics,
        runner: &Runner,
        mut visit: impl FnMut(Joined<S>),
    ) -> Result<()> {
        let mut early_table = Vec::with_capacity(self.early.len() * TILE_CANDIDATES);
        let mut late_table = Vec::with_capacity(TILE_CANDIDATES);
        for first_candidate in (0..statistics.candidates()).step_by(TILE_CANDIDATES) {
            runner.checkpoint()?;
            let tile = first_candidate..statistics.candidates().min(first_candidate + TILE_CANDIDATES);
            early_table.clear();
            for early in &self.early {
                early.tabulate::<SHARPE>(statistics, tile.clone(), &mut early_table);
            }
            for (late_vector, late) in self.late.iter().enumerate() {
                late_table.clear();
                late.tabulate::<SHARPE>(statistics, tile.clone(), &mut late_table);
                for subset in 0..self.early_count {
                    let early_rows = [self.early_rows(subset, 0), self.early_rows(subset, 1)];
                    visit(Joined {
                        number: subset * self.late.len() + late_vector,
                        first_candidate,
                        early: &early_table[subset / S::f64s::LEN * tile.len()..][..tile.len()],
                        early_lane: subset,
                        late: &late_table,
                        merges: [Merge::new(early_rows[0], late.rows[0]), Merge::new(early_rows[1], late.rows[1])],
                        rows: [early_rows[0] + late.rows[0], early_rows[1] + late.rows[1]],
                    });
                }
            }
        }
        Ok(())
    }
}

/// The outcome of each split and of its complement, in the order of [`Rectangle::split_numbers`].
///
/// `FLATS` says that some half is flat away from zero. Most sweeps have none, and are spared the test.
#[inline(always)]
pub fn outcomes<S: Simd, const SHARPE: bool, const FLATS: bool>(
    simd: S,
    splits: &Splits,
    rectangle: &Rectangle,
    statistics: &BlockStatistics,
    runner: &Runner,
) -> Result<Vec<[Outcome; 2]>> {
    let tables = Tables {
        early: Subsets::of(simd, splits, &rectangle.early, 0..splits.half()),
        late: Subsets::of(simd, splits, &rectangle.late, splits.half()..splits.blocks),
        early_count: rectangle.early.len(),
    };

    let mut leaders = vec![[Leader::<S, SHARPE>::nobody(simd); 2]; tables.early_count * tables.late.len()];
    tables.sweep::<SHARPE>(
        statistics,
        runner,
        #[inline(always)]
        |joined| {
            let pair = &mut leaders[joined.number];
            let mut bars = [pair[0].bar, pair[1].bar];
            for (offset, (early, late)) in joined.early.iter().zip(joined.late).enumerate() {
                let (this, other) =
                    (joined.score::<SHARPE, FLATS>(early, late, 0), joined.score::<SHARPE, FLATS>(early, late, 1));
                if (this.above(bars[0]) | other.above(bars[1])).any_true() {
                    let candidate = joined.first_candidate + offset;
                    let size = S::f64s::splat(simd, if SHARPE { 1.0 } else { statistics.sizes[candidate] });
                    pair[0].challenge(candidate, size, [this, other], joined.rows[0]);
                    pair[1].challenge(candidate, size, [other, this], joined.rows[1]);
                    bars = [pair[0].bar, pair[1].bar];
                }
            }
        },
    )?;

    let mut rankings: Vec<[Ranking<S, SHARPE>; 2]> = Vec::with_capacity(leaders.len());
    for (number, pair) in leaders.iter().enumerate() {
        let (subset, late) = (number / tables.late.len(), &tables.late[number % tables.late.len()]);
        let rows = [tables.early_rows(subset, 0) + late.rows[0], tables.early_rows(subset, 1) + late.rows[1]];
        rankings.push([pair[0].start_ranking(rows[1]), pair[1].start_ranking(rows[0])]);
    }
    tables.sweep::<SHARPE>(
        statistics,
        runner,
        #[inline(always)]
        |joined| {
            let mut pair = rankings[joined.number];
            for (early, late) in joined.early.iter().zip(joined.late) {
                pair[0].compare(joined.score::<SHARPE, FLATS>(early, late, 1));
                pair[1].compare(joined.score::<SHARPE, FLATS>(early, late, 0));
            }
            rankings[joined.number] = pair;
        },
    )?;

    let mut outcomes = Vec::with_capacity(rectangle.early.len() * rectangle.late.len());
    for subset in 0..rectangle.early.len() {
        for late in 0..rectangle.late.len() {
            let (number, lane) = (subset * tables.late.len() + late / S::f64s::LEN, late % S::f64s::LEN);
            let outcome =
                |side: usize| rankings[number][side].outcome(&leaders[number][side], lane, statistics.candidates());
            outcomes.push([outcome(0), outcome(1)]);
        }
    }
    Ok(outcomes)
}
