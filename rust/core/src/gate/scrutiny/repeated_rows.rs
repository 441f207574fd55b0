//! Stretches of a column that occur twice.

use std::collections::HashMap;

/// So many values, of which so many differ, never recur by chance, even in whole ticks.
const STRETCH: usize = 16;
const MIN_DISTINCT: usize = 8;
/// About this many stretches are compared. They are picked by their contents, so both of two copies are.
const SAMPLE: usize = 256;
/// The values that pick a stretch. Even in whole ticks, so many take thousands of forms.
const PICKED_BY: usize = 4;
/// 2⁶⁴ over the golden ratio.
const ODD_MULTIPLIER: u64 = 0x9e37_79b9_7f4a_7c15;

/// The share of stretches that are copies. Flat periods are passed over, since any two flat stretches are alike.
pub fn share(mut moves: Vec<f64>) -> f64 {
    let mut last = f64::NAN;
    moves.retain(|&value| (std::mem::replace(&mut last, value) != value) & (value != 0.0));
    let picked_below = (u64::MAX / moves.len().max(1) as u64).saturating_mul(SAMPLE as u64);
    let (mut seen, mut compared, mut copies) = (HashMap::with_capacity(2 * SAMPLE), 0, 0);
    for stretch in moves.windows(STRETCH) {
        let mixed = |key: u64, value: &f64| (key.rotate_left(23) ^ value.to_bits()).wrapping_mul(ODD_MULTIPLIER);
        if stretch[..PICKED_BY].iter().fold(0, mixed).rotate_left(23).wrapping_mul(ODD_MULTIPLIER) > picked_below {
            continue;
        }
        compared += 1;
        if seen.insert(stretch.iter().fold(0, mixed), stretch).is_some_and(|earlier| earlier == stretch) {
            let mut values: [u64; STRETCH] = std::array::from_fn(|at| stretch[at].to_bits());
            values.sort_unstable();
            copies += u32::from(values.chunk_by(u64::eq).count() >= MIN_DISTINCT);
        }
    }
    f64::from(copies) / f64::from(compared.max(1))
}
