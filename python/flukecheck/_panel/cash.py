"""Cash. It beats zero with certainty, so it must be told from skill, and its smoothness from that of a price."""

from collections.abc import Hashable, Sequence

import numpy as np

from .._base.arrays import Flags, Floats
from .._base.errors import ErrorCode, EvidenceError
from .._base.names import label
from .._core import Moments

# Interest for one period stays under these, as a fraction and in per cent, and under 100% over a year.
MAX_INTEREST = 0.02
MAX_INTEREST_PER_CENT = 0.75
MAX_INTEREST_A_YEAR = 1.0
# A candidate that loses in at most one active period in this many is cash, or knows the future.
_PERIODS_PER_LOSS = 20
# A running total starts within this many of its own steps of nothing.
_FIRST_STEPS = 3
# Beside returns that carry risk, interest changes by less than this share of their spread, and stays under that one.
_MAX_STEP_SHARE = 1 / 4
_MAX_SIZE_SHARE = 1 / 2
# Cash from a rounded curve varies by less than this share of its mean, which is under the next even in per cent.
_MAX_ROUNDING_SHARE = 1 / 20
_MAX_ROUNDED_CASH = 2.0
# Returns from a float32 curve are multiples of its step, and span only a few of them.
_FLOAT32_STEP = 2.0**-24
_MAX_FLOAT32_STEPS = 8
# In fewer rows, real noise may fail to build up by chance.
_ROWS_TO_SHOW_ROUNDING = 30


def is_interest(series: Floats, typical_size: float | None) -> bool:
    """Whether a series that never loses is as small and as steady as a Treasury bill's return."""
    step = float(np.diff(series).std())
    if typical_size is None:
        return bool(series.max() <= MAX_INTEREST and series[0] > _FIRST_STEPS * step)
    if step > _MAX_STEP_SHARE * typical_size:
        return False
    return bool(series.max() <= MAX_INTEREST or series.mean() <= min(typical_size, MAX_INTEREST_PER_CENT))


def small_as_interest(moments: Moments, typical_size: float) -> Flags:
    """Interest can be negative too, but it stays small beside returns that carry risk."""
    largest = np.maximum(moments.maximum, -moments.minimum)
    return (largest < _MAX_SIZE_SHARE * typical_size) & (np.abs(moments.mean) < MAX_INTEREST_PER_CENT)


def rounded_cash_columns(values: Floats, moments: Moments) -> list[int]:
    """Cash worked out from an equity curve in cents or in float32, whose noise gives a Sharpe ratio in the hundreds."""
    size, extent = np.abs(moments.mean), moments.maximum - moments.minimum
    steady = moments.evaluated & (extent < _MAX_ROUNDING_SHARE * size) & (size < _MAX_ROUNDED_CASH)
    return [column for column in np.flatnonzero(steady).tolist() if _varies_by_rounding(values[:, column])]


def _varies_by_rounding(series: Floats) -> bool:
    extent = np.ptp(series)
    if extent < np.finfo(float).epsneg:
        # A return worked out from a curve is never finer than this.
        return False
    if extent <= _MAX_FLOAT32_STEPS * _FLOAT32_STEP and not (series % _FLOAT32_STEP).any():
        return True
    # What rounding adds to one return of a curve it takes from the next, so it never builds up as real noise does.
    return len(series) >= _ROWS_TO_SHOW_ROUNDING and bool(np.ptp(np.cumsum(series - series.mean())) < extent)


def refuse_cash(moments: Moments, names: Sequence[Hashable], min_active_periods: int) -> None:
    """For the gate, when the returns are measured against zero."""
    active, losing = moments.active_periods, moments.losing_periods
    # A handful of trades can all win by chance, so no loss counts as one.
    hardly_loses = active >= _PERIODS_PER_LOSS * np.maximum(losing, 1)
    for column in np.flatnonzero(hardly_loses & moments.evaluated & (active >= min_active_periods)).tolist():
        message = (
            f"Candidate {label(names[column])} loses in {losing[column]} of its {active[column]} active periods, which "
            "means cash or look-ahead. Give risk_free= (--risk-free), so that it must beat cash; an explicit 0 will do "
            "if these are excess returns."
        )
        raise EvidenceError(ErrorCode.CASH_LIKE, message, names[column])
