//! Blending: a candidate is built from weaker trials, as when the best few are held together.
//!
//! Many trials also explain a candidate that they are all noisy copies of. The two differ in what is left over. Copies
//! with correlations ρ leave 1 / (1 + Σ ρ²/(1 − ρ²)) of its variance, and parts leave much less than that.

use fearless_simd::dispatch;

use super::fit::{Fit, SAME};
use super::sketch::{Sketch, Vector, dot};
use crate::runtime::error::Result;
use crate::runtime::parallel::Runner;

/// What is left over, as a share of what copies would leave: by an exact blend, rounded or charged costs; and by a
/// loose one, such as a vote.
const EXACT: f64 = 0.1;
const LOOSE: f64 = 0.75;
/// A loose blend counts only if its t-statistic is this far above its best part's, as no point of a grid is.
const MIN_GAIN: f64 = 0.5;
/// A trial this correlated that did nearly as well is a neighbour. A fine grid's neighbours explain each other, so a
/// blend must be exact without them too.
const NEIGHBOUR_CORRELATION: f32 = 0.9;
/// Where the whole sweep is made of blends, one counts only at this many times its best part's t. Two parts give less.
const MIN_RATIO_AMONG_BLENDS: f64 = 1.75;
/// Once this many contenders are found to be no blends the sweep passes in any case, and the weaker are let be.
/// Each costs several passes over the sketch, so fewer are examined in a sweep too wide for the cache.
const ENOUGH_UNBLENDED: [usize; 2] = [4, 2];
const WIDE_SWEEP: usize = 10_000;
/// Past this many blends, the weaker contenders are taken to be blends too.
const MAX_BLENDS: usize = 128;
/// After this many fits that lean on later blends, only earlier trials may be parts.
const MAX_ATTEMPTS: usize = 4;
/// How many of the worst trials, and of the dullest, are examined to see whether the whole sweep is made of blends.
const CONTROLS: usize = 3;
/// A blend of hundreds shows in sums of the best trials, or of the worst, from this many up.
const SMALLEST_BAND: usize = 4;

/// Which of the ascending `contenders` are blends. A `named` one is examined whatever its rank.
pub fn blends(sketch: &Sketch, contenders: &[usize], named: Option<usize>, runner: &Runner) -> Result<Vec<usize>> {
    if contenders.is_empty() {
        return Ok(Vec::new());
    }
    let mut ranked = dispatch!(runner.level, _ => without_totals(sketch));
    ranked.sort_by(|&a, &b| sketch.strengths[b].total_cmp(&sketch.strengths[a]));
    let (suspects, others): (Vec<usize>, Vec<usize>) =
        ranked.iter().partition(|it| contenders.binary_search(it).is_ok());
    let bands = bands(sketch, &others, runner)?;
    let singles = ranked.iter().map(|trial| Part { trials: std::slice::from_ref(trial), vector: sketch.of(*trial) });
    let parts = singles.chain(bands.iter().map(|(trials, vector)| Part { trials, vector })).collect();
    let examiner = Examiner { sketch, parts, runner };

    let (mut blends, mut unblended, mut is_made_of_blends) = (Vec::new(), 0, None);
    let enough = ENOUGH_UNBLENDED[usize::from(sketch.trials() > WIDE_SWEEP)];
    for trial in suspects {
        if named != Some(trial) && (unblended >= enough || blends.len() >= MAX_BLENDS) {
            blends.extend((unblended < enough).then_some(trial));
            continue;
        }
        let is_blend = match examiner.best_part_if_blend(trial)? {
            None => false,
            Some(best_part) if sketch.strengths[trial] > MIN_RATIO_AMONG_BLENDS * best_part => true,
            Some(_) => !match is_made_of_blends {
                Some(known) => known,
                None => *is_made_of_blends.insert(examiner.is_made_of_blends(&ranked)?),
            },
        };
        blends.extend(is_blend.then_some(trial));
        unblended += usize::from(!is_blend);
    }
    blends.sort_unstable();
    Ok(blends)
}

/// The sum of all the trials, in equal money or equal risk, chooses nothing. It is neither a blend nor a part.
#[inline(always)]
fn without_totals(sketch: &Sketch) -> Vec<usize> {
    let (trials, largest) = (0..sketch.trials(), sketch.volatilities.iter().copied().fold(0.0, f64::max));
    let in_money = trials.clone().map(|trial| (trial, (sketch.volatilities[trial] / largest) as f32));
    let totals = [sketch.sum(in_money), sketch.sum(trials.clone().map(|trial| (trial, 1.0)))];
    trials.filter(|&trial| totals.iter().all(|total| dot(total, sketch.of(trial)) < 1.0 - SAME)).collect()
}

/// The best few trials, half as many again, and so on up to half of them; and the worst likewise. With their sums.
fn bands<'a>(sketch: &Sketch, ranked: &'a [usize], runner: &Runner) -> Result<Vec<(&'a [usize], Vector)>> {
    const NANOSECONDS_PER_TRIAL: usize = 200;
    let widths = std::iter::successors(Some(SMALLEST_BAND), |width| Some(width + width / 2));
    let ends = |width: usize| [&ranked[..width], &ranked[ranked.len() - width..]];
    let bands: Vec<_> = widths.take_while(|&width| 2 * width <= ranked.len()).flat_map(ends).collect();
    runner.map(bands.into_iter(), NANOSECONDS_PER_TRIAL * ranked.len(), |(), band| {
        Ok((band, dispatch!(runner.level, _ => sketch.sum(band.iter().map(|&trial| (trial, 1.0))))))
    })
}

/// Something that a candidate could be built from: one trial, or a band of them, strongest first.
#[derive(Clone, Copy)]
struct Part<'a> {
    trials: &'a [usize],
    vector: &'a Vector,
}

struct Examiner<'a> {
    sketch: &'a Sketch,
    parts: Vec<Part<'a>>,
    runner: &'a Runner<'a>,
}

impl<'a> Examiner<'a> {
    /// If `trial` is built from weaker trials, the strength of the best of them.
    fn best_part_if_blend(&self, trial: usize) -> Result<Option<f64>> {
        let (strength, strength_of) =
            (self.sketch.strengths[trial], |part: &Part| self.sketch.strengths[part.trials[0]]);
        let is_later = |part: &Part| part.trials.iter().any(|&other| other > trial);
        let is_neighbour = |part: &Part| {
            strength - strength_of(part) <= MIN_GAIN && dot(part.vector, self.sketch.of(trial)) > NEIGHBOUR_CORRELATION
        };
        let (mut barred, mut attempts): (Vec<&[usize]>, usize) = (Vec::new(), 0);
        let (left_over, chosen) = loop {
            attempts += 1;
            let is_barred = |part: &Part| barred.contains(&part.trials) || (attempts > MAX_ATTEMPTS && is_later(part));
            let (left_over, chosen) = self.explain(trial, |part| strength_of(part) < strength && !is_barred(part))?;
            // A blend's own part is that later blend less the other parts, and weighs it by more than 1.
            let heavy = chosen.iter().filter(|(part, weight)| weight.abs() >= 1.0 && is_later(part));
            let heavy: Vec<&[usize]> = heavy.map(|(part, _)| part.trials).collect();
            if left_over >= LOOSE || heavy.is_empty() {
                break (left_over, chosen);
            }
            barred.extend(heavy);
        };
        let best_part = chosen.iter().map(|(part, _)| strength_of(part)).fold(f64::NEG_INFINITY, f64::max);
        let is_blend = if strength - best_part > MIN_GAIN {
            left_over < LOOSE
        } else if left_over < EXACT && chosen.iter().any(|(part, _)| is_neighbour(part)) {
            self.explain(trial, |part| strength_of(part) < strength && !is_neighbour(part))?.0 < EXACT
        } else {
            left_over < EXACT
        };
        Ok(is_blend.then_some(best_part))
    }

    /// As a grid of weights is. A blend of the best may take in the dullest trials or short the worst, but not both.
    fn is_made_of_blends(&self, ranked: &[usize]) -> Result<bool> {
        let mut dullest_first = ranked.to_vec();
        dullest_first.sort_by(|&a, &b| self.sketch.strengths[a].abs().total_cmp(&self.sketch.strengths[b].abs()));
        let any_blend = |controls: &mut dyn Iterator<Item = &usize>| {
            for &trial in controls.take(CONTROLS) {
                let (left_over, chosen) =
                    self.explain(trial, |part| matches!(part.trials, [other] if *other != trial))?;
                // One blend of nearly everything makes each of its parts a blend of nearly everything else.
                if left_over < EXACT && 3 * chosen.len() <= ranked.len() {
                    return Ok(true);
                }
            }
            Ok(false)
        };
        Ok(any_blend(&mut ranked.iter().rev())? && any_blend(&mut dullest_first.iter())?)
    }

    /// What the allowed parts leave of `trial`, as a share of what copies would; and those chosen, with their weights.
    fn explain(&self, trial: usize, is_allowed: impl Fn(&Part) -> bool) -> Result<(f64, Vec<(Part<'a>, f32)>)> {
        let (sketch, own) = (self.sketch, self.sketch.of(trial));
        let allowed: Vec<Part> = self.parts.iter().copied().filter(is_allowed).collect();
        let fit =
            Fit::new(own, &allowed.iter().map(|part| part.vector).collect::<Vec<_>>(), sketch.length, self.runner)?;
        let chosen: Vec<(Part, f32)> = fit.chosen.iter().map(|&(at, weight)| (allowed[at], weight)).collect();

        let signal_to_noise = |vector: &Vector| {
            let shared = f64::from((dot(own, vector) * dot(own, vector)).min(1.0 - SAME));
            shared / (1.0 - shared)
        };
        // A band may itself be the blend, so its trials count one by one, each less what chance gives, if that is less.
        let of_part = |(part, _): &(Part, f32)| {
            let each = part.trials.iter().map(|&other| signal_to_noise(sketch.of(other)) - 1.0 / sketch.length as f64);
            signal_to_noise(part.vector).min(each.sum::<f64>().max(0.0))
        };
        Ok((fit.unexplained * (1.0 + chosen.iter().map(of_part).sum::<f64>()), chosen))
    }
}
