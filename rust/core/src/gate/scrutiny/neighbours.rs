//! The kind of number that a sweep mostly holds, from the columns that both gain and lose.

use crate::data::moments::Moments;

/// Leverage and the choice of market leave smaller steps than the first between one size of fraction and the next.
/// Above the largest fraction, the size of an account can explain the second.
const MAX_SIZE_STEPS: [f64; 2] = [8.0, 25.0];
const LARGEST_FRACTION: f64 = 0.15;
/// Returns are the smallest numbers that an engine writes, so a larger kind needs this share of the columns.
const SHARE_FOR_THE_LARGER: f64 = 0.8;
/// Lag-1 autocorrelations: a rolling statistic is above the first, and unsmoothed returns are below the second.
const PERSISTENT: f64 = 0.7;
const ROUGH: f64 = 0.3;
/// Whole numbers up to this are positions or signals, unless the rest are whole too. Larger ones may be money.
const MAX_POSITION: f64 = 10.0;
/// As fractions, returns with this annual volatility would be ruin.
const MAX_FRACTION_VOLATILITY: f64 = 2.0;

pub struct Neighbours {
    /// Ascending.
    sizes: Vec<f64>,
    /// The places in `sizes` that a step too large comes before.
    breaks: Vec<usize>,
    rough: usize,
    fractional: usize,
}

fn is_neighbour(it: &Moments) -> bool {
    it.is_evaluated() && it.minimum < 0.0 && it.maximum > 0.0
}

/// The root mean square of the periods in which it is not flat.
fn size(it: &Moments) -> f64 {
    let (mean, spread) = (it.mean / it.size, it.standard_deviation / it.size);
    it.size * ((mean * mean + spread * spread) * it.periods as f64 / f64::from(it.active_periods)).sqrt()
}

fn is_whole(it: &Moments) -> bool {
    let total = it.mean * it.periods as f64;
    it.minimum.fract() == 0.0 && it.maximum.fract() == 0.0 && (total - total.round()).abs() < 1e-6
}

impl Neighbours {
    pub fn new(raw: &[Moments]) -> Self {
        let columns = || raw.iter().filter(|it| is_neighbour(it));
        let mut sizes: Vec<f64> = columns().map(size).collect();
        sizes.sort_unstable_by(f64::total_cmp);
        let next_at_most = |size: f64| size * MAX_SIZE_STEPS[usize::from(size > LARGEST_FRACTION)];
        Self {
            breaks: (1..sizes.len()).filter(|&at| sizes[at] > next_at_most(sizes[at - 1])).collect(),
            sizes,
            rough: columns().filter(|it| it.autocorrelation < ROUGH).count(),
            fractional: columns().filter(|it| !is_whole(it)).count(),
        }
    }

    pub fn are_in_per_cent(&self, periods_per_year: f64) -> bool {
        self.sizes
            .get(self.sizes.len() / 2)
            .is_some_and(|size| size * periods_per_year.sqrt() > MAX_FRACTION_VOLATILITY)
    }

    /// How a column differs in kind from the rest, in words.
    pub fn difference(&self, it: &Moments) -> Option<String> {
        let (count, own) = (self.sizes.len(), size(it));
        if !is_neighbour(it) || count < 2 {
            return None;
        }
        let place = self.sizes.partition_point(|&size| size < own);
        let below = self.breaks.iter().copied().rfind(|&at| at <= place).unwrap_or(0);
        let above = count - self.breaks.iter().copied().find(|&at| at > place).unwrap_or(count);
        // An average of many candidates is smaller than they are, by up to the root of their number.
        let (smaller, most_by_averaging) = (self.sizes[count - 1 - above / 2] / own, 2.0 * (count as f64).sqrt());
        if below as f64 > (1.0 - SHARE_FOR_THE_LARGER) * count as f64 {
            let times = own / self.sizes[below / 2];
            Some(format!("is {times:.0} times the size of other columns, as a position, an exposure or a ratio is"))
        } else if above as f64 >= SHARE_FOR_THE_LARGER * (count - 1) as f64 && smaller > most_by_averaging {
            Some(format!("is {smaller:.0} times smaller than the other columns, as interest, a fee or a carry is"))
        } else if it.autocorrelation > PERSISTENT && 2 * self.rough >= count {
            Some("moves slowly where the other columns do not, as a rolling statistic or a running total does".into())
        } else {
            let is_position = it.size <= MAX_POSITION && is_whole(it) && 2 * self.fractional >= count;
            is_position
                .then(|| "holds small whole numbers where the others do not, as a position or a signal does".into())
        }
    }
}
