"""Returns from equity curves or prices."""

import numpy as np

from .._base.errors import ErrorCode
from .._base.names import label
from .._tables.source_table import LEAVE_OUT
from .._tables.wide_table import WideTable
from .levels import refuse_counters
from .missing import refuse_infinity, without_empty_rows


def returns_from_equity(table: WideTable, check_levels: bool, is_ragged: bool = False) -> WideTable:
    """The simple return from each ordered row to the next."""
    table = without_empty_rows(table)
    refuse_infinity(table)
    if check_levels:
        refuse_counters(table)
    levels = table.values
    # Equity may fall to zero, a total loss, but nothing can be earned on zero.
    impossible = levels < 0
    if is_ragged and impossible.any():
        # An account that goes under for good ends with the loss that ruined it.
        is_solvent = levels > 0
        is_ruined = ~np.logical_or.accumulate(is_solvent[::-1])[::-1] & is_solvent.any(axis=0)
        levels = np.where(np.insert(is_ruined[:-1], 0, False, axis=0), np.nan, levels)
        impossible &= ~is_ruined
    impossible[:-1] |= (levels[:-1] == 0) & (levels[1:] > 0)
    if impossible.any():
        row, column = map(int, np.argwhere(impossible)[0])
        raise table.fault(
            ErrorCode.NOT_EQUITY,
            f"{label(table.names[column])} is {levels[row, column]:g} at {table.place(row)}, and equity must be "
            "positive. If these are returns, give them to Panel (drop --equity). If they are cumulative returns "
            "or profits, add the starting capital. If the column is no candidate, "
            f"{LEAVE_OUT}." + " If the account blew up there, add ragged=True (--ragged)." * (not is_ragged),
            column,
            row,
        )
    with np.errstate(invalid="ignore", over="ignore"):
        returns = levels[1:] / levels[:-1] - 1
    return table.take(slice(1, None), "Returns were computed from equity curves.")._replace(values=returns)
