//! The one table of criteria. The verdict, its text, its report and the checks on a stored record all read it.

use super::Search;
use super::policy::Policy;
use crate::data::evidence::Evidence;
use crate::statistics::cscv::Overfitting;
use crate::statistics::dsr::Deflated;
use crate::statistics::familywise::Familywise;
use crate::statistics::rerun;
use crate::statistics::steering::Steering;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Direction {
    AtLeast,
    AtMost,
}

pub struct Rule {
    pub key: &'static str,
    pub direction: Direction,
    pub title: &'static str,
    /// What the value means, for a reader. `{value}` stands for it, and `{share}` for it in per cent.
    pub sentence: &'static str,
    /// A column's value and its limit, or `None` where the rule does not apply. A NaN meets no limit.
    measure: fn(&Findings, usize) -> Option<(f64, f64)>,
}

pub const RULES: &[Rule] = &[
    Rule {
        key: "min_dsr",
        direction: Direction::AtLeast,
        title: "deflated Sharpe ratio (DSR)",
        sentence: "There is {share} confidence that its true ratio is above DSR's hurdle for this many trials.",
        measure: |found, column| Some((found.deflated_sharpe.dsr[column], found.policy.min_dsr?)),
    },
    Rule {
        key: "max_familywise_p",
        direction: Direction::AtMost,
        title: "family-wise p-value",
        sentence: "With no skill at all, {share} of sweeps like this would show a result as strong.",
        measure: |found, column| {
            let p_value = found.familywise_test.map_or(f64::NAN, |test| test.p_value[column]);
            Some((p_value, found.policy.max_familywise_p?))
        },
    },
    Rule {
        key: "min_active_periods",
        direction: Direction::AtLeast,
        title: "active periods",
        sentence: "It took a position of its own in {value} periods.",
        measure: |found, column| {
            Some((found.evidence.moments[column].active_periods.into(), found.policy.min_active_periods? as f64))
        },
    },
    Rule {
        key: "max_pbo",
        direction: Direction::AtMost,
        title: "overfitting (PBO)",
        sentence: "The winner on half of the history fell in the bottom half on the rest {share} of the time.",
        measure: |found, _| Some((found.pbo.map_or(f64::NAN, |it| it.pbo), found.policy.max_pbo?)),
    },
    Rule {
        key: "min_steered_t",
        direction: Direction::AtLeast,
        title: "t-statistic, for a steered search",
        sentence: "The limit is the most that luck could give, however the trials were chosen from earlier results.",
        measure: |found, column| found.steering?.held_at(column).map(|held| (held.t_statistic, held.bar)),
    },
    Rule {
        key: "max_rerun_p",
        direction: Direction::AtMost,
        title: "rerun p-value",
        sentence: "On prices with no direction to predict, the same search did as well {share} of the time.",
        measure: |found, column| match found.search {
            Search::Rerun(null_winners) => {
                Some((rerun::p_value(found.evidence.moments[column].sharpe, null_winners), found.policy.level()))
            }
            _ => None,
        },
    },
];

/// How one candidate did against one rule.
#[derive(Debug, Clone)]
pub struct Criterion {
    pub key: &'static str,
    /// NaN where the candidate was not tested.
    pub value: f64,
    pub limit: f64,
    pub passed: bool,
}

impl Rule {
    pub fn is_met(&self, value: f64, limit: f64) -> bool {
        match self.direction {
            Direction::AtLeast => value >= limit,
            Direction::AtMost => value <= limit,
        }
    }
}

/// All that the rules may look at.
pub(super) struct Findings<'a> {
    pub policy: &'a Policy,
    pub evidence: &'a Evidence<'a>,
    pub deflated_sharpe: &'a Deflated,
    pub familywise_test: Option<&'a Familywise>,
    pub pbo: Option<&'a Overfitting>,
    pub steering: Option<&'a Steering>,
    pub search: Search<'a>,
}

impl Findings<'_> {
    pub fn criteria_of(&self, column: usize) -> impl Iterator<Item = Criterion> {
        RULES.iter().filter_map(move |rule| {
            let (value, limit) = (rule.measure)(self, column)?;
            Some(Criterion { key: rule.key, value, limit, passed: rule.is_met(value, limit) })
        })
    }
}
