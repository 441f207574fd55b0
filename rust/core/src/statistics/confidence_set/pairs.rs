//! The resampled errors of every pair of candidates. Nothing is stored for a pair, so memory grows only with their number.

use std::ops::Range;

use fearless_simd::{dispatch, f32x16, prelude::*};

use super::RESOLUTION;
use crate::runtime::error::Result;
use crate::runtime::memory::zeroed;
use crate::runtime::parallel::Runner;

const WIDTH: usize = 16;
/// Earlier candidates that share each load of a later one's errors, and stay in the first-level cache.
const ABREAST: usize = 4;
/// Later candidates whose errors and ranges stay in the second-level cache while the earlier ones go by.
const PER_TASK: usize = 16;

/// Sixteen resamples, on one cache line.
type Line = [f32; WIDTH];

/// Candidates by resamples. Each candidate's are padded with zeros, which add nothing to a sum of squares or a range.
pub struct Errors {
    storage: Vec<f32>,
    aligned: usize,
    count: usize,
    resamples: usize,
}

impl Errors {
    pub fn zeroed(count: usize, resamples: usize) -> Result<Self> {
        let storage = zeroed::<f32>(count * resamples.next_multiple_of(WIDTH) + WIDTH, "The confidence set")?;
        Ok(Self { aligned: storage.as_ptr().align_offset(size_of::<Line>()).min(WIDTH), storage, count, resamples })
    }

    pub fn stride(&self) -> usize {
        self.resamples.next_multiple_of(WIDTH)
    }

    pub fn values_mut(&mut self) -> &mut [f32] {
        let length = self.count * self.stride();
        &mut self.storage[self.aligned..][..length]
    }

    #[inline(always)]
    fn of(&self, place: usize) -> &[Line] {
        self.storage[self.aligned + place * self.stride()..][..self.stride()].as_chunks().0
    }

    /// For each candidate in `order`, the most standard errors in its `gap` to any earlier one, and at least 0.
    pub fn shortfalls(
        &self,
        order: &[usize],
        gap: impl Fn(usize, usize) -> f64 + Sync,
        runner: &Runner,
    ) -> Result<Vec<f64>> {
        runner.announce("Comparing the candidates", 0, 2);
        let parts = runner.map(self.tasks(), self.nanoseconds(), |(), later| {
            let mut shortfalls = vec![0.0f64; later.len()];
            dispatch!(runner.level, simd => {
                self.for_each_pair(simd, order, later.clone(), runner, #[inline(always)] |at, earlier, weights| {
                    for (better, weight) in earlier.into_iter().zip(weights) {
                        let most = &mut shortfalls[at - later.start];
                        *most = most.max(gap(better, order[at]) * f64::from(weight));
                    }
                })
            })?;
            Ok(shortfalls)
        })?;
        Ok(parts.into_iter().rev().flatten().collect())
    }

    /// For each candidate in `order`, the resamples in which some pair among it and the earlier ones reaches its `bar`.
    pub fn ranges_reaching(&self, order: &[usize], bars: &[f32], runner: &Runner) -> Result<Vec<usize>> {
        runner.announce("Comparing the candidates", 1, 2);
        let mut ranges = Self::zeroed(self.count, self.resamples)?;
        let lines = self.stride() / WIDTH;
        let targets = ranges.values_mut().as_chunks_mut::<WIDTH>().0.chunks_mut(PER_TASK * lines).rev();
        runner.map(self.tasks().zip(targets), 2 * self.nanoseconds(), |(), (later, ranges)| {
            dispatch!(runner.level, simd => {
                self.for_each_pair(simd, order, later.clone(), runner, #[inline(always)] |at, earlier, weights| {
                    let ranges = &mut ranges[(at - later.start) * lines..][..lines];
                    widen(simd, ranges, self.of(order[at]), earlier.map(|place| self.of(place)), weights);
                })
            })
        })?;
        let mut widest = vec![0.0f32; self.resamples];
        let reaching = |(at, &bar): (usize, &f32)| {
            dispatch!(runner.level, _ => {
                let mut count = 0u32;
                for (widest, &range) in widest.iter_mut().zip(ranges.of(at).as_flattened()) {
                    *widest = if range > *widest { range } else { *widest };
                    count += u32::from(*widest >= bar);
                }
                count as usize
            })
        };
        Ok(bars.iter().enumerate().map(reaching).collect())
    }

    /// The longest first.
    fn tasks(&self) -> impl ExactSizeIterator<Item = Range<usize>> + Send {
        (0..self.count).step_by(PER_TASK).rev().map(|first| first..self.count.min(first + PER_TASK))
    }

    fn nanoseconds(&self) -> usize {
        self.count * self.count * self.resamples / 100
    }

    /// Hands `visit` a position in `order`, some earlier candidates, and one over the standard error of each pair.
    ///
    /// The candidate itself makes up a short group, as a pair that never differs.
    #[inline(always)]
    fn for_each_pair<S: Simd>(
        &self,
        simd: S,
        order: &[usize],
        later: Range<usize>,
        runner: &Runner,
        mut visit: impl FnMut(usize, [usize; ABREAST], [f32; ABREAST]),
    ) -> Result<()> {
        const GROUPS_PER_CHECKPOINT: usize = 16;
        for first in (0..later.end).step_by(ABREAST) {
            if first % (ABREAST * GROUPS_PER_CHECKPOINT) == 0 {
                runner.checkpoint()?;
            }
            for at in later.start.max(first + 1)..later.end {
                let earlier: [usize; ABREAST] = std::array::from_fn(|offset| order[(first + offset).min(at)]);
                let squares = squared_differences(simd, self.of(order[at]), earlier.map(|place| self.of(place)));
                let floor = (RESOLUTION * RESOLUTION) as f32;
                visit(at, earlier, squares.map(|squares| 1.0 / (squares / self.resamples as f32 + floor).sqrt()));
            }
        }
        Ok(())
    }
}

/// Differences are taken first, so that near copies lose no digits.
#[inline(always)]
fn squared_differences<S: Simd>(simd: S, own: &[Line], others: [&[Line]; ABREAST]) -> [f32; ABREAST] {
    let ([a, b, c, d], mut sums) = (others, [f32x16::splat(simd, 0.0); ABREAST]);
    for ((((own, a), b), c), d) in own.iter().zip(a).zip(b).zip(c).zip(d) {
        let own = f32x16::load_array_ref(simd, own);
        for (sum, other) in sums.iter_mut().zip([a, b, c, d]) {
            let difference = own - f32x16::load_array_ref(simd, other);
            *sum = difference.mul_add_precise(difference, *sum);
        }
    }
    let mut totals = [0.0; ABREAST];
    for (total, sum) in totals.iter_mut().zip(sums) {
        let mut lanes = sum.to_array();
        for half in [8, 4, 2, 1] {
            for lane in 0..half {
                lanes[lane] += lanes[lane + half];
            }
        }
        *total = lanes[0];
    }
    totals
}

#[inline(always)]
fn widen<S: Simd>(
    simd: S,
    ranges: &mut [Line],
    own: &[Line],
    [a, b, c, d]: [&[Line]; ABREAST],
    weights: [f32; ABREAST],
) {
    for (((((range, own), a), b), c), d) in ranges.iter_mut().zip(own).zip(a).zip(b).zip(c).zip(d) {
        let (own, mut widest) = (f32x16::load_array_ref(simd, own), f32x16::load_array_ref(simd, range));
        for (other, weight) in [a, b, c, d].into_iter().zip(weights) {
            widest = widest.max((own - f32x16::load_array_ref(simd, other)).abs() * weight);
        }
        widest.store_array(range);
    }
}
