"""Column names from the rows above the data, which may also hold a title and remarks."""

import re
from collections.abc import Hashable
from itertools import accumulate

from .._base.errors import ErrorCode, EvidenceError
from .cells import is_number
from .layout import Body, Row

_UNIT = re.compile(r"[-%]?|\(\D*\)|\[\D*\]")


def column_names(above: list[Row], body: Body) -> list[Hashable] | None:
    """A name for each column, "" where it has none, or None if there is no header."""
    rows = [row for row in above if any(row)]
    values = [position for position in body.numbers if position != body.counter]
    index_names: Row = []
    if len(rows) > 1 and len(rows[-1]) == body.width:
        if not any(rows[-1][position] for position in values):
            # Under a header of several levels, pandas gives the name of the index a row to itself.
            index_names = rows.pop()
        elif all(_UNIT.fullmatch(rows[-1][position]) for position in values):
            rows.pop()
    bottom = _fitted(rows.pop(), body) if rows else None
    if bottom is None:
        return None
    levels = [bottom]
    # Over a lone column, any remark of two cells would pass for a level.
    layered = len(values) > 1 or any(is_number(bottom[position]) for position in values)
    while rows and layered and len(rows[-1]) == len(bottom) and any(rows[-1][at] for at in values):
        upper = rows.pop()
        ambiguous = len({tuple(level[at] for level in levels) for at in values}) < len(values)
        if not ambiguous and not all(upper[position] for position in values):
            break
        levels.insert(0, list(accumulate(upper, _own_or_left)))
    names: list[Hashable] = list(bottom)
    if len(levels) > 1:
        # Above the row labels stand the names of the levels, not of a column.
        unnamed = {*body.labels, body.counter}
        names = [cells if cells[-1] and at not in unnamed else "" for at, cells in enumerate(zip(*levels, strict=True))]
    for position, name in enumerate(index_names):
        names[position] = name or names[position]
    return names


def _own_or_left(left: str, cell: str) -> str:
    """A merged cell holds its text in the first column that it spans."""
    return cell or left


def _fitted(row: Row, body: Body) -> Row | None:
    """The row with a cell for each column, or None if it is only a title."""
    used = sorted([*body.labels, *body.numbers])
    named = [position for position, cell in enumerate(row) if cell]
    starts_with_labels = body.counter == 0 or 0 in body.labels
    if len(row) == used[-1] and starts_with_labels and len(named) == len(row) and len(row) > 1:
        # R leaves out the cell above the row names.
        return ["", *row]
    if len(named) == 1 and len(used) > 1 and named[0] <= used[0]:
        return None
    if not used[-1] < len(row) or named[-1] >= body.width:
        raise EvidenceError(
            ErrorCode.RAGGED_ROWS,
            f"The header has {len(row):,} fields and the rows have {body.width:,}. Put quotes round names or numbers "
            "that contain the separator, or state it with separator= (--separator).",
        )
    return (row + [""] * body.width)[: body.width]
