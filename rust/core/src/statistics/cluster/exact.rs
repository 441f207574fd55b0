//! The exact correlations of a few pairs, with the bits that the whole double-precision product would give.

use std::collections::HashMap;

use fearless_simd::{dispatch, f64x8, prelude::*};

use super::rough::Grain;
use crate::data::evidence::Evidence;
use crate::data::matrix::{Buffer, LANES};
use crate::data::product::ROWS_PER_SUM;
use crate::runtime::error::Result;
use crate::runtime::parallel::Runner;

/// What reading a tile costs, in pairs of the whole product.
const COST_OF_A_TILE: usize = 300;
/// The first close calls may cost as much as this share of the merges would be allowed.
const HEAD_START: usize = 16;

/// What exact distances may have cost after some merges, before a finer product is the cheaper way to go on.
pub fn budget(grain: Grain, candidates: usize, merges: usize) -> usize {
    let for_each = candidates / 2 + COST_OF_A_TILE;
    match grain {
        // The next product is a cheap one, so it pays to see early that the calls come too fast.
        Grain::SixteenBits => (merges + candidates.div_ceil(HEAD_START)) * for_each / 4,
        _ => candidates * for_each,
    }
}

pub struct Exact<'a> {
    evidence: &'a Evidence<'a>,
    columns: &'a [usize],
    /// By places in `columns`. A close call comes up again each time that the chain returns to it.
    known: HashMap<[usize; 2], f64>,
    buffer: Buffer,
    spent: usize,
}

impl<'a> Exact<'a> {
    pub fn among(columns: &'a [usize], evidence: &'a Evidence) -> Self {
        Self { evidence, columns, known: HashMap::new(), buffer: Buffer::default(), spent: 0 }
    }

    /// Of pairs of places in the columns. `None` once all that were asked for have cost more than `budget`.
    pub fn correlations(&mut self, pairs: &[[usize; 2]], budget: usize, runner: &Runner) -> Result<Option<Vec<f64>>> {
        self.spent += pairs.len();
        for (at, pair) in pairs.iter().enumerate() {
            if self.spent > budget {
                return Ok(None);
            }
            if !self.known.contains_key(pair) {
                // One reading gives every pair in a tile, so it is filled from the pairs that come next.
                let mut places = Vec::new();
                for &place in
                    pairs[at..].iter().take(LANES * LANES).filter(|it| !self.known.contains_key(*it)).flatten()
                {
                    if places.len() < LANES && !places.contains(&place) {
                        places.push(place);
                    }
                }
                // Neighbours lie on the same cache lines, and in a smooth grid they are the next to be asked for.
                for turn in 0..LANES {
                    let Some(next) = places.get(turn).map(|place| place + 1) else { break };
                    if places.len() < LANES && next < self.columns.len() && !places.contains(&next) {
                        places.push(next);
                    }
                }
                places.sort_unstable();
                self.learn_all_among(&places, runner)?;
            }
        }
        Ok(Some(pairs.iter().map(|pair| self.known[pair]).collect()))
    }

    fn learn_all_among(&mut self, places: &[usize], runner: &Runner) -> Result<()> {
        let columns = Vec::from_iter(places.iter().map(|&place| self.columns[place]));
        // Each lane times the one that is 1, 2, 3 and 4 further round.
        let mut totals = [[0.0; LANES]; LANES / 2];
        for periods in self.evidence.matrix.stretches(ROWS_PER_SUM, 0) {
            let tile = self.evidence.matrix.read(runner, &columns, periods, &mut self.buffer)?;
            self.evidence.normalise(runner.level, &columns, tile);
            dispatch!(runner.level, simd => {
                let mut sums = [f64x8::splat(simd, 0.0); LANES / 2];
                for row in &*tile {
                    let it = row.load(simd);
                    let turned = [it.slide::<1>(it), it.slide::<2>(it), it.slide::<3>(it), it.slide::<4>(it)];
                    for (sum, other) in sums.iter_mut().zip(turned) {
                        *sum = it.mul_add_precise(other, *sum);
                    }
                }
                for (total, sum) in totals.iter_mut().zip(sums) {
                    (f64x8::load_array_ref(simd, total) + sum).store_array(total);
                }
            });
        }
        for (one, other) in (0..places.len()).flat_map(|one| (one + 1..places.len()).map(move |other| (one, other))) {
            let gap = other - one;
            let total = if gap <= LANES / 2 { totals[gap - 1][one] } else { totals[LANES - gap - 1][other] };
            self.known.insert([places[one], places[other]], total);
        }
        self.spent += COST_OF_A_TILE;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::matrix::{Lines, Matrix};
    use crate::data::{correlation, moments};

    #[test]
    fn lone_pairs_have_the_bits_of_the_whole_product() {
        let (runner, columns) = (crate::runtime::parallel::unwatched(1), Vec::from_iter(0..19));
        let pairs = Vec::from_iter((0..19).flat_map(|one| (one + 1..19).map(move |other| [one, other])));
        for periods in [40, 512, 1300, 9001] {
            let values = Vec::from_iter((0..19 * periods).map(|at| libm::sin(f64::from(at).powi(2))));
            let lines = Lines::Periods(values.chunks(19).collect());
            let scanned = moments::scan(Matrix::new(&lines, None), false, &runner).unwrap().raw;
            let evidence = Evidence::new(Matrix::new(&lines, None), &scanned).unwrap();
            let whole = correlation::condensed::<f64>(&evidence, &columns, &runner).unwrap();
            for (pairs, whole) in pairs.chunks(30).zip(whole.chunks(30)) {
                assert_eq!(
                    Exact::among(&columns, &evidence).correlations(pairs, usize::MAX, &runner).unwrap().unwrap(),
                    whole
                );
            }
        }
    }
}
