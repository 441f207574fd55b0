"""Missing values: the rows that can be dropped, and the holes that cannot."""

import numpy as np
from numpy.typing import NDArray

from .._base.errors import ErrorCode, EvidenceError
from .._base.names import counted, label, listing
from .._tables.order import empty_rows_note
from .._tables.wide_table import WideTable

# A longer cut could remove a crash, and turn a fail into a pass.
MAX_WARM_UP_SHARE = 0.2


def complete_rows(table: WideTable, strict: bool) -> WideTable:
    """The rows in which every candidate has a value, apart from candidates that have none at all."""
    refuse_infinity(table)
    if np.isnan(table.values[0]).all():
        table = table.take(slice(1, None), "Dropped the first row, which has no values.")
    table = without_empty_rows(table)
    present = ~np.isnan(table.values)
    counts = present.sum(axis=0)
    if not counts.any():
        raise EvidenceError(ErrorCode.NO_VALUES, "Every value is missing. Check how the returns were made or saved.")
    starts = np.where(counts > 0, present.argmax(axis=0), 0)
    broken = np.flatnonzero((counts > 0) & (starts + counts < len(present)))
    if broken.size:
        raise _hole(table, present, int(broken[0]))
    cut, earliest = int(starts.max()), int(starts[counts > 0].min())
    if not cut:
        return table
    last = int(starts.argmax())
    remedy = f"Choose the window yourself with start='{table.bound(cut)}' (--start), or remove the late candidates."
    if strict:
        message = f"Candidate {label(table.names[last])} starts late, at {table.place(cut)}, which strict mode refuses."
        raise table.fault(ErrorCode.RAGGED_START, f"{message} {remedy}", last, cut)
    allowed = earliest + MAX_WARM_UP_SHARE * (len(present) - earliest)
    if cut > allowed:
        late = [table.names[column] for column in np.flatnonzero(starts > allowed)]
        raise table.fault(
            ErrorCode.LONG_WARM_UP,
            f"Waiting for {listing(late)} to start would cut {cut:,} of {len(present):,} rows, more than a fifth, "
            f"and could hide a loss. {remedy}",
            last,
            cut,
        )
    note = f"Cut {counted(cut, 'warm-up row')}, so that every candidate starts at {table.place(cut)}."
    return table.take(slice(cut, None), note)


def without_empty_rows(table: WideTable) -> WideTable:
    """Drop rows that hold nothing. A dated one is a period with no return, and so is one in a lone series."""
    if table.times is not None or len(table.names) == 1:
        return table
    empty = np.isnan(table.values).all(axis=1)
    return table.take(np.flatnonzero(~empty), empty_rows_note(int(empty.sum()))) if empty.any() else table


def refuse_infinity(table: WideTable) -> None:
    infinite = np.isinf(table.values)
    if infinite.any():
        row, column = map(int, np.argwhere(infinite)[0])
        raise table.fault(
            ErrorCode.INFINITE,
            f"Candidate {label(table.names[column])} is infinite at {table.place(row)}, as after a division by zero. "
            "Correct that value.",
            column,
            row,
        )


def _hole(table: WideTable, present: NDArray[np.bool_], column: int) -> EvidenceError:
    name, rows = label(table.names[column]), np.flatnonzero(present[:, column])
    jumps = np.flatnonzero(np.diff(rows) > 1)
    if jumps.size:
        row = int(rows[jumps[0]]) + 1
        remedy = "Give its real return, which is 0 if it was flat" if present[row].any() else "Remove that empty row"
        message = f"Candidate {name} has a gap at {table.place(row)}. {remedy}: no value is ever filled in."
        return table.fault(ErrorCode.GAP, message, column, row)
    last = int(rows[-1])
    return table.fault(
        ErrorCode.ENDS_EARLY,
        f"Candidate {name} ends early, at {table.place(last)}, and may have blown up. Give its later returns, "
        f"or end every candidate there with end='{table.bound(last)}' (--end).",
        column,
        last + 1,
    )
