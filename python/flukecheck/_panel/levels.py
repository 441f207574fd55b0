"""Columns that are not returns: counters, dates, prices, equity, 1 + r and running totals.

Each of them scores a deflated Sharpe ratio of 1, so one of them would pass any sweep.
"""

import numpy as np

from .._base.arrays import Floats
from .._base.errors import ErrorCode, EvidenceError
from .._base.names import label
from .._core import Moments
from .._tables.wide_table import WideTable, are_whole
from .cash import MAX_INTEREST, MAX_INTEREST_A_YEAR, MAX_INTEREST_PER_CENT, is_interest, small_as_interest
from .wandering import wandering_column

_OVERRULE = "If they really are returns, pass check_levels=False (--no-check-levels)."
_REMEDIES = {
    "a row counter or a date": "Remove the column, or make it a real date.",
    "prices or equity": "Give returns, or use Panel.from_equity (--equity).",
    "a count or a level": "Remove the column. If it is a running total, give the return of each period.",
    "1 + r": "Subtract 1. For prices or equity, use Panel.from_equity (--equity).",
    "cumulative returns": "Give the return of each period, or add the starting capital and use Panel.from_equity "
    "(--equity).",
}

# Levels have a lag-1 autocorrelation near 1, and most returns one near 0.
SMOOTH_AUTOCORRELATION = 0.5
# Returns in per cent spread wider than this in one period.
_MAX_SPREAD_OF_FRACTIONS = 0.05
# With fewer rows, the autocorrelation of a price can be low by chance.
_ROWS_TO_SHOW_PERSISTENCE = 100
# No strategy has a Sharpe ratio this high in one period, and with a mean over the next it is not cash either.
_IMPOSSIBLE_SHARPE = 8
_MIN_STEADY_PRICE = 0.1
# A price starts above this share of its peak, and a running total from nothing.
_MIN_FIRST_PRICE_SHARE = 1 / 4
# The mean of 1 + r is within this of 1 or 100, beside what its spread allows.
_MAX_MEAN_RETURN = 0.02
# Dates skip weekends, so only most of a counter's steps are 1. A few whole numbers can be in order by chance.
_MIN_SHARE_OF_UNIT_STEPS = 0.6
_ROWS_TO_SHOW_COUNTING, _ROWS_TO_SHOW_ORDER = 4, 8
# A measurement is positive too often for a few lucky trades, and is whole or dwarfs the returns beside it.
_MIN_MEASUREMENTS, _MIN_MEASURED_SHARE = 20, 1 / 4
_MIN_MEAN_MEASUREMENT, _TIMES_THE_RETURNS = 0.25, 10


def are_all_ordinary(moments: Moments) -> bool:
    """Whether every column gains, loses and is rough. None is then a level, cash, constant or incomplete."""
    low, high, autocorrelation = moments.extremes() or (0, 0, 0)
    return low < 0 < high and autocorrelation <= SMOOTH_AUTOCORRELATION


def refuse_levels(table: WideTable, moments: Moments, periods_per_year: float | None) -> None:
    if found := find_levels(table.values, moments):
        raise _fault(table, *found)
    if periods_per_year is not None and (prices := _small_prices(moments, periods_per_year)):
        raise _fault(table, prices[0], "prices or equity")


def find_levels(values: Floats, moments: Moments, typical_size: float | None = None) -> tuple[int, str] | None:
    """The first column that is not returns, and what it looks like. `typical_size` is the spread of real returns."""
    varying, low, high = moments.evaluated, moments.minimum, moments.maximum
    mean, spread, smooth = moments.mean, moments.standard_deviation, moments.autocorrelation > SMOOTH_AUTOCORRELATION
    ordinary = varying & ~smooth & (low < 0) & (high > 0)
    if typical_size is None and ordinary.any():
        typical_size = float(np.median(spread[ordinary]))
    cash = np.zeros_like(varying) if typical_size is None else small_as_interest(moments, typical_size)
    for column in np.flatnonzero(varying & (low >= 0)).tolist():
        series = values[:, column]
        if _is_counter(series):
            return column, "a row counter or a date"
        if is_interest(series, typical_size):
            cash[column] = True
        elif kind := _positive_level(series, mean[column], spread[column], smooth[column]):
            return column, kind
        elif typical_size is not None and _is_measurement(series, typical_size):
            return column, "a count or a level"
    wanderer = wandering_column(values, moments, varying & smooth & ~cash, typical_size)
    if wanderer is None:
        return None
    is_price = low[wanderer] > 0 and values[0, wanderer] > _MIN_FIRST_PRICE_SHARE * high[wanderer]
    return wanderer, "prices or equity" if is_price else "cumulative returns"


def _small_prices(moments: Moments, periods_per_year: float) -> list[int]:
    """A price small enough to pass for interest, such as an exchange rate, gives itself away by its yearly total."""
    risky = moments.evaluated & (moments.minimum < 0)
    # Only beside returns that are plainly fractions: in per cent, interest is a hundred times as large.
    if not risky.any() or np.median(moments.standard_deviation[risky]) >= _MAX_SPREAD_OF_FRACTIONS:
        return []
    smooth = moments.evaluated & (moments.minimum > 0) & (moments.autocorrelation > SMOOTH_AUTOCORRELATION)
    return list(map(int, np.flatnonzero(smooth & (moments.mean > MAX_INTEREST_A_YEAR / periods_per_year))))


def refuse_counters(table: WideTable) -> None:
    """Among equity curves, where all else is a level too."""
    for column in np.flatnonzero((table.values[:2] % 1 == 0).all(axis=0)).tolist():
        if _is_counter(table.values[:, column]):
            raise _fault(table, column, "a row counter or a date")


def _is_counter(series: Floats) -> bool:
    if len(series) < _ROWS_TO_SHOW_COUNTING or not are_whole(series):
        return False
    steps = np.diff(series)
    dense = np.mean(np.diff(np.sort(series)) == 1) > _MIN_SHARE_OF_UNIT_STEPS
    return bool(dense or (len(series) >= _ROWS_TO_SHOW_ORDER and ((steps > 0).all() or (steps < 0).all())))


def _is_measurement(series: Floats, typical_size: float) -> bool:
    """Whether a series that never loses is a volume, a month or a position, beside columns of real returns."""
    often_positive = np.count_nonzero(series) >= max(_MIN_MEASUREMENTS, _MIN_MEASURED_SHARE * len(series))
    unlike_returns = series.mean() > _TIMES_THE_RETURNS * typical_size or are_whole(series)
    return bool(often_positive and series.mean() > _MIN_MEAN_MEASUREMENT and unlike_returns)


def _positive_level(series: Floats, mean: float, spread: float, smooth: bool) -> str | None:
    """What a series that never loses looks like, if not like returns."""
    if series.min() == 0:
        return None
    steady = mean > _IMPOSSIBLE_SHARPE * spread
    if smooth and (mean > MAX_INTEREST_PER_CENT or (mean > MAX_INTEREST and steady)):
        return "prices or equity"
    if any(abs(mean / base - 1) < _MAX_MEAN_RETURN + spread / base / 2 and spread < base / 2 for base in (1, 100)):
        return "1 + r"
    could_hide_smoothness = len(series) < _ROWS_TO_SHOW_PERSISTENCE or are_whole(series)
    return "prices or equity" if steady and mean > _MIN_STEADY_PRICE and could_hide_smoothness else None


def _fault(table: WideTable, column: int, kind: str) -> EvidenceError:
    series = table.values[:, column]
    return table.fault(
        ErrorCode.NOT_RETURNS,
        f"Column {label(table.names[column])} looks like {kind}, not returns: it runs from {series[0]:.10g} to "
        f"{series[-1]:.10g}. {_REMEDIES[kind]} {_OVERRULE}",
        column,
    )
