"""The user's prices, and null prices in the same container."""

from collections.abc import Hashable
from typing import Any

import numpy as np

from .. import _core
from .._base.arguments import as_floats
from .._base.arrays import Floats
from .._base.errors import ErrorCode, EvidenceError
from .._base.names import counted
from .._tables.containers import frame_library, to_wide_table
from .._tables.times import Times
from .layout import array_layout, named_layout, refuse_bad_prices
from .market import Market, NullReturns

# A crash that is stretched still leaves a price: at least this share of the close before.
_MIN_MULTIPLE = 0.01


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
            self._source, self._values, self.times, names = (
                source,
                np.array(table.values, order="F"),
                table.times,
                table.names,
            )
            _check_length(len(self._values))
            self._layout = named_layout(names)
        if self.times is not None and not (self.times.moments[1:] > self.times.moments[:-1]).all():
            raise EvidenceError(ErrorCode.BAD_DATE, "The prices must be oldest first, with one row for each date.")
        refuse_bad_prices(self._values, self._layout, names)
        values, layout = self._values, self._layout
        self.market = Market(values[1:, layout.closes] / values[:-1, layout.closes] - 1)
        # How far each price stands from its bar's close, as a share of the close before.
        offsets = (values[1:, layout.priced] - values[1:, layout.anchors]) / values[:-1, layout.anchors]
        self._offsets = np.ascontiguousarray(offsets.T)
        self._asset_of = [layout.closes.index(column) for column in layout.anchors]

    def __len__(self) -> int:
        return len(self._values)

    def digest(self) -> str:
        return _core.digest_of_bytes(self._values.astype("<f8").tobytes())

    def real(self) -> Any:
        """A copy, so that a search that changes its input changes nothing else."""
        return self._source.clone() if self._library == "polars" else self._source.copy()

    def null(self, null: NullReturns) -> Any:
        """One increasing map moves every price of a bar, so the high stays highest and the low lowest."""
        # A row for each column, since whole rows are the quickest to pick and to multiply.
        layout, assets, real = self._layout, self._asset_of, self._values.T
        returns, bars, values = null.returns.T, null.bars.astype(np.intp), real.copy()
        growth = np.maximum(1 + returns[:, :-1], _MIN_MULTIPLE)
        closes_before = np.cumprod(np.hstack([real[layout.closes, :1], growth]), axis=1)
        multiples = (1 + returns)[assets] + null.stretches.T[assets] * self._offsets.take(bars, axis=1)
        values[layout.priced, 1:] = closes_before[assets] * np.maximum(multiples, _MIN_MULTIPLE)
        values[layout.carried, 1:] = real[layout.carried, 1:].take(bars, axis=1)
        return self._like_the_source(values.T)

    def _like_the_source(self, values: Floats) -> Any:
        source = self._source
        if self._library == "numpy":
            # In the real prices' layout, so that the search rounds as it did on them.
            return np.ascontiguousarray(values).reshape(source.shape)
        if self._library == "polars":
            return _in_polars(source, values, self._layout.carried)
        return _in_pandas(source, values, self._layout.carried)


def _library_of(source: object) -> str:
    if library := frame_library(source):
        return library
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
    whole = [column for column in carried if kinds[numbers[column]].kind != "f"]
    if not whole and len(numbers) == len(kinds):
        return type(source)(values, source.index, source.columns, copy=False)
    import pandas as pd

    made = dict(zip(numbers, values.T, strict=True))
    for column in whole:
        kind = kinds[numbers[column]]
        made[numbers[column]] = (
            values[:, column].astype(kind) if isinstance(kind, np.dtype) else pd.array(values[:, column], kind)
        )
    columns = {at: made[at] if at in made else source.iloc[:, at].array.copy() for at in range(len(kinds))}
    frame = type(source)(columns, source.index, copy=False)
    frame.columns = source.columns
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
