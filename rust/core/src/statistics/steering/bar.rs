//! The t-statistic that luck cannot give, however the trials were chosen from earlier results.
//!
//! Each trial has a part that the earlier trials do not explain. The search knew nothing of that part's luck when it
//! chose the trial, so the parts' t-statistics are independent standard normals. A candidate's t-statistic is a
//! combination of them with loadings of length 1, and so a region that holds them all bounds it. There are two, with
//! half of the level each: a ball, and a box on their sizes in order.

use crate::data::correlation::condensed;
use crate::data::evidence::Evidence;
use crate::data::product::row_start;
use crate::maths::normal::upper_quantile;
use crate::runtime::error::Result;
use crate::runtime::parallel::Runner;

/// Loadings are found on this many parts. Each trial after them counts as one more, which only the ball bounds.
const MAX_PARTS: usize = 128;
const TRIALS_AT_ONCE: usize = 128;
/// A trial with less of its variance unexplained is a blend of earlier ones, but for the rounding in a file.
const NOTHING_NEW: f64 = 1e-6;

/// The bar for each of the ascending `columns`, with the trials tried in `order`.
///
/// `hidden_directions` are those that the search knew of and no column shows.
pub fn bars(
    evidence: &Evidence,
    order: &[usize],
    columns: &[usize],
    level: f64,
    hidden_directions: usize,
    runner: &Runner,
) -> Result<Vec<f64>> {
    let (mut parts, mut found, mut coming) = (Parts::default(), vec![Vec::new(); columns.len()], order);
    let mut take_in = |parts: &mut Parts, batch: &[usize]| -> Result<()> {
        for (column, loadings) in batch.iter().zip(parts.take_in(evidence, batch, runner)?) {
            if let Ok(place) = columns.binary_search(column) {
                found[place] = loadings;
            }
        }
        Ok(())
    };
    while parts.columns.len() < MAX_PARTS && !coming.is_empty() {
        take_in(&mut parts, coming.split_off(..TRIALS_AT_ONCE.min(coming.len())).unwrap_or_default())?;
    }
    let unexamined = parts.unplaced + coming.len();
    let mut wanted: Vec<usize> =
        coming.iter().copied().filter(|column| columns.binary_search(column).is_ok()).collect();
    if !wanted.is_empty() {
        // So late in an open-ended search the box is little lower than the ball, so only the strongest get it.
        wanted.sort_by(|&a, &b| evidence.comparable_sharpe(b).total_cmp(&evidence.comparable_sharpe(a)));
        take_in(&mut parts, &wanted[..wanted.len().min(TRIALS_AT_ONCE)])?;
    }

    let periods = evidence.periods();
    let directions = (parts.columns.len() + unexamined + hidden_directions).min(periods);
    let (ball, envelope) = (ball_radius(directions, level / 2.0), envelope(parts.columns.len(), level / 2.0));
    let bar = |(mut loadings, &column): (Vec<f64>, &usize)| {
        let beyond = (1.0 - loadings.iter().map(|it| it * it).sum::<f64>()).max(0.0).sqrt();
        loadings.iter_mut().for_each(|it| *it = it.abs());
        loadings.sort_by(|a, b| b.total_cmp(a));
        let boxed = loadings.iter().zip(&envelope).map(|(loading, most)| loading * most).sum::<f64>() + beyond * ball;
        let life = evidence.moments[column].periods;
        // A hidden direction can steer a later part, whose luck is then known beforehand. The ball still holds.
        studentised(if hidden_directions > 0 { ball } else { ball.min(boxed) }, life as f64)
    };
    Ok(found.into_iter().zip(columns).map(bar).collect())
}

/// A Cholesky factor of the correlations, in trial order, without the trials that add nothing.
#[derive(Default)]
struct Parts {
    columns: Vec<usize>,
    /// Each one's loadings on the earlier parts, and last on its own.
    rows: Vec<Vec<f64>>,
    /// The trials that had a new part when there was no more room.
    unplaced: usize,
}

impl Parts {
    /// The loadings of each of `batch`, which adds its new part if it has one and there is room.
    fn take_in(&mut self, evidence: &Evidence, batch: &[usize], runner: &Runner) -> Result<Vec<Vec<f64>>> {
        let mut columns = [&self.columns, batch].concat();
        columns.sort_unstable();
        let correlations = condensed::<f64>(evidence, &columns, runner)?;
        let place_of = |column: &usize| columns.partition_point(|other| other < column);
        let between = |a: usize, b: usize| correlations[row_start(a.min(b), columns.len()) + a.abs_diff(b) - 1];
        let mut places: Vec<usize> = self.columns.iter().map(place_of).collect();
        let each = |column: &usize| {
            let place = place_of(column);
            let mut loadings = self.solve(places.iter().map(|&part| between(part, place)));
            let unexplained = 1.0 - loadings.iter().map(|it| it * it).sum::<f64>();
            if unexplained > NOTHING_NEW && self.columns.len() < MAX_PARTS {
                loadings.push(unexplained.sqrt());
                self.rows.push(loadings.clone());
                self.columns.push(*column);
                places.push(place);
            } else {
                self.unplaced += usize::from(unexplained > NOTHING_NEW);
            }
            loadings
        };
        Ok(batch.iter().map(each).collect())
    }

    /// From a trial's correlations with the parts' own trials, by forward substitution.
    fn solve(&self, correlations: impl Iterator<Item = f64>) -> Vec<f64> {
        let mut loadings: Vec<f64> = Vec::with_capacity(self.rows.len() + 1);
        for (row, correlation) in self.rows.iter().zip(correlations) {
            let explained: f64 = row.iter().zip(&loadings).map(|(one, other)| one * other).sum();
            loadings.push((correlation - explained) / row[loadings.len()]);
        }
        loadings
    }
}

/// The root of a chi-squared quantile, by Wilson and Hilferty's approximation.
fn ball_radius(directions: usize, level: f64) -> f64 {
    let variance = 2.0 / (9.0 * directions as f64);
    let cube_root = 1.0 - variance + upper_quantile(level) * variance.sqrt();
    (directions as f64 * cube_root * cube_root * cube_root).sqrt()
}

/// Bounds on the largest, second largest, … size among `count` standard normals, which all hold but at `level`.
///
/// k of them pass a size with tail p with a chance of at most C(count, k) pᵏ, and rank k gets level / (k (k + 1)).
fn envelope(count: usize, level: f64) -> Vec<f64> {
    let mut log_choices = 0.0;
    let of_rank = |rank: f64| {
        log_choices += libm::log((count as f64 + 1.0 - rank) / rank);
        upper_quantile(libm::exp((libm::log(level / (rank * (rank + 1.0))) - log_choices) / rank) / 2.0)
    };
    (1..=count).map(|rank| rank as f64).map(of_rank).collect()
}

/// The bounds are on Σx / √(Σx²), which a search cannot raise by shrinking the variance. This is the t that goes with it.
fn studentised(bound: f64, periods: f64) -> f64 {
    if bound * bound < periods { bound / (1.0 - bound * bound / periods).sqrt() } else { f64::INFINITY }
}
