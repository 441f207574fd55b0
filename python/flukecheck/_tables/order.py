"""Rows in time order."""

import numpy as np

from .._base.errors import ErrorCode
from .._base.names import counted
from .wide_table import WideTable


def in_time_order(table: WideTable) -> WideTable:
    """The rows oldest first, each with a date of its own."""
    if table.times is None:
        return table
    undated = np.isnat(table.times.clock)
    if undated.any():
        filled = np.flatnonzero(undated)[~np.isnan(table.values[undated]).all(axis=1)]
        if filled.size:
            row = int(filled[0])
            message = f"Row {table.rows[row]} has values but no date. Date it, or remove it if it is a total."
            raise table.fault(ErrorCode.MISSING_DATE, message, row=row)
        return in_time_order(table.take(np.flatnonzero(~undated), empty_rows_note(int(undated.sum()))))
    moments = table.times.moments
    if (moments[1:] > moments[:-1]).all():
        return table
    order = np.argsort(moments, kind="stable")
    repeats = np.flatnonzero(moments[order][1:] == moments[order][:-1])
    if repeats.size:
        first, second = map(int, order[repeats[0] :][:2])
        raise table.fault(
            ErrorCode.REPEATED_DATES,
            f"Rows {table.rows[first]} and {table.rows[second]} are both dated {table.place(first)}. Keep one row for "
            "each period. A table of (date, candidate, return) rows goes to Panel.from_long.",
            row=second,
        )
    return table.take(order, "Rows were put in time order.")


def empty_rows_note(count: int) -> str:
    return f"Dropped {counted(count, 'empty row')}."
