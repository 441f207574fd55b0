"""Columns that no call may take for returns: counters, levels such as prices, and running totals.

A column's reach is its mean square over that of its steps. It is about a half for returns, and grows without limit
for anything that accumulates. The gate looks further into the candidates that would clear.
"""

import numpy as np

from .._base.arrays import Flags, Floats, lived
from .._base.errors import ErrorCode, EvidenceError
from .._base.names import label
from .._core import Moments
from .._tables.source_table import LEAVE_OUT
from .._tables.wide_table import WideTable, are_whole

OVERRULE = "Only if you are sure that it is sound, check_levels=False (--no-check-levels) turns such checks off."
_COUNTER, _COUNT, _PRICE, _GROSS, _TOTAL = _REMEDIES = {
    "a row counter or a date": f"Make it a real date, or {LEAVE_OUT}.",
    "a count or a level": f"If it is no candidate, {LEAVE_OUT}.",
    "prices or equity": f"For equity use Panel.from_equity (--equity). If it is no candidate, {LEAVE_OUT}.",
    "1 + r": "Subtract 1. For prices or equity, use Panel.from_equity (--equity).",
    "cumulative returns": "Give the return of each period, or add the starting capital and use Panel.from_equity "
    f"(--equity). If it is no candidate, {LEAVE_OUT}.",
}

# Levels have a lag-1 autocorrelation near 1, and most returns one near 0.
SMOOTH_AUTOCORRELATION = 0.5
# No returns reach as far as the first. None that stay positive, and are too large for fractions, reach the second.
_MAX_REACH, _MAX_POSITIVE_REACH = 200, 16
MAX_MEAN_FRACTION = 0.25
# A total from nothing reaches T / 2, and seldom less than the first, than √T / 2, or than T over the second.
_MIN_TOTAL_REACH, _PERIODS_PER_REACH = 3, 60
_MIN_MOVES = 5
# Returns that overlap, by up to a month of trading days, take each step back later: an autocorrelation of -0.5.
_OVERLAPS, _TAKEN_BACK = range(2, 23), -0.3
_MAX_EXAMINED = 50
# Interest for one period is under the first, or under the second beside returns too wide to be fractions.
_MAX_INTEREST, _MAX_INTEREST_PER_CENT, _MAX_FRACTION_SPREAD = 0.02, 0.75, 0.05
# Dates skip weekends, so only most of a counter's steps are 1. A few whole numbers can be in order by chance.
_MIN_SHARE_OF_UNIT_STEPS = 0.6
_ROWS_TO_SHOW_COUNTING, _ROWS_TO_SHOW_ORDER = 4, 8
# A count is positive too often for a few lucky trades, and is whole or dwarfs the returns beside it.
_MIN_COUNTS, _TIMES_THE_RETURNS = 20, 10


def are_all_ordinary(moments: Moments) -> bool:
    """Whether every column gains, loses and is rough. None is then a level, cash, constant or incomplete."""
    low, high, autocorrelation = moments.extremes() or (0, 0, 0)
    return low < 0 < high and autocorrelation <= SMOOTH_AUTOCORRELATION


def refuse_levels(table: WideTable, moments: Moments, periods_per_year: float | None) -> None:
    if found := find_levels(table.values, moments, periods_per_year):
        raise table.perhaps_on_its_side(_fault(table, *found))


def refuse_counters(table: WideTable) -> None:
    """Among equity curves, where all else is a level too."""
    for column in np.flatnonzero((table.values[:2] % 1 == 0).all(axis=0)).tolist():
        if _is_counter(table.values[:, column]):
            raise _fault(table, column, _COUNTER)


def find_levels(
    values: Floats, moments: Moments, periods_per_year: float | None, spread: float = np.nan
) -> tuple[int, str] | None:
    """The first column that is not returns, and what it looks like. `spread` is that of real returns, if known."""
    varying, low, mean = moments.evaluated, moments.minimum, moments.mean
    smooth = varying & (moments.autocorrelation > SMOOTH_AUTOCORRELATION)
    ordinary = varying & ~smooth & (low < 0) & (moments.maximum > 0)
    if np.isnan(spread) and ordinary.any():
        spread = float(np.median(moments.standard_deviation[ordinary]))
    with np.errstate(all="ignore"):
        step = moments.standard_deviation * np.sqrt(2 * (1 - moments.autocorrelation))
        reach = (np.hypot(mean, moments.standard_deviation) / step) ** 2
    most_interest = min(_MAX_INTEREST, 1 / (periods_per_year or 1))
    is_small = np.abs(mean) <= (_MAX_INTEREST_PER_CENT if spread > _MAX_FRACTION_SPREAD else most_interest)
    is_large = (low > 0) & (mean > MAX_MEAN_FRACTION)
    is_level = ~is_small & ((reach > _MAX_REACH) | (is_large & (smooth | (reach > _MAX_POSITIVE_REACH))))

    for column in np.flatnonzero(varying & ((low >= 0) | is_level)).tolist():
        series = lived(values, column)
        if low[column] >= 0 and _is_counter(series):
            return column, _COUNTER
        if is_level[column]:
            return column, _kind_of_level(series, smooth[column])
        if np.count_nonzero(series) >= _MIN_COUNTS and mean[column] > MAX_MEAN_FRACTION and _is_count(series, spread):
            return column, _COUNT
    total = _running_total(values, moments, smooth & ~(is_small & (step < spread / 4)), reach, step)
    return None if total is None else (total, _TOTAL)


def _kind_of_level(series: Floats, is_smooth: bool) -> str:
    if series.min() <= 0:
        return _TOTAL
    if is_smooth:
        return _PRICE
    return _GROSS if any(abs(series.mean() / whole - 1) < 0.1 for whole in (1, 100)) else _COUNT


def _is_counter(series: Floats) -> bool:
    if len(series) < _ROWS_TO_SHOW_COUNTING or not are_whole(series):
        return False
    steps = np.diff(series)
    dense = np.mean(np.diff(np.sort(series)) == 1) > _MIN_SHARE_OF_UNIT_STEPS
    return bool(dense or (len(series) >= _ROWS_TO_SHOW_ORDER and ((steps > 0).all() or (steps < 0).all())))


def _is_count(series: Floats, spread: float) -> bool:
    return spread > 0 and bool(are_whole(series) or series.mean() > _TIMES_THE_RETURNS * spread)


def _running_total(values: Floats, moments: Moments, smooth: Flags, reach: Floats, step: Floats) -> int | None:
    """The farthest of the `smooth` columns if, taken together, they start from nothing and never take a step back."""
    columns = np.flatnonzero(smooth)
    columns = columns[:: len(columns) // _MAX_EXAMINED + 1]
    # Each life starts in the first row.
    totals = np.take_along_axis(
        values[:, columns], (np.arange(len(values))[:, None] + moments.first_row[columns]) % len(values), 0
    )
    steps = np.nan_to_num(np.diff(totals / step[columns], axis=0, prepend=0))
    moves = np.count_nonzero(steps[1:], axis=0) >= _MIN_MOVES
    columns, steps = columns[moves], steps[:, moves]
    if not columns.size:
        return None
    periods = float(np.median(moments.periods[columns]))
    if np.median(reach[columns]) < max(_MIN_TOTAL_REACH, periods**0.5 / 2, periods / _PERIODS_PER_REACH):
        return None
    # Each limit allows for chance, which is less the more columns there are.
    starts_from_nothing = np.mean(steps[0] ** 2) < 1 + 6 / np.sqrt(len(columns))
    echo = min(np.sum(steps[lag:] * steps[:-lag]) for lag in _OVERLAPS) / np.sum(steps**2)
    overlaps = echo < min(_TAKEN_BACK, -3 / np.sqrt(moments.periods[columns].sum()))
    return int(columns[reach[columns].argmax()]) if starts_from_nothing and not overlaps else None


def _fault(table: WideTable, column: int, kind: str) -> EvidenceError:
    series = lived(table.values, column)
    return table.fault(
        ErrorCode.NOT_RETURNS,
        f"Column {label(table.names[column])} looks like {kind}, not returns: it runs from {series[0]:.10g} to "
        f"{series[-1]:.10g}. {_REMEDIES[kind]} {OVERRULE}",
        column,
    )
