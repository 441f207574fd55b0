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
        // A branch on the sign would be guessed wrong half of the time.
        let weight = [1.0 - asymmetry, 1.0][usize::from(deviation < 0.0)];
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

/// One asset's shuffled shocks, with the variance that grows from them and the variance that each had in its real bar.
struct Path {
    moves: Moves,
    shocks: Vec<f64>,
    variances: Vec<f64>,
    real_variances: Vec<f64>,
}

impl Path {
    fn new(returns: &[f64], model: Volatility, bars: &[usize]) -> Self {
        let moves = Moves::new(returns);
        let real = moves.variances(model);
        let shocks: Vec<f64> = moves.deviations.iter().zip(&real).map(|(it, variance)| it / variance.sqrt()).collect();
        // Shocks with a mean would give the volatile stretches a direction. Unbounded, a run of large ones could explode.
        let (mean_shock, highest) = (mean_and_spread(&shocks).0, real.iter().copied().fold(1.0, f64::max));
        let shocks: Vec<f64> = bars.iter().map(|&bar| shocks[bar] - mean_shock).collect();
        let mut variance = 1.0f64;
        let step = |shock: &f64| {
            let next = moves.next_variance(model, variance, shock * variance.sqrt()).min(highest);
            std::mem::replace(&mut variance, next)
        };
        let variances = shocks.iter().map(step).collect();
        Self { moves, shocks, variances, real_variances: bars.iter().map(|&bar| real[bar]).collect() }
    }

    fn finished(&self, widenings: &[f64]) -> NullAsset {
        let volatilities: Vec<f64> = self.variances.iter().zip(widenings).map(|(it, by)| it.sqrt() * by).collect();
        let deviations: Vec<f64> = self.shocks.iter().zip(&volatilities).map(|(shock, it)| shock * it).collect();
        let (mean, spread) = mean_and_spread(&deviations);
        let rescale = if spread > 0.0 { 1.0 / spread } else { 1.0 };
        NullAsset {
            returns: deviations.iter().map(|it| self.moves.drift + (it - mean) * rescale * self.moves.spread).collect(),
            stretches: volatilities
                .iter()
                .zip(&self.real_variances)
                .map(|(it, real)| it / real.sqrt() * rescale)
                .collect(),
        }
    }
}

pub struct NullAsset {
    /// They have the mean and the variance of the real ones.
    pub returns: Vec<f64>,
    /// How much each real bar was stretched.
    pub stretches: Vec<f64>,
}

/// From each asset's real returns and their fitted model.
pub fn null_returns(assets: &[(&[f64], Volatility)], bars: &[usize]) -> Vec<NullAsset> {
    let paths: Vec<Path> = assets.iter().map(|&(returns, model)| Path::new(returns, model, bars)).collect();
    // A fit finds less of volatility's swings than there are, which would favour rules that time them. So they are
    // widened by the fourth root of the market's volatility, which all assets share so as to stay correlated.
    let widening = |at: usize| {
        let market_variance = paths.iter().map(|path| path.variances[at]).sum::<f64>() / paths.len() as f64;
        market_variance.sqrt().sqrt().sqrt()
    };
    let widenings: Vec<f64> = (0..bars.len()).map(widening).collect();
    paths.iter().map(|path| path.finished(&widenings)).collect()
}
