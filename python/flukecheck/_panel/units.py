"""The units of the returns, and whether a baseline can be a return per period in them."""

from typing import NamedTuple

import numpy as np

from .._base.arrays import Floats
from .._base.errors import ErrorCode, EvidenceError
from .._core import MIN_TESTED_PERIODS, Moments, Scan
from .levels import OVERRULE, SMOOTH_AUTOCORRELATION, find_levels

# Fractions stay under this in a year's volatility and mean, or under the next in one period of unknown length.
_MAX_FRACTION_A_YEAR, _MAX_FRACTION = 2.0, 0.15
# Returns in per cent are seldom as small as this, in a year or in one period.
_PLAIN_FRACTION_A_YEAR, _PLAIN_FRACTION = 1.0, 0.1
# Per cent is 100 times a fraction. Leverage explains less of a gap once the larger is too wide for a fraction.
_MAX_RATIO, _MAX_RATIO_IF_WIDE = 60, 15
# A rate that adds up to more than the first in a year, or is the second in a period of unknown length, is a yearly one.
_MAX_RATE_A_YEAR, _MIN_ANNUAL_RATE = 0.13, 0.0095
# A rate in fractions, beside per cent, moves the annual Sharpe ratio by under the first or totals under the second.
_NEGLIGIBLE_SHARPE, _NEGLIGIBLE_PER_CENT_A_YEAR = 0.008, 0.1
USUAL_PERIODS_PER_YEAR = 252
_SAMPLED_COLUMNS, _SAMPLED_BENCHMARKS = 32, 4


class Scale(NamedTuple):
    """How large the typical candidate's returns are. `size` is their root mean square."""

    size: float
    mean: float
    periods_per_year: float | None
    is_from_equity: bool = False

    @staticmethod
    def of(moments: Moments, periods_per_year: float | None) -> Scale:
        varying = moments.evaluated
        if not varying.any():
            return Scale(0.0, 0.0, periods_per_year)
        sizes = np.hypot(moments.mean, moments.standard_deviation)[varying]
        return Scale(_median(sizes), _median(moments.mean[varying]), periods_per_year)

    @staticmethod
    def of_sample(values: Floats, periods_per_year: float | None) -> Scale:
        sample = np.array(values[:, :: values.shape[1] // _SAMPLED_COLUMNS + 1], order="C")
        return Scale.of(Scan(sample, None, 1, None, True).raw, periods_per_year)

    def _is_under(self, a_year: float, a_period: float) -> bool:
        # Equity gives fractions, however large.
        if self.is_from_equity or self.periods_per_year is None:
            return self.is_from_equity or self.size <= a_period
        return bool(max(self.size * self.periods_per_year**0.5, self.mean * self.periods_per_year) <= a_year)

    @property
    def is_plainly_fractions(self) -> bool:
        return self._is_under(_PLAIN_FRACTION_A_YEAR, _PLAIN_FRACTION)

    @property
    def whole(self) -> float:
        """What stands for 100%: 1 in fractions, 100 in per cent, and infinity in money, which does not compound."""
        fitting = (it for it in (1.0, 100.0) if self._is_under(it * _MAX_FRACTION_A_YEAR, it * _MAX_FRACTION))
        return next(fitting, np.inf)


def _median(values: Floats) -> float:
    """NumPy's own takes ten times as long on a few values."""
    ordered = np.sort(values)
    return float(ordered[(len(values) - 1) // 2] + ordered[len(values) // 2]) / 2


def check_units(name: str, baseline: Floats, returns: Moments, scale: Scale, check_levels: bool) -> None:
    """`name` is the option that gave the baseline."""
    if not scale.size:
        return
    if baseline.ndim == 2:
        for own_benchmark in baseline.T[:: baseline.shape[1] // _SAMPLED_BENCHMARKS + 1]:
            if (present := own_benchmark[np.isfinite(own_benchmark)]).size >= MIN_TESTED_PERIODS:
                check_units(name, present, returns, scale, check_levels)
        return
    column = baseline.reshape(-1, 1)
    own = Scan(column, None, 1).raw if name == "benchmark" else None
    is_market = own is not None and bool(own.evaluated[0])
    if own and is_market and check_levels and (found := find_levels(column, own, scale.periods_per_year, scale.size)):
        raise EvidenceError(ErrorCode.NOT_RETURNS, f"{name} looks like {found[1]}. Give its return for each period.")
    if own is None or not is_market or baseline.min() >= 0:
        if name != "annual_risk_free":
            _refuse_a_yearly_rate(name, float(np.abs(baseline).mean()), scale)
        _refuse_a_negligible_rate(name, float(np.abs(baseline).max()), scale, check_levels)
        return
    spread, is_interest = float(baseline.std()), own.autocorrelation[0] > SMOOTH_AUTOCORRELATION
    largest = float(np.hypot(returns.mean, returns.standard_deviation)[returns.evaluated].max())
    if _in_other_units(spread, largest) or (_in_other_units(scale.size, spread) and not is_interest):
        raise units_fault(name, spread, scale.size)


def _in_other_units(larger: float, smaller: float) -> bool:
    return larger > smaller * (_MAX_RATIO_IF_WIDE if larger > _MAX_FRACTION else _MAX_RATIO)


def _refuse_a_yearly_rate(name: str, rate: float, scale: Scale) -> None:
    per_year = scale.periods_per_year
    if per_year is None:
        is_yearly = rate >= _MIN_ANNUAL_RATE and (scale.is_plainly_fractions or rate > scale.size / 2)
    else:
        is_yearly = rate * per_year > _MAX_RATE_A_YEAR * scale.whole or (rate >= _MIN_ANNUAL_RATE and rate > scale.size)
    if is_yearly:
        raise EvidenceError(
            ErrorCode.ANNUAL_RATE,
            f"{name} is about {rate:.3g} per period, beside returns of about {scale.size:.3g}: that is an annual "
            "rate, a price, or in other units. If it is per period, put it in the units of the returns. Only if it is "
            "a yearly rate, give it as annual_risk_free= (--annual-risk-free)"
            + (", with periods_per_year= (--periods-per-year)." if per_year is None else "."),
        )


def _refuse_a_negligible_rate(name: str, highest: float, scale: Scale, check_levels: bool) -> None:
    """A fraction taken from per cent or money is too small to count, and so would flatter every candidate."""
    per_year = scale.periods_per_year or USUAL_PERIODS_PER_YEAR
    is_negligible = (
        highest / scale.size * per_year**0.5 < _NEGLIGIBLE_SHARPE or highest * per_year < _NEGLIGIBLE_PER_CENT_A_YEAR
    )
    if check_levels and highest and is_negligible and scale.whole > 1:
        raise units_fault(name, highest, scale.size).reworded(after=OVERRULE)


def units_fault(name: str, own_size: float, size: float) -> EvidenceError:
    return EvidenceError(
        ErrorCode.UNITS_MISMATCH,
        f"{name} is about {own_size:.3g} a period and the returns about {size:.3g}, so they are in different units. "
        "Give both as fractions (5% is 0.05), both in per cent (5% is 5), or both in money.",
    )
