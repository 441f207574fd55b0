//! Whether two Sharpe ratios differ, by Ledoit and Wolf's (2008) studentised circular block bootstrap.

use fearless_simd::dispatch;

use super::influence::{self, RESOLUTION};
use crate::bootstrap::block_sums::sum_blocks;
use crate::bootstrap::{Bootstrap, Resampler, long_enough};
use crate::data::evidence::Evidence;
use crate::data::matrix::{Buffer, LANES, Lines, Matrix, Row};
use crate::data::moments;
use crate::maths::serial::{persistence, variance_beyond_block};
use crate::runtime::error::{Code, Error, Result, ensure};
use crate::runtime::parallel::Runner;

const RESAMPLES_PER_TASK: usize = 256;

/// Of the first Sharpe ratio less the second, per period.
#[derive(Debug, Clone)]
pub struct Comparison {
    pub difference: f64,
    pub standard_error: f64,
    pub interval: (f64, f64),
    pub p_value: f64,
    pub significant: bool,
    pub block_length: usize,
}

/// What some periods add to the first candidate's mean and variance, and to the second's.
type Terms = [f64; 4];

pub fn compare(evidence: &Evidence, confidence: f64, bootstrap: Bootstrap, runner: &Runner) -> Result<Comparison> {
    check(evidence, confidence, bootstrap)?;
    let (periods, sharpes) = (evidence.periods(), [0, 1].map(|column| evidence.moments[column].sharpe));
    let mut buffer = Buffer::default();
    let tile = evidence.matrix.read(runner, &[0, 1], 0..periods, &mut buffer)?;
    let on_variance = influence::on_mean_and_variance(evidence, &[0, 1], tile, runner)?;
    for (row, on_variance) in tile.iter_mut().zip(on_variance) {
        let terms = [row.0[0], on_variance.0[0], row.0[1], on_variance.0[1]];
        row.0[..terms.len()].copy_from_slice(&terms);
    }
    let terms_of = |row: &[f64]| -> Terms { std::array::from_fn(|term| row[term]) };
    let slopes = at_means([0.0; 4], sharpes).1;
    let on_difference: Vec<f64> = tile.iter().map(|row| dot(slopes, terms_of(&row.0))).collect();
    let (resampler, allowance) = blocks_for(evidence, &on_difference, bootstrap, runner)?;
    let length = resampler.block_length;
    dispatch!(runner.level, simd => sum_blocks(simd, tile, length));
    let blocks: Vec<Terms> = tile.iter().map(|row| terms_of(&row.0).map(|sum| sum / length as f64)).collect();

    let resolution = RESOLUTION / (periods as f64).sqrt();
    // Centring takes a block's worth from the variance.
    let variance = sum_of_squares(blocks.iter().copied(), slopes, [0.0; 4]) / periods as f64 * length as f64
        / (periods - length) as f64;
    let (difference, standard_error) =
        (sharpes[0] - sharpes[1], (variance * allowance + resolution * resolution).sqrt());

    runner.announce("Bootstrapping", 0, 1);
    let (resamples, step) = (bootstrap.resamples, RESAMPLES_PER_TASK.min(resampler.most_at_once()));
    let of_task = |(): &mut (), first: usize| {
        let starts = resampler.starts(first..resamples.min(first + step));
        Ok(Vec::from_iter(
            starts.chunks(resampler.draws()).map(|starts| resampled_t(&blocks, starts, sharpes, resolution)),
        ))
    };
    let mut by_luck = runner.map((0..resamples).step_by(step), 4 * resamples * resampler.draws(), of_task)?.concat();
    by_luck.sort_unstable_by(f64::total_cmp);

    let t = (difference.abs() - resolution) / standard_error;
    let p_value = (1 + resamples - by_luck.partition_point(|&luck| luck < t)) as f64 / (1 + resamples) as f64;
    let level = 1.0 - confidence + 1e-12;
    let critical_t = by_luck.get(resamples - (level * (1 + resamples) as f64) as usize).unwrap_or(&f64::INFINITY);
    let margin = critical_t * standard_error + resolution;
    let interval = (difference - margin, difference + margin);
    Ok(Comparison {
        difference,
        standard_error,
        interval,
        p_value,
        significant: p_value <= level,
        block_length: length,
    })
}

fn check(evidence: &Evidence, confidence: f64, bootstrap: Bootstrap) -> Result<()> {
    crate::maths::psr::critical_z("confidence", confidence)?;
    bootstrap.check()?;
    let count = evidence.candidates();
    ensure!(
        count == 2,
        InvalidParameter,
        "A comparison takes two candidates, not {count}. Pick them with columns= (--column), or use confidence_set for \
         a whole sweep."
    );
    if let Some(column) = (0..count).find(|&column| !evidence.moments[column].is_evaluated()) {
        let message = "{candidate} is constant or has no values, so it has no Sharpe ratio to compare.";
        return Err(Error::about(column, Code::CandidateLeftOut, message));
    }
    evidence.need_equal_lives("A comparison")?;
    (0..count).try_for_each(|column| long_enough(evidence, &[column], bootstrap, "comparison").map(drop))
}

/// The blocks, and how much larger the variance could be than they show. The difference can persist where neither does.
fn blocks_for(
    evidence: &Evidence,
    on_difference: &[f64],
    bootstrap: Bootstrap,
    runner: &Runner,
) -> Result<(Resampler, f64)> {
    let of_both = bootstrap.resampler(evidence, &[0, 1], runner)?;
    let lines = Lines::Candidates(vec![on_difference]);
    let scanned = moments::scan(Matrix::new(&lines, None), false, runner)?.raw;
    if bootstrap.block_length.is_some() || !scanned[0].is_evaluated() || scanned[0].standard_deviation < RESOLUTION {
        return Ok((of_both, 1.0));
    }
    let own = bootstrap.resampler(&Evidence::new(Matrix::new(&lines, None), &scanned)?, &[0], runner)?;
    let block_length = own.block_length.max(of_both.block_length);
    let rho = persistence(scanned[0].autocorrelation, evidence.periods() as f64);
    // What a block misses of a late echo is about what half a block misses beside it (Politis and Romano 1995).
    let [half, whole] = [block_length / 2, block_length].map(|length| block_variance(on_difference, length, runner));
    let of_echoes = 2.0 - half / whole;
    Ok((Resampler { block_length, ..own }, variance_beyond_block(rho, block_length as f64).max(of_echoes)))
}

/// The variance of the sums of `length` centred values, for each of those periods.
fn block_variance(values: &[f64], length: usize, runner: &Runner) -> f64 {
    let mut tile: Vec<Row> = values.iter().map(|&value| Row([value; LANES])).collect();
    dispatch!(runner.level, simd => sum_blocks(simd, &mut tile, length))[0] / (length * (values.len() - length)) as f64
}

/// How far one resample moves the difference, over that resample's own standard error.
fn resampled_t(blocks: &[Terms], starts: &[u32], sharpes: [f64; 2], resolution: f64) -> f64 {
    let (drawn, count) = (starts.iter().map(|&start| blocks[start as usize]), starts.len() as f64);
    let totals = drawn.clone().fold([0.0; 4], |totals, block| std::array::from_fn(|term| totals[term] + block[term]));
    let means = totals.map(|total| total / count);
    let (difference, slopes) = at_means(means, sharpes);
    let variance = sum_of_squares(drawn, slopes, means) / (count * (count - 1.0));
    let t = (difference - (sharpes[0] - sharpes[1])).abs() / (variance + resolution * resolution).sqrt();
    // A resample in which a candidate is flat counts against a difference.
    if t.is_nan() { f64::INFINITY } else { t }
}

/// The difference of the Sharpe ratios where the terms have these means, and its slope in each.
fn at_means(means: Terms, sharpes: [f64; 2]) -> (f64, Terms) {
    const NO_VARIANCE: f64 = 1e-9;
    let [(first, [a, b]), (second, [c, d])] = [0, 1].map(|side| {
        let (shift, variance) = (means[2 * side], 1.0 + means[2 * side + 1] - means[2 * side] * means[2 * side]);
        let spread = if variance > NO_VARIANCE { variance.sqrt() } else { f64::NAN };
        let sharpe = (sharpes[side] + shift) / spread;
        (sharpe, [1.0 / spread + sharpe * shift / variance, -sharpe / (2.0 * variance)])
    });
    (first - second, [a, b, -c, -d])
}

fn sum_of_squares(blocks: impl Iterator<Item = Terms>, slopes: Terms, means: Terms) -> f64 {
    let centre = dot(slopes, means);
    blocks.map(|block| dot(slopes, block) - centre).map(|deviation| deviation * deviation).sum()
}

fn dot(one: Terms, other: Terms) -> f64 {
    (one[0] * other[0] + one[1] * other[1]) + (one[2] * other[2] + one[3] * other[3])
}
