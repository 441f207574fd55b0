"""Candidates by period, before they are checked."""

from collections.abc import Hashable
from typing import NamedTuple

import numpy as np

from .._base.arrays import Floats, Positions
from .._base.errors import ErrorCode, EvidenceError
from .times import Times

MAX_CELLS = 2_000_000_000
MIN_ROWS = 4


class WideTable(NamedTuple):
    """A column of `values` for each name, and a row for each period."""

    values: Floats
    names: tuple[Hashable, ...]
    times: Times | None = None
    notes: tuple[str, ...] = ()
    moved_rows: Positions | None = None
    excluded: tuple[Hashable, ...] = ()

    @property
    def rows(self) -> Positions:
        """Where each row stood in the input."""
        return np.arange(len(self.values)) if self.moved_rows is None else self.moved_rows

    def take(self, rows: slice | Positions, note: str | None = None) -> WideTable:
        """The given rows, with a note that says why. A slice copies nothing."""
        times = None if self.times is None else self.times.take(rows)
        notes = self.notes if note is None else (*self.notes, note)
        return WideTable(self.values[rows], self.names, times, notes, self.rows[rows], self.excluded)

    def bound(self, row: int) -> str:
        """What `start=` or `end=` calls this row."""
        return str(self.rows[row]) if self.times is None else self.times.text(row)

    @property
    def last_bound(self) -> str | int:
        """What `end=` calls the last row."""
        return len(self.values) - 1 if self.times is None else self.bound(-1)

    def place(self, row: int) -> str:
        """The row as a message names it."""
        return f"row {self.bound(row)}" if self.times is None else self.bound(row)

    def fault(self, code: ErrorCode, message: str, column: int | None = None, row: int | None = None) -> EvidenceError:
        """An error that points at a cell of the input."""
        candidate = None if column is None else self.names[column]
        return EvidenceError(code, message, candidate, None if row is None else int(self.rows[row]))

    def perhaps_on_its_side(self, error: EvidenceError) -> EvidenceError:
        """Says so first, if the table has the shape of one that is."""
        rows, columns = self.values.shape
        if self.times is not None or columns <= 2 * rows:
            return error
        return error.reworded(
            before=f"The table has {rows:,} rows and {columns:,} columns, so it may be on its side. If each row is a "
            "candidate, transpose it: a row for each period and a column for each candidate. If not:"
        )


def check_size(rows: int, columns: int) -> None:
    """Refuse a table that is too large, before anything is allocated for it."""
    if rows * columns > MAX_CELLS:
        raise EvidenceError(
            ErrorCode.TOO_MANY_CELLS,
            f"{rows:,} periods by {columns:,} candidates is past the limit of {MAX_CELLS:,} cells. Use longer "
            "periods, or keep fewer candidates and declare the others with unseen_trials= (--unseen-trials).",
        )


def check_rows(rows: int) -> None:
    if rows < MIN_ROWS:
        raise EvidenceError(
            ErrorCode.TOO_FEW_ROWS,
            f"At least {MIN_ROWS} periods are needed, and there {'is' if rows == 1 else 'are'} {rows} to use. "
            "Give a longer history, with a row for each period and a column for each candidate.",
        )


def are_whole(numbers: Floats) -> bool:
    return bool(np.isfinite(numbers).all() and (numbers == np.rint(numbers)).all())
