"""Columns that the user picks or leaves out by name."""

from collections.abc import Collection, Hashable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from .._base.arguments import invalid
from .._base.errors import ErrorCode, EvidenceError
from .._base.names import label, listing, name_text, spellings
from .source_table import SourceTable, holds_numbers, plain_name
from .times import Times

Names = Hashable | Collection[Hashable]


class Selection(NamedTuple):
    columns: tuple[Hashable, ...] | None = None
    exclude: tuple[Hashable, ...] = ()


EVERYTHING = Selection()


def as_name(given: object) -> Hashable:
    """JSON holds a name of several levels as a list."""
    return plain_name(tuple(given) if isinstance(given, list) else given)


def selection_of(columns: Names | None, exclude: Names | None) -> Selection:
    """Each is one name or a list of them. A tuple is one name, of several levels."""

    def names(given: Names | None) -> tuple[Hashable, ...]:
        is_many = isinstance(given, Collection) and not isinstance(given, str | bytes | tuple)
        many = sorted(given, key=str) if isinstance(given, set | frozenset) else given
        return tuple(map(as_name, many if is_many and isinstance(many, Iterable) else [given]))

    if columns is None and exclude is None:
        return EVERYTHING
    if columns is not None and not names(columns):
        raise invalid("columns", columns, "at least one name")
    return Selection(None if columns is None else names(columns), () if exclude is None else names(exclude))


class Finder:
    """Looks names up as they are written or printed. A word alone finds every name that has it as a level."""

    def __init__(self, names: Sequence[Hashable]) -> None:
        self._names, self._spellings = names, spellings(names)

    def find(self, wanted: Hashable) -> list[int]:
        text = name_text(wanted)
        if text in self._spellings:
            return [self._spellings[text]]
        if isinstance(wanted, tuple):
            # A tuple that is no name was meant as a list of them.
            each = [[self._spellings[part]] if part in self._spellings else [] for part in text]
            return [at for found in each for at in found] if all(each) else []
        is_word = any(map(str.isalpha, text))
        return [at for at, name in enumerate(self._names) if is_word and isinstance(name, tuple) and text in name]

    def find_all(self, wanted: Iterable[Hashable]) -> list[int]:
        found = [(name, self.find(name)) for name in wanted]
        for name in (name for name, positions in found if not positions):
            named = [it for it in self._names if it not in (None, "")]
            message = f"No column is named {label(name)}. The columns are {listing(named, 10)}."
            raise EvidenceError(ErrorCode.UNKNOWN_COLUMN, message)
        return sorted({at for _, positions in found for at in positions})


def all_names(frame: SourceTable) -> list[Hashable]:
    """Those of the numbers, and then those of the labels."""
    return [*frame.names, *(it.name for it in frame.labels)]


def only(frame: SourceTable, positions: Collection[int]) -> SourceTable:
    """The columns at these positions of `all_names`, in the order that they had."""
    count, kept = len(frame.names), sorted(positions)
    numbers = [at for at in kept if at < count]
    return frame._replace(
        values=frame.values if len(numbers) == count else frame.values[:, numbers],
        names=tuple(frame.names[at] for at in numbers),
        labels=tuple(frame.labels[at - count] for at in kept if at >= count),
    )


def row_labels(frame: SourceTable) -> list[int]:
    """The positions of the first column of dates and of any row numbers, which go with every column."""
    cells = {len(frame.names) + at: it.cells for at, it in enumerate(frame.labels)}
    dated = [at for at, it in cells.items() if isinstance(it, Times)]
    return dated[:1] + [at for at, it in cells.items() if holds_numbers(it)]


def series_named(frame: SourceTable, name: Hashable) -> SourceTable:
    """One column with its dates. In a long table, where a date has many rows, each date is taken once."""
    series = only(frame, {*Finder(all_names(frame)).find_all([name]), *row_labels(frame)})
    for times in (it.cells for it in series.labels if isinstance(it.cells, Times)):
        _, firsts, owners = np.unique(times.moments, return_index=True, return_inverse=True)
        if len(firsts) < len(owners) and np.array_equal(series.values[firsts][owners], series.values, equal_nan=True):
            return SourceTable.dated(series.values[firsts], series.names, times.take(firsts))
    return series


def selected(frame: SourceTable, selection: Selection, set_aside: Sequence[Hashable]) -> SourceTable:
    """Without the columns that are left out, which it lists, or those `set_aside` for a baseline."""
    if selection == EVERYTHING and not set_aside:
        return frame
    names = all_names(frame)
    finder, everything = Finder(names), set(range(len(names)))
    picked = everything if selection.columns is None else {*finder.find_all(selection.columns), *row_labels(frame)}
    aside = set(finder.find_all(set_aside))
    kept = picked - aside - set(finder.find_all(selection.exclude))
    left_out = [names[at] for at in sorted(everything - kept - aside) if names[at] not in (None, "")]
    return only(frame, kept)._replace(excluded=(*frame.excluded, *left_out))
