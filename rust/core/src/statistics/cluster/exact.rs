//! The exact correlations of a few pairs, with the bits that the whole double-precision product would give.

use std::collections::HashMap;

use fearless_simd::{dispatch, f64x8, prelude::*};

use crate::data::correlation::PERIODS_PER_SUM;
use crate::data::evidence::Evidence;
use crate::data::matrix::{Buffer, LANES, Row};
use crate::runtime::error::Result;
use crate::runtime::parallel::Runner;

/// Few enough to stay in the cache, so that their memory is used again and again.
const MAX_KEPT_BYTES: usize = 2 << 20;
/// What a lone pair, and reading a tile, cost in pairs of the whole product.
const COST_OF_A_PAIR: usize = 25;
const COST_OF_A_TILE: usize = 300;

pub struct Exact<'a> {
    evidence: &'a Evidence<'a>,
    columns: &'a [usize],
    /// By place in `columns`: the normalised returns, with each of a product's sums in a lane of its own.
    kept: HashMap<usize, Vec<Row>>,
    /// The last tile that was read, by its first place. Near ties come in runs of neighbouring columns.
    tile_at: Option<usize>,
    buffer: Buffer,
    spent: usize,
}

impl<'a> Exact<'a> {
    pub fn among(columns: &'a [usize], evidence: &'a Evidence) -> Self {
        Self { evidence, columns, kept: HashMap::new(), tile_at: None, buffer: Buffer::default(), spent: 0 }
    }

    fn folded(&mut self, place: usize, runner: &Runner) -> Result<Vec<Row>> {
        let (periods, first) = (self.evidence.periods(), place / LANES * LANES);
        if self.tile_at.replace(first) != Some(first) {
            let columns = &self.columns[first..self.columns.len().min(first + LANES)];
            let tile = self.evidence.matrix.read(runner, columns, 0..periods, &mut self.buffer)?;
            self.evidence.normalise(runner.level, columns, tile);
            self.spent += COST_OF_A_TILE;
        }
        let length = periods.min(PERIODS_PER_SUM);
        let mut folded = vec![Row([0.0; LANES]); length * periods.div_ceil(LANES * PERIODS_PER_SUM)];
        for (sum, part) in self.buffer.rows(periods)?.0.chunks(length).enumerate() {
            folded[sum / LANES * length..]
                .iter_mut()
                .zip(part)
                .for_each(|(target, row)| target.0[sum % LANES] = row.0[place % LANES]);
        }
        Ok(folded)
    }

    /// Of two places in the columns. `None` once so many have been asked for that the whole product is the cheaper way.
    pub fn correlation(&mut self, places: [usize; 2], runner: &Runner) -> Result<Option<f64>> {
        self.spent += COST_OF_A_PAIR;
        if self.spent > self.columns.len() * (self.columns.len() / 2 + COST_OF_A_TILE) {
            return Ok(None);
        }
        if self.kept.len() * self.evidence.periods() * size_of::<f64>() > MAX_KEPT_BYTES {
            self.kept.retain(|place, _| places.contains(place));
        }
        for place in places {
            if !self.kept.contains_key(&place) {
                let folded = self.folded(place, runner)?;
                self.kept.insert(place, folded);
            }
        }
        let length = self.evidence.periods().min(PERIODS_PER_SUM);
        let ([one, other], mut total) = (places.map(|place| self.kept[&place].chunks(length)), 0.0);
        dispatch!(runner.level, simd => {
            for (one, other) in one.zip(other) {
                let mut sums = f64x8::splat(simd, 0.0);
                for (a, b) in one.iter().zip(other) {
                    sums = a.load(simd).mul_add_precise(b.load(simd), sums);
                }
                total = sums.to_array().into_iter().fold(total, |total, sum| total + sum);
            }
        });
        Ok(Some(total))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::matrix::{Lines, Matrix};
    use crate::data::{correlation, moments};

    #[test]
    fn a_lone_pair_has_the_bits_of_the_whole_product() {
        let runner = crate::runtime::parallel::unwatched(1);
        for periods in [40, 512, 1300, 9001] {
            let values = Vec::from_iter((0..2 * periods).map(|at| libm::sin((at * at) as f64)));
            let lines = Lines::Periods(values.chunks(2).collect());
            let scanned = moments::scan(Matrix::new(&lines, None), false, &runner).unwrap().raw;
            let evidence = Evidence::new(Matrix::new(&lines, None), &scanned).unwrap();
            let whole = correlation::condensed::<f64>(&evidence, &[0, 1], &runner).unwrap()[0];
            assert_eq!(Exact::among(&[0, 1], &evidence).correlation([0, 1], &runner).unwrap(), Some(whole));
        }
    }
}
