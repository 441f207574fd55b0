"""A `Frame` from polars, or from an Arrow table by way of polars."""

import json
from ast import literal_eval
from collections.abc import Hashable
from typing import Any

import numpy as np
import polars as pl

from .._errors import EvidenceError
from .frame import Cells, Frame, gather, index_label, refuse_repeated
from .table import Floats, check_size
from .times import Times, in_nanoseconds


def from_arrow(source: Any) -> Frame:
    if isinstance(source, pl.DataFrame):
        return from_polars(source)
    if isinstance(source, pl.LazyFrame):
        raise EvidenceError("unsupported_input", "A LazyFrame holds no returns yet. Call .collect() on it.")
    if isinstance(source, pl.Series) or hasattr(source, "type"):
        series = pl.Series(source)
        frame = from_polars(series.to_frame())
        return frame if series.name else frame._replace(names=(0,) * len(frame.names))
    refuse_repeated(getattr(source, "column_names", ()))
    check_size(*getattr(source, "shape", (0, 0)))
    try:
        table = pl.DataFrame(source)
    except (TypeError, ValueError, pl.exceptions.PolarsError) as error:
        raise EvidenceError("unsupported_input", f"A {type(source).__name__} is not a table: {error}") from None
    metadata = getattr(getattr(source, "schema", None), "metadata", None) or {}
    return from_polars(table, metadata.get(b"pandas"))


def from_polars(
    table: pl.DataFrame, pandas_metadata: str | bytes | None = None, day_first: bool | None = None
) -> Frame:
    """`pandas_metadata` is what pandas stores with a table to restore its index and its column levels."""
    described = json.loads(pandas_metadata) if pandas_metadata else {}
    stored_index = [name for name in described.get("index_columns", ()) if isinstance(name, str)]
    index = [name for name in table.columns if name in stored_index or name.startswith("__index_level_")]
    labels = [
        index_label(None if name.startswith("__index_level_") else name, _cells(table[name]), day_first)
        for name in index
    ]
    columns = table.drop(index) if index else table
    names: list[Hashable] = list(columns.columns)
    if len(described.get("column_indexes", ())) > 1 or all(name.startswith("('") for name in columns.columns):
        names = [_levels(name) for name in columns.columns]

    def block(kept: list[int]) -> Floats:
        numbers = columns if len(kept) == columns.width else pl.DataFrame([series[position] for position in kept])
        # polars would bring float32 and integer columns to a common type that may hold neither exactly.
        if any(dtypes[position] is not pl.Float64 for position in kept):
            numbers = numbers.cast(pl.Float64)
        return numbers.to_numpy()

    series = columns.get_columns()
    dtypes = [type(dtype) for dtype in columns.dtypes]
    numeric = [dtype is pl.Float64 or dtype.is_float() or dtype.is_integer() for dtype in dtypes]
    frame = gather(names, table.height, numeric, block, lambda position: _cells(series[position]), day_first)
    return frame._replace(labels=(*labels, *frame.labels))


def _levels(name: str) -> Hashable:
    """A multi-level name from the text that pandas stores for it."""
    try:
        levels = literal_eval(name)
    except (ValueError, SyntaxError):
        return name
    return levels if isinstance(levels, tuple) else name


def _cells(series: pl.Series) -> Cells:
    if isinstance(series.dtype, pl.Datetime) and series.dtype.time_zone:
        return Times(in_nanoseconds(series.dt.replace_time_zone(None).to_numpy()), in_nanoseconds(series.to_numpy()))
    if series.dtype.is_nested() or series.dtype.is_decimal() or series.dtype == pl.Null:
        return np.fromiter(series.to_list(), dtype=object, count=len(series))
    return series.to_numpy()
