//! The minimum track record length (Bailey and López de Prado 2012).

use crate::data::evidence::Evidence;
use crate::maths::psr::{critical_z, probabilistic_sharpe};
use crate::runtime::error::{Result, ensure};
use crate::statistics::estimates::Estimates;

/// The observations at which PSR would reach the confidence with this `z`: 1 + variance factor · (z / (SR − ref))².
///
/// `standard_error` is the one at `observations`.
#[inline(always)]
pub(crate) fn observations_needed(sharpe: f64, reference: f64, standard_error: f64, observations: f64, z: f64) -> f64 {
    let shortfall = z * standard_error / (sharpe - reference);
    if sharpe > reference { 1.0 + (observations - 1.0) * shortfall * shortfall } else { f64::INFINITY }
}

#[derive(Debug, Clone)]
pub struct TrackRecord {
    pub psr: Vec<f64>,
    pub min_track_record: Vec<f64>,
    pub extra_observations: Vec<f64>,
    pub significant: Vec<bool>,
    pub reference_sharpe: f64,
    pub confidence: f64,
}

pub fn min_track_record(
    evidence: &Evidence,
    estimates: &Estimates,
    reference_sharpe: f64,
    confidence: f64,
) -> Result<TrackRecord> {
    ensure!(reference_sharpe.is_finite(), InvalidParameter, "reference_sharpe must be finite, not {reference_sharpe}.");
    let z = critical_z("confidence", confidence)?;
    let observations = |at: usize| evidence.moments[at].periods as f64;
    let Estimates { sharpe, standard_error, .. } = estimates;
    let needed = evidence
        .per_candidate(|at| observations_needed(sharpe[at], reference_sharpe, standard_error[at], observations(at), z));
    Ok(TrackRecord {
        psr: evidence.per_candidate(|at| probabilistic_sharpe(sharpe[at], reference_sharpe, standard_error[at])),
        extra_observations: evidence.per_candidate(|at| (needed[at] - observations(at)).max(0.0).ceil()),
        significant: (0..needed.len()).map(|at| observations(at) > needed[at]).collect(),
        min_track_record: needed,
        reference_sharpe,
        confidence,
    })
}
