//! How close each pair of candidates is, to within a proven error, by the quickest product that is near enough.
//!
//! For many candidates the returns are rounded to 16 bits. That moves each normalised column by a known length, and so
//! the Euclidean distance √(2 − 2ρ) by at most two such lengths. Close pairs, whose order matters most, lose least.

use std::ops::Range;
use std::sync::Mutex;

use fearless_simd::{dispatch, f64x8, prelude::*};

use super::ROUNDER;
use crate::data::correlation;
use crate::data::evidence::Evidence;
use crate::data::matrix::{Buffer, LANES, Row};
use crate::data::product::{COLUMNS_PER_PANEL, ROWS_PER_SUM, Word, multiply, stretches_of};
use crate::runtime::error::Result;
use crate::runtime::parallel::Runner;

/// With fewer candidates than this times the root of the periods, the close calls that 16 bits leave open cost more than
/// the quicker product saves. More periods bring a family's correlations closer together.
const MIN_FOR_16_BITS_PER_ROOT: usize = 4;
/// With this many, the quicker product is worth trying at any length.
const ALWAYS_16_BITS: usize = 900;
/// This few columns fill one panel of the exact product, which then costs no more than a single-precision one.
const FEW: usize = 24;
const PERIODS_PER_PART: usize = 2 * (i32::ROWS_PER_PART - 1);
/// The longest that a part may be: just under √2³¹, so that no product of two overflows once they are rounded.
const MAX_LENGTH: f64 = 46_300.0;
const MAX_VALUE: f64 = 32_767.0 - 1.0;
/// A part that is all zeros still has a scale, and two such multiply without underflow.
const MIN_SCALE: f64 = 1e-18;
/// This is added to each squared distance, since near zero a root would magnify the rounding of the sums without limit.
const FLOOR: f64 = 1.0 / 2048.0;

/// More is nearer, and each value may be off by `error`.
pub struct Rough {
    /// The condensed upper triangle.
    pub closeness: Vec<f32>,
    pub error: f64,
    /// The closeness at the threshold.
    pub limit: f64,
}

/// How finely the whole product is taken. Each costs about twice the one before, and leaves far fewer close calls.
#[derive(Clone, Copy, PartialEq)]
pub enum Grain {
    SixteenBits,
    Single,
    Double,
}

impl Grain {
    pub fn to_start_with(candidates: usize, periods: usize) -> Self {
        match candidates {
            ..=FEW => Self::Double,
            _ if candidates < ALWAYS_16_BITS.min(MIN_FOR_16_BITS_PER_ROOT * periods.isqrt()) => Self::Single,
            _ => Self::SixteenBits,
        }
    }

    pub fn finer(self, candidates: usize) -> Self {
        if self == Self::SixteenBits && candidates > FEW { Self::Single } else { Self::Double }
    }
}

pub fn in_single_precision(
    evidence: &Evidence,
    columns: &[usize],
    distance_threshold: f64,
    runner: &Runner,
) -> Result<Rough> {
    Ok(Rough {
        closeness: correlation::condensed(evidence, columns, runner)?,
        error: correlation::single_precision_error(evidence.periods()),
        limit: 1.0 - distance_threshold,
    })
}

/// Sums of squares, for a tile of columns.
#[derive(Clone, Copy, Default)]
struct Squares {
    exact: [f64; LANES],
    rounded: [f64; LANES],
    lost: [f64; LANES],
}

pub fn in_16_bits(evidence: &Evidence, columns: &[usize], distance_threshold: f64, runner: &Runner) -> Result<Rough> {
    let (count, periods) = (columns.len(), evidence.periods());
    let rows = periods.div_ceil(2) + periods.div_ceil(PERIODS_PER_PART);
    let squares = Vec::from_iter(columns.chunks(LANES).map(|_| Mutex::new(Squares::default())));
    let pack_panel = |items: Range<usize>, rows: Range<usize>, panel: &mut [i32], buffer: &mut Buffer| {
        let (columns, squares) = (&columns[items.clone()], &squares[items.start / LANES..]);
        for (part, number) in
            panel.chunks_mut(COLUMNS_PER_PANEL * i32::ROWS_PER_PART).zip(rows.start / i32::ROWS_PER_PART..)
        {
            let own = number * PERIODS_PER_PART..periods.min((number + 1) * PERIODS_PER_PART);
            let tiles = evidence.matrix.read(runner, columns, own.clone(), buffer)?;
            for (at, (columns, tile)) in columns.chunks(LANES).zip(tiles.chunks_mut(own.len())).enumerate() {
                evidence.normalise(runner.level, columns, tile);
                let squares = &mut *squares[at].lock().unwrap();
                dispatch!(runner.level, simd => round(simd, tile, &mut part[at * LANES..], squares));
            }
        }
        Ok(())
    };
    let mut closeness = multiply(count, count, rows, pack_panel, runner)?;

    let squares = Vec::from_iter(squares.into_iter().map(|it| it.into_inner().unwrap()));
    let rounded = Vec::from_iter(squares.iter().flat_map(|it| it.rounded).take(count).map(|it| it as f32));
    runner.announce("Clustering", 0, 1);
    runner.map(
        stretches_of(&mut closeness, count, count, COLUMNS_PER_PANEL).into_iter(),
        count * count / 4,
        |(), (items, mut rest)| {
            for item in items {
                let (own, products) = (rounded[item], rest.split_off_mut(..count - item - 1).unwrap_or_default());
                dispatch!(runner.level, _ => for (value, other) in products.iter_mut().zip(&rounded[item + 1..]) {
                    *value = -((own + other - 2.0 * *value).abs() + FLOOR as f32).sqrt();
                });
            }
            Ok(())
        },
    )?;
    Ok(Rough { closeness, error: error(&squares, rows), limit: -(2.0 * distance_threshold + FLOOR).sqrt() })
}

/// The most that a closeness can be off.
///
/// If two columns lost ε between them, a squared distance D² is off by at most 2εD + η, where η is ε² and the roundings.
/// By Cauchy–Schwarz that is at most 2E√(D² + floor), with E² = ε² + η²/(4·floor). So the root is off by little over E.
fn error(squares: &[Squares], rows: usize) -> f64 {
    // Two as a part is scaled, one as each part and each sum is added, and a few after the product.
    let roundings = 2 + ROWS_PER_SUM / i32::ROWS_PER_PART + rows.div_ceil(ROWS_PER_SUM) + 8;
    let lost = 2.0 * squares.iter().flat_map(|it| it.lost).fold(0.0, f64::max).sqrt();
    let off_unit = squares.iter().flat_map(|it| it.exact).map(|it| (it - 1.0).abs()).fold(0.0, f64::max);
    let in_square = lost * lost + roundings as f64 * f64::from(f32::EPSILON) + 2.0 * off_unit;
    let in_root = (lost * lost + in_square * in_square / (4.0 * FLOOR)).sqrt();
    in_root * (1.0 + 2.0 * in_root / FLOOR.sqrt()) + 4.0 * f64::from(f32::EPSILON)
}

/// Writes a tile into the first lanes of a part's rows: its scales, and then two periods to a row.
#[inline(always)]
fn round<S: Simd>(simd: S, tile: &[Row], part: &mut [i32], squares: &mut Squares) {
    let zero = f64x8::splat(simd, 0.0);
    let (mut exact, mut largest) = (zero, zero);
    for row in tile {
        let value = row.load(simd);
        (exact, largest) = (exact + value * value, largest.max(value.abs()));
    }
    let scales = (exact.sqrt() / MAX_LENGTH).max(largest / MAX_VALUE).max(MIN_SCALE).to_array().map(|it| it as f32);
    let scale = f64x8::load_array(simd, scales.map(f64::from));
    let (per_unit, mut rounded, mut lost) = (f64x8::splat(simd, 1.0) / scale, zero, zero);
    part[..LANES].copy_from_slice(&scales.map(|it| it.to_bits() as i32));
    for (rows, target) in tile.chunks(2).zip(part[COLUMNS_PER_PANEL..].chunks_mut(COLUMNS_PER_PANEL)) {
        let values = [rows[0].load(simd), rows.get(1).map_or(zero, |it| it.load(simd))];
        let shifted = [values[0] * per_unit + ROUNDER, values[1] * per_unit + ROUNDER];
        for (value, shifted) in values.into_iter().zip(shifted) {
            let kept = (shifted - ROUNDER) * scale;
            (rounded, lost) = (rounded + kept * kept, lost + (value - kept) * (value - kept));
        }
        // The whole number is in the lowest bits.
        let (low, high) = (shifted[0].to_array(), shifted[1].to_array());
        for ((target, low), high) in target[..LANES].iter_mut().zip(low).zip(high) {
            *target = ((low.to_bits() & 0xffff) | (high.to_bits() << 16)) as i32;
        }
    }
    for (total, own) in [(&mut squares.exact, exact), (&mut squares.rounded, rounded), (&mut squares.lost, lost)] {
        (f64x8::load_array_ref(simd, total) + own).store_array(total);
    }
}

#[cfg(test)]
mod tests {
    use rand_chacha::ChaCha8Rng;
    use rand_chacha::rand_core::{Rng, SeedableRng};

    use super::*;
    use crate::data::matrix::{Lines, Matrix};
    use crate::data::moments;
    use crate::runtime::parallel::unwatched;

    /// Near copies, mirror images, lone spikes and steps: the shortest distances, and the largest sums and values.
    fn awkward_column(kind: usize, market: &[f64], random: &mut ChaCha8Rng) -> Vec<f64> {
        let (spike, blur) = (random.next_u32() as usize % market.len(), 0.1f64.powi(kind as i32 / 6));
        let value = |(period, &market): (usize, &f64)| {
            let own = f64::from(random.next_u32() as i32) / 2e9;
            match kind % 6 {
                0 => market + blur * own,
                1 => blur * own - market,
                2 => f64::from(period == spike),
                3 => f64::from(period <= spike / 2),
                4 => market.signum() + 1e4,
                _ => own.powi(15),
            }
        };
        market.iter().enumerate().map(value).collect()
    }

    #[test]
    fn every_closeness_is_within_the_error() {
        let (mut random, runner) = (ChaCha8Rng::seed_from_u64(0), unwatched(2));
        for periods in [4, 37, 126, 127, 1008, 1009, 3001] {
            let market = Vec::from_iter((0..periods).map(|period| libm::sin(f64::from(period * period + 2))));
            let values = Vec::from_iter((0..53).map(|kind| awkward_column(kind, &market, &mut random)));
            let lines = Lines::Candidates(values.iter().map(Vec::as_slice).collect());
            let scanned = moments::scan(Matrix::new(&lines, None), false, &runner).unwrap().raw;
            let evidence = Evidence::new(Matrix::new(&lines, None), &scanned).unwrap();
            let rough = in_16_bits(&evidence, &evidence.evaluated, 0.5, &runner).unwrap();
            let exact = correlation::condensed::<f64>(&evidence, &evidence.evaluated, &runner).unwrap();
            let off = |(&seeming, exact): (&f32, f64)| (f64::from(seeming) + (2.0 - 2.0 * exact + FLOOR).sqrt()).abs();
            assert!(rough.closeness.iter().zip(exact).map(off).all(|it| it <= rough.error), "{periods} periods");
            assert!(rough.error < 6e-4, "{} at {periods} periods", rough.error);
        }
    }
}
