//! Everything that one look at a column tells: its range, its activity, its moments and its autocorrelation.

use fearless_simd::{dispatch, f64x8, i64x8, prelude::*};

use crate::data::lives::Lives;
use crate::data::matrix::{LANES, Matrix, Row};
use crate::data::series::SeriesTile;
use crate::runtime::error::Result;
use crate::runtime::parallel::Runner;

pub(crate) const USUAL_BLOCKS: usize = 16;
/// Values that differ by less than this share of their size differ only by rounding.
pub(crate) const ROUNDING: f64 = 1e-9;
/// Kurtosis needs this many.
const MIN_PERIODS: usize = 4;

/// One candidate's returns over its life, less the baseline. The moments mean nothing unless the column is finite and varies.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Moments {
    pub finite: bool,
    /// Constant but for rounding, before or after the baseline is subtracted, or too short-lived to tell.
    pub constant: bool,
    pub first_row: usize,
    pub periods: usize,
    /// How many times larger the variance of the mean is for the betas having been fitted, and 1 if none were.
    pub inflation: f64,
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

    pub fn life(&self) -> std::ops::Range<usize> {
        self.first_row..self.first_row + self.periods
    }

    /// The number of independent periods that would fix a plain mean as well as this one is fixed.
    pub(crate) fn worth_periods(&self) -> f64 {
        self.periods as f64 / self.inflation
    }

    /// The t-statistic that independent returns would have.
    pub(crate) fn plain_t(&self) -> f64 {
        self.sharpe * self.worth_periods().sqrt()
    }
}

/// The rows of one of `blocks` contiguous blocks, which differ in length by at most one.
pub(crate) fn block_rows(block: usize, blocks: usize, periods: usize) -> std::ops::Range<usize> {
    block * periods / blocks..(block + 1) * periods / blocks
}

/// The moments of every column as it was given and, if the matrix has a baseline, less that.
pub struct Scanned {
    pub raw: Vec<Moments>,
    pub excess: Option<Vec<Moments>>,
}

/// Reads the returns once. If they are `ragged`, a column lives from its first value to its last.
pub fn scan(matrix: Matrix, ragged: bool, runner: &Runner) -> Result<Scanned> {
    Ok(scan_then(matrix, ragged, 0, runner, |_, _, _| Ok(()))?.0)
}

/// Also hands `more` each tile's columns, its returns less the baseline, and their moments.
pub(super) fn scan_then<Answer: Send>(
    matrix: Matrix,
    ragged: bool,
    more_nanoseconds_per_row: usize,
    runner: &Runner,
    more: impl Fn(&[usize], &mut [Row], &[Moments; LANES]) -> Result<Answer> + Sync,
) -> Result<(Scanned, Vec<Answer>)> {
    runner.announce("Checking the returns", 0, 1);
    let (columns, periods): (Vec<usize>, usize) = ((0..matrix.candidates).collect(), matrix.periods);
    let nanoseconds = (more_nanoseconds_per_row + if matrix.baseline.is_some() { 7 } else { 4 }) * periods;
    let tiles = matrix.raw().map_tiles(&columns, nanoseconds, runner, |columns, tile| {
        let lives =
            if ragged { dispatch!(runner.level, simd => Lives::found_in(simd, tile)) } else { Lives::whole(periods) };
        let (raw, mut spare) = (of_tile(tile, None, &lives, runner), None);
        let levels = matrix.baseline.map(|it| it.tile(runner, columns, 0..periods, &mut spare)).transpose()?;
        let excess = levels.map(|levels| Box::new(of_tile(tile, Some(levels), &lives, runner)));
        let answer = more(columns, tile, excess.as_deref().unwrap_or(&raw))?;
        Ok((Box::new(raw), excess, answer))
    })?;
    let (mut raw, mut excess, mut answers) = (Vec::with_capacity(matrix.candidates), Vec::new(), Vec::new());
    for (own_raw, own_excess, answer) in tiles {
        let count = LANES.min(matrix.candidates - raw.len());
        raw.extend(&own_raw[..count]);
        excess.extend(own_excess.iter().flat_map(|it| &it[..count]));
        answers.push(answer);
    }
    Ok((Scanned { raw, excess: matrix.baseline.map(|_| excess) }, answers))
}

/// Takes the baseline, if there is one, off the tile.
pub(super) fn of_tile(
    tile: &mut [Row],
    baseline: Option<SeriesTile>,
    lives: &Lives,
    runner: &Runner,
) -> [Moments; LANES] {
    if lives.are_whole(tile.len()) {
        dispatch!(runner.level, simd => scan_tile::<_, false>(simd, tile, baseline, lives))
    } else {
        dispatch!(runner.level, simd => scan_tile::<_, true>(simd, tile, baseline, lives))
    }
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
    fn include<const RAGGED: bool>(&mut self, simd: S, values: f64x8<S>, period: usize, lives: &Lives) {
        let (low, high) = (values.min(self.low), values.max(self.high));
        self.low = if RAGGED { lives.choose(simd, period, low, self.low) } else { low };
        self.high = if RAGGED { lives.choose(simd, period, high, self.high) } else { high };
    }

    fn size(&self, lane: usize) -> f64 {
        self.low[lane].abs().max(self.high[lane].abs())
    }

    fn range(&self, lane: usize) -> f64 {
        self.high[lane] - self.low[lane]
    }
}

#[inline(always)]
fn in_life<S: Simd, const RAGGED: bool>(simd: S, values: f64x8<S>, period: usize, lives: &Lives) -> f64x8<S> {
    if RAGGED { lives.or_zero(simd, period, values) } else { values }
}

#[inline(always)]
fn scan_tile<S: Simd, const RAGGED: bool>(
    simd: S,
    tile: &mut [Row],
    baseline: Option<SeriesTile>,
    lives: &Lives,
) -> [Moments; LANES] {
    let zero = f64x8::splat(simd, 0.0);
    let (mut raw, mut excess) = (Extent::empty(simd), Extent::empty(simd));
    // A true mask is −1, so subtracting it counts.
    let [mut trading, mut differing, mut gaining, mut losing] = [i64x8::splat(simd, 0); 4];
    if let Some(baseline) = baseline {
        for (period, row) in tile.iter_mut().enumerate() {
            let (value, level) = (row.load(simd), baseline.at(simd, period, 0));
            raw.include::<RAGGED>(simd, value, period, lives);
            trading -= in_life::<S, RAGGED>(simd, value, period, lives).simd_ne(zero).to_vector();
            differing -= (value - level).abs().simd_gt(value.abs() * ROUNDING).to_vector();
            row.store(value - level);
        }
    }
    let (mut sum, mut fingerprint) = (zero, zero);
    let mut block_sums = [zero; USUAL_BLOCKS];
    for (block, block_sum) in block_sums.iter_mut().enumerate() {
        let rows = block_rows(block, USUAL_BLOCKS, tile.len());
        for (row, period) in tile[rows.clone()].iter().zip(rows) {
            let value = in_life::<S, RAGGED>(simd, row.load(simd), period, lives);
            excess.include::<RAGGED>(simd, value, period, lives);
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
    let (rough_mean, scale) = (sum / lives.periods(simd), f64x8::splat(simd, 1.0) / (excess.high - excess.low));
    let (powers, products) = central_sums::<S, RAGGED>(simd, tile, rough_mean, scale, lives);

    // Borrowed instead of moved, the sums would be kept in memory throughout the loops above.
    std::array::from_fn(move |lane| {
        let life = lives.rows(lane);
        let count = life.len() as f64;
        // `shift` is what rounding left of the mean.
        let [shift, second, third, fourth] = powers.map(|power| power[lane] / count);
        let m2 = second - shift * shift;
        let m3 = third - shift * (3.0 * second - 2.0 * shift * shift);
        let m4 = fourth - shift * (4.0 * third - shift * (6.0 * second - 3.0 * shift * shift));
        let size = raw.size(lane).max(excess.size(lane));
        // A sum can also overflow, so the cells have the last word.
        let finite = sum[lane].is_finite() || tile[life.clone()].iter().all(|row| row.0[lane].is_finite());
        let flat = raw.range(lane) <= ROUNDING * raw.size(lane) || excess.range(lane) <= ROUNDING * size;
        let varies = excess.range(lane) > 0.0;
        let mean = if varies { rough_mean[lane] + shift * excess.range(lane) } else { excess.low[lane] };
        let standard_deviation = if varies { (m2 * count / (count - 1.0)).sqrt() * excess.range(lane) } else { 0.0 };
        // Processors differ in the NaN that they make, and a caller may compare these bits.
        let known = |value: f64| if finite && !value.is_nan() { value } else { f64::NAN };
        Moments {
            finite,
            constant: finite && (flat || (RAGGED && life.len() < MIN_PERIODS)),
            first_row: life.start,
            periods: life.len(),
            inflation: 1.0,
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
fn central_sums<S: Simd, const RAGGED: bool>(
    simd: S,
    tile: &[Row],
    rough_mean: f64x8<S>,
    scale: f64x8<S>,
    lives: &Lives,
) -> ([f64x8<S>; 4], f64x8<S>) {
    simd.vectorize(
        #[inline(always)]
        move || {
            let zero = f64x8::splat(simd, 0.0);
            let (mut powers, mut products, mut previous) = ([zero; 4], zero, zero);
            for (period, row) in tile.iter().enumerate() {
                let deviation = in_life::<S, RAGGED>(simd, (row.load(simd) - rough_mean) * scale, period, lives);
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
