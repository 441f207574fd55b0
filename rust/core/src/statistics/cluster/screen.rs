//! A single-precision look at the correlations, which settles most sweeps at half the cost.
//!
//! Candidates that no chain of possibly close pairs connects cannot share a cluster, and a group in which every pair is
//! surely close is one cluster. Only the other groups need exact distances.

use fearless_simd::dispatch;

use crate::data::correlation::{PERIODS_PER_SUM, condensed, row_start};
use crate::data::evidence::Evidence;
use crate::runtime::error::Result;
use crate::runtime::parallel::Runner;

/// This few columns fill one panel of the exact product, which then costs no more than the screen.
const FEW: usize = 24;
const MAX_SAMPLE: usize = 48;

pub struct Component {
    pub columns: Vec<usize>,
    pub is_one_cluster: bool,
}

/// Groups of the evaluated columns that can be clustered apart from each other.
pub fn components(evidence: &Evidence, distance_threshold: f64, runner: &Runner) -> Result<Vec<Component>> {
    let columns = &evidence.evaluated;
    if columns.len() <= FEW || is_one_tangle(evidence, distance_threshold, runner)? {
        return Ok(vec![Component { columns: columns.clone(), is_one_cluster: false }]);
    }
    screen(evidence, columns, distance_threshold, runner)
}

/// Whether most of a sample is one loose family. The screen would then settle little, and is not worth its cost.
fn is_one_tangle(evidence: &Evidence, distance_threshold: f64, runner: &Runner) -> Result<bool> {
    let columns = &evidence.evaluated;
    let size = (columns.len() / 5).clamp(8, MAX_SAMPLE);
    // Steps of the golden ratio do not fall in with the period of a parameter grid.
    let spot = |step: usize| ((step as f64 * 0.618_033_988_749_895).fract() * columns.len() as f64) as usize;
    let mut sample: Vec<usize> = (0..size).map(|step| columns[spot(step)]).collect();
    sample.sort_unstable();
    let tangled = |component: &Component| !component.is_one_cluster && 3 * component.columns.len() > 2 * size;
    Ok(screen(evidence, &sample, distance_threshold, runner)?.iter().any(tangled))
}

/// The most that a single-precision correlation can be off.
///
/// A term meets one rounding in each factor, one in each step of its partial sum and one as each partial sum is
/// added, and by Cauchy–Schwarz the terms' magnitudes add up to at most 1 (Higham's γₙ). A few more roundings cover
/// those of the thresholds and of the exact distances.
fn error_bound(periods: usize) -> f64 {
    let roundings = (periods.min(PERIODS_PER_SUM) + periods.div_ceil(PERIODS_PER_SUM) + 8) as f64;
    let unit = f64::from(f32::EPSILON) / 2.0;
    roundings * unit / (1.0 - roundings * unit)
}

fn screen(evidence: &Evidence, columns: &[usize], distance_threshold: f64, runner: &Runner) -> Result<Vec<Component>> {
    let count = columns.len();
    let correlations = condensed::<f32>(evidence, columns, runner)?;
    let error = error_bound(evidence.periods());
    let (possibly, surely) = ((1.0 - distance_threshold - error) as f32, (1.0 - distance_threshold + error) as f32);

    runner.announce("Clustering", 0, 1);
    let mut group: Vec<u32> = (0..count as u32).collect();
    let mut sure_pairs = vec![0; count];
    for row in 0..count {
        runner.checkpoint()?;
        let later = &correlations[row_start(row, count)..][..count - row - 1];
        sure_pairs[row] = dispatch!(runner.level, _ => join_close(row, later, [possibly, surely], &mut group));
    }

    let mut members = vec![(Vec::new(), 0); count];
    for (row, &group) in group.iter().enumerate() {
        members[group as usize].0.push(columns[row]);
        members[group as usize].1 += sure_pairs[row];
    }
    members.retain(|(columns, _)| !columns.is_empty());
    let component = |(columns, sure): (Vec<usize>, usize)| Component {
        is_one_cluster: sure == columns.len() * (columns.len() - 1) / 2,
        columns,
    };
    Ok(members.into_iter().map(component).collect())
}

/// Brings into `row`'s group the groups of all later items that may be close to it. Returns how many surely are.
#[inline(always)]
fn join_close(row: usize, later: &[f32], [possibly, surely]: [f32; 2], group: &mut [u32]) -> usize {
    let own = group[row];
    let (mut sure, mut outsiders) = (0u32, 0u32);
    for (&correlation, &other) in later.iter().zip(&group[row + 1..]) {
        sure += u32::from(correlation >= surely);
        outsiders += u32::from((correlation >= possibly) & (other != own));
    }
    if outsiders > 0 {
        let mut joins = vec![false; group.len()];
        for (&correlation, &other) in later.iter().zip(&group[row + 1..]) {
            joins[other as usize] |= correlation >= possibly;
        }
        for member in group {
            *member = if joins[*member as usize] { own } else { *member };
        }
    }
    sure as usize
}
