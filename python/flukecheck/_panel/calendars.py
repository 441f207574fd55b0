"""A dated series, brought onto the periods of a panel."""

from typing import NamedTuple

import numpy as np

from .._base.arrays import Floats, Positions
from .._tables.periods import DAY, Periods, usual_step
from .._tables.times import Stamps, Times, matching_keys

# A market seldom closes for longer than the first, and for longer than the second only in a war.
_HOLIDAY, _LONGEST_CLOSURE = 5 * DAY, 14 * DAY
_MONTH = 31 * DAY


class Matched(NamedTuple):
    """For each of the panel's rows, the series' rows from `first` up to `stop`. It has none if they are equal."""

    first: Positions
    stop: Positions
    carried: int = 0


def same_rows(own: Times, wanted: Times, before: Times | None) -> slice | None:
    """The stretch of a series that has just the panel's dates, and none between those and the row `before` them."""
    if own.utc is not None or wanted.utc is not None or not len(wanted.clock):
        return None
    first = int(own.clock.searchsorted(wanted.clock[0]))
    rows = slice(first, first + len(wanted.clock))
    starts_alike = not first or before is None or own.clock[first - 1] <= before.clock[0]
    return rows if starts_alike and np.array_equal(own.clock[rows], wanted.clock) else None


def matched_rows(own: Times, wanted: Times, periods: Periods, may_carry: bool) -> Matched:
    """The series' rows since the panel's row before. A rate `may_carry` over a holiday."""
    is_daily = wanted.one_a("D")
    if is_daily and (not own.one_a("D") or usual_step(own.floor("D")) == DAY < usual_step(wanted.floor("D"))):
        return _within(own.floor("D"), DAY, periods.bounds)
    if own.is_by_month and wanted.is_by_month and usual_step(own.floor("M")) < usual_step(wanted.floor("M")):
        return _within(own.floor("M"), _MONTH, periods.bounds)
    keys, own_keys = matching_keys([wanted, own])
    stop = np.searchsorted(own_keys, keys, side="right")
    latest = own_keys[stop - 1]
    is_found = (stop > 0) & (latest == keys)
    opening = np.searchsorted(own.floor("D") if is_daily else own.moments, periods.bounds[0])
    first = np.minimum(np.concatenate([[opening], stop[:-1]]), stop - 1)
    if may_carry and is_daily and usual_step(own.floor("D")) == DAY:
        is_carried = ~is_found & (stop > 0) & (keys - latest <= _HOLIDAY)
        return Matched(np.where(is_found | is_carried, first, stop), stop, int(is_carried.sum()))
    return Matched(np.where(is_found, first, stop), stop)


def _within(starts: Stamps, length: np.timedelta64, bounds: Stamps) -> Matched:
    """A period is missing if the series, with rows of this `length`, enters it late, leaves early or has a hole."""
    starts = starts.astype(bounds.dtype)
    edges = np.searchsorted(starts, bounds)
    holes_before = np.concatenate([[0], np.cumsum(np.diff(starts) > length + _LONGEST_CLOSURE)])
    # From the row before each period to the row after it.
    holes = holes_before[edges[1:].clip(max=len(starts) - 1)] - holes_before[(edges[:-1] - 1).clip(0, len(starts) - 1)]
    is_covered = (bounds[:-1] + _HOLIDAY > starts[0]) & (bounds[1:] - _HOLIDAY < starts[-1] + length) & (holes == 0)
    return Matched(np.where(is_covered, edges[:-1], edges[1:]), edges[1:])


def compounded(values: Floats, rows: Matched, whole: float) -> Floats:
    """The return over each row's stretch of `values`, in which `whole` is 100%. A lone value keeps its bits."""
    counts, padded = rows.stop - rows.first, np.insert(values, len(values), np.nan, axis=0)
    totals: Floats = padded[np.where(counts == 1, rows.first, len(values))]
    several = counts > 1
    if several.any():
        edges = np.column_stack([rows.first[several], rows.stop[several]]).ravel()
        if whole == np.inf:
            totals[several] = np.add.reduceat(padded, edges)[::2]
        else:
            totals[several] = (np.multiply.reduceat(1 + padded / whole, edges)[::2] - 1) * whole
    return totals


def rates_in_force(rates: Floats, own: Times, periods: Periods) -> Floats:
    """The average of a yearly rate over each period. A value runs on to the next, and a month's covers its month."""
    starts = (own.floor("M") if own.is_by_month else own.floor("D") if own.one_a("D") else own.moments).astype("M8[ns]")
    opens, closes = periods.bounds[:-1], periods.bounds[1:]
    first = (np.searchsorted(starts, opens, side="right") - 1).clip(0)
    last = (np.searchsorted(starts, closes, side="left") - 1).clip(0)
    earned_before = np.concatenate([[0], np.cumsum(rates[:-1] * (np.diff(starts) / DAY))])

    def earned(until: Stamps, rows: Positions) -> Floats:
        total: Floats = earned_before[rows] + rates[rows] * ((until - starts[rows]) / DAY)
        return total

    mixed = (earned(closes, last) - earned(opens, first)) / ((closes - opens) / DAY)
    longest_run = np.diff(starts).max(initial=_MONTH.astype("m8[ns]"))
    is_covered = (opens + _HOLIDAY >= starts[0]) & (closes - _HOLIDAY <= starts[-1] + longest_run)
    return np.where(is_covered, np.where(first == last, rates[first], mixed), np.nan)
