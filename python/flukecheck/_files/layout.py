"""Where a table's data begins, and what its columns hold."""

from collections.abc import Callable, Iterable
from itertools import islice, pairwise, takewhile
from statistics import median
from typing import NamedTuple

from .._base.errors import ErrorCode, EvidenceError
from .._base.names import listing
from .._tables.dates import looks_like_date
from .._tables.wide_table import MIN_ROWS
from .cells import decimals, is_missing, is_number, is_whole

Row = list[str]

# Enough columns to tell a header from data, however wide the table.
_TELLING_COLUMNS = 12
# Enough rows to tell what a column holds, and more than a footer usually has.
_SAMPLE_ROWS = 6
_MAX_LINES_ABOVE = 1000


class Body(NamedTuple):
    """The columns, as a few rows from deep in the table show them.

    Attributes:
        labels: The columns of dates or text.
        numbers: The other columns, but for those that are blank.
        dates: The first column of dates.
        counter: The first column, if it counts up or down.
        decimals: How many decimals a typical row's longest number has.
        near_zero: Whether any number is below 1, as returns are and equity is not.
    """

    width: int
    labels: list[int]
    numbers: list[int]
    dates: int | None
    counter: int | None
    decimals: float
    near_zero: bool


def sample_of[T](last_rows_first: Iterable[T]) -> list[T]:
    """A few of the rows that are not blank, in order, that are clear of both header and footer."""
    rows = list(islice(last_rows_first, 3 * _SAMPLE_ROWS + 1))
    if not rows:
        raise EvidenceError(ErrorCode.EMPTY_FILE, "The file is empty. Check the step that wrote it.")
    has_room_for_a_footer = len(rows) > 3 * _SAMPLE_ROWS
    return (rows[_SAMPLE_ROWS : 2 * _SAMPLE_ROWS] if has_room_for_a_footer else rows[:MIN_ROWS])[::-1]


def describe(sample: list[Row]) -> Body:
    width = max(map(len, sample))
    columns = list(zip(*(row + [""] * (width - len(row)) for row in sample), strict=True))
    used = [position for position, cells in enumerate(columns) if any(cells)]
    labels = [at for at in used if not is_number(columns[at][0]) and _mostly(_is_label, columns[at])]
    numbers = sorted({*used} - {*labels})
    dates = next((position for position in labels if _mostly(looks_like_date, columns[position])), None)
    counter = next((position for position in used[:1] if len(used) > 1 and _counts(columns[position])), None)
    telling = [columns[position] for position in numbers[:_TELLING_COLUMNS] if position != counter]
    longest = [max(map(decimals, cells)) for cells in zip(*telling, strict=True)]
    near_zero = any(cell.startswith(("-", "0")) for cells in telling for cell in cells)
    return Body(width, labels, numbers, dates, counter, median([count for count in longest if count] or [0]), near_zero)


def _is_label(cell: str) -> bool:
    return not is_number(cell) and not is_missing(cell)


def _mostly(test: Callable[[str], bool], cells: Iterable[str]) -> bool:
    outcomes = [test(cell) for cell in cells if cell]
    return 2 * sum(outcomes) > len(outcomes)


def _counts(cells: tuple[str, ...]) -> bool:
    if len(cells) < 3 or not all(cell.isdecimal() for cell in cells):
        return False
    steps = [int(after) - int(before) for before, after in pairwise(cells)]
    return min(steps) > 0 or max(steps) < 0


def find_data(
    numbered_rows: Iterable[tuple[int, Row]], body: Body, header_rows: int | None
) -> tuple[list[Row], int, Row]:
    """The rows above the data, how many lines they fill, and the first row of the data."""
    above: list[Row] = []
    for before, row in numbered_rows:
        if before > _MAX_LINES_ABOVE:
            break
        stated = header_rows is not None and sum(map(any, above)) == header_rows
        if any(row) and (stated or (header_rows is None and _starts_data(row, above, body))):
            # With no dates, bare separators under the header are periods in which no candidate has begun.
            bare = len(list(takewhile(lambda each: each == [""] * body.width, reversed(above))))
            if bare and not body.labels and body.counter is None:
                return above[:-bare], before - bare, above[-1]
            return above, before, row
        above.append(row)
    raise EvidenceError(
        ErrorCode.NO_VALUES,
        "No rows of numbers were found. The file needs a row for each period and a column for each candidate; "
        "if it has them, state what divides the fields with separator= (--separator).",
    )


def _starts_data(row: Row, above: list[Row], body: Body) -> bool:
    """Whether `row` is the first of the data, given the rows `above` it."""
    cells = _telling(row, body)
    if 2 * len(row) <= body.width and not any(map(decimals, filter(is_number, cells))):
        return False
    key = body.counter if body.dates is None else body.dates
    named = _all_named(above, body)
    if key is None:
        numeric = _mostly(lambda cell: not _is_label(cell), cells) or (named and _has_fractions(cells))
        return numeric and not _is_numbered_header(cells, named, body)
    stamp = row[key] if key < len(row) else ""
    if looks_like_date(stamp) or (body.dates is None and stamp.isdecimal()):
        return body.dates is not None or any(map(any, above)) or row != [str(position) for position in range(len(row))]
    # A row of returns with a damaged date must be refused as such, and not pass for a line of the header.
    if not _has_fractions(cells):
        return False
    if stamp[:1].isalpha():
        return named and max(map(decimals, cells)) >= max(body.decimals - 2, 4)
    return named or stamp[:1].isdecimal()


def _telling(row: Row, body: Body) -> Row:
    positions = [position for position in body.numbers[:_TELLING_COLUMNS] if position != body.counter]
    return [row[position] for position in positions if position < len(row)]


def _has_fractions(cells: Row) -> bool:
    return any(is_number(cell) and decimals(cell) for cell in cells)


def _all_named(above: list[Row], body: Body) -> bool:
    """Whether the rows just above already give each column of numbers a name of its own."""
    positions = [position for position in body.numbers if position != body.counter]
    levels = [row for row in above if len(row) > max(positions, default=0) and all(row[at] for at in positions)]
    return bool(levels) and len({tuple(row[at] for row in levels) for at in positions}) == len(positions)


def _is_numbered_header(cells: Row, named: bool, body: Body) -> bool:
    """Whether a row of numbers, with no date to mark it as data, names the candidates: 0, 1, 2 or 5, 10, 20."""
    if not all(map(is_number, cells)):
        return False
    constant, zero = len(set(cells)) == 1, not any(cell.strip("-0.,") for cell in cells)
    # Every curve starts from the same capital, and every return from the same zero or fee.
    if constant and (named or (len(cells) > 1 and (zero or not body.near_zero))):
        return False
    counts = not named and all(map(str.isdecimal, cells))
    if counts and len(cells) > 1 and (body.decimals or cells == [str(position) for position in range(len(cells))]):
        return True
    rising = counts and all(int(before) <= int(after) for before, after in pairwise(cells))
    rounder = body.decimals >= max(map(decimals, cells)) + (1 if all(map(is_whole, cells)) else 3)
    if rising or (rounder and (not named or all(cell.strip("-0.,") for cell in cells))):
        raise EvidenceError(
            ErrorCode.AMBIGUOUS_HEADER,
            f"The row {listing(cells)} could be the names of candidates or their first values. Say how many rows "
            "stand above the data with header_rows= (--header-rows), or give the candidates names in words.",
        )
    return False
