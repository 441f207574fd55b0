//! The probability of backtest overfitting, by combinatorially symmetric cross-validation (Bailey, Borwein, López de
//! Prado and Zhu 2017).

mod blocks;
mod contest;
mod custom;
mod kernel;
mod splits;

use fearless_simd::dispatch;

pub use custom::ScoreRows;
pub use splits::in_sample_blocks;

use crate::data::evidence::Evidence;
use crate::runtime::error::{Code, Error, Result, ensure};
use crate::runtime::parallel::Runner;
use blocks::BlockStatistics;
use contest::Outcome;
use splits::Splits;

const MAX_BLOCKS: usize = 24;
const MAX_CUSTOM_BLOCKS: usize = 20;

pub enum Metric<'a> {
    Mean,
    Sharpe,
    Custom(ScoreRows<'a>),
}

#[derive(Debug, Clone)]
pub struct Overfitting {
    pub pbo: f64,
    pub probability_of_loss: f64,
    /// `None` when the winner's in-sample score never varies.
    pub degradation_slope: Option<f64>,
    pub blocks: usize,
    pub threshold: f64,
    /// Columns that are flat through a half, and score a Sharpe ratio of 0 there.
    pub flat_columns: Vec<usize>,
    /// The rest hold a value for each split, in lexicographic order. A split's complement mirrors it from the end.
    pub winner: Vec<i64>,
    pub in_sample: Vec<f64>,
    pub out_of_sample: Vec<f64>,
    pub oos_rank: Vec<f64>,
}

pub(crate) fn check_blocks(blocks: usize) -> Result<()> {
    ensure!(
        blocks <= MAX_BLOCKS,
        LimitExceeded,
        "blocks can be at most {MAX_BLOCKS}, which is 2.7 million splits, not {blocks}. The usual choice is 16."
    );
    ensure!(
        blocks >= 2 && blocks.is_multiple_of(2),
        InvalidParameter,
        "blocks must be even and at least 2, not {blocks}."
    );
    Ok(())
}

/// With `strict`, uneven blocks and flat halves are refused.
pub fn pbo(
    evidence: &Evidence,
    blocks: usize,
    metric: Metric,
    threshold: f64,
    strict: bool,
    runner: &Runner,
) -> Result<Overfitting> {
    check_blocks(blocks)?;
    ensure!(
        blocks <= MAX_CUSTOM_BLOCKS || !matches!(metric, Metric::Custom(_)),
        LimitExceeded,
        r#"With a function as the metric, blocks can be at most {MAX_CUSTOM_BLOCKS}. Use fewer, or "mean" or "sharpe"."#
    );
    ensure!(threshold.is_finite(), InvalidParameter, "threshold must be finite, not {threshold}.");
    evidence.need_two_candidates("PBO")?;
    ensure!(
        !evidence.is_ragged(),
        UnequalLives,
        "PBO ranks all the candidates on the same periods, and these have unequal lives."
    );
    let periods = evidence.periods();
    ensure!(periods >= blocks, TooFewRows, "{periods} rows cannot be cut into {blocks} blocks. Use fewer blocks.");
    ensure!(
        !strict || periods.is_multiple_of(blocks),
        UnevenBlocks,
        "{blocks} blocks do not divide {periods} rows. Choose blocks that do, or turn strict off to allow blocks that \
         differ by a row."
    );

    runner.announce("Cross-validating (PBO)", 0, 1);
    let splits = Splits::new(periods, blocks);
    let statistics = BlockStatistics::new(evidence, &splits, matches!(metric, Metric::Sharpe), runner)?;
    if let (true, Some(&column)) = (strict, statistics.flat_columns.first()) {
        let message = "{candidate} is flat through half of the blocks, so it has no Sharpe ratio there. Turn strict off \
                       to score it 0, or use the mean.";
        return Err(Error::about(column, Code::FlatHalf, message));
    }
    let outcomes = match metric {
        Metric::Mean => built_in::<false, false>(&splits, &statistics, runner)?,
        Metric::Sharpe if statistics.flat_away_from_zero => built_in::<true, true>(&splits, &statistics, runner)?,
        Metric::Sharpe => built_in::<true, false>(&splits, &statistics, runner)?,
        Metric::Custom(score) => custom::outcomes(evidence, &splits, score, runner)?,
    };

    let candidates = evidence.evaluated.len();
    let share = |count: usize| count as f64 / outcomes.len() as f64;
    let highest_overfit_rank = highest_rank_at(threshold, candidates);
    let loses = |(split, outcome): &(usize, &Outcome)| match outcome.sign_of_return {
        0 => statistics.loses_money(outcome.winner as usize, splits.blocks_of(outcomes.len() - 1 - split)),
        sign => sign < 0,
    };
    let in_sample: Vec<f64> = outcomes.iter().map(|outcome| outcome.in_sample).collect();
    let out_of_sample: Vec<f64> = outcomes.iter().map(|outcome| outcome.out_of_sample).collect();
    let oos_rank: Vec<f64> = outcomes.iter().map(|outcome| f64::from(outcome.twice_rank) / 2.0).collect();
    Ok(Overfitting {
        pbo: share(oos_rank.iter().filter(|&&rank| rank <= highest_overfit_rank).count()),
        probability_of_loss: share(outcomes.iter().enumerate().filter(loses).count()),
        degradation_slope: slope(&in_sample, &out_of_sample),
        blocks,
        threshold,
        winner: outcomes.iter().map(|outcome| evidence.evaluated[outcome.winner as usize] as i64).collect(),
        in_sample,
        out_of_sample,
        oos_rank,
        flat_columns: statistics.flat_columns,
    })
}

fn built_in<const SHARPE: bool, const FLATS: bool>(
    splits: &Splits,
    statistics: &BlockStatistics,
    runner: &Runner,
) -> Result<Vec<Outcome>> {
    let nanoseconds = splits.count * (20 + statistics.candidates() / 4);
    let rectangles = splits.rectangles(if nanoseconds > 500_000 { runner.threads() } else { 1 });
    let outcomes = std::sync::Mutex::new(vec![Outcome::default(); splits.count]);
    runner.map(rectangles.iter(), nanoseconds, |(), rectangle| {
        let pairs = dispatch!(runner.level, simd => kernel::outcomes::<_, SHARPE, FLATS>(simd, splits, rectangle, statistics, runner))?;
        let mut outcomes = outcomes.lock().unwrap();
        for (split, pair) in rectangle.split_numbers().zip(pairs) {
            [outcomes[split], outcomes[splits.count - 1 - split]] = pair;
        }
        Ok(())
    })?;
    Ok(outcomes.into_inner().unwrap())
}

/// ln(ω / (1 − ω)), where ω = rank / (N + 1).
pub fn logit(rank: f64, candidates: usize) -> f64 {
    libm::log(rank / ((candidates + 1) as f64 - rank))
}

/// The highest whole or half rank whose logit is at most `threshold`, or less than 1 if there is none.
fn highest_rank_at(threshold: f64, candidates: usize) -> f64 {
    let (mut within, mut beyond) = (1, 2 * candidates + 1);
    while beyond - within > 1 {
        let middle = within.midpoint(beyond);
        *(if logit(middle as f64 / 2.0, candidates) <= threshold { &mut within } else { &mut beyond }) = middle;
    }
    within as f64 / 2.0
}

/// The least-squares slope of `y` on `x`, unless `x` varies only by rounding.
fn slope(x: &[f64], y: &[f64]) -> Option<f64> {
    let count = x.len() as f64;
    let scale = count / sum_of(x, y, |x, y| x.abs() + y.abs());
    let (mean_x, mean_y) = (sum_of(x, y, |x, _| x) / count, sum_of(x, y, |_, y| y) / count);
    let squares = sum_of(x, y, |x, _| ((x - mean_x) * scale) * ((x - mean_x) * scale));
    let products = sum_of(x, y, |x, y| ((x - mean_x) * scale) * ((y - mean_y) * scale));
    (squares > count * contest::TIE * contest::TIE).then(|| products / squares)
}

/// Keeps eight running sums, so that no addition waits for the last.
fn sum_of(x: &[f64], y: &[f64], term: impl Fn(f64, f64) -> f64) -> f64 {
    let ((x, rest_x), (y, rest_y)) = (x.as_chunks::<8>(), y.as_chunks::<8>());
    let mut sums = [0.0; 8];
    for (x, y) in x.iter().zip(y) {
        sums = std::array::from_fn(|lane| sums[lane] + term(x[lane], y[lane]));
    }
    sums.into_iter().chain(rest_x.iter().zip(rest_y).map(|(&x, &y)| term(x, y))).sum()
}
