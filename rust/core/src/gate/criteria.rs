//! The one table of criteria. The verdict, its text, its report and the checks on a stored record all read it.

use super::Search;
use super::family::Tested;
use super::policy::Policy;
use crate::data::evidence::Evidence;
use crate::statistics::cscv::Overfitting;
use crate::statistics::dsr::Deflated;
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
    /// What the value means, for a reader. `{share}` stands for it in per cent.
    pub sentence: &'static str,
    /// Whether the value is a p-value from the bootstrap, which another seed would move.
    is_resampled: bool,
    /// A column's value and its limit, or `None` where the rule does not apply. A NaN meets no limit.
    measure: fn(&Findings, usize) -> Option<(f64, f64)>,
}

pub const RULES: &[Rule] = &[
    Rule {
        key: "min_dsr",
        direction: Direction::AtLeast,
        title: "deflated Sharpe ratio (DSR)",
        sentence: "That is the confidence that its true ratio is above a hurdle which rises with the trials.",
        is_resampled: false,
        measure: |found, column| Some((found.deflated_sharpe.dsr[column], found.policy.min_dsr?)),
    },
    Rule {
        key: "max_familywise_p",
        direction: Direction::AtMost,
        title: "family-wise p-value",
        sentence: "With no skill at all, {share} of sweeps like this would have a winner as strong.",
        is_resampled: true,
        measure: |found, column| {
            let p_value = found.tested.returns.as_ref().map_or(f64::NAN, |test| test.p_value[column]);
            Some((p_value, found.policy.max_familywise_p?))
        },
    },
    Rule {
        key: "max_alpha_p",
        direction: Direction::AtMost,
        title: "alpha's family-wise p-value",
        sentence: "With nothing but exposure to the benchmark, {share} of sweeps like this would show as much alpha.",
        is_resampled: true,
        measure: |found, column| Some((found.tested.alpha_p.as_ref()?[column], found.policy.level())),
    },
    Rule {
        key: "max_alpha_p_after_interest",
        direction: Direction::AtMost,
        title: "alpha's p-value after interest",
        sentence: "With nothing but exposure and interest, {share} of sweeps like this would show as much alpha.",
        is_resampled: true,
        measure: |found, column| {
            let p_value = found.tested.alpha_p_after_interest.as_ref()?[column];
            (!p_value.is_nan()).then_some((p_value, found.policy.level()))
        },
    },
    Rule {
        key: "min_active_periods",
        direction: Direction::AtLeast,
        title: "active periods",
        sentence: "Those are the periods in which it took a position of its own.",
        is_resampled: false,
        measure: |found, column| {
            Some((found.evidence.moments[column].active_periods.into(), found.policy.min_active_periods? as f64))
        },
    },
    Rule {
        key: "max_pbo",
        direction: Direction::AtMost,
        title: "overfitting (PBO)",
        sentence: "The winner on half of the history fell in the bottom half on the rest {share} of the time.",
        is_resampled: false,
        measure: |found, _| Some((found.pbo.map_or(f64::NAN, |it| it.pbo), found.policy.max_pbo?)),
    },
    Rule {
        key: "min_annual_sharpe",
        direction: Direction::AtLeast,
        title: "lower bound on the annual ratio",
        sentence: "That is the least that the evidence supports, after allowing for selection.",
        is_resampled: false,
        measure: |found, column| {
            Some((found.lower_bounds[column] * found.annual_scale, found.policy.min_annual_sharpe?))
        },
    },
    Rule {
        key: "min_steered_t",
        direction: Direction::AtLeast,
        title: "steered search's t-statistic",
        sentence: "The limit is the most that luck could give, however the trials were chosen from earlier results.",
        is_resampled: false,
        measure: |found, column| found.steering?.held_at(column).map(|held| (held.t_statistic, held.bar)),
    },
    Rule {
        key: "max_rerun_p",
        direction: Direction::AtMost,
        title: "rerun p-value",
        sentence: "On prices with no direction to predict, the same search did as well {share} of the time.",
        is_resampled: false,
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
    pub tested: &'a Tested,
    pub pbo: Option<&'a Overfitting>,
    pub steering: Option<&'a Steering>,
    pub search: Search<'a>,
    /// Per period, and what makes one annual.
    pub lower_bounds: &'a [f64],
    pub annual_scale: f64,
}

impl Findings<'_> {
    pub fn meets_all(&self, column: usize) -> bool {
        self.criteria_of(column).all(|it| it.passed)
    }

    /// A column's highest resampled p-value, if it has one and meets every other rule.
    pub fn deciding_p_value(&self, column: usize) -> Option<f64> {
        let mut highest = None;
        for rule in RULES {
            match (rule.measure)(self, column) {
                Some((value, _)) if rule.is_resampled && !value.is_nan() => {
                    highest = Some(value.max(highest.unwrap_or(0.0)))
                }
                Some((value, limit)) if !rule.is_met(value, limit) => return None,
                _ => {}
            }
        }
        highest
    }

    pub fn criteria_of(&self, column: usize) -> impl Iterator<Item = Criterion> {
        RULES.iter().filter_map(move |rule| {
            let (value, limit) = (rule.measure)(self, column)?;
            Some(Criterion { key: rule.key, value, limit, passed: rule.is_met(value, limit) })
        })
    }
}
