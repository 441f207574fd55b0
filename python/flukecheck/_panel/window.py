"""The rows from `start` to `end`."""

import re
from datetime import datetime

import numpy as np

from .._base.arguments import invalid
from .._base.names import counted
from .._tables.dates import ISO, times_from_cells
from .._tables.times import Times
from .._tables.wide_table import WideTable
from .options import Options

# A year, perhaps with its month and day.
_DIGITS_OF_A_DATE = re.compile(r"(?:1[7-9]|2[0-2])\d\d(?:\d\d){0,2}")


def in_window(table: WideTable, options: Options) -> WideTable:
    """The ordered rows from `start` to `end`, both included."""
    first = 0 if options.start is None else _span(table, "start", options.start)[0]
    stop = len(table.values) if options.end is None else _span(table, "end", options.end)[1]
    if options.equity:
        # The first return needs the level before it.
        first = max(first - 1, 0)
    outside = len(table.values) - max(stop - first, 0)
    if not outside:
        return table
    return table.take(slice(first, stop), f"Left out {counted(outside, 'row')} outside the window that was asked for.")


def rows_searched(table: WideTable, until: str | int) -> int:
    """How many of the ordered rows come up to a date, or up to a row number of the input."""
    name, last = "searched_until", len(table.values) - 1
    if table.times is None or isinstance(until, int):
        years = () if table.times is None else range(int(table.bound(0)[:4]), int(table.bound(last)[:4]) + 1)
        if until in years or (np.diff(table.rows) < 0).any():
            raise invalid(name, until, f"a date such as '{table.bound(last)}', since this could be a year or a row")
        if not str(until).isdecimal():
            raise invalid(name, until, "a row number from 0, or a date if the returns have dates")
        count = int(np.count_nonzero(table.rows <= min(int(until), table.rows[last])))
    else:
        count = _span(table, name, until)[1]
    if not 0 < count <= last:
        raise invalid(name, until, f"within the returns, from {table.place(0)} to before {table.place(last)}")
    return count


def rows_up_to(table: WideTable, until: str | int) -> int:
    """How many of the ordered rows come up to a date or, with no dates, a row number. It may be none, or all."""
    return _span(table, "searched_until", until)[1]


def _span(table: WideTable, name: str, bound: str | int) -> tuple[int, int]:
    """The rows that `bound` covers: a day takes in all its hours, and a month all its days."""
    if table.times is None:
        if not str(bound).isdecimal():
            raise invalid(name, bound, "a row number from 0, since these returns have no dates")
        row = min(int(bound), len(table.values))
        return row, min(row + 1, len(table.values))
    try:
        return _dated_span(table.times, bound)
    except ValueError:
        raise invalid(name, bound, "a date such as '2024-01-31', since these returns have dates") from None


def _dated_span(times: Times, bound: str | int) -> tuple[int, int]:
    text = str(bound)
    if _DIGITS_OF_A_DATE.fullmatch(text):
        text = f"{text[:4]}-{text[4:6]}-{text[6:]}".rstrip("-")
    elif not ISO.fullmatch(text):
        raise ValueError(bound)
    match = ISO.fullmatch(text)
    if match and match["zone"]:
        zoned = times_from_cells([datetime.fromisoformat(text)])
        stamps, moment = (times.clock, zoned.clock[0]) if times.utc is None else (times.utc, zoned.moments[0])
    else:
        moment = np.datetime64(text)
        stamps = times.clock.astype(moment.dtype)
    # Counting stays right in the hour that local clocks repeat, where a binary search need not.
    return int((stamps < moment).sum()), int((stamps <= moment).sum())
