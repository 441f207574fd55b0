//! The sums of products from which exposures to factors are fitted.

use fearless_simd::{dispatch, f64x8, prelude::*};

use crate::data::least_squares::Cholesky;
use crate::data::lives::Lives;
use crate::data::matrix::{LANES, Row};
use crate::data::moments::ROUNDING;
use crate::data::series::{Series, SeriesTile};
use crate::runtime::parallel::Runner;

/// Factors summed side by side, so that no addition waits for the last.
const ABREAST: usize = 3;
/// Each group of factors is taken over this many periods while they are in the cache.
const PERIODS_AT_ONCE: usize = 256;

/// The factors' means and centred sums of products, over each lane's life.
pub struct Design {
    pub means: Vec<Row>,
    /// A square, of which only the lower triangle is read.
    products: Vec<Row>,
    periods: Row,
}

impl Design {
    /// `None` unless the factors are shared. Every lane is then alike, so the factors themselves fill the lanes.
    pub fn of_whole(factors: Series, periods: usize, runner: &Runner) -> Option<Self> {
        let Series::Shared { values, count } = factors else { return None };
        Some(dispatch!(runner.level, simd => Self::of_shared(simd, values, count, periods)))
    }

    #[inline(always)]
    fn of_shared<S: Simd>(simd: S, values: &[f64], count: usize, periods: usize) -> Self {
        let (lives, in_every_lane) = (Lives::whole(periods), |value| Row([value; LANES]));
        let (mut means, mut products) = (Vec::new(), Vec::new());
        for first in (0..count).step_by(LANES) {
            let mean = mean_of(
                simd,
                &lives,
                periods,
                #[inline(always)]
                |period| run_at(simd, values, period * count + first),
            );
            means.extend(mean.to_array().map(in_every_lane));
        }
        means.truncate(count);
        for first in (0..count).step_by(LANES) {
            let mean = Row::of(&Vec::from_iter(first..count), |factor| means[factor].0[0]).load(simd);
            let rows = sum_products(
                simd,
                &means,
                periods,
                #[inline(always)]
                |period, factor, its_mean| {
                    (run_at(simd, values, period * count + first) - mean)
                        * (f64x8::splat(simd, values[period * count + factor]) - its_mean)
                },
            );
            products.extend((0..LANES).flat_map(|lane| rows.iter().map(move |row| in_every_lane(row.0[lane]))));
        }
        Self { means, products, periods: in_every_lane(periods as f64) }
    }

    #[inline(always)]
    pub fn new<S: Simd>(simd: S, factors: SeriesTile, count: usize, periods: usize, lives: &Lives) -> Self {
        let zeros = |count: usize| vec![Row([0.0; LANES]); count];
        let (mut means, mut products, mut deviations) = (zeros(count), zeros(count * count), zeros(count));
        for period in 0..periods {
            for (factor, sum) in means.iter_mut().enumerate() {
                sum.store(sum.load(simd) + lives.or_zero(simd, period, factors.at(simd, period, factor)));
            }
        }
        for mean in &mut means {
            mean.store(mean.load(simd) / lives.periods(simd));
        }
        for period in 0..periods {
            for (factor, sums) in products.chunks_exact_mut(count).enumerate() {
                let deviation =
                    lives.or_zero(simd, period, factors.at(simd, period, factor) - means[factor].load(simd));
                deviations[factor].store(deviation);
                for (sum, other) in sums[..=factor].iter_mut().zip(&deviations) {
                    sum.store(sum.load(simd) + deviation * other.load(simd));
                }
            }
        }
        Self { means, products, periods: Row(lives.periods(simd).to_array()) }
    }

    pub fn cholesky(&self, lane: usize) -> Result<Cholesky, usize> {
        let count = self.means.len();
        Cholesky::new(count, |factor, other| {
            let (product, rounding) =
                (self.products[factor * count + other].0[lane], ROUNDING * self.means[factor].0[lane]);
            if factor == other && product <= self.periods.0[lane] * rounding * rounding { 0.0 } else { product }
        })
    }
}

/// Eight values from `at` on. The lanes past the last factor are never read.
#[inline(always)]
fn run_at<S: Simd>(simd: S, values: &[f64], at: usize) -> f64x8<S> {
    match values[at..].first_chunk() {
        Some(run) => f64x8::load_array_ref(simd, run),
        // A call here, as to allocate, would keep the loops' sums out of the registers.
        None => {
            let mut run = [0.0; LANES];
            for (lane, value) in run.iter_mut().enumerate() {
                *value = values[(at + lane).min(values.len() - 1)];
            }
            f64x8::load_array(simd, run)
        }
    }
}

#[inline(always)]
fn mean_of<S: Simd>(simd: S, lives: &Lives, periods: usize, row_at: impl Fn(usize) -> f64x8<S>) -> f64x8<S> {
    let mut total = f64x8::splat(simd, 0.0);
    for period in 0..periods {
        total += lives.or_zero(simd, period, row_at(period));
    }
    total / lives.periods(simd)
}

/// Each centred factor's sum of products with the centred tile.
#[inline(always)]
pub fn products_with<S: Simd>(simd: S, factors: SeriesTile, means: &[Row], tile: &[Row], lives: &Lives) -> Vec<Row> {
    let mean = mean_of(
        simd,
        lives,
        tile.len(),
        #[inline(always)]
        |period| tile[period].load(simd),
    );
    match factors {
        SeriesTile::Shared { values, count } if lives.are_whole(tile.len()) => sum_products(
            simd,
            means,
            tile.len(),
            #[inline(always)]
            |period, factor, its_mean| {
                (tile[period].load(simd) - mean) * (f64x8::splat(simd, values[period * count + factor]) - its_mean)
            },
        ),
        _ => sum_products(
            simd,
            means,
            tile.len(),
            #[inline(always)]
            |period, factor, its_mean| {
                lives.or_zero(
                    simd,
                    period,
                    (tile[period].load(simd) - mean) * (factors.at(simd, period, factor) - its_mean),
                )
            },
        ),
    }
}

/// For each factor, the sum over the periods of `product`, which takes a period, the factor and its mean.
#[inline(always)]
fn sum_products<S: Simd>(
    simd: S,
    means: &[Row],
    periods: usize,
    product: impl Fn(usize, usize, f64x8<S>) -> f64x8<S>,
) -> Vec<Row> {
    let count = means.len();
    let mut products = vec![Row([0.0; LANES]); count.next_multiple_of(ABREAST)];
    for first_period in (0..periods).step_by(PERIODS_AT_ONCE) {
        for (stored, first) in products.as_chunks_mut::<ABREAST>().0.iter_mut().zip((0..).step_by(ABREAST)) {
            let group: [usize; ABREAST] = std::array::from_fn(|place| (first + place).min(count - 1));
            let means = group.map(|factor| means[factor]);
            let mut sums = [stored[0].load(simd), stored[1].load(simd), stored[2].load(simd)];
            for period in first_period..periods.min(first_period + PERIODS_AT_ONCE) {
                for place in 0..ABREAST {
                    sums[place] += product(period, group[place], means[place].load(simd));
                }
            }
            for (row, sum) in stored.iter_mut().zip(sums) {
                row.store(sum);
            }
        }
    }
    products.truncate(count);
    products
}
