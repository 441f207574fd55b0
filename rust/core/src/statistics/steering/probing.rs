//! Probing: trials that differ from the one before by a hair, as when an optimiser measures a gradient.
//!
//! Each probe tells the search about a new direction, though it is too close to its neighbour to show that direction.

use crate::data::evidence::Evidence;

/// A probe moves the mean, in standard deviations, by more than rounding does and by less than any real change.
const SHIFTS: std::ops::Range<f64> = 1e-13..1e-6;
/// The same strategy at another leverage is no probe, whatever rounding did to its Sharpe ratio.
const MAX_CHANGE_OF_VOLATILITY: f64 = 1e-5;
/// A gradient of three parameters. With fewer, a search gains little over the trials that it shows.
const MIN_PROBES: usize = 3;

/// The columns that are probes.
pub fn probes(evidence: &Evidence) -> Vec<usize> {
    let is_probe = |pair: &&[usize]| {
        let (before, now) = (&evidence.moments[pair[0]], &evidence.moments[pair[1]]);
        SHIFTS.contains(&(now.sharpe - before.sharpe).abs())
            && (now.standard_deviation / before.standard_deviation - 1.0).abs() < MAX_CHANGE_OF_VOLATILITY
    };
    evidence.evaluated.windows(2).filter(is_probe).map(|pair| pair[1]).collect()
}

/// The first of enough probes in a row.
pub fn onset(probes: &[usize]) -> Option<usize> {
    probes.windows(MIN_PROBES).find(|run| run[MIN_PROBES - 1] - run[0] == MIN_PROBES - 1).map(|run| run[0])
}
