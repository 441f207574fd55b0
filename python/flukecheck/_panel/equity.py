"""Returns from equity curves or prices."""

import numpy as np

from .._names import label
from .levels import refuse_counters
from .missing import refuse_infinity, without_empty_rows
from .table import Table


def returns_from_equity(table: Table, check_levels: bool) -> Table:
    """The simple return from each ordered row to the next."""
    table = without_empty_rows(table)
    refuse_infinity(table)
    if check_levels:
        refuse_counters(table)
    levels = table.values
    # Equity may fall to zero, a total loss, but nothing can be earned on zero.
    impossible = levels < 0
    impossible[:-1] |= (levels[:-1] == 0) & (levels[1:] > 0)
    if impossible.any():
        row, column = map(int, np.argwhere(impossible)[0])
        raise table.fault(
            "not_equity",
            f"{label(table.names[column])} is {levels[row, column]:g} at {table.place(row)}, and equity must be "
            "positive. If these are returns, give them to Panel (drop --equity). If they are cumulative returns "
            "or profits, add the starting capital.",
            column,
            row,
        )
    with np.errstate(invalid="ignore", over="ignore"):
        returns = levels[1:] / levels[:-1] - 1
    return table.take(slice(1, None), "Returns were computed from equity curves.")._replace(values=returns)
