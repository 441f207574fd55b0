"""The stretch of time that each row covers."""

from typing import NamedTuple

import numpy as np

from .._base.arrays import Floats
from .times import Stamps, Times

DAY = np.timedelta64(1, "D")
_MONTH = np.timedelta64(1, "M")
_YEAR = 365 * DAY


class Periods(NamedTuple):
    """Row i runs from `bounds[i]` up to `bounds[i + 1]`. A daily row takes in the whole of its local day."""

    bounds: Stamps
    years: Floats


def usual_step(stamps: Stamps) -> np.timedelta64:
    steps = np.sort(np.diff(stamps))
    step: np.timedelta64 = steps[len(steps) // 2] if len(steps) else DAY
    return step


def periods_of(times: Times, before: Times | None, are_levels: bool) -> Periods:
    """For ordered rows. `before` is the row that came before the first, if one did; otherwise the usual step is taken.

    A return is dated at the end of its period, unless the date names a period or the first of a month. A level is of
    its very date.
    """
    names_its_start = times.whole_periods or (times.at_month_starts and not are_levels)
    tick: np.timedelta64
    if times.one_a("M") and (names_its_start or times.at_month_ends):
        unit, tick = "M", _MONTH
    else:
        unit, tick = ("D", DAY) if times.one_a("D") else ("", np.timedelta64(1, "ns"))

    def stamps_of(axis: Times) -> Stamps:
        return axis.floor(unit) if unit else axis.moments

    step = usual_step(stamps_of(times))
    length = step if names_its_start and unit else tick
    ends = stamps_of(times) + length
    bounds = np.concatenate([ends[:1] - step if before is None else stamps_of(before) + length, ends])
    years = np.diff(bounds) / (12 * _MONTH if unit == "M" else _YEAR)
    return Periods(bounds.astype("datetime64[ns]"), years)
