//! Merges that rough distances are enough for, and that every order of merging would make. They spare exact distances.

use super::growing::Growing;
use super::pairs::Pairs;
use crate::data::product::Precision;

/// The search for a knot gives up past this many clusters, where it would cost more than exact distances.
const MAX_IN_A_KNOT: usize = 12;
/// The same for the rivals that are followed, and for how far each is.
const MAX_RIVALS_FOLLOWED: usize = 4;
const MAX_LINKS_FOLLOWED: usize = 16;

/// The ascending clusters that may be the nearest to one, within the threshold.
pub struct Nearest {
    pub closest: f64,
    pub rivals: Vec<usize>,
    /// Whether there is surely none, or surely just this one.
    pub is_sure: bool,
}

impl Nearest {
    pub fn to<E: Precision>(place: usize, clusters: &mut Growing<E>, pairs: &Pairs<E>) -> Self {
        let closest = clusters.closest_to(place);
        let rivals = clusters.near(place, (closest - 2.0 * pairs.error).max(pairs.limit - pairs.error), usize::MAX);
        let is_sure = rivals.is_empty() || (rivals.len() == 1 && closest >= pairs.limit + pairs.error);
        Self { closest, rivals, is_sure }
    }
}

/// Most rivals in a close call have a nearer neighbour of their own, and once they have merged the call is no longer close.
/// In a very smooth grid every call is close, so detours are made only as long as they lead to merges.
pub struct Detours {
    credit: isize,
}

impl Detours {
    /// In close calls, each of which earns one. A detour that fails costs this, and one that merges earns twice this.
    const PRICE: isize = 32;

    pub fn new() -> Self {
        Self { credit: 8 * Self::PRICE }
    }

    /// Says whether anything merged.
    pub fn merge_rivals<E: Precision>(
        &mut self,
        rivals: &[usize],
        chain: &[usize],
        clusters: &mut Growing<E>,
        pairs: &Pairs<E>,
    ) -> bool {
        self.credit += 1;
        if self.credit < Self::PRICE || pairs.error == 0.0 {
            return false;
        }
        let before = clusters.merges();
        let has_merged = rivals.iter().take(MAX_RIVALS_FOLLOWED).any(|&rival| {
            if clusters.is_open[rival] && !chain.contains(&rival) {
                merge_ahead(rival, chain, clusters, pairs);
            }
            clusters.merges() > before
        });
        self.credit += if has_merged { 2 * Self::PRICE } else { -Self::PRICE };
        has_merged
    }
}

/// Follows the seeming neighbours from `start`, and makes the sure merges that it meets outside the chain. It stops when one
/// takes in `start`, or needs exact distances.
fn merge_ahead<E: Precision>(start: usize, chain: &[usize], clusters: &mut Growing<E>, pairs: &Pairs<E>) {
    // Each link, and whether the next is surely its nearest.
    let mut path = vec![(start, false)];
    while let Some(&(tip, _)) = path.last() {
        let Nearest { closest, rivals, is_sure } = Nearest::to(tip, clusters, pairs);
        let merging = match (&path[..], &rivals[..]) {
            ([.., (previous, true), _], [nearest]) if is_sure && nearest == previous => Some(vec![*previous, tip]),
            _ if is_sure => None,
            _ => knot_around(tip, closest, clusters, pairs),
        };
        if let Some(merging) = merging.filter(|it| it.iter().all(|place| !chain.contains(place))) {
            path.truncate(path.iter().take_while(|it| !merging.contains(&it.0)).count());
            merging.into_iter().reduce(|one, other| clusters.merge(one, other));
            continue;
        }
        let is_new =
            |&place: &usize| clusters.is_open[place] && !chain.contains(&place) && path.iter().all(|it| it.0 != place);
        let Some(next) = rivals.into_iter().find(is_new).filter(|_| path.len() < MAX_LINKS_FOLLOWED) else { break };
        path.pop();
        path.extend([(tip, is_sure), (next, false)]);
    }
}

/// A few clusters that are surely nearer to each other than any is to another, as one rule at several costs is. They end
/// as one in whatever order they merge, and no other step depends on that order, so their close calls need no answer.
pub fn knot_around<E: Precision>(
    tip: usize,
    closest: f64,
    clusters: &mut Growing<E>,
    pairs: &Pairs<E>,
) -> Option<Vec<usize>> {
    let (mut knot, mut loosest) = (vec![tip], closest);
    loop {
        let (size, least) = (knot.len(), loosest - 2.0 * pairs.error);
        if least < pairs.limit + pairs.error {
            return None;
        }
        // Most searches fail, and the tip's own row shows that soonest.
        for at in 0..size {
            let newcomers = clusters.near(knot[at], least, MAX_IN_A_KNOT);
            knot.extend(Vec::from_iter(newcomers.into_iter().filter(|it| !knot.contains(it))));
            if knot.len() > MAX_IN_A_KNOT {
                return None;
            }
            if knot.len() > size {
                break;
            }
        }
        if knot.len() == size {
            return Some(knot);
        }
        for at in 0..knot.len() - 1 {
            let row = clusters.row(knot[at]);
            loosest = knot[at + 1..].iter().map(|&other| row[other].into()).fold(loosest, f64::min);
        }
    }
}
