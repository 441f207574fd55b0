"""The cells under the header of a text file or a sheet, made into a `SourceTable`."""

import re
from collections.abc import Hashable
from typing import NamedTuple

import numpy as np
import polars as pl

from .._base.arrays import Floats
from .._base.errors import ErrorCode, EvidenceError
from .._base.names import label
from .._tables.dates import SERIAL_ORIGIN, names_time, times_from_numbers
from .._tables.selection import EVERYTHING, Finder
from .._tables.source_table import Label, SourceTable, interpreted
from .._tables.times import Times
from .._tables.wide_table import are_whole
from .layout import Body
from .reading import Reading

_NO_NAME = re.compile(r"|#|Unnamed: \d+(_level_\d+)?|\.\.\.1")
# A few whole numbers can be in order by chance.
_STEPS_TO_SHOW_ORDER = 10


class Grid(NamedTuple):
    """What the header and a sample of rows showed."""

    body: Body
    names: list[Hashable] | None
    lines_above: int
    reading: Reading
    serial_origin: str = SERIAL_ORIGIN

    @property
    def number_columns(self) -> list[int]:
        return sorted({*range(self.body.width)} - {*self.body.labels})

    @property
    def unwanted(self) -> set[int]:
        """The positions of the columns that the user leaves out, whose cells therefore need not make sense."""
        (columns, exclude), names = self.reading.wanted, self.names
        if names is None or self.reading.wanted == EVERYTHING:
            return set()
        finder = Finder(names)
        left_out = {at for name in exclude for at in finder.find(name)}
        if columns is not None and all(map(finder.find, columns)):
            row_labels = {at for at, name in enumerate(names) if names_time(name) or _is_unnamed(name)}
            left_out |= set(range(len(names))) - {
                *finder.find_all(columns),
                *row_labels,
                self.body.dates,
                self.body.counter,
            }
        return left_out

    def fault(self, code: ErrorCode, problem: str, number_column: int, row: int) -> EvidenceError:
        position = self.number_columns[number_column]
        name = self.names[position] if self.names and self.names[position] else None
        where = f"Line {self.lines_above + row + 1}, column {position + 1 if name is None else label(name)}"
        return EvidenceError(code, f"{where}: {problem}", name, row)

    def table(self, values: Floats, texts: dict[int, pl.Series]) -> SourceTable:
        """From the columns of numbers, and the others by position."""
        names, texts = self.names, {position: _stripped(cells) for position, cells in texts.items()}
        if texts:
            blank = np.logical_and.reduce([cells.is_null().to_numpy() for cells in texts.values()])
            blank[blank] = np.isnan(values[blank]).all(axis=1)
            if blank.any():
                values, texts = values[~blank], {position: cells.filter(~blank) for position, cells in texts.items()}
        unwanted = self.unwanted
        labels = [
            Label(
                names[at] if names else None,
                cells.to_numpy() if at in unwanted else interpreted(cells.to_numpy(), self.reading.day_first),
            )
            for at, cells in _with_clock_times(texts, self.body.dates).items()
        ]
        own_names = [names[at] for at in self.number_columns] if names else None
        return _without_row_labels(values, own_names, labels, self.serial_origin)


def _is_unnamed(name: Hashable) -> bool:
    return isinstance(name, str) and _NO_NAME.fullmatch(name) is not None


def _stripped(cells: pl.Series) -> pl.Series:
    stripped = cells.str.strip_chars(' \t"')
    return stripped.set(stripped == "", None)


def _with_clock_times(texts: dict[int, pl.Series], dates: int | None) -> dict[int, pl.Series]:
    """Join a column of clock times to the column of dates that it follows."""
    if dates is None or dates + 1 not in texts or not texts[dates + 1].str.contains(r"^\d\d?:\d\d").all():
        return texts
    others = {position: cells for position, cells in texts.items() if position != dates + 1}
    return {**others, dates: texts[dates] + " " + texts[dates + 1]}


def _without_row_labels(
    values: Floats, names: list[Hashable] | None, labels: list[Label], serial_origin: str
) -> SourceTable:
    """Set aside the columns of numbers that are not candidates: empty margins, row numbers and numeric dates."""
    kept: list[int] = []
    dated = any(isinstance(cells, Times) for _, cells in labels)
    for position, name in enumerate(names or [""] * values.shape[1]):
        unnamed = _is_unnamed(name)
        if not unnamed and (dated or not names_time(name)):
            kept.append(position)
            continue
        column = values[:, position]
        known = column[~np.isnan(column)]
        if unnamed and not known.size and (names or position == values.shape[1] - 1):
            continue
        # Row labels stand first under a blank in the header. With only one of those signs, they must be in order.
        stands_first, has_header = not kept and position < values.shape[1] - 1, names is not None
        indexes = unnamed and are_whole(known) and sum([stands_first, has_header, _is_ordered(known)]) >= 2
        times = times_from_numbers(column, not unnamed, serial_origin) if indexes or not unnamed else None
        if indexes or times:
            labels.append(Label(name if times else None, times or column))
        elif unnamed and names:
            raise EvidenceError(
                ErrorCode.UNNAMED_COLUMN,
                f"A column of numbers that begins with {known[0]:g} has no name in the header. Name it, or remove it.",
            )
        else:
            kept.append(position)
    adjacent = bool(kept) and kept[-1] - kept[0] + 1 == len(kept)
    candidates = values[:, kept[0] : kept[-1] + 1] if adjacent else values[:, kept]
    return SourceTable(candidates, tuple(names[at] for at in kept) if names else tuple(range(len(kept))), tuple(labels))


def _is_ordered(numbers: Floats) -> bool:
    steps = np.diff(numbers)
    monotone = bool((steps > 0).all() or (steps < 0).all())
    return monotone and (steps.size >= _STEPS_TO_SHOW_ORDER or set(np.abs(steps)) == {1})
