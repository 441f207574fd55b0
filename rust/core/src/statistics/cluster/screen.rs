//! The groups that can be clustered apart from each other, from rough distances.
//!
//! Candidates that no chain of possibly close pairs connects cannot share a cluster, and a group in which every pair is
//! surely close is one cluster.

use fearless_simd::dispatch;

use super::pairs::Pairs;
use crate::data::product::row_start;
use crate::runtime::error::Result;
use crate::runtime::parallel::Runner;

pub struct Component {
    pub items: Vec<usize>,
    pub is_one_cluster: bool,
}

pub fn components(
    &Pairs { closeness, count, error, limit, .. }: &Pairs<f32>,
    runner: &Runner,
) -> Result<Vec<Component>> {
    let limits = [(limit - error) as f32, (limit + error) as f32];
    runner.announce("Clustering", 0, 1);
    let mut group: Vec<u32> = (0..count as u32).collect();
    let mut sure_pairs = vec![0; count];
    for row in 0..count {
        runner.checkpoint()?;
        let later = &closeness[row_start(row, count)..][..count - row - 1];
        sure_pairs[row] = dispatch!(runner.level, _ => join_close(row, later, limits, &mut group));
    }

    let mut members = vec![(Vec::new(), 0); count];
    for (row, &group) in group.iter().enumerate() {
        members[group as usize].0.push(row);
        members[group as usize].1 += sure_pairs[row];
    }
    members.retain(|(items, _)| !items.is_empty());
    let component = |(items, sure): (Vec<usize>, usize)| Component {
        is_one_cluster: sure == items.len() * (items.len() - 1) / 2,
        items,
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
