//! Rerunning a search on null prices, which have the real ones' drift and volatility but no direction to predict.
//!
//! Null prices are the real bars in another order, so they keep the drift, the tails and the correlation between assets.
//! A plain shuffle would lose the clusters of volatility, and rules that only time volatility would then pass. So a bar
//! moves only to the place of one like it: of a like size, after a like volatility, and before a like change in it.

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

use crate::runtime::error::{Result, ensure};

/// The weight of the newest move in a local volatility, which so remembers about two trading weeks.
const NEWEST_WEIGHT: f64 = 0.1;
/// Volatility and size each get ∛(bars / this) levels: 5 for six years of days. Finer groups would cost power.
const BARS_PER_CUBED_LEVEL: f64 = 12.0;
/// Falls raise volatility more than rises do. Three levels of its change keep that, for rules that follow trends.
const LEVELS_OF_CHANGE: usize = 3;
const MAX_RERUNS: usize = 100_000;

/// For each bar, its group. `moves` holds each asset's return in each bar.
pub fn groups(moves: &[&[f64]]) -> Vec<i64> {
    let bars = moves[0].len();
    let mut sizes = vec![0.0; bars];
    for asset in moves {
        let drift = mean(asset.iter().copied());
        let usual = mean(asset.iter().map(|it| (it - drift).abs()));
        if usual > 0.0 {
            sizes.iter_mut().zip(*asset).for_each(|(size, it)| *size += (it - drift).abs() / usual);
        }
    }
    let before = local_means(sizes.iter().copied());
    let after = local_means(sizes.iter().copied().rev());
    let change: Vec<f64> = after.iter().rev().zip(&before).map(|(after, before)| after / before).collect();

    let levels = libm::cbrt(bars as f64 / BARS_PER_CUBED_LEVEL).round().max(1.0) as usize;
    let mut groups = vec![0; bars];
    for (values, levels) in [(&before, levels), (&sizes, levels), (&change, LEVELS_OF_CHANGE)] {
        let mut order: Vec<usize> = (0..bars).collect();
        order.sort_by(|&a, &b| groups[a].cmp(&groups[b]).then(values[a].total_cmp(&values[b])));
        let coarser = groups.clone();
        for members in order.chunk_by(|&a, &b| coarser[a] == coarser[b]) {
            for (rank, &bar) in members.iter().enumerate() {
                groups[bar] = coarser[bar] * levels + rank * levels / members.len();
            }
        }
    }
    groups.into_iter().map(|group| group as i64).collect()
}

fn mean(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len() as f64;
    values.sum::<f64>() / count
}

/// For each value, the exponential mean of those before it, starting from the mean of all.
fn local_means(values: impl ExactSizeIterator<Item = f64> + Clone) -> Vec<f64> {
    let mut local = mean(values.clone()).max(f64::MIN_POSITIVE);
    let step = |value: f64| {
        let before = local;
        local = (local + NEWEST_WEIGHT * (value - local)).max(f64::MIN_POSITIVE);
        before
    };
    values.map(step).collect()
}

/// For each place, the bar that rerun number `rerun` puts there. It is the same wherever and whenever it is drawn.
pub fn shuffled_bars(groups: &[i64], seed: u64, rerun: u64) -> Vec<i64> {
    let mut key = [0; 32];
    key[..8].copy_from_slice(&seed.to_le_bytes());
    key[8..16].copy_from_slice(&rerun.to_le_bytes());
    let mut generator = ChaCha8Rng::from_seed(key);
    let mut places: Vec<usize> = (0..groups.len()).collect();
    places.sort_by_key(|&place| groups[place]);
    let mut bars: Vec<i64> = (0..groups.len() as i64).collect();
    for members in places.chunk_by(|&a, &b| groups[a] == groups[b]) {
        for last in 1..members.len() {
            let other = (u128::from(generator.next_u64()) * (last as u128 + 1)) >> 64;
            bars.swap(members[last], members[other as usize]);
        }
    }
    bars
}

/// (1 + the null winners that are at least as good) / (1 + the reruns). A NaN is a rerun that failed, and counts as one.
pub fn p_value(sharpe: f64, null_winners: &[f64]) -> f64 {
    let as_good = null_winners.iter().filter(|&&winner| winner >= sharpe || winner.is_nan()).count();
    (1 + as_good) as f64 / (1 + null_winners.len()) as f64
}

/// How many of `reruns` null winners may be at least as good, with the p-value still at most `level`.
pub fn most_as_good(reruns: usize, level: f64) -> Result<usize> {
    ensure!(reruns <= MAX_RERUNS, LimitExceeded, "reruns can be at most 100,000, not {reruns}.");
    let allowed = (1..=reruns).take_while(|&count| count as f64 / (1 + reruns) as f64 <= level).count();
    ensure!(
        allowed > 0,
        TooFewResamples,
        "With {reruns} reruns no p-value can be below 1/{}, so none could meet {level}. Give at least {} reruns.",
        reruns + 1,
        (1.0 / level - 1.0).ceil()
    );
    Ok(allowed - 1)
}
