"""The closed forms, for those who have summary numbers and no returns.

Each takes numbers, or arrays that broadcast, and gives a float or an array. `periods_per_year` has no default, because
units are the commonest mistake: a number says that every Sharpe ratio and variance, in and out, is annual, and `None`
says that they are per period. `raw_kurtosis` is 3 for normal returns. Lengths are always in observations.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ._base.arguments import as_floats
from ._base.errors import ErrorCode, EvidenceError
from ._core import formula_of_arrays, formula_of_numbers

__all__ = [
    "deflated_sharpe",
    "detection_power",
    "expected_max_sharpe",
    "haircut_sharpe",
    "lo_factor",
    "min_backtest_length",
    "min_track_record",
    "probabilistic_sharpe",
    "standard_error",
]


def _evaluate(formula: str, periods_per_year: ArrayLike | None, *operands: ArrayLike) -> Any:
    """The operands are in the order of the core's `operand_names`."""
    operands = (1.0 if periods_per_year is None else periods_per_year, *operands)
    if (answer := formula_of_numbers(formula, operands)) is not None:
        return answer
    arrays = [as_floats(f"Each argument of {formula}", operand) for operand in operands]
    try:
        answers = np.empty(np.broadcast_shapes(*(array.shape for array in arrays)))
    except ValueError as error:
        raise EvidenceError(
            ErrorCode.INVALID_PARAMETER, f"The arguments of {formula} do not broadcast: {error}"
        ) from None
    flat = [(array if array.size == 1 else np.broadcast_to(array, answers.shape)).ravel() for array in arrays]
    formula_of_arrays(formula, flat, answers.reshape(-1))
    return answers if answers.ndim else float(answers)


def standard_error(
    *,
    sharpe: ArrayLike,
    periods_per_year: ArrayLike | None,
    observations: ArrayLike,
    skewness: ArrayLike,
    raw_kurtosis: ArrayLike,
) -> Any:
    """How far an observed Sharpe ratio (SR) typically lies from the true one, over T observations.

    SE = √((1 − skew·SR + (kurt − 1)/4 · SR²) / (T − 1)), at the observed per-period SR (Mertens 2002).

    Examples:
        >>> import flukecheck as fc
        >>> shape = {"sharpe": 1.5, "periods_per_year": 252, "skewness": -1, "raw_kurtosis": 6}
        >>> round(fc.formulas.standard_error(**shape, observations=1260), 3)
        0.47
    """
    return _evaluate("standard_error", periods_per_year, sharpe, skewness, raw_kurtosis, observations)


def probabilistic_sharpe(
    *,
    sharpe: ArrayLike,
    periods_per_year: ArrayLike | None,
    observations: ArrayLike,
    skewness: ArrayLike,
    raw_kurtosis: ArrayLike,
    reference_sharpe: ArrayLike = 0.0,
) -> Any:
    """The confidence, from 0 to 1, that the true Sharpe ratio is above a reference, had this been the only trial.

    PSR = Φ((SR − reference) / SE) (Bailey and López de Prado 2012).

    Examples:
        >>> import flukecheck as fc
        >>> shape = {"sharpe": 1.5, "periods_per_year": 252, "skewness": -1, "raw_kurtosis": 6}
        >>> round(fc.formulas.probabilistic_sharpe(**shape, observations=1260, reference_sharpe=1), 3)
        0.856
    """
    return _evaluate(
        "probabilistic_sharpe", periods_per_year, sharpe, skewness, raw_kurtosis, observations, reference_sharpe
    )


def expected_max_sharpe(*, trials: ArrayLike, sharpe_variance: ArrayLike, periods_per_year: ArrayLike | None) -> Any:
    """The best Sharpe ratio to expect by luck among K independent trials, whose ratios have a variance of V.

    The hurdle, √V · [(1 − γ)Φ⁻¹(1 − 1/K) + γΦ⁻¹(1 − 1/(Ke))], never below 0 (Bailey and López de Prado 2014).

    Examples:
        >>> import flukecheck as fc
        >>> round(fc.formulas.expected_max_sharpe(trials=100, sharpe_variance=0.2, periods_per_year=252), 2)
        1.13
    """
    return _evaluate("expected_max_sharpe", periods_per_year, trials, sharpe_variance)


def deflated_sharpe(
    *,
    sharpe: ArrayLike,
    periods_per_year: ArrayLike | None,
    observations: ArrayLike,
    skewness: ArrayLike,
    raw_kurtosis: ArrayLike,
    trials: ArrayLike,
    sharpe_variance: ArrayLike,
) -> Any:
    """The confidence, from 0 to 1, that the true Sharpe ratio is above the best that luck is expected to give.

    DSR = Φ((SR − hurdle) / SE), for the best of `trials` independent trials (Bailey and López de Prado 2014).

    Examples:
        >>> import flukecheck as fc
        >>> shape = {"sharpe": 1.5, "periods_per_year": 252, "skewness": -1, "raw_kurtosis": 6}
        >>> round(fc.formulas.deflated_sharpe(**shape, observations=1260, trials=100, sharpe_variance=0.2), 3)
        0.783
    """
    return _evaluate(
        "deflated_sharpe", periods_per_year, sharpe, skewness, raw_kurtosis, observations, trials, sharpe_variance
    )


def min_track_record(
    *,
    sharpe: ArrayLike,
    periods_per_year: ArrayLike | None,
    skewness: ArrayLike,
    raw_kurtosis: ArrayLike,
    reference_sharpe: ArrayLike = 0.0,
    confidence: ArrayLike = 0.95,
) -> Any:
    """The observations that one strategy needs, to show that its Sharpe ratio (SR) is above a reference.

    MinTRL = 1 + (1 − skew·SR + (kurt − 1)/4 · SR²) · (Φ⁻¹(confidence) / (SR − reference))², in observations.

    It is infinite when SR is not above the reference (Bailey and López de Prado 2012).

    Examples:
        >>> import flukecheck as fc
        >>> shape = {"sharpe": 1.5, "periods_per_year": 252, "skewness": -1, "raw_kurtosis": 6}
        >>> round(fc.formulas.min_track_record(**shape))
        336
    """
    return _evaluate("min_track_record", periods_per_year, sharpe, skewness, raw_kurtosis, reference_sharpe, confidence)


def min_backtest_length(*, sharpe: ArrayLike, periods_per_year: ArrayLike | None, trials: ArrayLike) -> Any:
    """The observations below which the best of `trials` skill-less strategies is expected to reach `sharpe`.

    It is (E[max of K normals] / SR)² with SR per period; divide by `periods_per_year` for years (Bailey, Borwein, López
    de Prado and Zhu 2014).

    Examples:
        >>> import flukecheck as fc
        >>> round(fc.formulas.min_backtest_length(sharpe=1, periods_per_year=252, trials=45) / 252, 1)
        5.0
    """
    return _evaluate("min_backtest_length", periods_per_year, sharpe, trials)


def detection_power(
    *,
    sharpe: ArrayLike,
    periods_per_year: ArrayLike | None,
    observations: ArrayLike,
    skewness: ArrayLike,
    raw_kurtosis: ArrayLike,
    trials: ArrayLike,
    sharpe_variance: ArrayLike,
    confidence: ArrayLike = 0.95,
) -> Any:
    """The chance that a strategy whose true Sharpe ratio is `sharpe` reaches a DSR of `confidence`.

    It is Φ((SR − hurdle) / SE − Φ⁻¹(confidence)). Before a sweep, independent skill-less trials have a
    `sharpe_variance` of `periods_per_year / observations`. The gate asks for more than DSR, so it finds no more.

    Examples:
        >>> import flukecheck as fc
        >>> shape = {"sharpe": 1.5, "periods_per_year": 252, "skewness": -1, "raw_kurtosis": 6}
        >>> round(fc.formulas.detection_power(**shape, observations=2520, trials=100, sharpe_variance=0.1), 2)
        0.68
    """
    return _evaluate(
        "detection_power",
        periods_per_year,
        sharpe,
        skewness,
        raw_kurtosis,
        observations,
        trials,
        sharpe_variance,
        confidence,
    )


def haircut_sharpe(
    *, sharpe: ArrayLike, periods_per_year: ArrayLike | None, observations: ArrayLike, trials: ArrayLike
) -> Any:
    """The Sharpe ratio that would be as significant in one test as this one is among K trials.

    The Sharpe ratio whose two-sided p-value is 1 − (1 − p)^K, p being that of SR·√T (Harvey and Liu 2015).

    Examples:
        >>> import flukecheck as fc
        >>> round(fc.formulas.haircut_sharpe(sharpe=1.5, periods_per_year=252, observations=1260, trials=100), 2)
        0.79
    """
    return _evaluate("haircut_sharpe", periods_per_year, sharpe, observations, trials)


def lo_factor(*, autocorrelation: ArrayLike, periods_per_year: ArrayLike) -> Any:
    """What makes a Sharpe ratio annual, when each of q returns a year has a correlation of ρ with the last.

    η(q) = q / √(q + 2 Σ (q − k) ρᵏ), which annualises a Sharpe ratio of AR(1) returns in place of √q (Lo 2002).

    Examples:
        >>> import flukecheck as fc
        >>> round(fc.formulas.lo_factor(autocorrelation=0.3, periods_per_year=12), 2), round(12**0.5, 2)
        (2.61, 3.46)
    """
    return _evaluate("lo_factor", periods_per_year, autocorrelation)
