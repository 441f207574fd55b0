//! Harvey and Liu's (2015) haircut: the Sharpe ratio that a p-value adjusted for multiple tests corresponds to.

use crate::data::evidence::Evidence;
use crate::maths::normal::{upper_quantile, upper_tail};
use crate::runtime::error::{Code, Error, Result, ensure};

const MAX_UNSEEN_TRIALS: usize = 100_000_000;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Adjustment {
    Bonferroni,
    Holm,
    Sidak,
    BenjaminiHochberg,
    BenjaminiYekutieli,
}

impl std::str::FromStr for Adjustment {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match name {
            "bonferroni" => Ok(Self::Bonferroni),
            "holm" => Ok(Self::Holm),
            "sidak" => Ok(Self::Sidak),
            "bh" => Ok(Self::BenjaminiHochberg),
            "by" => Ok(Self::BenjaminiYekutieli),
            _ => Err(Error::new(
                Code::InvalidParameter,
                format!(r#"method must be "bonferroni", "holm", "sidak", "bh" or "by", not {name:?}."#),
            )),
        }
    }
}

#[derive(Debug, Clone)]
pub struct Haircuts {
    pub sharpe: Vec<f64>,
    pub p_value: Vec<f64>,
    pub adjusted_p_value: Vec<f64>,
    pub haircut_sharpe: Vec<f64>,
    /// The share of the Sharpe ratio that is cut away.
    pub haircut: Vec<f64>,
    pub raw_trials: usize,
}

/// Candidates that were left out, and unseen trials, count as tests with a p-value of 1.
pub fn haircut_sharpe(evidence: &Evidence, adjustment: Adjustment, unseen_trials: usize) -> Result<Haircuts> {
    ensure!(unseen_trials <= MAX_UNSEEN_TRIALS, LimitExceeded, "unseen_trials can be at most {MAX_UNSEEN_TRIALS}.");
    let raw_trials = evidence.candidates() + unseen_trials;
    let (tests, observations) = (raw_trials as f64, |column: usize| evidence.moments[column].worth_periods());
    let sharpe = evidence.per_candidate(|column| evidence.moments[column].sharpe);
    let p_value = evidence.per_candidate(|column| two_sided_p(sharpe[column], observations(column)));
    let mut order = evidence.evaluated.clone();
    let size = evidence.per_candidate(|column| evidence.moments[column].plain_t().abs());
    order.sort_by(|&a, &b| size[b].total_cmp(&size[a]).then(sharpe[b].abs().total_cmp(&sharpe[a].abs())));

    let dependence = match adjustment {
        Adjustment::BenjaminiYekutieli => (1..=raw_trials).rev().map(|rank| 1.0 / rank as f64).sum(),
        _ => 1.0,
    };
    let multiplier = |rank: usize| match adjustment {
        Adjustment::Bonferroni | Adjustment::Sidak => tests,
        Adjustment::Holm => tests - rank as f64,
        Adjustment::BenjaminiHochberg | Adjustment::BenjaminiYekutieli => dependence * tests / (rank + 1) as f64,
    };
    let mut adjusted: Vec<f64> = (0..order.len())
        .map(|rank| match adjustment {
            Adjustment::Sidak => sidak(p_value[order[rank]], tests),
            _ => (p_value[order[rank]] * multiplier(rank)).min(1.0),
        })
        .collect();
    match adjustment {
        Adjustment::Bonferroni | Adjustment::Sidak => {}
        Adjustment::Holm => (1..order.len()).for_each(|rank| adjusted[rank] = adjusted[rank].max(adjusted[rank - 1])),
        _ => (1..order.len()).rev().for_each(|rank| adjusted[rank - 1] = adjusted[rank - 1].min(adjusted[rank])),
    }

    let (mut adjusted_p_value, mut haircut_sharpe) = (sharpe.clone(), sharpe.clone());
    for (rank, &column) in order.iter().enumerate() {
        adjusted_p_value[column] = adjusted[rank];
        haircut_sharpe[column] = cut(sharpe[column], observations(column), adjusted[rank], multiplier(rank));
    }
    let haircut =
        evidence.per_candidate(|at| if sharpe[at] == 0.0 { 1.0 } else { 1.0 - haircut_sharpe[at] / sharpe[at] });
    Ok(Haircuts { sharpe, p_value, adjusted_p_value, haircut_sharpe, haircut, raw_trials })
}

/// The haircut Sharpe ratio of the best of `trials` independent tests.
pub(crate) fn best_of_independent(sharpe: f64, observations: f64, trials: f64) -> f64 {
    cut(sharpe, observations, sidak(two_sided_p(sharpe, observations), trials), trials)
}

fn two_sided_p(sharpe: f64, observations: f64) -> f64 {
    2.0 * upper_tail(sharpe.abs() * observations.sqrt())
}

fn sidak(p_value: f64, tests: f64) -> f64 {
    -libm::expm1(tests * libm::log1p(-p_value))
}

fn cut(sharpe: f64, observations: f64, adjusted_p: f64, multiplier: f64) -> f64 {
    // Where the p-value underflows, the tail is exp(−t²/2) to within a factor that hardly changes.
    let size = if adjusted_p > 1e-300 {
        upper_quantile(adjusted_p / 2.0) / observations.sqrt()
    } else {
        sharpe.abs() * (1.0 - 2.0 * libm::log(multiplier) / (sharpe * sharpe * observations)).max(0.0).sqrt()
    };
    size.copysign(sharpe) + 0.0
}
