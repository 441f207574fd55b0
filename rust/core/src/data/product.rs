//! The product of each pair of vectors, as a condensed upper triangle. It is one kernel for every kind of number.

use std::ops::{AddAssign, Range};

use fearless_simd::{SimdElement, SimdFloatElement, dispatch, prelude::*};

use crate::data::matrix::Buffer;
use crate::runtime::error::Result;
use crate::runtime::memory::zeroed;
use crate::runtime::parallel::Runner;
use crate::runtime::simd::prefetch;

/// Each product is summed over this many rows at a time. The number fixes the rounding, so it is never tuned.
pub const ROWS_PER_SUM: usize = 512;
/// The vectors are packed this much at a time, and never held whole.
const SLAB_BYTES: usize = 2 << 20;
/// A slab of one sum that is no larger stays in a core's own cache. The shares of this many are held at a time.
const OWN_SLAB_BYTES: usize = 600_000;
const SUMS_AT_ONCE: usize = 64;
const CACHE_LINE_BYTES: usize = 64;
/// Every shape of the inner kernel divides this.
const PANEL_BYTES: usize = 3 * CACHE_LINE_BYTES;
pub const COLUMNS_PER_PANEL: usize = PANEL_BYTES / size_of::<f32>();

/// What a panel holds for one vector in one row.
pub trait Word: SimdElement + bytemuck::Zeroable + Send + Sync {
    type Vector<S: Simd>: SimdBase<S, Element = Self>;
    type Sum: Precision;
    /// A sum is taken in parts of this many rows, which keeps its rounding errors small.
    const ROWS_PER_PART: usize;
    /// Whether a part's first row holds scales for the rest.
    const HAS_SCALES: bool = false;

    fn multiply_add<S: Simd>(one: Self::Vector<S>, other: Self::Vector<S>, part: Self::Vector<S>) -> Self::Vector<S>;
    fn add_part<S: Simd>(part: Self::Vector<S>, scales: [Self::Vector<S>; 2], sum: Sums<Self, S>) -> Sums<Self, S>;
}

pub type Sums<W, S> = <<W as Word>::Sum as SimdFloatElement>::Native<S>;

pub trait Precision: SimdFloatElement + bytemuck::Zeroable + PartialOrd + Into<f64> + AddAssign + Send + Sync {
    const TERMS_PER_PART: usize;

    fn from_double(value: f64) -> Self;
}

impl Precision for f32 {
    const TERMS_PER_PART: usize = 64;

    #[inline(always)]
    fn from_double(value: f64) -> Self {
        value as f32
    }
}

impl Precision for f64 {
    const TERMS_PER_PART: usize = ROWS_PER_SUM;

    #[inline(always)]
    fn from_double(value: f64) -> Self {
        value
    }
}

impl<E: Precision> Word for E {
    type Vector<S: Simd> = E::Native<S>;
    type Sum = E;
    const ROWS_PER_PART: usize = E::TERMS_PER_PART;

    #[inline(always)]
    fn multiply_add<S: Simd>(one: E::Native<S>, other: E::Native<S>, part: E::Native<S>) -> E::Native<S> {
        one.mul_add_precise(other, part)
    }

    #[inline(always)]
    fn add_part<S: Simd>(part: E::Native<S>, _: [E::Native<S>; 2], sum: E::Native<S>) -> E::Native<S> {
        part + sum
    }
}

/// Two 16-bit whole numbers, which multiply twice as fast as floats. A part's scales are the bits of an `f32`.
impl Word for i32 {
    type Vector<S: Simd> = S::i32s;
    type Sum = f32;
    const ROWS_PER_PART: usize = 64;
    const HAS_SCALES: bool = true;

    #[inline(always)]
    fn multiply_add<S: Simd>(one: S::i32s, other: S::i32s, part: S::i32s) -> S::i32s {
        part + one.bitcast::<S::i16s>().pairwise_dot_product(other.bitcast::<S::i16s>())
    }

    #[inline(always)]
    fn add_part<S: Simd>(part: S::i32s, [one, other]: [S::i32s; 2], sum: S::f32s) -> S::f32s {
        (S::f32s::float_from(part) * one.bitcast::<S::f32s>()).mul_add_precise(other.bitcast::<S::f32s>(), sum)
    }
}

/// Some rows of the vectors, in panels of a few vectors, each stored row by row.
struct Slab<'a, W> {
    panels: &'a [W],
    rows: usize,
    count: usize,
    is_first: bool,
}

/// Where the pairs of `row` with each later one start, in the condensed upper triangle of `count` items.
#[inline(always)]
pub fn row_start(row: usize, count: usize) -> usize {
    row * (2 * count - row - 1) / 2
}

/// The pairs of each of the first `items` with the later ones, in stretches of `length` items.
pub fn stretches_of<E>(
    mut triangle: &mut [E],
    items: usize,
    count: usize,
    length: usize,
) -> Vec<(Range<usize>, &mut [E])> {
    let stretch = |own: Range<usize>| {
        let cells = row_start(own.end, count) - row_start(own.start, count);
        (own, triangle.split_off_mut(..cells).unwrap_or_default())
    };
    stretches(items, length).map(stretch).collect()
}

/// For `vectors` of one length.
pub fn products<E: Precision>(vectors: &[&[E]], runner: &Runner) -> Result<Vec<E>> {
    let pack_panel = |items: Range<usize>, rows: Range<usize>, panel: &mut [E], _: &mut Buffer| {
        let width = panel.len() / rows.len();
        for (place, vector) in vectors[items].iter().enumerate() {
            panel.chunks_exact_mut(width).zip(&vector[rows.clone()]).for_each(|(row, &value)| row[place] = value);
        }
        Ok(())
    };
    multiply(vectors.len(), vectors.len(), vectors[0].len(), pack_panel, runner)
}

/// The pairs of the first `items` of `count` vectors. `pack_panel` writes some rows of some vectors into a panel, and may
/// use the buffer.
pub fn multiply<W: Word>(
    count: usize,
    items: usize,
    rows: usize,
    pack_panel: impl Fn(Range<usize>, Range<usize>, &mut [W], &mut Buffer) -> Result<()> + Sync,
    runner: &Runner,
) -> Result<Vec<W::Sum>> {
    let sum_bytes = size_of::<W>() * padded::<W>(count) * ROWS_PER_SUM;
    let mut products = zeroed::<W::Sum>(row_start(items, count), "Correlating")?;
    if sum_bytes <= OWN_SLAB_BYTES && rows > 2 * ROWS_PER_SUM {
        // Each thread takes whole sums, so no panel has to pass between them.
        let sums = Vec::from_iter(stretches(rows, ROWS_PER_SUM));
        for (round, some) in sums.chunks(SUMS_AT_ONCE).enumerate() {
            runner.announce("Correlating", round, sums.len().div_ceil(SUMS_AT_ONCE));
            let shares = runner.map(some.iter(), count * some.len() * ROWS_PER_SUM, |storage, rows| {
                let mut share = vec![W::Sum::default(); products.len()];
                Slab::pack(count, rows.clone(), storage, &pack_panel, runner)?.add_to(&mut share, items, runner)?;
                Ok(share)
            })?;
            for share in shares {
                products.iter_mut().zip(share).for_each(|(product, share)| *product += share);
            }
        }
        return Ok(products);
    }
    let (slab_rows, mut storage) = (ROWS_PER_SUM * (SLAB_BYTES / sum_bytes).max(1), Vec::new());
    for (round, own) in stretches(rows, slab_rows).enumerate() {
        runner.announce("Correlating", 2 * round, 2 * rows.div_ceil(slab_rows));
        let slab = Slab::pack(count, own, &mut storage, &pack_panel, runner)?;
        runner.announce("Correlating", 2 * round + 1, 2 * rows.div_ceil(slab_rows));
        slab.add_to(&mut products, items, runner)?;
    }
    Ok(products)
}

fn stretches(total: usize, length: usize) -> impl Iterator<Item = Range<usize>> {
    (0..total).step_by(length).map(move |first| first..total.min(first + length))
}

fn padded<W>(count: usize) -> usize {
    count.next_multiple_of(PANEL_BYTES / size_of::<W>())
}

impl<'a, W: Word> Slab<'a, W> {
    fn pack(
        count: usize,
        rows: Range<usize>,
        storage: &'a mut Vec<W>,
        pack_panel: &(impl Fn(Range<usize>, Range<usize>, &mut [W], &mut Buffer) -> Result<()> + Sync),
        runner: &Runner,
    ) -> Result<Self> {
        let (width, length) = (PANEL_BYTES / size_of::<W>(), padded::<W>(count) * rows.len());
        if storage.len() < length + CACHE_LINE_BYTES {
            *storage = zeroed(length + CACHE_LINE_BYTES, "Correlating")?;
        }
        let aligned = storage.as_ptr().align_offset(CACHE_LINE_BYTES).min(CACHE_LINE_BYTES);
        let panels = &mut storage[aligned..][..length];
        let tasks = (0..count).step_by(width).zip(panels.chunks_mut(width * rows.len()));
        runner.map(tasks, length / 2, |buffer, (first, panel)| {
            pack_panel(first..count.min(first + width), rows.clone(), panel, buffer)
        })?;
        Ok(Self { panels, rows: rows.len(), count, is_first: rows.start == 0 })
    }

    fn add_to(&self, products: &mut [W::Sum], items: usize, runner: &Runner) -> Result<()> {
        let tasks = stretches_of(products, items, self.count, if self.count < 400 { 24 } else { 48 });
        runner.map(tasks.into_iter(), self.panels.len() * items / 100, |(), (items, products)| {
            dispatch!(runner.level, simd => add_slab(simd, self, items, products));
            Ok(())
        })?;
        Ok(())
    }
}

/// Adds the slab's share of the products of `items` with every later vector.
#[inline(always)]
fn add_slab<S: Simd, W: Word>(simd: S, slab: &Slab<W>, items: Range<usize>, products: &mut [W::Sum]) {
    // As many sums as the registers hold: 24 of 32 with AVX-512, and 12 of 16 without.
    if S::f64s::LEN == 8 {
        add_slab_by::<S, W, 8, 3>(simd, slab, items, products);
    } else {
        add_slab_by::<S, W, 6, 2>(simd, slab, items, products);
    }
}

#[inline(always)]
fn add_slab_by<S: Simd, W: Word, const HEIGHT: usize, const VECTORS: usize>(
    simd: S,
    slab: &Slab<W>,
    items: Range<usize>,
    products: &mut [W::Sum],
) {
    let (width, lanes) = (PANEL_BYTES / size_of::<W>(), W::Vector::<S>::LEN);
    let (span, origin) = (VECTORS * lanes, row_start(items.start, slab.count));
    let place_of = |item: usize, other: usize| (row_start(item, slab.count) - origin + other).wrapping_sub(item + 1);
    for first_row in (0..slab.rows).step_by(ROWS_PER_SUM) {
        let length = ROWS_PER_SUM.min(slab.rows - first_row);
        let panel_of = |item: usize| {
            (&slab.panels[(item / width * slab.rows + first_row) * width..][..length * width], item % width)
        };
        for start in (items.start / span * span..slab.count).step_by(span) {
            let end = slab.count.min(start + span);
            // A large slab is in no cache, so each block fetches its share of the next panel.
            let (next, tops) = (panel_of((start + width).min(slab.count - 1)).0, items.len().div_ceil(HEIGHT));
            let mut shares = next.chunks(next.len().div_ceil(tops * width / span)).skip(start % width / span * tops);
            for top in (items.start..items.end.min(end - 1)).step_by(HEIGHT) {
                let coming = shares.next().unwrap_or_default();
                (top..top + HEIGHT).for_each(|item| prefetch(products, place_of(item.min(items.end - 1), end)));
                // Beside the diagonal and the last vector, a narrower block will do.
                let left = start.max(top / lanes * lanes);
                let sums = match (end - left).div_ceil(lanes) {
                    1 => block::<S, W, HEIGHT, 1>(simd, panel_of(top), panel_of(left), coming),
                    2 => block::<S, W, HEIGHT, 2>(simd, panel_of(top), panel_of(left), coming),
                    _ => block::<S, W, HEIGHT, VECTORS>(simd, panel_of(top), panel_of(left), coming),
                };
                for (item, sums) in (top..items.end.min(end - 1)).zip(&sums) {
                    let from = left.max(item + 1);
                    let targets = &mut products[place_of(item, from)..];
                    let sums = &sums[from - left..end - left];
                    if slab.is_first && first_row == 0 {
                        // Reading fresh memory before writing it would fault each page twice.
                        targets[..sums.len()].copy_from_slice(sums);
                    } else {
                        targets.iter_mut().zip(sums).for_each(|(target, &sum)| *target += sum);
                    }
                }
            }
        }
    }
}

/// The products of a few vectors from a place in one panel with a few registers of them from a place in another.
#[inline(always)]
fn block<S: Simd, W: Word, const HEIGHT: usize, const VECTORS: usize>(
    simd: S,
    (downs, top): (&[W], usize),
    (acrosses, left): (&[W], usize),
    coming: &[W],
) -> [[W::Sum; COLUMNS_PER_PANEL]; HEIGHT] {
    let (width, lanes) = (PANEL_BYTES / size_of::<W>(), W::Vector::<S>::LEN);
    // The clamps change nothing, but let the compiler drop the bounds checks from the inner loop.
    let (top, left) = (top.min(width - HEIGHT), left.min(width - VECTORS * lanes));
    let (zero, skipped) = (W::Vector::<S>::splat(simd, W::default()), usize::from(W::HAS_SCALES) * width);
    let mut sums = [[W::Sum::default(); COLUMNS_PER_PANEL]; HEIGHT];
    let mut lines = (0..coming.len()).step_by(CACHE_LINE_BYTES / size_of::<W>());
    let lines_per_part = lines.len().div_ceil(ROWS_PER_SUM / W::ROWS_PER_PART);
    for (downs, acrosses) in downs.chunks(W::ROWS_PER_PART * width).zip(acrosses.chunks(W::ROWS_PER_PART * width)) {
        lines.by_ref().take(lines_per_part).for_each(|at| prefetch(coming, at));
        let mut parts = [[zero; VECTORS]; HEIGHT];
        for (down, across) in downs[skipped..].chunks_exact(width).zip(acrosses[skipped..].chunks_exact(width)) {
            let mut loaded = [zero; VECTORS];
            for (vector, values) in loaded.iter_mut().zip(across[left..][..VECTORS * lanes].chunks_exact(lanes)) {
                *vector = SimdBase::from_slice(simd, values);
            }
            for (parts, &value) in parts.iter_mut().zip(&down[top..top + HEIGHT]) {
                let value = W::Vector::<S>::splat(simd, value);
                for (part, across) in parts.iter_mut().zip(loaded) {
                    *part = W::multiply_add::<S>(value, across, *part);
                }
            }
        }
        let (down, across) = (&downs[..width], &acrosses[..width]);
        for ((parts, sums), &scale) in parts.into_iter().zip(&mut sums).zip(&down[top..top + HEIGHT]) {
            for (vector, part) in parts.into_iter().enumerate() {
                let (target, scales) =
                    (&mut sums[vector * lanes..][..lanes], &across[left + vector * lanes..][..lanes]);
                let scales = [SimdBase::splat(simd, scale), SimdBase::from_slice(simd, scales)];
                W::add_part::<S>(part, scales, SimdBase::from_slice(simd, target)).store_slice(target);
            }
        }
    }
    sums
}
