"""Whether a baseline can be a return per period, in the units of the returns."""

import numpy as np

from .._base.arrays import Floats
from .._base.errors import ErrorCode, EvidenceError
from .._core import Moments, Scan
from .levels import SMOOTH_AUTOCORRELATION, find_levels

# Returns that spread wider than this in one period are in per cent or in money.
_WIDEST_FRACTION = 0.3
# Per cent is 100 times a fraction. Leverage explains less of a gap once the larger is too wide for a fraction.
_MAX_RATIO, _MAX_RATIO_IF_WIDE = 60, 15
# From 1% a period, a rate that exceeds every candidate's returns is a yearly one.
_MIN_ANNUAL_RATE = 0.01
# Beside returns under the first, which are fractions, a rate of a tenth of them that adds up to 35% a year is too.
_MAX_PLAIN_FRACTION, _MATERIAL_SHARE, _MAX_RATE_A_YEAR = 0.1, 0.1, 0.35
# A rate in fractions, beside per cent, moves the annual Sharpe ratio by under the first or totals under the second.
_NEGLIGIBLE_SHARPE, _NEGLIGIBLE_PER_CENT_A_YEAR = 0.008, 0.1
# As fractions, returns with this annual volatility would be ruin.
_MAX_ANNUAL_VOLATILITY = 2
_USUAL_PERIODS_PER_YEAR = 252


def check_units(
    name: str, baseline: Floats, returns: Moments, periods_per_year: float | None, check_levels: bool
) -> None:
    sizes = np.hypot(returns.mean, returns.standard_deviation)[returns.evaluated]
    if not sizes.size:
        return
    size, largest, column = float(np.median(sizes)), float(sizes.max()), baseline.reshape(-1, 1)
    own = Scan(column, None, 1).raw if name == "benchmark" else None
    is_market = own is not None and bool(own.evaluated[0])
    if own is not None and is_market and check_levels and (found := find_levels(column, own, size)):
        raise EvidenceError(ErrorCode.NOT_RETURNS, f"{name} looks like {found[1]}. Give its return for each period.")
    if own is None or not is_market or baseline.min() >= 0:
        _check_rate(name, baseline, size, largest, periods_per_year)
        return
    spread, is_interest = float(baseline.std()), own.autocorrelation[0] > SMOOTH_AUTOCORRELATION
    if _in_other_units(spread, largest) or (_in_other_units(size, spread) and not is_interest):
        raise _units_fault(name, spread, size)


def _in_other_units(larger: float, smaller: float) -> bool:
    return larger > smaller * (_MAX_RATIO_IF_WIDE if larger > _WIDEST_FRACTION / 2 else _MAX_RATIO)


def _check_rate(name: str, rates: Floats, size: float, largest: float, periods_per_year: float | None) -> None:
    rate, highest = float(np.abs(rates).mean()), float(np.abs(rates).max())
    is_dated, per_year = periods_per_year is not None, periods_per_year or _USUAL_PERIODS_PER_YEAR
    above_the_returns = rate >= _MIN_ANNUAL_RATE and rate > largest
    is_material = size < _MAX_PLAIN_FRACTION and rate > _MATERIAL_SHARE * size
    if above_the_returns or (is_dated and is_material and rate * per_year > _MAX_RATE_A_YEAR):
        raise EvidenceError(
            ErrorCode.ANNUAL_RATE,
            f"{name} is about {rate:.3g} a period, beside returns of about {size:.3g}: that is an annual rate, a "
            "price, or in other units. Give a return per period in the units of the returns: 5% a year is "
            f"{0.05 / per_year:.3g} at {per_year:g} periods a year.",
        )
    # A fraction taken from per cent or money is too small to count, and so would flatter every candidate.
    root = per_year**0.5
    negligible = highest / size * root < _NEGLIGIBLE_SHARPE or (
        is_dated and highest * per_year < _NEGLIGIBLE_PER_CENT_A_YEAR
    )
    if highest and negligible and size > max(_WIDEST_FRACTION, _MAX_ANNUAL_VOLATILITY / root):
        raise _units_fault(name, rate, size)


def _units_fault(name: str, own_size: float, size: float) -> EvidenceError:
    return EvidenceError(
        ErrorCode.UNITS_MISMATCH,
        f"{name} is about {own_size:.3g} a period and the returns about {size:.3g}, so they are in different units. "
        "Give both as fractions, both in per cent, or both in money.",
    )
