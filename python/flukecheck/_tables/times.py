"""The time axis: its order, its frequency, and how two axes are matched."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._base.errors import ErrorCode, EvidenceError

Stamps = NDArray[np.datetime64]

_DAYS_A_YEAR = 365.25
# Rows are a usual frequency if their spacing is within this share of it.
_FREQUENCY_TOLERANCE = 0.08
# A market trades every day if more than this share of its rows are Saturdays, of which a full week has 14%.
_MIN_SHARE_OF_SATURDAYS = 0.1
# NumPy counts days from a Thursday.
_FIRST_SATURDAY = 2
# Two axes are of the same bars if they share this many moments, holidays aside.
_MIN_SHARED_MOMENTS = 0.9
_FIRST_DAY, _LAST_DAY = np.datetime64("1678-01-01"), np.datetime64("2261-12-31")
_NANOSECONDS = {"D": 86_400 * 10**9, "s": 10**9, "ms": 10**6, "us": 10**3, "ns": 1}
# 285 years on either side of 1970.
_SURELY_IN_RANGE_NS = 9 * 10**18
_LONG_WEEKEND = np.timedelta64(5, "D")
_CALENDAR_FREQUENCIES = (52.0, 26.0, 12.0, 4.0, 2.0, 1.0)


class Times(NamedTuple):
    """When each row happened.

    Attributes:
        clock: Local dates and times, in nanoseconds.
        utc: The same moments in UTC, if they came with a time zone.
        whole_periods: Whether each names a period, such as a month, by its start.
    """

    clock: Stamps
    utc: Stamps | None = None
    whole_periods: bool = False

    @property
    def moments(self) -> Stamps:
        """Stamps that stay in order when the clocks go back."""
        return self.clock if self.utc is None else self.utc

    @property
    def dates(self) -> Stamps:
        """One spelling for every container: a daily bar belongs to its local day, a shorter one to its moment."""
        return self.clock if self.utc is None or self.one_a("D") else self.utc

    @property
    def at_month_ends(self) -> bool:
        return bool(((self.floor("M") + np.timedelta64(1, "M")) - self.floor("D") <= _LONG_WEEKEND).all())

    @property
    def at_month_starts(self) -> bool:
        return bool((self.floor("D") - self.floor("M") < _LONG_WEEKEND).all())

    @property
    def is_by_month(self) -> bool:
        """Whether each of these ordered rows stands for a month, or for several."""
        return self.one_a("M") and (self.at_month_starts or self.at_month_ends)

    def take(self, rows: slice | NDArray[np.intp]) -> Times:
        return Times(self.clock[rows], None if self.utc is None else self.utc[rows], self.whole_periods)

    def floor(self, unit: str) -> Stamps:
        return self.clock.astype(f"datetime64[{unit}]")

    def one_a(self, unit: str) -> bool:
        """Whether no two rows, which are in order, fall in the same day ("D") or month ("M")."""
        periods = self.floor(unit)
        return bool((periods[1:] != periods[:-1]).all())

    def text(self, row: int) -> str:
        return str(np.datetime_as_string(self.clock[row], unit="auto"))


def in_nanoseconds(stamps: NDArray[Any]) -> Stamps:
    """A copy of `stamps` in nanoseconds, which NumPy would let overflow in silence."""
    ticks, (unit, count) = stamps.astype(np.int64), np.datetime_data(stamps.dtype)
    each = count * _NANOSECONDS.get(unit, 0)
    # A missing date is the least of all, so it takes the long way.
    if each and max(-int(ticks.min(initial=0)), int(ticks.max(initial=0))) * each < _SURELY_IN_RANGE_NS:
        return (ticks * each).view("datetime64[ns]")
    days = stamps.astype("datetime64[D]")
    if (is_beyond := (days < _FIRST_DAY) | (days > _LAST_DAY)).any():
        row = int(is_beyond.argmax())
        message = f"The date {days[row]} is outside the years 1678 to 2261. Correct it."
        raise EvidenceError(ErrorCode.BAD_DATE, message, row=row)
    return stamps.astype("datetime64[ns]")


def matching_keys(axes: Sequence[Times]) -> list[Stamps]:
    """For each ordered axis, keys that are equal where two rows are the same period."""
    zoned = [axis for axis in axes if axis.utc is not None]
    if not all(axis.one_a("D") for axis in axes):
        if len(zoned) < len(axes) and any((axis.clock != axis.moments).any() for axis in zoned):
            raise EvidenceError(
                ErrorCode.MIXED_TIME_ZONES,
                "Some of these intraday times have a time zone and others have none, so they cannot be matched. "
                "Give all of them a time zone.",
            )
        return [axis.moments for axis in axes]
    # One daily bar, shown in two zones, can fall on two local days.
    if len(zoned) == len(axes) and all(_mostly_shared(axes[0].moments, axis.moments) for axis in axes[1:]):
        return [axis.moments for axis in axes]
    unit = "M" if all(axis.is_by_month for axis in axes) else "D"
    return [axis.floor(unit) for axis in axes]


def _mostly_shared(first: Stamps, second: Stamps) -> bool:
    return len(np.intersect1d(first, second)) > _MIN_SHARED_MOMENTS * min(len(first), len(second))


def periods_per_year(times: Times) -> float:
    """The usual count for the spacing of these ordered times: 252 for trading days, 12 for months."""
    days = times.floor("D").view(np.int64)
    steps = days[1:] - days[:-1]
    is_intraday = not steps.all()
    if is_intraday or np.count_nonzero(steps == 1) >= len(steps) / 2:
        # A market that opens on Sunday evening still trades five days a week.
        share_of_saturdays = np.count_nonzero(days % 7 == _FIRST_SATURDAY) / len(days)
        days_a_year = 365.0 if share_of_saturdays > _MIN_SHARE_OF_SATURDAYS else 252.0
        if not is_intraday:
            return days_a_year
        rows_a_day = np.diff(np.flatnonzero(steps), prepend=-1, append=len(steps))
        return float(np.sort(rows_a_day)[len(rows_a_day) // 2]) * days_a_year
    measured = _DAYS_A_YEAR / (float(days[-1] - days[0]) / len(steps))
    near = (usual for usual in _CALENDAR_FREQUENCIES if abs(measured / usual - 1) < _FREQUENCY_TOLERANCE)
    return next(near, round(measured, 2))
