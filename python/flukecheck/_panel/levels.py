"""Columns that are not returns: counters, dates, prices, equity, 1 + r and running totals.

Each of them scores a deflated Sharpe ratio of 1, so one of them would pass any sweep.
"""

import numpy as np

from .._core import Survey
from .._errors import EvidenceError
from .._names import label
from .table import Floats, Table, are_whole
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

# Interest for one period stays under these, as a fraction and in per cent.
_MAX_INTEREST = 0.02
_MAX_INTEREST_PER_CENT = 0.75
_MAX_INTEREST_A_YEAR = 1.0
_MAX_SPREAD_OF_FRACTIONS = 0.05
# With fewer rows, the autocorrelation of a price can be low by chance.
_ROWS_TO_SHOW_PERSISTENCE = 100


def refuse_levels(table: Table, survey: Survey, typical_size: float | None = None) -> None:
    """Refuse a column that is not returns. `typical_size` is the spread of real returns, if known from elsewhere."""
    found = find_levels(table.values, survey, typical_size)
    if found:
        raise _fault(table, *found)


def find_levels(values: Floats, survey: Survey, typical_size: float | None = None) -> tuple[int, str] | None:
    """The first column that is not returns, and what it looks like."""
    varying, low, high = survey.evaluated, survey.minimum, survey.maximum
    mean, spread, persistent = survey.mean, survey.standard_deviation, survey.autocorrelation > 0.5
    ordinary = varying & ~persistent & (low < 0) & (high > 0)
    if typical_size is None and ordinary.any():
        typical_size = float(np.median(spread[ordinary]))
    cash = np.zeros_like(varying)
    for column in map(int, np.flatnonzero(varying & (low >= 0))):
        series = values[:, column]
        if _is_counter(series):
            return column, "a row counter or a date"
        if _is_interest(series, typical_size):
            cash[column] = True
        elif kind := _positive_level(series, mean[column], spread[column], persistent[column]):
            return column, kind
        elif typical_size is not None and _is_measurement(series, typical_size):
            return column, "a count or a level"
    if typical_size is not None:
        # Interest can be negative too, but it stays small beside returns that carry risk.
        cash |= (np.maximum(high, -low) < typical_size / 2) & (np.abs(mean) < _MAX_INTEREST_PER_CENT)
    wanderer = wandering_column(values, survey, varying & persistent & ~cash, typical_size)
    if wanderer is None:
        return None
    return wanderer, "prices or equity" if values[0, wanderer] > high[wanderer] / 4 and low[
        wanderer
    ] > 0 else "cumulative returns"


def refuse_small_prices(table: Table, survey: Survey, periods_per_year: float) -> None:
    """A price small enough to pass for interest, such as an exchange rate, gives itself away by its yearly total."""
    risky = survey.evaluated & (survey.minimum < 0)
    # Only beside returns that are plainly fractions: in per cent, interest is a hundred times as large.
    if risky.any() and np.median(survey.standard_deviation[risky]) < _MAX_SPREAD_OF_FRACTIONS:
        smooth = survey.evaluated & (survey.minimum > 0) & (survey.autocorrelation > 0.5)
        prices = np.flatnonzero(smooth & (survey.mean > _MAX_INTEREST_A_YEAR / periods_per_year))
        if prices.size:
            raise _fault(table, int(prices[0]), "prices or equity")


def refuse_counters(table: Table) -> None:
    """Among equity curves, where all else is a level too."""
    for column in map(int, np.flatnonzero((table.values[:2] % 1 == 0).all(axis=0))):
        if _is_counter(table.values[:, column]):
            raise _fault(table, column, "a row counter or a date")


def _is_counter(series: Floats) -> bool:
    if len(series) < 4 or not are_whole(series):
        return False
    steps, ordered = np.diff(series), np.sort(series)
    dense = bool(np.mean(np.diff(ordered) == 1) > 0.6)
    return dense or (len(series) >= 8 and bool((steps > 0).all() or (steps < 0).all()))


def _is_interest(series: Floats, typical_size: float | None) -> bool:
    """Whether a series that never loses is as small and as steady as a Treasury bill's return."""
    step = float(np.diff(series).std())
    if typical_size is None:
        # Alone, it differs from a small running total in not starting from nothing.
        return bool(series.max() <= _MAX_INTEREST and series[0] > 3 * step)
    if step > typical_size / 4:
        return False
    return bool(series.max() <= _MAX_INTEREST or series.mean() <= min(typical_size, _MAX_INTEREST_PER_CENT))


def _is_measurement(series: Floats, typical_size: float) -> bool:
    """Whether a series that never loses is a volume, a month or a position, beside columns of real returns."""
    mean, often_positive = series.mean(), np.count_nonzero(series) >= max(20, len(series) / 4)
    return bool(often_positive and mean > 0.25 and (mean > 10 * typical_size or are_whole(series)))


def _positive_level(series: Floats, mean: float, spread: float, persistent: bool) -> str | None:
    """What a series that never loses looks like, if not like returns."""
    if series.min() == 0:
        return None
    if persistent and (mean > _MAX_INTEREST_PER_CENT or (mean > _MAX_INTEREST and mean > 8 * spread)):
        return "prices or equity"
    if any(abs(mean / base - 1) < 0.02 + spread / base / 2 and spread < base / 2 for base in (1, 100)):
        return "1 + r"
    steady = mean > max(0.1, 8 * spread) and (len(series) < _ROWS_TO_SHOW_PERSISTENCE or are_whole(series))
    return "prices or equity" if steady else None


def _fault(table: Table, column: int, kind: str) -> EvidenceError:
    series = table.values[:, column]
    return table.fault(
        "not_returns",
        f"Column {label(table.names[column])} looks like {kind}, not returns: it runs from {series[0]:.10g} to "
        f"{series[-1]:.10g}. {_REMEDIES[kind]} {_OVERRULE}",
        column,
    )
