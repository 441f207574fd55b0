//! The deflated Sharpe ratio (Bailey and López de Prado 2014), and what it would take to raise it.

use crate::bootstrap::MIN_PERIODS;
use crate::data::evidence::Evidence;
use crate::maths::hurdle::{check_trials, expected_max_sharpe, expected_max_z, trials_at_hurdle};
use crate::maths::psr::{critical_z, p_value, probabilistic_sharpe};
use crate::maths::standard_error::Observed;
use crate::runtime::error::{Result, ensure};
use crate::runtime::parallel::Runner;
use crate::statistics::cluster::cluster_trials;
use crate::statistics::estimates::{Estimates, sample_variance};
use crate::statistics::min_trl::observations_needed;

/// What a Sharpe ratio is deflated for.
#[derive(Debug, Clone, Copy)]
pub struct Trials {
    pub effective: f64,
    pub raw: u64,
    pub sharpe_variance: f64,
}

#[derive(Debug, Clone)]
pub struct Deflated {
    pub dsr: Vec<f64>,
    pub p_value: Vec<f64>,
    pub significant: Vec<bool>,
    pub dsr_all_trials: Vec<f64>,
    /// The next three each bring DSR to the confidence, with all else as it is.
    pub observations_needed: Vec<f64>,
    pub sharpe_needed: Vec<f64>,
    pub max_trials: Vec<f64>,
    pub trials: Trials,
    pub expected_max_sharpe: f64,
    pub confidence: f64,
}

/// DSR at a declared number of trials, or else at the clustered one.
pub fn deflated_sharpe(
    evidence: &Evidence,
    estimates: &Estimates,
    effective_trials: Option<f64>,
    distance_threshold: f64,
    confidence: f64,
    runner: &Runner,
) -> Result<Deflated> {
    critical_z("confidence", confidence)?;
    crate::statistics::cluster::check_threshold(distance_threshold)?;
    evidence.need_two_candidates("The variance of the Sharpe ratios")?;
    let effective = match effective_trials {
        Some(declared) => check_trials("effective_trials", declared).map(|()| declared)?,
        None => {
            let clusters = cluster_trials(evidence, distance_threshold, runner)?;
            ensure!(
                clusters.clusters > 1,
                OneCluster,
                "The candidates form one cluster, and one trial would deflate nothing. Declare effective_trials=, or \
                 use gate, which tests such a sweep by the bootstrap too."
            );
            clusters.effective_trials as f64
        }
    };
    let sharpe_variance = sharpe_variance(evidence, &[]);
    let trials = Trials { effective, raw: evidence.candidates() as u64, sharpe_variance };
    deflate(evidence, estimates, trials, confidence)
}

/// The sample variance of the evaluated candidates' Sharpe ratios, as over all the periods, or 0 for a single one.
///
/// Leaving out the ascending `losers`, and lives too short to test, never takes it below what luck alone gives.
pub(crate) fn sharpe_variance(evidence: &Evidence, losers: &[usize]) -> f64 {
    let of = |columns: &[usize]| {
        let sharpes: Vec<f64> = columns.iter().map(|&column| evidence.comparable_sharpe(column)).collect();
        if sharpes.len() < 2 { 0.0 } else { sample_variance(&sharpes) }
    };
    let (of_all, least_life) = (of(&evidence.evaluated), MIN_PERIODS.min(evidence.periods()));
    if losers.is_empty() && !evidence.is_ragged() {
        return of_all;
    }
    let is_kept =
        |column: &usize| evidence.moments[*column].periods >= least_life && losers.binary_search(column).is_err();
    let kept: Vec<usize> = evidence.evaluated.iter().copied().filter(is_kept).collect();
    of_all.min(of(&kept).max(variance_by_luck(evidence)))
}

/// The variance of the Sharpe ratios of unrelated strategies with no skill.
pub(crate) fn variance_by_luck(evidence: &Evidence) -> f64 {
    let longest = evidence.evaluated.iter().map(|&column| &evidence.moments[column]).max_by_key(|it| it.periods);
    longest.map_or(1.0, |it| it.inflation) / (evidence.periods() - 1) as f64
}

pub(crate) fn deflate(evidence: &Evidence, estimates: &Estimates, trials: Trials, confidence: f64) -> Result<Deflated> {
    let z = critical_z("confidence", confidence)?;
    let full_hurdle = expected_max_sharpe(trials.sharpe_variance, expected_max_z(trials.effective));
    let hurdle_of_all = expected_max_sharpe(trials.sharpe_variance, expected_max_z(trials.raw as f64));
    let Estimates { sharpe, standard_error: error, .. } = estimates;
    // A shorter life has a higher hurdle.
    let scale = evidence.per_candidate(|at| evidence.luck_scale(at));
    let (hurdle, observations) = (|at: usize| full_hurdle * scale[at], |at: usize| evidence.moments[at].periods as f64);
    let dsr = evidence.per_candidate(|at| probabilistic_sharpe(sharpe[at], hurdle(at), error[at]));
    Ok(Deflated {
        significant: dsr.iter().map(|&dsr| dsr >= confidence).collect(),
        dsr,
        p_value: evidence.per_candidate(|at| p_value(sharpe[at], hurdle(at), error[at])),
        dsr_all_trials: evidence
            .per_candidate(|at| probabilistic_sharpe(sharpe[at], hurdle_of_all * scale[at], error[at])),
        observations_needed: evidence
            .per_candidate(|at| observations_needed(sharpe[at], hurdle(at), error[at], observations(at), z)),
        sharpe_needed: evidence.per_candidate(|at| sharpe_needed(estimates.observed(at), hurdle(at), z * error[at])),
        max_trials: evidence
            .per_candidate(|at| trials_at_hurdle((sharpe[at] - z * error[at]) / scale[at], trials.sharpe_variance)),
        trials,
        expected_max_sharpe: full_hurdle,
        confidence,
    })
}

/// The least Sharpe ratio that, had it been observed, would clear `hurdle` by its own margin of error.
///
/// The margin grows with the root of the variance factor, which is a quadratic in the Sharpe ratio. With heavy enough
/// tails it outgrows any Sharpe ratio, and the answer is infinite.
fn sharpe_needed(observed: Observed, hurdle: f64, margin: f64) -> f64 {
    let scale = margin * margin / observed.variance_factor().max(f64::EPSILON);
    let squared_margin = |lead: f64| scale * Observed { sharpe: hurdle + lead, ..observed }.variance_factor();
    // Three points fix the quadratic; solve lead² = constant + slope·lead + curvature·lead².
    let constant = squared_margin(0.0);
    let slope = (squared_margin(1.0) - squared_margin(-1.0)) / 2.0;
    let curvature = squared_margin(1.0) - constant - slope;
    let divisor = (slope * slope + 4.0 * (1.0 - curvature) * constant).sqrt() - slope;
    if divisor > 0.0 { hurdle + 2.0 * constant / divisor } else { f64::INFINITY }
}
