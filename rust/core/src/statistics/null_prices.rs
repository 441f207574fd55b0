//! Null prices, which have the real ones' drift and volatility but no direction to predict.
//!
//! A plain shuffle of the returns loses the clusters of volatility, and rules that only time volatility then pass. So
//! each return is divided by its fitted volatility, those shocks are shuffled, and a new path of volatility grows from
//! them. Every asset gets the same shuffle, which keeps their correlations.

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

/// A GJR-GARCH(1, 1) model, as its persistence, its reaction to a shock, and how much of that only falls cause.
pub type Volatility = (f64, f64, f64);

/// The fit is the best of this grid, which is coarse enough to give the same bits everywhere. 0 is no clustering.
const PERSISTENCES: [f64; 6] = [0.0, 0.9, 0.95, 0.98, 0.99, 0.997];
const REACTIONS: [f64; 6] = [0.02, 0.04, 0.07, 0.11, 0.16, 0.22];
const ASYMMETRIES: [f64; 5] = [0.0, 0.4, 0.7, 0.9, 1.0];
/// One logarithm serves this many variances, whose product still fits in a double.
const VARIANCES_PER_LOGARITHM: usize = 16;

/// An asset's returns less their mean, in standard deviations.
struct Moves {
    drift: f64,
    spread: f64,
    deviations: Vec<f64>,
    /// The share of the variance that comes from falls.
    falling: f64,
}

impl Moves {
    fn new(returns: &[f64]) -> Self {
        let (drift, spread) = mean_and_spread(returns);
        let deviations: Vec<f64> =
            returns.iter().map(|it| if spread > 0.0 { (it - drift) / spread } else { 0.0 }).collect();
        let falling = deviations.iter().map(|it| it.min(0.0) * it.min(0.0)).sum::<f64>() / returns.len() as f64;
        Self { drift, spread, deviations, falling }
    }

    /// The variance that follows `variance` and a deviation. In the long run it is 1.
    fn next_variance(&self, (persistence, reaction, asymmetry): Volatility, variance: f64, deviation: f64) -> f64 {
        let weight = if deviation < 0.0 { 1.0 } else { 1.0 - asymmetry };
        let shock =
            deviation * deviation * weight / (1.0 - asymmetry + asymmetry * self.falling).max(f64::MIN_POSITIVE);
        1.0 - persistence + persistence * (variance + reaction * (shock - variance))
    }

    fn variances(&self, model: Volatility) -> Vec<f64> {
        let mut variance = 1.0;
        let step = |&deviation: &f64| {
            let next = self.next_variance(model, variance, deviation);
            std::mem::replace(&mut variance, next)
        };
        self.deviations.iter().map(step).collect()
    }
}

fn mean_and_spread(values: &[f64]) -> (f64, f64) {
    let mean = values.iter().sum::<f64>() / values.len() as f64;
    (mean, (values.iter().map(|it| (it - mean) * (it - mean)).sum::<f64>() / values.len() as f64).sqrt())
}

/// The model with the highest normal likelihood.
pub fn fit_volatility(returns: &[f64]) -> Volatility {
    let moves = Moves::new(returns);
    let misfit = |model: Volatility| {
        let variances = moves.variances(model);
        let logarithms = variances.chunks(VARIANCES_PER_LOGARITHM).map(|some| libm::log(some.iter().product()));
        logarithms.chain(moves.deviations.iter().zip(&variances).map(|(it, variance)| it * it / variance)).sum::<f64>()
    };
    let models = PERSISTENCES.into_iter().flat_map(|persistence| {
        REACTIONS.into_iter().flat_map(move |reaction| ASYMMETRIES.map(|asymmetry| (persistence, reaction, asymmetry)))
    });
    models.map(|model| (misfit(model), model)).min_by(|a, b| a.0.total_cmp(&b.0)).map(|best| best.1).unwrap_or_default()
}

/// For each of `count` places, the bar that rerun number `rerun` puts there. It is the same wherever it is drawn.
pub fn shuffled_bars(count: usize, seed: u64, rerun: u64) -> Vec<usize> {
    let mut key = [0; 32];
    key[..8].copy_from_slice(&seed.to_le_bytes());
    key[8..16].copy_from_slice(&rerun.to_le_bytes());
    let (mut generator, mut bars) = (ChaCha8Rng::from_seed(key), (0..count).collect::<Vec<_>>());
    for last in 1..count {
        bars.swap(last, ((u128::from(generator.next_u64()) * (last as u128 + 1)) >> 64) as usize);
    }
    bars
}

/// An asset's null returns, which have the mean and the variance of the real ones, and how much each bar was stretched.
pub fn null_returns(returns: &[f64], model: Volatility, bars: &[usize]) -> (Vec<f64>, Vec<f64>) {
    let moves = Moves::new(returns);
    let variances = moves.variances(model);
    let shocks: Vec<f64> = moves.deviations.iter().zip(&variances).map(|(it, variance)| it / variance.sqrt()).collect();
    // Shocks with a mean would give the volatile stretches a direction. Unbounded, a run of large ones could explode.
    let (mean_shock, highest) = (mean_and_spread(&shocks).0, variances.iter().copied().fold(1.0, f64::max));
    let mut variance = 1.0f64;
    let step = |&bar: &usize| {
        let (deviation, stretch) = ((shocks[bar] - mean_shock) * variance.sqrt(), (variance / variances[bar]).sqrt());
        variance = moves.next_variance(model, variance, deviation).min(highest);
        (deviation, stretch)
    };
    let (deviations, stretches): (Vec<f64>, Vec<f64>) = bars.iter().map(step).unzip();
    let (mean, spread) = mean_and_spread(&deviations);
    let rescale = if spread > 0.0 { 1.0 / spread } else { 1.0 };
    (
        deviations.into_iter().map(|it| moves.drift + (it - mean) * rescale * moves.spread).collect(),
        stretches.into_iter().map(|it| it * rescale).collect(),
    )
}
