//! A short life's t-statistic, on the scale of the resamples.
//!
//! Every resample has the sweep's number of blocks, and a short life has fewer. Its t-statistic has heavier tails and
//! feels more of a negative skew, so it is moved to the value that is as unlikely with all the blocks.

use crate::bootstrap::Resampler;
use crate::data::moments::Moments;
use crate::maths::student::{from_normal, to_normal};

/// Below this, Hall's correction is only rounding.
const NO_SKEW: f64 = 1e-9;

#[derive(Clone, Copy)]
pub struct Shortness {
    own_blocks: f64,
    all_blocks: f64,
    /// The skewness of its mean that the resamples lack. It is never positive, so a lucky tail earns no credit.
    skewness: f64,
}

impl Shortness {
    /// `None` for a candidate that has every period.
    pub fn of(moments: &Moments, own_length: usize, resampler: Resampler) -> Option<Self> {
        let (life, resampled) = (moments.periods as f64, (resampler.draws() * own_length) as f64);
        (moments.periods < resampler.periods).then(|| Self {
            own_blocks: life / own_length as f64,
            all_blocks: resampler.periods as f64 / resampler.block_length as f64,
            skewness: moments.skewness.min(0.0) * (1.0 / life.sqrt() - 1.0 / resampled.sqrt()).max(0.0),
        })
    }

    /// By Hall's (1992) cubic, and then through the normal scale.
    pub fn to_resampled(self, t: f64) -> f64 {
        let skew = if t > 0.0 { self.skewness } else { 0.0 };
        let unskewed = t + skew * t * t / 3.0 + skew * skew * t * t * t / 27.0 + skew / 6.0;
        from_normal(to_normal(unskewed, self.own_blocks), self.all_blocks)
    }

    pub fn to_own(self, resampled: f64) -> f64 {
        let (unskewed, skew) = (from_normal(to_normal(resampled, self.all_blocks), self.own_blocks), self.skewness);
        if skew > -NO_SKEW { unskewed } else { 3.0 / skew * (libm::cbrt(1.0 + skew * (unskewed - skew / 6.0)) - 1.0) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_two_directions_agree() {
        for skewness in [0.0, -0.05, -0.4] {
            let it = Shortness { own_blocks: 10.0, all_blocks: 50.0, skewness };
            for t in [1.0, 3.0, 6.0] {
                assert!(it.to_resampled(t) < t && (it.to_own(it.to_resampled(t)) - t).abs() < 1e-9);
            }
        }
    }
}
