//! Everything that one look at a column tells: its range, its activity, its moments and its autocorrelation.

use fearless_simd::{dispatch, f64x8, i64x8, prelude::*};

use crate::data::matrix::{LANES, Matrix, Row};
use crate::runtime::error::Result;
use crate::runtime::parallel::Runner;

pub(crate) const USUAL_BLOCKS: usize = 16;
/// Values that differ by less than this share of their size differ only by rounding.
pub(crate) const ROUNDING: f64 = 1e-9;

/// One candidate's returns less the baseline. The moments mean nothing unless the column is finite and varies.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Moments {
    pub finite: bool,
    /// Constant but for rounding, before or after the baseline is subtracted.
    pub constant: bool,
    pub minimum: f64,
    pub maximum: f64,
    /// The largest magnitude before or after the baseline is subtracted, which sets the size of rounding errors.
    pub size: f64,
    /// The periods in which the raw return is non-zero or, if fewer, those in which the excess return is. They need not
    /// be the same periods: a long-or-flat rule differs from its index only while it is flat.
    pub active_periods: u32,
    pub losing_periods: u32,
    pub mean: f64,
    /// Over T − 1.
    pub standard_deviation: f64,
    pub sharpe: f64,
    pub skewness: f64,
    pub raw_kurtosis: f64,
    /// At lag 1.
    pub autocorrelation: f64,
    /// The sum is taken block by block in any case, which spares the usual PBO a second look at the returns.
    pub(crate) block_sums: [f64; USUAL_BLOCKS],
    /// A sum weighted by position, which tells apart columns that hold the same values in another order.
    pub(crate) fingerprint: f64,
}

impl Moments {
    pub fn is_evaluated(&self) -> bool {
        self.finite && !self.constant
    }
}

/// The rows of one of `blocks` contiguous blocks, which differ in length by at most one.
pub(crate) fn block_rows(block: usize, blocks: usize, periods: usize) -> std::ops::Range<usize> {
    block * periods / blocks..(block + 1) * periods / blocks
}

/// The moments of every column as it was given and, if the matrix has a baseline, less that. The returns are read once.
pub fn scan(matrix: Matrix, runner: &Runner) -> Result<(Vec<Moments>, Option<Vec<Moments>>)> {
    runner.announce("Checking the returns", 0, 1);
    let columns: Vec<usize> = (0..matrix.candidates).collect();
    let flattened = |tiles: Vec<[Moments; LANES]>| {
        let mut moments = tiles.into_flattened();
        moments.truncate(matrix.candidates);
        moments
    };
    let of_tile = |tile: &mut [Row], baseline| dispatch!(runner.level, simd => scan_tile(simd, tile, baseline));
    if matrix.baseline.is_none() {
        let tiles = matrix.map_tiles(&columns, 4 * matrix.periods, runner, |_, tile| Ok(of_tile(tile, None)))?;
        return Ok((flattened(tiles), None));
    }
    let tiles = matrix.without_baseline().map_tiles(&columns, 7 * matrix.periods, runner, |_, tile| {
        Ok((of_tile(tile, None), of_tile(tile, matrix.baseline)))
    })?;
    let (raw, excess) = tiles.into_iter().unzip();
    Ok((flattened(raw), Some(flattened(excess))))
}

#[derive(Clone, Copy)]
struct Extent<S: Simd> {
    low: f64x8<S>,
    high: f64x8<S>,
}

impl<S: Simd> Extent<S> {
    #[inline(always)]
    fn empty(simd: S) -> Self {
        Self { low: f64x8::splat(simd, f64::INFINITY), high: f64x8::splat(simd, f64::NEG_INFINITY) }
    }

    #[inline(always)]
    fn include(&mut self, values: f64x8<S>) {
        (self.low, self.high) = (values.min(self.low), values.max(self.high));
    }

    fn size(&self, lane: usize) -> f64 {
        self.low[lane].abs().max(self.high[lane].abs())
    }

    fn range(&self, lane: usize) -> f64 {
        self.high[lane] - self.low[lane]
    }
}

/// Takes the baseline, if there is one, off the tile.
#[inline(always)]
fn scan_tile<S: Simd>(simd: S, tile: &mut [Row], baseline: Option<&[f64]>) -> [Moments; LANES] {
    let zero = f64x8::splat(simd, 0.0);
    let (mut raw, mut excess) = (Extent::empty(simd), Extent::empty(simd));
    // A true mask is −1, so subtracting it counts.
    let [mut trading, mut differing, mut gaining, mut losing] = [i64x8::splat(simd, 0); 4];
    if let Some(baseline) = baseline {
        for (row, &level) in tile.iter_mut().zip(baseline) {
            let value = row.load(simd);
            raw.include(value);
            trading -= value.simd_ne(zero).to_vector();
            differing -= (value - level).abs().simd_gt(value.abs() * ROUNDING).to_vector();
            row.store(value - level);
        }
    }
    let (mut sum, mut fingerprint) = (zero, zero);
    let mut block_sums = [zero; USUAL_BLOCKS];
    for (block, block_sum) in block_sums.iter_mut().enumerate() {
        for row in &tile[block_rows(block, USUAL_BLOCKS, tile.len())] {
            let value = row.load(simd);
            excess.include(value);
            *block_sum += value;
            fingerprint += *block_sum;
            losing -= value.simd_lt(zero).to_vector();
            gaining -= value.simd_gt(zero).to_vector();
        }
        sum += *block_sum;
        fingerprint += sum * std::f64::consts::PI;
    }
    if baseline.is_none() {
        (raw, trading, differing) = (excess, losing + gaining, losing + gaining);
    }

    // Centred, and scaled to a range of 1, so that neither a large mean nor the units cost accuracy.
    let count = tile.len() as f64;
    let (rough_mean, scale) = (sum / count, f64x8::splat(simd, 1.0) / (excess.high - excess.low));
    let (powers, products) = central_sums(simd, tile, rough_mean, scale);

    // Borrowed instead of moved, the sums would be kept in memory throughout the loops above.
    std::array::from_fn(move |lane| {
        // `shift` is what rounding left of the mean.
        let [shift, second, third, fourth] = powers.map(|power| power[lane] / count);
        let m2 = second - shift * shift;
        let m3 = third - shift * (3.0 * second - 2.0 * shift * shift);
        let m4 = fourth - shift * (4.0 * third - shift * (6.0 * second - 3.0 * shift * shift));
        let size = raw.size(lane).max(excess.size(lane));
        // A sum can also overflow, so the cells have the last word.
        let finite = sum[lane].is_finite() || tile.iter().all(|row| row.0[lane].is_finite());
        let flat = raw.range(lane) <= ROUNDING * raw.size(lane) || excess.range(lane) <= ROUNDING * size;
        let varies = excess.range(lane) > 0.0;
        let mean = if varies { rough_mean[lane] + shift * excess.range(lane) } else { excess.low[lane] };
        let standard_deviation = if varies { (m2 * count / (count - 1.0)).sqrt() * excess.range(lane) } else { 0.0 };
        // Processors differ in the NaN that they make, and a caller may compare these bits.
        let known = |value: f64| if finite && !value.is_nan() { value } else { f64::NAN };
        Moments {
            finite,
            constant: finite && flat,
            minimum: excess.low[lane],
            maximum: excess.high[lane],
            size,
            active_periods: trading[lane].min(differing[lane]) as u32,
            losing_periods: losing[lane] as u32,
            mean: known(mean),
            standard_deviation: known(standard_deviation),
            sharpe: mean / standard_deviation,
            skewness: m3 / (m2 * m2.sqrt()),
            raw_kurtosis: m4 / (m2 * m2),
            autocorrelation: known(products[lane] / (count * m2)),
            block_sums: block_sums.map(|sums| sums[lane]),
            fingerprint: fingerprint[lane],
        }
    })
}

/// The sums of the first four powers of the deviations, and of each times the one before.
// On its own, since AVX2 has only just enough registers for it.
#[inline(never)]
fn central_sums<S: Simd>(simd: S, tile: &[Row], rough_mean: f64x8<S>, scale: f64x8<S>) -> ([f64x8<S>; 4], f64x8<S>) {
    simd.vectorize(
        #[inline(always)]
        move || {
            let zero = f64x8::splat(simd, 0.0);
            let (mut powers, mut products, mut previous) = ([zero; 4], zero, zero);
            for row in tile.iter() {
                let deviation = (row.load(simd) - rough_mean) * scale;
                products = deviation.mul_add_precise(previous, products);
                previous = deviation;
                let square = deviation * deviation;
                powers[0] += deviation;
                powers[1] += square;
                powers[2] = square.mul_add_precise(deviation, powers[2]);
                powers[3] = square.mul_add_precise(square, powers[3]);
            }
            (powers, products)
        },
    )
}

/// Groups of varying columns whose every moment has the same bits, in order of first appearance.
pub fn duplicates(moments: &[Moments]) -> Vec<Vec<usize>> {
    let key = |&column: &usize| {
        let it = &moments[column];
        [it.fingerprint, it.mean, it.standard_deviation, it.skewness, it.autocorrelation].map(f64::to_bits)
    };
    let mut columns: Vec<usize> = (0..moments.len()).filter(|&column| moments[column].is_evaluated()).collect();
    columns.sort_by_cached_key(key);
    let mut groups: Vec<Vec<usize>> =
        columns.chunk_by(|a, b| key(a) == key(b)).filter(|group| group.len() > 1).map(<[usize]>::to_vec).collect();
    groups.sort_unstable();
    groups
}
