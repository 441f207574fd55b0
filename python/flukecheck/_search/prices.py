"""The user's prices, and null prices in the same container."""

import sys
from collections.abc import Hashable
from typing import Any

import numpy as np

from .. import _core
from .._base.arguments import as_floats
from .._base.arrays import Floats, Integers
from .._base.errors import ErrorCode, EvidenceError
from .._base.names import counted
from .._tables.containers import to_wide_table
from .._tables.times import Times
from .layout import array_layout, named_layout, refuse_bad_prices


class Prices:
    """Closes or bars of one or several assets. It pickles, so that any executor's workers can make their own nulls."""

    def __init__(self, source: Any) -> None:
        self.times: Times | None = None
        self._library = _library_of(source)
        self._source: Any
        names: tuple[Hashable, ...]
        if self._library == "numpy":
            self._source = array = np.array(as_floats("prices", source), ndmin=1)
            self._values = array.reshape(len(array), -1) if array.size and array.ndim <= 3 else np.empty((0, 1))
            names = tuple(range(self._values.shape[1]))
            _check_length(len(self._values))
            self._layout = array_layout(self._values, array.shape[2] if array.ndim == 3 else None)
        else:
            table = to_wide_table(source)
            self._source, self._values, self.times, names = source, np.array(table.values), table.times, table.names
            _check_length(len(self._values))
            self._layout = named_layout(names)
        if self.times is not None and not (self.times.moments[1:] > self.times.moments[:-1]).all():
            raise EvidenceError(ErrorCode.BAD_DATE, "The prices must be oldest first, with one row for each date.")
        refuse_bad_prices(self._values, self._layout, names)
        values, layout = self._values, self._layout
        # Each price as a multiple of the close before it, which is how a bar is carried to another place.
        self._multiples = values[1:, layout.priced] / values[:-1, layout.anchors]
        self._close_places = [layout.priced.index(column) for column in layout.closes]
        self._anchor_places = [layout.closes.index(column) for column in layout.anchors]
        self._groups = _core.bar_groups([self._multiples[:, place] - 1 for place in self._close_places])

    def __len__(self) -> int:
        return len(self._values)

    def digest(self) -> str:
        return _core.digest_of_bytes(self._values.astype("<f8").tobytes())

    def real(self) -> Any:
        """A copy, so that a search that changes its input changes nothing else."""
        return self._source.clone() if self._library == "polars" else self._source.copy()

    def shuffled_bars(self, seed: int, rerun: int) -> Integers:
        """For each row after the first, which of those rows' bars it gets."""
        return _core.shuffled_bars(self._groups, seed, rerun)

    def null(self, bars: Integers) -> Any:
        layout, multiples, values = self._layout, self._multiples[bars], self._values.copy()
        closes = np.cumprod(np.vstack([values[:1, layout.closes], multiples[:-1, self._close_places]]), axis=0)
        values[1:, layout.priced] = closes[:, self._anchor_places] * multiples
        values[1:, layout.carried] = self._values[1:, layout.carried][bars]
        return self._like_the_source(values)

    def _like_the_source(self, values: Floats) -> Any:
        source = self._source
        if self._library == "numpy":
            return values.reshape(source.shape)
        if self._library == "polars":
            return _in_polars(source, values, self._layout.carried)
        return _in_pandas(source, values, self._layout.carried)


def _library_of(source: object) -> str:
    for name in ("pandas", "polars"):
        library = sys.modules.get(name)
        if library is not None and isinstance(source, library.DataFrame | library.Series):
            return name
    if isinstance(source, np.ndarray | list | tuple):
        return "numpy"
    message = (
        f"A {type(source).__name__} cannot be taken as prices. Give an array, or a pandas or polars frame or series."
    )
    raise EvidenceError(ErrorCode.UNSUPPORTED_INPUT, message)


def _check_length(rows: int) -> None:
    if rows <= _core.MIN_TESTED_PERIODS:
        message = f"The prices have {counted(rows, 'row')}, and a rerun needs over {_core.MIN_TESTED_PERIODS}."
        raise EvidenceError(ErrorCode.TOO_FEW_ROWS, f"{message} Give a row for each bar, and a column for each price.")


def _in_pandas(source: Any, values: Floats, carried: list[int]) -> Any:
    if source.ndim == 1:
        return type(source)(values[:, 0], source.index, name=source.name)
    kinds = source.dtypes.tolist()
    numbers = [position for position, kind in enumerate(kinds) if kind.kind in "fiu"]
    if len(numbers) != values.shape[1]:
        raise EvidenceError(ErrorCode.NOT_NUMERIC, "Some prices are held as objects. Convert them with astype(float).")
    frame = type(source)(values, source.index, source.columns[numbers], copy=False)
    for column in carried:
        if kinds[numbers[column]].kind != "f":
            frame.isetitem(column, frame.iloc[:, column].astype(kinds[numbers[column]]))
    for position in sorted({*range(len(kinds))} - {*numbers}):
        frame.insert(position, source.columns[position], source.iloc[:, position].array)
    return frame


def _in_polars(source: Any, values: Floats, carried: list[int]) -> Any:
    import polars as pl

    if isinstance(source, pl.Series):
        return pl.Series(source.name, values[:, 0])
    numbers = [(name, kind) for name, kind in source.schema.items() if kind.is_numeric()]
    return source.with_columns(
        pl.Series(name, values[:, column]).cast(kind if column in carried else pl.Float64)
        for column, (name, kind) in enumerate(numbers)
    )
