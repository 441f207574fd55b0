//! What a winner is worth once the luck of its search is taken out: at the least, and as a best guess.

use super::Search;
use crate::data::evidence::Evidence;
use crate::statistics::familywise::Familywise;
use crate::statistics::familywise::picking::Pick;
use crate::statistics::rerun;
use crate::statistics::steering::Steering;

/// A tenth more trials than were seen add under a twentieth of a standard error to the best of them.
const TRIALS_PER_UNSEEN: usize = 10;

/// Why the gate gives no expected Sharpe ratio.
#[derive(Debug, Clone, Copy)]
pub enum Withheld {
    Steered,
    UnseenTrials,
    Untested,
}

/// For each column, the family-wise test's lower bound on its Sharpe ratio or, if lower, that which its search allows.
pub(super) fn lower_bounds(
    evidence: &Evidence,
    test: Option<&Familywise>,
    search: Search,
    steering: Option<&Steering>,
    level: f64,
) -> Vec<f64> {
    let mut bounds = test.map_or_else(|| vec![f64::NAN; evidence.candidates()], |it| it.sharpe_lower_bound.clone());
    // A NaN stays.
    let mut lower = |column: usize, luck: f64| {
        let bound = evidence.moments[column].sharpe - luck;
        bounds[column] = if bound < bounds[column] { bound } else { bounds[column] };
    };
    if let Search::Rerun(null_winners) = search {
        let luck = rerun::critical_sharpe(null_winners, level);
        evidence.evaluated.iter().for_each(|&column| lower(column, luck));
    }
    for held in steering.iter().flat_map(|it| &it.held) {
        let moments = &evidence.moments[held.column];
        let error = (moments.sharpe / held.t_statistic).max(1.0 / moments.worth_periods().sqrt());
        lower(held.column, held.bar * error);
    }
    bounds
}

/// `pick` takes the candidates as fixed and as all that were tried. Where they were not, only reruns can stand in.
pub(super) fn expected(
    evidence: &Evidence,
    pick: Option<Pick>,
    search: Search,
    steering: Option<&Steering>,
    unseen_trials: usize,
) -> Result<Pick, Withheld> {
    let pick = pick.ok_or(Withheld::Untested)?;
    let has_signs = |it: &Steering| {
        it.following_from.is_some()
            || it.probing_from.is_some()
            || !it.held.is_empty()
            || it.blends.contains(&pick.column)
    };
    match search {
        Search::Rerun(null_winners) => {
            let winners: Vec<f64> = null_winners.iter().copied().filter(|it| it.is_finite()).collect();
            let luck = winners.iter().sum::<f64>() / winners.len() as f64;
            // Costs can make every null winner lose, which is no reason to expect more than was seen.
            (!winners.is_empty())
                .then_some(Pick { expected_sharpe: pick.sharpe - luck.max(0.0), ..pick })
                .ok_or(Withheld::Steered)
        }
        _ if search == Search::Steered || steering.is_some_and(has_signs) => Err(Withheld::Steered),
        _ if unseen_trials.saturating_mul(TRIALS_PER_UNSEEN) > evidence.candidates() => Err(Withheld::UnseenTrials),
        _ => Ok(pick),
    }
}
