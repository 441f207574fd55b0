//! Stretches of a column that occur twice.

use std::collections::HashMap;

use crate::data::evidence::Evidence;
use crate::runtime::error::Result;
use crate::runtime::parallel::Runner;

/// So many values, of which so many differ, never recur by chance, even in whole ticks.
const STRETCH: usize = 16;
const MIN_DISTINCT: usize = 8;
/// About this many stretches are compared. They are picked by their contents, so both of two copies are.
const SAMPLE: usize = 256;
/// 2⁶⁴ over the golden ratio.
const ODD_MULTIPLIER: u64 = 0x9e37_79b9_7f4a_7c15;

pub struct Repeat {
    pub share: f64,
    /// How many periods after its original the first copy comes.
    pub lag: usize,
}

/// Flat periods are passed over, since any two flat stretches are alike.
pub fn find(evidence: &Evidence, column: usize, runner: &Runner) -> Result<Option<Repeat>> {
    let values = evidence.matrix.raw_column(column);
    runner.checkpoint()?;
    let moves = |&period: &usize| values[period] != 0.0 && values[period] != values[period - 1];
    let periods: Vec<usize> = (1..values.len()).filter(moves).collect();
    let picked_below = (u64::MAX / periods.len().max(1) as u64).saturating_mul(SAMPLE as u64);
    let (mut seen, mut key, mut compared, mut copies, mut lag) = (HashMap::with_capacity(2 * SAMPLE), 0u64, 0, 0, None);
    for (at, &period) in periods.iter().enumerate() {
        // Each value is shifted out of the key after a stretch.
        let mixed = values[period].to_bits().wrapping_mul(ODD_MULTIPLIER);
        key = (key << (u64::BITS as usize / STRETCH)).wrapping_add(mixed ^ (mixed >> 32) ^ (mixed >> 52));
        if at + 1 < STRETCH || key.wrapping_mul(ODD_MULTIPLIER) > picked_below {
            continue;
        }
        compared += 1;
        let stretch = |end: usize| periods[end + 1 - STRETCH..=end].iter().map(|&period| values[period].to_bits());
        let first = *seen.entry(key).or_insert(at);
        if first != at && stretch(first).eq(stretch(at)) {
            let mut distinct: Vec<u64> = stretch(at).collect();
            distinct.sort_unstable();
            distinct.dedup();
            if distinct.len() >= MIN_DISTINCT {
                copies += 1;
                lag.get_or_insert(period - periods[first]);
            }
        }
    }
    Ok(lag.map(|lag| Repeat { share: f64::from(copies) / f64::from(compared), lag }))
}
