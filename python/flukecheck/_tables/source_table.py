"""Columns sorted into numbers and labels, and the wide table that they make."""

import sys
from collections.abc import Callable, Hashable, Sequence
from decimal import Decimal
from numbers import Real
from typing import Any, NamedTuple, TypeGuard

import numpy as np
from numpy.typing import NDArray

from .._base.arrays import Floats
from .._base.errors import ErrorCode, EvidenceError
from .._base.names import label, name_text
from .dates import looks_like_date, names_time, times_from_cells, times_from_numbers, times_from_stamps
from .times import Times
from .wide_table import WideTable, check_size

Cells = Times | NDArray[Any]
LEAVE_OUT = "leave it out with exclude= (--exclude), or pick the candidates with columns= (--column)"
_PLAIN_TYPES = (int, float, bool, type(None))


class Label(NamedTuple):
    """A column that holds no returns: dates, text, or the numbers of an index."""

    name: Hashable
    cells: Cells


class SourceTable(NamedTuple):
    """A table as it came, wide or long: its columns of numbers as one block, and the others beside it."""

    values: Floats
    names: tuple[Hashable, ...]
    labels: tuple[Label, ...] = ()
    notes: tuple[str, ...] = ()
    excluded: tuple[Hashable, ...] = ()

    @staticmethod
    def dated(values: Floats, names: tuple[Hashable, ...], times: Times | None) -> SourceTable:
        return SourceTable(values, names, () if times is None else (Label("date", times),))


def plain_name(name: object) -> Hashable:
    """The name in built-in types, which any process can unpickle and JSON can hold."""
    if type(name) is str:
        # The results of a night's sweeps then share their names.
        return sys.intern(name)
    if type(name) in _PLAIN_TYPES:
        return name
    if isinstance(name, tuple):
        return plain_name(name[0]) if len(name) == 1 else tuple(map(plain_name, name))
    if isinstance(name, np.integer | np.bool_):
        return name.item()
    return float(str(name)) if isinstance(name, np.floating) else str(name)


def _is_number(cell: object) -> bool:
    return isinstance(cell, Real | Decimal) and not isinstance(cell, bool | np.timedelta64)


def interpreted(cells: Cells, day_first: bool | None = None) -> Cells:
    """One column as float64, as `Times`, or else as objects."""
    if isinstance(cells, Times):
        return cells
    if cells.dtype.kind in "fiu":
        return cells.astype(np.float64, copy=False)
    if cells.dtype.kind == "M":
        return times_from_stamps(cells)
    objects = cells.astype(str).astype(object) if cells.dtype.kind in "mS" else cells.astype(object)
    if all(cell is None or _is_number(cell) for cell in objects):
        return objects.astype(np.float64)
    present = [None if isinstance(cell, float) and cell != cell else cell for cell in objects.tolist()]
    sample = [cell for cell in present[:: len(present) // 8 + 1] if cell is not None]
    if 2 * sum(map(looks_like_date, sample)) > len(sample):
        return times_from_cells(present, day_first)
    return objects


def holds_numbers(cells: Cells) -> TypeGuard[Floats]:
    return not isinstance(cells, Times) and cells.dtype == np.float64


def index_label(name: Hashable, cells: Cells, day_first: bool | None = None) -> Label:
    """An index, which is never a candidate even when it holds numbers."""
    cells = interpreted(cells, day_first)
    if holds_numbers(cells):
        return Label(name, times_from_numbers(cells, names_time(name)) or cells)
    return Label(name, cells)


def gather(
    names: Sequence[object],
    rows: int,
    numeric: Sequence[bool],
    block: Callable[[list[int]], Floats],
    column: Callable[[int], Cells],
    day_first: bool | None = None,
) -> SourceTable:
    """Sort a container's columns, given how to fetch the `numeric` ones at once and the others singly."""
    check_size(rows, sum(numeric))
    plain = [plain_name(name) for name in names]
    kept = [position for position, flag in enumerate(numeric) if flag]
    values = block(kept) if kept else np.empty((rows, 0))
    others = {position: interpreted(column(position), day_first) for position, flag in enumerate(numeric) if not flag}
    untyped = {position: cells for position, cells in others.items() if holds_numbers(cells)}
    if untyped:
        order = np.argsort([*kept, *untyped])
        values = np.column_stack([values, *untyped.values()])[:, order]
        kept = sorted([*kept, *untyped])
    labels = tuple(Label(plain[position], cells) for position, cells in others.items() if position not in untyped)
    return SourceTable(values, tuple(plain[position] for position in kept), labels)


def wide_table(frame: SourceTable) -> WideTable:
    """The frame's numbers as candidates, and its dates as the time axis."""
    dated = [(name, cells) for name, cells in frame.labels if isinstance(cells, Times)]
    if not dated:
        refuse_dates_across(frame.names)
    for name, cells in frame.labels:
        if not isinstance(cells, Times) and not holds_numbers(cells):
            raise _text_fault(name, cells)
    for name, times in dated[1:]:
        if not np.array_equal(times.clock, dated[0][1].clock, equal_nan=True):
            message = (
                f"Both {label(dated[0][0])} and {label(name)} hold dates. Leave one out with exclude= (--exclude)."
            )
            raise EvidenceError(ErrorCode.SEVERAL_DATE_COLUMNS, message)
    refuse_repeated(frame.names)
    return WideTable(frame.values, frame.names, dated[0][1] if dated else None, frame.notes, excluded=frame.excluded)


def refuse_dates_across(names: Sequence[Hashable]) -> None:
    def is_date(name: Hashable) -> bool:
        if isinstance(name, tuple):
            return any(map(is_date, name))
        text = str(name)
        return looks_like_date(text) or (len(text) == 8 and text.isdecimal() and "1900" <= text < "2200")

    if len(names) > 1 and all(map(is_date, names[-3:])):
        raise EvidenceError(
            ErrorCode.TRANSPOSED,
            f"The columns are dates ({label(names[-1])}), so the table is on its side. "
            "Transpose it: a row for each period and a column for each candidate.",
        )


def refuse_repeated(names: Sequence[Hashable]) -> None:
    if set(map(type, names)) == {str} and len(set(names)) == len(names):
        return
    seen: set[Hashable] = set()
    for name in names:
        text = name_text(name)
        if text in seen:
            message = f"More than one candidate is named {label(name)}. Give each its own name."
            raise EvidenceError(ErrorCode.REPEATED_NAMES, message, name)
        seen.add(text)


def _text_fault(name: Hashable, cells: NDArray[Any]) -> EvidenceError:
    row = next(row for row, cell in enumerate(cells) if cell is not None and not _is_number(cell))
    where = "The row labels hold" if name in (None, "") else f"Column {label(name)} holds"
    return EvidenceError(
        ErrorCode.NOT_NUMERIC,
        f"{where} '{label(str(cells[row]))}' in row {row}, a {type(cells[row]).__name__} that is neither a return nor "
        f"a date. Correct it, or {LEAVE_OUT}. Rows must be periods and columns candidates; a table of "
        "(date, candidate, return) rows goes to Panel.from_long.",
        name,
        row,
    )
