"""Missing values: the rows that can be dropped, and the holes that cannot."""

import numpy as np
from numpy.typing import NDArray

from .._base.arrays import Positions
from .._base.errors import ErrorCode, EvidenceError
from .._base.names import counted, label, listing
from .._tables.order import empty_rows_note
from .._tables.wide_table import WideTable

# A longer cut could remove a crash, and turn a fail into a pass.
MAX_WARM_UP_SHARE = 0.2
_OWN_DATES = "With ragged=True (--ragged), each candidate is judged over its own dates"
# Data libraries write these for a missing value, in per cent. Users divide them by 100 with the rest.
_MARKERS = (-99.99, -999.0, -999.99, -9999.0)
# As close as float32 keeps one.
_MARKER_TOLERANCE = 1e-6


def with_markers_missing(table: WideTable, lowest: float) -> WideTable | None:
    """A copy with each marker made missing, if the table's `lowest` value is one and no real return is as low."""
    for unit in (0.01, 1.0):
        if lowest < _MARKERS[0] * unit / 2 and _is_marker(lowest / unit):
            is_as_low = table.values <= _MARKERS[0] * unit * (1 - _MARKER_TOLERANCE)
            found = np.unique(table.values[is_as_low])
            if all(_is_marker(value / unit) for value in found):
                note = (
                    f"Took {found[-1]:g} for the mark of a missing value, in {counted(int(is_as_low.sum()), 'cell')}."
                )
                return table._replace(values=np.where(is_as_low, np.nan, table.values), notes=(*table.notes, note))
    return None


def _is_marker(value: float) -> bool:
    return any(abs(value / marker - 1) < _MARKER_TOLERANCE for marker in _MARKERS)


def complete_rows(table: WideTable, strict: bool) -> WideTable:
    """The rows in which every candidate has a value, apart from candidates that have none at all."""
    refuse_infinity(table)
    if np.isnan(table.values[0]).all():
        table = table.take(slice(1, None), "Dropped the first row, which has no values.")
    table = without_empty_rows(table)
    present = ~np.isnan(table.values)
    counts = present.sum(axis=0)
    if not counts.any():
        raise no_values()
    starts = np.where(counts > 0, present.argmax(axis=0), 0)
    broken = np.flatnonzero((counts > 0) & (starts + counts < len(present)))
    if broken.size:
        raise holes(table, present, broken)
    cut, earliest = int(starts.max()), int(starts[counts > 0].min())
    if not cut:
        return table
    last = int(starts.argmax())
    remedy = f"Choose the window yourself with start='{table.bound(cut)}' (--start)"
    if strict:
        message = f"Candidate {label(table.names[last])} starts late, at {table.place(cut)}, which strict mode refuses."
        raise table.fault(ErrorCode.RAGGED_START, f"{message} {remedy}.", last, cut)
    allowed = earliest + MAX_WARM_UP_SHARE * (len(present) - earliest)
    if cut > allowed:
        late = [table.names[column] for column in np.flatnonzero(starts > allowed)]
        raise table.fault(
            ErrorCode.LONG_WARM_UP,
            f"Waiting for {listing(late)} to start would cut {cut:,} of {len(present):,} rows, more than a fifth, "
            f"and could hide a loss. {remedy}, or {_leave_out(len(late))}. {_OWN_DATES}.",
            last,
            cut,
        )
    note = f"Cut {counted(cut, 'warm-up row')}, so that every candidate starts at {table.place(cut)}."
    return table.take(slice(cut, None), note)


def no_values() -> EvidenceError:
    return EvidenceError(ErrorCode.NO_VALUES, "Every value is missing. Check how the returns were made or saved.")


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


def _leave_out(count: int) -> str:
    return (
        f"leave {'it' if count == 1 else 'them'} out with exclude= (--exclude) and still count "
        f"{'it' if count == 1 else 'them'}, by adding {count} to unseen_trials= (--unseen-trials)"
    )


def holes(table: WideTable, present: NDArray[np.bool_], broken: Positions) -> EvidenceError:
    """Names one of the candidates with a gap or an early end, and gives a remedy that serves them all."""
    own = present[:, broken]
    lasts = len(own) - 1 - own[::-1].argmax(axis=0)
    has_gap = own.argmax(axis=0) + own.sum(axis=0) <= lasts
    at = int(has_gap.argmax() if has_gap.any() else lasts.argmin())
    column, names = int(broken[at]), [table.names[column] for column in broken]
    if has_gap.any():
        rows = np.flatnonzero(own[:, at])
        code, row = ErrorCode.GAP, int(rows[np.argmax(np.diff(rows) > 1)]) + 1
        fault = f"has a gap at {table.place(row)}"
        remedy = "No value is ever filled in. Give the real returns, which are 0 where a candidate was flat"
        if not present[row].any():
            message = f"Candidate {label(names[at])} {fault}. Remove that empty row: no value is ever filled in."
            return table.fault(code, message, column, row)
    else:
        code, row = ErrorCode.ENDS_EARLY, int(lasts[at]) + 1
        fault = f"ends early, at {table.place(row - 1)}, and may have blown up"
        remedy = f"Give the later returns, or end every candidate there with end='{table.bound(row - 1)}' (--end)"
    others = f" In all, {len(names):,} candidates have a gap or end early: {listing(names)}." * (len(names) > 1)
    way_out = f", or {_leave_out(len(names))}" * (len(names) < int(present.any(axis=0).sum()))
    message = f"Candidate {label(names[at])} {fault}.{others} {remedy}{way_out}."
    return table.fault(code, message if has_gap.any() else f"{message} {_OWN_DATES}.", column, row)
