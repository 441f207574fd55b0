//! Every trial in a few hundred numbers, which keep its correlations roughly and any linear relation exactly.

use std::ops::Range;
use std::sync::Mutex;

use fearless_simd::dispatch;

use crate::data::evidence::Evidence;
use crate::data::matrix::LANES;
use crate::runtime::error::Result;
use crate::runtime::memory::zeroed;
use crate::runtime::parallel::Runner;

/// A correlation is then off by about 0.06 (1 − ρ²), which is enough to tell a trial's neighbours.
const MAX_LENGTH: usize = 256;
/// Running sums in a product. The number fixes the rounding, so it is never tuned.
const SUMS: usize = 16;

/// Trials count the evaluated columns, in order.
pub struct Sketch {
    /// How many of a vector's numbers are used. The rest are zeros.
    pub length: usize,
    pub periods: usize,
    vectors: Vec<Vector>,
    /// The plain t-statistic of each trial: its Sharpe ratio times √T.
    pub strengths: Vec<f64>,
    pub volatilities: Vec<f64>,
}

pub type Vector = [f32; MAX_LENGTH];

impl Sketch {
    /// Adds each centred period of `rows` to place (period mod the length), and scales the sums to a length of 1.
    pub fn new(evidence: &Evidence, rows: Range<usize>, runner: &Runner) -> Result<Self> {
        let (columns, periods) = (&evidence.evaluated, evidence.periods());
        let length = rows.len().min(MAX_LENGTH);
        let mut vectors = zeroed::<Vector>(columns.len(), "Looking for steering")?;
        let of_tile: Vec<_> = vectors.chunks_mut(LANES).map(Mutex::new).collect();
        evidence.matrix.map_tiles(columns, 3 * periods + 8 * length, runner, |own, tile| {
            let mut targets = of_tile[columns.partition_point(|&column| column < own[0]) / LANES].lock().unwrap();
            evidence.normalise(runner.level, own, tile);
            let (sums, rest) = tile[rows.clone()].split_at_mut(length);
            dispatch!(runner.level, simd => {
                for rows in rest.chunks(length) {
                    for (sum, row) in sums.iter_mut().zip(rows) {
                        sum.store(sum.load(simd) + row.load(simd));
                    }
                }
                for (lane, target) in targets.iter_mut().enumerate() {
                    for (place, sum) in target.iter_mut().zip(&*sums) {
                        *place = sum.0[lane] as f32;
                    }
                    normalise(target);
                }
            });
            Ok(())
        })?;
        let each = |value: &dyn Fn(usize) -> f64| columns.iter().map(|&column| value(column)).collect();
        let strengths = each(&|column| evidence.moments[column].plain_t());
        let volatilities = each(&|column| evidence.moments[column].standard_deviation);
        Ok(Self { length, periods, vectors, strengths, volatilities })
    }

    pub fn trials(&self) -> usize {
        self.vectors.len()
    }

    pub fn of(&self, trial: usize) -> &Vector {
        &self.vectors[trial]
    }

    /// The weighted sum of some trials, at a length of 1.
    #[inline(always)]
    pub fn sum(&self, weighted: impl Iterator<Item = (usize, f32)>) -> Vector {
        let mut total = [0.0; MAX_LENGTH];
        for (trial, weight) in weighted {
            add_scaled(&mut total, weight, self.of(trial));
        }
        normalise(&mut total);
        total
    }
}

#[inline(always)]
pub fn dot(one: &Vector, other: &Vector) -> f32 {
    let mut sums = [0.0; SUMS];
    for (one, other) in one.as_chunks::<SUMS>().0.iter().zip(other.as_chunks::<SUMS>().0) {
        for lane in 0..SUMS {
            sums[lane] += one[lane] * other[lane];
        }
    }
    let quarters: [f32; 4] = std::array::from_fn(|at| (sums[at] + sums[at + 8]) + (sums[at + 4] + sums[at + 12]));
    (quarters[0] + quarters[2]) + (quarters[1] + quarters[3])
}

#[inline(always)]
pub fn add_scaled(total: &mut Vector, weight: f32, vector: &Vector) {
    total.iter_mut().zip(vector).for_each(|(total, value)| *total += weight * value);
}

/// Scales to a length of 1, and leaves zeros as they are. Returns the length that it had.
#[inline(always)]
pub fn normalise(vector: &mut Vector) -> f32 {
    let length = dot(vector, vector).sqrt();
    let scale = if length > 0.0 { 1.0 / length } else { 0.0 };
    vector.iter_mut().for_each(|value| *value *= scale);
    length
}
