//! What must be true of a candidate before it may clear, whatever the options.
//!
//! A turnover, a position or a bill beats zero with certainty, and no statistic can tell that from skill. Only the
//! candidates that look like winners are examined, so a refusal never stands in for an ordinary fail.

mod neighbours;
mod powers;
mod repeated_rows;
mod traits;

use super::alpha::MIN_OWN_VARIANCE;
use crate::data::evidence::Evidence;
use crate::data::moments::Moments;
use crate::data::series::Series;
use crate::runtime::error::{Code, Error, Result};
use crate::runtime::parallel::Runner;
use neighbours::Neighbours;
use traits::{PERIODS_PER_TASK, Traits};

/// A candidate this far from zero is examined even if it does not clear, since it raises the others' hurdle.
const STRIKING_T: f64 = 4.0;
/// Trades lose in more than one active period in this many; or this often, and by this share of the net gain.
const PERIODS_PER_LOSS: u32 = 20;
const REAL_LOSSES: u32 = 10;
const REAL_LOSS_SHARE: f64 = 0.1;
/// A year's interest, as a fraction.
const INTEREST: std::ops::Range<f64> = 0.003..0.15;
/// The volatility of a fund of short notes, which beats zero with certainty, and of one of bills, which beats any rate
/// that is a little too low.
const MAX_NOTES_VOLATILITY: f64 = 0.015;
const MAX_BILLS_VOLATILITY: f64 = 0.008;
/// Taken where the frequency is unknown.
const USUAL_PERIODS_PER_YEAR: f64 = 252.0;
/// Equity keeps more than this share of its summed returns as growth. A level that swings keeps next to none.
const MIN_SHARE_COMPOUNDED: f64 = 1.0 / 3.0;
/// A random walk strays from its trend by a variance of T / 12 steps, and never by as little as T over this.
const PERIODS_PER_STRAY: f64 = 250.0;
/// Repeats count once they are this many more than twice what chance gives. The candidate must need them, and they must
/// make up the first share of its gain if the verdict rests on it, or else the second.
const MIN_EXTRA_REPEATS: f64 = 8.0;
const MAX_CARRIED_SHARES: [f64; 2] = [0.2, 0.5];
/// Buy-and-hold keeps under this share of its variance once the benchmark is off, even if one of them is in logarithms.
const MAX_HOLDING_VARIANCE: f64 = 0.02;
const MAX_REPEATED_SHARE: f64 = 0.05;

const LEAVE_OUT: &str = "leave it out with exclude= (--exclude), or pick the candidates with columns= (--column)";

/// What is known of a panel, beside its evidence.
pub struct Origin<'a> {
    /// The moments of the returns before any baseline was taken off.
    pub raw: &'a [Moments],
    pub is_from_equity: bool,
    /// The benchmark, or the factors.
    pub market: Option<Series<'a>>,
    pub risk_free: Option<&'a [f64]>,
    pub periods_per_year: Option<f64>,
}

/// What the gate found, as far as it got.
pub struct Winners<'a> {
    /// For each column, whether it clears or only the guard stops it.
    pub contenders: &'a [bool],
    pub subject: Option<usize>,
    /// The t-statistic that the family-wise test needs.
    pub critical_t: Option<f64>,
    pub min_active_periods: usize,
}

/// Refuses the strongest of the contenders, or of the striking candidates, that is not a strategy's own returns.
///
/// Rows repeat for a whole table, so only the subject is examined for that.
pub fn scrutinise(evidence: &Evidence, origin: &Origin, winners: &Winners, runner: &Runner) -> Result<()> {
    let Winners { contenders, subject, min_active_periods, .. } = *winners;
    let is_suspect = |&column: &usize| {
        let it = &evidence.moments[column];
        contenders.get(column) == Some(&true)
            || (it.plain_t() > STRIKING_T && it.active_periods as usize >= min_active_periods)
    };
    let suspects: Vec<usize> = evidence.evaluated.iter().copied().filter(is_suspect).collect();
    if suspects.is_empty() {
        return Ok(());
    }
    let neighbours = Neighbours::new(origin.raw);
    let origin =
        &Origin { risk_free: origin.risk_free.filter(|rates| rates.iter().any(|&rate| rate != 0.0)), ..*origin };
    let interest_in_all = origin.risk_free.map_or(0.0, |rates| rates.iter().sum());
    let faults =
        suspects.iter().zip(traits::measure(evidence, origin, &suspects, runner)?).filter_map(|(&column, traits)| {
            let suspect = Suspect {
                evidence,
                origin,
                winners,
                neighbours: &neighbours,
                interest_in_all,
                column,
                raw: &origin.raw[column],
                traits,
            };
            let rules = [Suspect::not_compounded, Suspect::riskless, Suspect::out_of_place, Suspect::not_its_own];
            rules.iter().find_map(|rule| rule(&suspect)).map(|(code, message)| Error::about(column, code, message))
        });
    let strength = |fault: &Error| fault.column.map_or(0.0, |column| evidence.moments[column].sharpe);
    if let Some(fault) = faults.max_by(|a, b| strength(a).total_cmp(&strength(b))) {
        return Err(fault);
    }
    let Some(column) = subject.filter(is_suspect) else { return Ok(()) };
    let life = evidence.moments[column].life();
    let stretch = |(): &mut (), first: usize| {
        Ok(evidence.matrix.raw_column(column, first..life.end.min(first + PERIODS_PER_TASK)))
    };
    let share =
        repeated_rows::share(runner.map(life.clone().step_by(PERIODS_PER_TASK), 3 * life.len(), stretch)?.concat());
    if share > MAX_REPEATED_SHARE {
        let message = format!(
            "{{candidate}} repeats about {:.0}% of its returns, as when rows are appended again or windows overlap. The \
             same luck would count twice. Give each period once.",
            100.0 * share
        );
        return Err(Error::about(column, Code::RepeatedRows, message));
    }
    Ok(())
}

type Fault = Option<(Code, String)>;

struct Suspect<'a> {
    evidence: &'a Evidence<'a>,
    origin: &'a Origin<'a>,
    winners: &'a Winners<'a>,
    neighbours: &'a Neighbours,
    /// The risk-free return, summed over every period.
    interest_in_all: f64,
    column: usize,
    raw: &'a Moments,
    traits: Traits,
}

impl Suspect<'_> {
    fn periods(&self) -> f64 {
        self.raw.periods as f64
    }

    fn gain(&self) -> f64 {
        self.raw.mean * self.periods()
    }

    /// From equity, it has really compounded.
    fn not_compounded(&self) -> Fault {
        let Traits { growth, stray, .. } = self.traits;
        let is_mostly_swings = self.gain() > 0.0 && libm::log(growth) < MIN_SHARE_COMPOUNDED * self.gain();
        let swings = is_mostly_swings || stray < self.periods() / PERIODS_PER_STRAY;
        (self.origin.is_from_equity && swings).then(|| {
            let message = format!(
                "{{candidate}} swings about a level and does not compound, as a volume or a count does: its changes add \
                 up to {:.0}%, and it ends at {growth:.2} times its start. If it is not equity, {LEAVE_OUT}.",
                100.0 * self.gain()
            );
            (Code::NotEquity, message)
        })
    }

    /// It takes risk and sometimes loses, and is not merely earning interest.
    fn riskless(&self) -> Fault {
        let per_year = self.origin.periods_per_year.unwrap_or(USUAL_PERIODS_PER_YEAR);
        let unit = if self.neighbours.are_in_per_cent(per_year) { 100.0 } else { 1.0 };
        let could_be_interest = INTEREST.contains(&(self.raw.mean * per_year / unit));
        let has_rate = self.origin.risk_free.is_some();
        let (active, losing) = (self.evidence.moments[self.column].active_periods, self.raw.losing_periods);
        // A handful of trades can all win by chance, so no loss counts as one.
        let seldom_loses = active >= PERIODS_PER_LOSS.saturating_mul(losing.max(1));
        let has_real_losses = losing >= REAL_LOSSES && self.traits.losses > REAL_LOSS_SHARE * self.gain();
        let volatility = self.raw.standard_deviation * per_year.sqrt() / unit;
        let looks = if seldom_loses && !(has_real_losses && (has_rate || !could_be_interest)) {
            format!("loses in {losing} of its {active} active periods, so it is cash, look-ahead, or no return at all")
        } else if could_be_interest && volatility < if has_rate { MAX_BILLS_VOLATILITY } else { MAX_NOTES_VOLATILITY } {
            format!("takes almost no risk, {:.2}% a year, and earns no more than interest could", 100.0 * volatility)
        } else {
            return None;
        };
        let message = format!(
            "{{candidate}} {looks}. If it is the risk-free rate, name it with risk_free_column= (--risk-free-column). If \
             it holds cash, give the true rate with annual_risk_free= (--annual-risk-free) or risk_free=. If it is a \
             turnover, a cost, a weight or a score, {LEAVE_OUT}."
        );
        Some((Code::CashLike, message))
    }

    /// It could be the same kind of number as its neighbours.
    fn out_of_place(&self) -> Fault {
        let looks = self.neighbours.difference(self.raw)?;
        Some((Code::NotReturns, format!("{{candidate}} {looks}. If it is not a strategy's returns, {LEAVE_OUT}.")))
    }

    /// Its evidence is neither values carried forward nor the benchmark over again.
    fn not_its_own(&self) -> Fault {
        let Traits { repeats, chance_repeats, carried, benchmark_share, .. } = self.traits;
        let needs_them = || {
            let in_part = self.origin.risk_free.filter(|rates| self.raw.periods < rates.len());
            let interest = in_part.map_or(self.interest_in_all, |rates| rates[self.raw.life()].iter().sum());
            let share = carried / (self.gain() - interest).abs();
            let remaining_t = (1.0 - share) * self.evidence.moments[self.column].plain_t();
            share > MAX_CARRIED_SHARES[usize::from(self.winners.subject != Some(self.column))]
                && remaining_t < self.winners.critical_t.unwrap_or(STRIKING_T)
        };
        if repeats > 2.0 * chance_repeats + MIN_EXTRA_REPEATS && needs_them() {
            let message = format!(
                "{{candidate}} owes much of its gain to {repeats} periods that only repeat the value before, as when gaps \
                 are filled forward. Give the real return of each period, which is 0 where it was flat. If that value \
                 is interest, give the rate with risk_free= (--risk-free)."
            );
            return Some((Code::CarriedForward, message));
        }
        let net_share = self.evidence.moments[self.column].standard_deviation / self.raw.standard_deviation;
        let has_factors = self.evidence.exposures.is_some();
        let own_share = (1.0 - benchmark_share).min(if has_factors { net_share * net_share } else { 1.0 });
        // Another multiple of the benchmark that does not clear is an ordinary fail.
        let matters =
            net_share * net_share < MAX_HOLDING_VARIANCE || self.winners.contenders.get(self.column) == Some(&true);
        (own_share < MIN_OWN_VARIANCE && matters).then(|| {
            let message = format!(
                "{{candidate}} is an exact function of the {}, so its lead is no evidence of skill. If it is \
                 buy-and-hold, the two are measured differently, which flatters every candidate: give both as simple \
                 returns, not logarithms, with dividends in both or neither, and give the true risk-free rate.",
                if has_factors { "factors" } else { "benchmark" }
            );
            (Code::FollowsBenchmark, message)
        })
    }
}
