//! The block starts of each resample, from a generator that is the same everywhere.

use std::ops::Range;

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

/// The `per_resample` starts of each of `resamples`, one resample after another.
///
/// Draw d of resample r is word r·k + d of ChaCha8 keyed with the seed, so it cannot depend on how work is divided.
pub fn starts(seed: u64, resamples: Range<usize>, per_resample: usize, periods: usize) -> Vec<u32> {
    let mut key = [0; 32];
    key[..8].copy_from_slice(&seed.to_le_bytes());
    let mut generator = ChaCha8Rng::from_seed(key);
    generator.set_word_pos(resamples.start as u128 * per_resample as u128);
    (0..resamples.len() * per_resample)
        .map(|_| ((u64::from(generator.next_u32()) * periods as u64) >> 32) as u32)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_resample_is_the_same_from_any_starting_point() {
        assert_eq!(starts(7, 0..40, 13, 100)[25 * 13..], starts(7, 25..40, 13, 100));
    }
}
