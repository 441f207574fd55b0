//! The closed forms, for summary numbers: one at a time, or millions in vectorised batches.

use fearless_simd::dispatch;

use crate::maths::hurdle::{check_trials, expected_max_sharpe, expected_max_z};
use crate::maths::psr::{critical_z, probabilistic_sharpe};
use crate::maths::serial::lo_factor;
use crate::maths::standard_error::{Observed, standard_error};
use crate::runtime::error::{Code, Error, Result, ensure};
use crate::runtime::parallel::Runner;
use crate::statistics::haircut::best_of_independent;
use crate::statistics::min_trl::observations_needed;

const BATCH: usize = 128;
const TASK: usize = 128 * BATCH;
/// Products of a few operands this large still fit in a double.
const LARGEST: f64 = 1e50;

/// The names of each formula's operands, in order. Sharpe ratios and variances are per `periods_per_year` periods.
pub fn operand_names(formula: &str) -> &'static [&'static str] {
    const YEAR: &str = "periods_per_year";
    const KURTOSIS: &str = "raw_kurtosis";
    match formula {
        "standard_error" => &[YEAR, "sharpe", "skewness", KURTOSIS, "observations"],
        "probabilistic_sharpe" => &[YEAR, "sharpe", "skewness", KURTOSIS, "observations", "reference_sharpe"],
        "deflated_sharpe" => &[YEAR, "sharpe", "skewness", KURTOSIS, "observations", "trials", "sharpe_variance"],
        "detection_power" => {
            &[YEAR, "sharpe", "skewness", KURTOSIS, "observations", "trials", "sharpe_variance", "confidence"]
        }
        "min_track_record" => &[YEAR, "sharpe", "skewness", KURTOSIS, "reference_sharpe", "confidence"],
        "expected_max_sharpe" => &[YEAR, "trials", "sharpe_variance"],
        "min_backtest_length" => &[YEAR, "sharpe", "trials"],
        "haircut_sharpe" => &[YEAR, "sharpe", "observations", "trials"],
        "lo_factor" => &[YEAR, "autocorrelation"],
        _ => &[],
    }
}

pub const MAX_OPERANDS: usize = 8;

pub fn evaluate_one(formula: &str, operands: &[f64]) -> Result<f64> {
    let mut batch = [[0.0]; MAX_OPERANDS];
    batch.iter_mut().zip(operands).for_each(|(slot, &operand)| *slot = [operand]);
    Ok(evaluate_batch(formula, &batch)?[0])
}

/// Each operand holds one value, or one for each of `answers`.
pub fn evaluate_many(formula: &str, operands: &[&[f64]], answers: &mut [f64], runner: &Runner) -> Result<()> {
    runner.announce("Evaluating", 0, 1);
    let nanoseconds = 4 * answers.len();
    runner.map(answers.chunks_mut(TASK).enumerate(), nanoseconds, |(), (task, answers)| {
        // Spare places in the last batch keep earlier operands, which are checked in any case.
        let mut batch = [[0.0; BATCH]; MAX_OPERANDS];
        batch.iter_mut().zip(operands).for_each(|(slot, operand)| slot.fill(operand[0]));
        for (step, answers) in answers.chunks_mut(BATCH).enumerate() {
            for (slot, operand) in batch.iter_mut().zip(operands).filter(|(_, operand)| operand.len() > 1) {
                slot[..answers.len()].copy_from_slice(&operand[task * TASK + step * BATCH..][..answers.len()]);
            }
            let values = dispatch!(runner.level, _ => evaluate_batch(formula, &batch))?;
            answers.copy_from_slice(&values[..answers.len()]);
        }
        Ok(())
    })?;
    Ok(())
}

/// Evaluates an expression at each place in a batch, in a plain loop that the compiler vectorises.
macro_rules! each {
    (|$at:ident| $value:expr) => {{
        let mut values = [0.0; N];
        for ($at, slot) in values.iter_mut().enumerate() {
            *slot = $value;
        }
        values
    }};
}

#[inline(always)]
fn evaluate_batch<const N: usize>(formula: &str, operands: &[[f64; N]; MAX_OPERANDS]) -> Result<[f64; N]> {
    for (name, values) in operand_names(formula).iter().zip(operands) {
        check_operand(name, values)?;
    }
    let [periods_per_year, operands @ ..] = operands;
    let to_periods = repeating(periods_per_year, |count| Ok(1.0 / count.sqrt()))?;
    let max_z = |trials| repeating(trials, |count| check_trials("trials", count).map(|()| expected_max_z(count)));
    let critical = |confidence| repeating(confidence, |confidence| critical_z("confidence", confidence));
    // Most formulas take a Sharpe ratio first.
    let sharpe = each!(|at| operands[0][at] * to_periods[at]);
    Ok(match formula {
        "standard_error" => {
            let [_, skewness, raw_kurtosis, observations, ..] = operands;
            let error = standard_errors(&sharpe, skewness, raw_kurtosis, observations)?;
            each!(|at| error[at] / to_periods[at])
        }
        "probabilistic_sharpe" => {
            let [_, skewness, raw_kurtosis, observations, reference_sharpe, ..] = operands;
            let error = standard_errors(&sharpe, skewness, raw_kurtosis, observations)?;
            each!(|at| probabilistic_sharpe(sharpe[at], reference_sharpe[at] * to_periods[at], error[at]))
        }
        "deflated_sharpe" | "detection_power" => {
            let [_, skewness, raw_kurtosis, observations, trials, sharpe_variance, confidence] = operands;
            let error = standard_errors(&sharpe, skewness, raw_kurtosis, observations)?;
            let max_z = max_z(trials)?;
            let mut reference = each!(|at| expected_max_sharpe(sharpe_variance[at], max_z[at]) * to_periods[at]);
            if formula == "detection_power" {
                let z = critical(confidence)?;
                reference = each!(|at| reference[at] + z[at] * error[at]);
            }
            each!(|at| probabilistic_sharpe(sharpe[at], reference[at], error[at]))
        }
        "min_track_record" => {
            let [_, skewness, raw_kurtosis, reference_sharpe, confidence, ..] = operands;
            // At two observations, the squared standard error is the variance factor itself.
            let (error, z) = (standard_errors(&sharpe, skewness, raw_kurtosis, &[2.0; N])?, critical(confidence)?);
            each!(|at| observations_needed(sharpe[at], reference_sharpe[at] * to_periods[at], error[at], 2.0, z[at]))
        }
        "expected_max_sharpe" => {
            let [trials, sharpe_variance, ..] = operands;
            let max_z = max_z(trials)?;
            each!(|at| expected_max_sharpe(sharpe_variance[at], max_z[at]))
        }
        "min_backtest_length" => {
            let [_, trials, ..] = operands;
            let max_z = max_z(trials)?;
            let root = each!(|at| max_z[at] / sharpe[at]);
            each!(|at| if sharpe[at] > 0.0 { root[at] * root[at] } else { f64::INFINITY })
        }
        "haircut_sharpe" => {
            let [_, observations, trials, ..] = operands;
            max_z(trials)?;
            each!(|at| best_of_independent(sharpe[at], observations[at], trials[at]) / to_periods[at])
        }
        "lo_factor" => {
            let [autocorrelation, ..] = operands;
            each!(|at| lo_factor(autocorrelation[at], periods_per_year[at]))
        }
        _ => return Err(Error::new(Code::InvalidParameter, format!("There is no formula {formula:?}."))),
    })
}

/// Applies a costly function, once for each run of equal operands.
#[inline(always)]
fn repeating<const N: usize>(operands: &[f64; N], function: impl Fn(f64) -> Result<f64>) -> Result<[f64; N]> {
    let mut values = [function(operands[0])?; N];
    if first_failure::<N>(
        #[inline(always)]
        |at| operands[at] == operands[0],
    )
    .is_some()
    {
        for at in 1..N {
            values[at] = if operands[at] == operands[at - 1] { values[at - 1] } else { function(operands[at])? };
        }
    }
    Ok(values)
}

/// Looks at the whole batch without a branch first, since it nearly always passes.
#[inline(always)]
fn first_failure<const N: usize>(holds: impl Fn(usize) -> bool) -> Option<usize> {
    let mut failures = 0;
    for at in 0..N {
        failures += u64::from(!holds(at));
    }
    if failures == 0 { None } else { (0..N).find(|&at| !holds(at)) }
}

#[inline(always)]
fn check_operand<const N: usize>(name: &str, values: &[f64; N]) -> Result<()> {
    let (low, high, wording) = match name {
        "periods_per_year" => (1.0 / LARGEST, LARGEST, "a positive number, or None for per-period units"),
        "observations" => (1f64.next_up(), LARGEST, "finite and more than 1"),
        "sharpe_variance" => (0.0, LARGEST, "finite and not negative"),
        "autocorrelation" => (-0.999_999, 0.999_999, "strictly between −1 and 1"),
        "trials" | "confidence" => return Ok(()),
        _ => (-LARGEST, LARGEST, "a finite number of ordinary size"),
    };
    match first_failure::<N>(
        #[inline(always)]
        |at| (values[at] >= low) & (values[at] <= high),
    ) {
        None => Ok(()),
        Some(at) => Err(Error::new(Code::InvalidParameter, format!("{name} must be {wording}, not {:?}.", values[at]))),
    }
}

#[inline(always)]
fn standard_errors<const N: usize>(
    sharpe: &[f64; N],
    skewness: &[f64; N],
    raw_kurtosis: &[f64; N],
    observations: &[f64; N],
) -> Result<[f64; N]> {
    let least_kurtosis = each!(|at| 1.0 + skewness[at] * skewness[at]);
    if let Some(at) = first_failure::<N>(
        #[inline(always)]
        |at| raw_kurtosis[at] >= least_kurtosis[at] * (1.0 - 1e-12),
    ) {
        let message = format!(
            "raw_kurtosis {} is impossible: it is never below 1 + skewness², here {}. It looks like excess kurtosis; \
             if so, add 3.",
            raw_kurtosis[at], least_kurtosis[at]
        );
        return Err(Error::new(Code::ImpossibleKurtosis, message));
    }
    let errors = each!(|at| {
        let observed = Observed { sharpe: sharpe[at], skewness: skewness[at], raw_kurtosis: raw_kurtosis[at] };
        standard_error(observed, observations[at], 0.0)
    });
    ensure!(
        first_failure::<N>(
            #[inline(always)]
            |at| errors[at] > 0.0
        )
        .is_none(),
        ZeroStandardError,
        "This Sharpe ratio, skewness and kurtosis give a standard error of zero, so nothing can be inferred."
    );
    Ok(errors)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::runtime::parallel::unwatched;

    #[test]
    fn the_published_deflated_sharpe_ratio() {
        let dsr = evaluate_one("deflated_sharpe", &[250.0, 2.5, -3.0, 10.0, 1250.0, 100.0, 0.5]).unwrap();
        assert!((dsr - 0.900397).abs() < 5e-7);
    }

    #[test]
    fn a_batch_has_the_bits_of_single_calls() {
        let trials: Vec<f64> = (0..300).map(|step| f64::from(1 + step / 7)).collect();
        let mut answers = vec![0.0; trials.len()];
        let operands: [&[f64]; 7] = [&[250.0], &[2.5], &[-3.0], &[10.0], &[1250.0], &trials, &[0.5]];
        evaluate_many("deflated_sharpe", &operands, &mut answers, &unwatched(2)).unwrap();
        for (trials, answer) in trials.into_iter().zip(answers) {
            assert_eq!(Ok(answer), evaluate_one("deflated_sharpe", &[250.0, 2.5, -3.0, 10.0, 1250.0, trials, 0.5]));
        }
    }
}
