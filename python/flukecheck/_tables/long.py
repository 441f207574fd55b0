"""A wide table from (date, candidate, return) rows."""

import re
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._base.arrays import Floats, Positions
from .._base.errors import ErrorCode, EvidenceError
from .._base.names import label, listing
from .dates import names_time
from .source_table import Cells, Label, SourceTable, holds_numbers, index_label, plain_name, refuse_repeated
from .times import Times
from .wide_table import WideTable, are_whole, check_size

_VALUE_NAME = re.compile(r"(?:(?:daily|net|period|strategy)[_ ])?(?:returns?|rets?|r|pnl|p&l|value|equity|nav)", re.I)
_PART_OF_A_DATE = re.compile(r"year|quarter|month|week|day|hour|minute|time", re.I)
# With two candidates or more, at most half of the dates differ, or a few more if some start late.
_MAX_DISTINCT_DATES = 0.75
# A date, a name and a return, and at most a few dozen parameters.
_MIN_COLUMNS, _MAX_COLUMNS = 3, 50


def is_long(frame: SourceTable) -> bool:
    """Whether dates repeat, beside a column that could say whose return each row holds."""
    if not _MIN_COLUMNS <= len(frame.names) + len(frame.labels) <= _MAX_COLUMNS or not len(frame.values):
        return False
    columns = _columns(frame)
    times = _time_columns(columns)
    if len(times) != 1:
        return False
    moments = _moments(times[0].cells)
    repeating = len(np.unique(moments[moments == moments])) <= _MAX_DISTINCT_DATES * np.sum(moments == moments)
    has_text = any(map(_is_text, columns))
    if repeating:
        return has_text or 0 < len(_value_columns(_without(columns, times), times[0])) < len(columns) - 1
    return has_text and len(columns) == _MIN_COLUMNS and _one_name(columns)


def long_table(
    frame: SourceTable, date: Hashable | None, candidate: Hashable | list[Hashable] | None, value: Hashable | None
) -> SourceTable:
    """Pivot the frame. Candidates keep the order in which they first appear."""
    columns = _columns(frame)
    wanted = candidate if isinstance(candidate, list) else [] if candidate is None else [candidate]
    keys = [_named(columns, name) for name in wanted]
    columns = _without(columns, keys)
    when = _only("date", _time_columns(columns), columns) if date is None else _named(columns, date)
    columns = _without(columns, [when])
    if not keys:
        _refuse_split_dates(columns)
    amount = _only("value", _value_columns(columns, when), columns) if value is None else _named(columns, value)
    when, columns = index_label(when.name, when.cells), _without(columns, [amount])
    if _is_text(when) or not holds_numbers(amount.cells):
        message = f"Column {label(when.name)} must hold dates, and column {label(amount.name)} nothing but numbers."
        raise EvidenceError(ErrorCode.NOT_NUMERIC, message)
    moments = _moments(when.cells)
    undated = moments != moments
    if not np.isnan(amount.cells[undated]).all():
        row = int(np.argmax(undated & ~np.isnan(amount.cells)))
        raise EvidenceError(
            ErrorCode.MISSING_DATE, f"Row {row} has a return but no date. Date it or remove it.", row=row
        )
    rows = np.flatnonzero(~undated)
    _, first_rows, periods = np.unique(moments[rows], return_index=True, return_inverse=True)
    if not keys and value is not None and len(first_rows) == len(rows) and not _one_name(columns):
        raise EvidenceError(
            ErrorCode.UNCLEAR_COLUMNS,
            "No date repeats, so this is not a table of (date, candidate, return) rows. Pick the column of returns "
            "with columns= (--column), or name the column of candidates with candidate_column= (--candidate-column).",
        )
    names, owners = _candidates(keys or _key_columns(columns, rows, periods), rows)
    check_size(len(first_rows), len(names))
    times = when.cells.take(rows[first_rows]) if isinstance(when.cells, Times) else None
    table = WideTable(np.full((len(first_rows), len(names)), np.nan), names, times)
    repeat = _first_repeat(periods, owners)
    if repeat is not None:
        name, row = names[owners[repeat]], int(rows[repeat])
        message = f"Row {row} gives {label(name)} a second return for {table.place(int(periods[repeat]))}. Keep one."
        raise EvidenceError(ErrorCode.REPEATED_DATES, message, name, row)
    table.values[periods, owners] = amount.cells[rows]
    return SourceTable.dated(table.values, names, times)._replace(notes=frame.notes, excluded=frame.excluded)


def _columns(frame: SourceTable) -> list[Label]:
    """Every column but an index of row numbers."""
    labels = [each for each in frame.labels if each.name not in (None, "") or not holds_numbers(each.cells)]
    return [*labels, *map(Label, frame.names, frame.values.T, strict=True)]


def _without(columns: list[Label], taken: list[Label]) -> list[Label]:
    return [column for column in columns if not any(column is other for other in taken)]


def _is_text(column: Label) -> bool:
    return not isinstance(column.cells, Times) and not holds_numbers(column.cells)


def _one_name(columns: list[Label]) -> bool:
    return any(_is_text(column) and len(set(map(str, column.cells))) == 1 for column in columns)


def _moments(cells: Cells) -> NDArray[Any]:
    return cells.moments if isinstance(cells, Times) else cells


def _time_columns(columns: list[Label]) -> list[Label]:
    dated = [column for column in columns if isinstance(column.cells, Times)]
    return dated or [column for column in columns if holds_numbers(column.cells) and names_time(column.name)]


def _value_columns(columns: list[Label], when: Label) -> list[Label]:
    """The columns that could be the values: those named so, and any other that is like them and is no parameter."""
    numbers = [(column, column.cells) for column in columns if holds_numbers(column.cells)]
    named = [cells for column, cells in numbers if _VALUE_NAME.fullmatch(str(column.name))]
    must_lose = bool(named) and all((cells < 0).any() for cells in named)

    def is_plausible(cells: Floats) -> bool:
        is_named = len(numbers) == 1 or any(cells is it for it in named)
        return is_named or not (_is_parameter(cells, _moments(when.cells)) or (must_lose and not (cells < 0).any()))

    return [column for column, cells in numbers if is_plausible(cells)]


def _is_parameter(numbers: Floats, moments: NDArray[Any]) -> bool:
    """Whole and never negative, or with no value that some one date does not have."""
    known = numbers[~np.isnan(numbers)]
    if are_whole(known) and (known >= 0).all():
        return True
    _, dates, counts = np.unique(
        moments.astype(str) if moments.dtype == object else moments, return_inverse=True, return_counts=True
    )
    return bool(np.isin(known, numbers[dates == counts.argmax()]).all())


def _refuse_split_dates(columns: list[Label]) -> None:
    """Left alone, (date, hour, return) would make a candidate of every hour."""
    for name, cells in columns:
        clock_time = isinstance(cells, np.ndarray) and re.match(r"\d\d?:\d\d", "".join(map(str, cells[:1])))
        if clock_time or _PART_OF_A_DATE.fullmatch(str(name)):
            raise EvidenceError(
                ErrorCode.UNCLEAR_COLUMNS,
                f"Column {label(name)} seems to be part of the date. Put the date and time in one column or, if it "
                "does name the candidates, say so with candidate= in Panel.from_long (--candidate-column).",
            )


def _key_columns(columns: list[Label], rows: Positions, periods: Positions) -> list[Label]:
    """The text columns if they tell the candidates apart, and otherwise all that are left."""
    if not columns:
        raise EvidenceError(
            ErrorCode.UNCLEAR_COLUMNS, "No column names the candidates. Give date, candidate and return."
        )
    text = [column for column in columns if _is_text(column)]
    return text if text and _first_repeat(periods, _candidates(text, rows)[1]) is None else columns


def _named(columns: list[Label], name: Hashable) -> Label:
    for column in columns:
        if column.name == name:
            return column
    message = f"No column is left that is named {label(name)}. Choose from {listing([each.name for each in columns])}."
    raise EvidenceError(ErrorCode.UNCLEAR_COLUMNS, message)


def _only(role: str, found: list[Label], columns: list[Label]) -> Label:
    if len(found) != 1:
        raise EvidenceError(
            ErrorCode.UNCLEAR_COLUMNS,
            f"It is unclear which of {listing([column.name for column in found or columns])} is the {role} in this "
            f"long table. Name it with {role}= in Panel.from_long, or {role}_column= (--{role}-column) for a file.",
        )
    return found[0]


def _candidates(keys: Sequence[Label], rows: Positions) -> tuple[tuple[Hashable, ...], Positions]:
    """The distinct names, and for each row the position of its own."""
    levels = []
    for name, cells in keys:
        own = _moments(cells)[rows]
        nameless = np.flatnonzero((own != own) | np.equal(own.astype(object), np.array(None)))
        if nameless.size:
            row = int(rows[nameless[0]])
            raise EvidenceError(ErrorCode.MISSING_NAME, f"Row {row} has no {label(name)}. Name its candidate.", row=row)
        if isinstance(cells, Times):
            own = np.datetime_as_string(own, unit="auto")
        levels.append((own.astype(np.int64) if holds_numbers(own) and are_whole(own) else own).tolist())
    positions: dict[tuple[Any, ...], int] = {}
    owners = [positions.setdefault(key, len(positions)) for key in zip(*levels, strict=True)]
    names = tuple(map(plain_name, positions))
    refuse_repeated(names)
    return names, np.array(owners, dtype=np.intp)


def _first_repeat(periods: Positions, owners: Positions) -> int | None:
    cells = owners * (periods.max(initial=0) + 1) + periods
    order = np.argsort(cells, kind="stable")
    repeats = order[1:][np.diff(cells[order]) == 0]
    return int(repeats.min()) if repeats.size else None
