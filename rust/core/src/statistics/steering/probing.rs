//! Probing: trials that differ from each other by a hair, as when an optimiser measures a gradient.
//!
//! Each probe tells the search about a new direction, though it is too close to its neighbour to show that direction.

use crate::data::evidence::Evidence;

/// A probe moves the mean, in standard deviations, by more than rounding does and by less than any real change.
const SHIFTS: std::ops::Range<f64> = 1e-13..1e-6;
/// Nor does it change the volatility, as leverage does, or the autocorrelation, as any other strategy does.
const MAX_OTHER_CHANGE: f64 = 1e-5;
/// A gradient of three parameters. With fewer, a search gains little over the trials that it shows.
const MIN_PROBES: usize = 3;

/// The columns that are probes, given the evaluated ones in the order of their Sharpe ratios.
pub fn probes(evidence: &Evidence, weakest_first: &[usize]) -> Vec<usize> {
    let differ_by_a_hair = |one: &usize, other: &usize| {
        let (one, other) = (&evidence.moments[*one], &evidence.moments[*other]);
        other.sharpe - one.sharpe < SHIFTS.end
            && (other.standard_deviation / one.standard_deviation - 1.0).abs() < MAX_OTHER_CHANGE
            && (other.autocorrelation - one.autocorrelation).abs() < MAX_OTHER_CHANGE
    };
    let probes_of = |alike: &[usize]| {
        let shift = |pair: &[usize]| evidence.moments[pair[1]].sharpe - evidence.moments[pair[0]].sharpe;
        let distinct = alike.windows(2).filter(|pair| SHIFTS.contains(&shift(pair))).count();
        // The first to be tried is the point that the others probe.
        let first = alike.iter().copied().min().filter(|_| distinct >= MIN_PROBES);
        first.map_or(Vec::new(), |first| alike.iter().copied().filter(|&column| column != first).collect())
    };
    weakest_first.chunk_by(differ_by_a_hair).filter(|alike| alike.len() > MIN_PROBES).flat_map(probes_of).collect()
}
