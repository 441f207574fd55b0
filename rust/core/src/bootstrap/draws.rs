//! The block starts of each resample, from a generator that is the same everywhere.

use std::ops::Range;

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

/// They are turned into rows while they are still in the cache.
const WORDS_AT_ONCE: usize = 4096;
const MAX_DRAWS_AT_ONCE: usize = 8 << 20;

#[derive(Debug, Clone, Copy)]
pub struct Resampler {
    pub seed: u64,
    pub periods: usize,
    pub block_length: usize,
}

impl Resampler {
    /// The number of blocks in a resample, k.
    pub fn draws(&self) -> usize {
        self.periods / self.block_length
    }

    /// How many resamples to take at a time, so that their draws stay small.
    pub fn most_at_once(&self) -> usize {
        (MAX_DRAWS_AT_ONCE / self.draws()).max(1)
    }

    /// The first row of each block of each of `resamples`, one resample after another.
    ///
    /// Draw d of resample r is word r·k + d of ChaCha8 keyed with the seed, so it cannot depend on how work is divided.
    pub fn starts(&self, resamples: Range<usize>) -> Vec<u32> {
        let mut key = [0; 32];
        key[..8].copy_from_slice(&self.seed.to_le_bytes());
        let mut generator = ChaCha8Rng::from_seed(key);
        generator.set_word_pos(resamples.start as u128 * self.draws() as u128);
        let row_of = |word: u32| ((u64::from(word) * u64::from(self.periods as u32)) >> 32) as u32;
        let mut starts = vec![0u32; resamples.len() * self.draws()];
        for some in starts.chunks_mut(WORDS_AT_ONCE) {
            generator.fill_bytes(bytemuck::cast_slice_mut(some));
            some.iter_mut().for_each(|word| *word = row_of(u32::from_le(*word)));
        }
        starts
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_resample_is_the_same_from_any_starting_point() {
        let resampler = Resampler { seed: 7, periods: 100, block_length: 7 };
        assert_eq!(resampler.starts(0..40)[25 * 14..], resampler.starts(25..40));
    }
}
