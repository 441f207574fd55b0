//! Following, in a search that stopped its poor trials early.
//!
//! Over all the rows, a trial that was stopped looks unlike the parent that it was drawn from. So the trials are
//! compared again on the rows that nearly all have, and those that finished are compared among themselves.

use super::following;
use super::sketch::Sketch;
use crate::bootstrap::MIN_PERIODS;
use crate::data::evidence::Evidence;
use crate::runtime::error::Result;
use crate::runtime::parallel::Runner;

/// One trial in this many may start after the shared rows do, and one may end before.
const TRIALS_PER_EXCEPTION: usize = 10;

/// The column at which steering began, if it shows in either way.
pub fn onset(evidence: &Evidence, runner: &Runner) -> Result<Option<usize>> {
    let lives = || evidence.evaluated.iter().map(|&column| evidence.moments[column].life());
    let (mut firsts, mut stops): (Vec<usize>, Vec<usize>) = lives().map(|life| (life.start, life.end)).unzip();
    let (exceptions, periods) = (firsts.len() / TRIALS_PER_EXCEPTION, evidence.periods());
    let finished: Vec<usize> =
        evidence.evaluated.iter().zip(&stops).filter(|(_, stop)| **stop == periods).map(|(&at, _)| at).collect();
    if finished.len() == stops.len() {
        return Ok(None);
    }
    let shared =
        *firsts.select_nth_unstable_by(exceptions, |a, b| b.cmp(a)).1..*stops.select_nth_unstable(exceptions).1;
    let finished = Evidence { evaluated: finished, ..*evidence };
    let mut earliest = None;
    for (trials, rows) in [(evidence, shared), (&finished, 0..periods)] {
        if rows.len() >= MIN_PERIODS && !trials.evaluated.is_empty() {
            let onset = following::onset(&Sketch::new(trials, rows, runner)?, runner)?;
            earliest = onset.map(|trial| trials.evaluated[trial]).into_iter().chain(earliest).min();
        }
    }
    Ok(earliest)
}
