"""A `SourceTable` from polars, or from an Arrow table by way of polars."""

import json
import re
from ast import literal_eval
from collections.abc import Callable, Hashable, Iterable
from typing import Any

import numpy as np
import polars as pl

from .._base.arrays import Floats
from .._base.errors import ErrorCode, EvidenceError
from .ordinals import times_from_ordinals
from .source_table import Cells, SourceTable, gather, index_label, refuse_repeated
from .times import Times, in_nanoseconds
from .wide_table import check_size

_UNNAMED_INDEX = "__index_level_"
_PERIOD = re.compile(r"period\[(.+)\]")
_FIXED_OFFSET = re.compile(r"(?:UTC)?(?P<sign>[+-])(?P<hours>\d\d):?(?P<minutes>\d\d)")


def from_arrow(source: Any) -> SourceTable:
    if isinstance(source, pl.DataFrame):
        return from_polars(source)
    if isinstance(source, pl.LazyFrame):
        raise EvidenceError(ErrorCode.UNSUPPORTED_INPUT, "A LazyFrame holds no returns yet. Call .collect() on it.")
    if isinstance(source, pl.Series) or hasattr(source, "type"):
        series = pl.Series(source)
        frame = from_polars(series.to_frame())
        return frame if series.name else frame._replace(names=(0,) * len(frame.names))
    refuse_repeated(getattr(source, "column_names", ()))
    check_size(*getattr(source, "shape", (0, 0)))
    try:
        table = pl.DataFrame(source)
    except (TypeError, ValueError, pl.exceptions.PolarsError) as error:
        raise EvidenceError(ErrorCode.UNSUPPORTED_INPUT, f"A {type(source).__name__} is not a table: {error}") from None
    metadata = getattr(getattr(source, "schema", None), "metadata", None) or {}
    return from_polars(table, lambda: metadata.get(b"pandas"))


def from_polars(
    table: pl.DataFrame,
    pandas_metadata: Callable[[], str | bytes | None] = lambda: None,
    day_first: bool | None = None,
) -> SourceTable:
    """`pandas_metadata` fetches what pandas stores with a table, which alone marks a column of numbers as its index."""
    kinds = {name: type(dtype) for name, dtype in zip(table.columns, table.dtypes, strict=True)}
    index = [name for name in kinds if name.startswith(_UNNAMED_INDEX)]
    periods: dict[str, str] = {}
    # The metadata is slow to read. pandas stores an index last, and periods as whole numbers of one kind or another.
    last = table.to_series(-1) if table.width else pl.Series()
    is_plain = all(kind.is_float() or kind.is_temporal() or kind == pl.String for kind in set(kinds.values()))
    if not is_plain or (last.dtype.is_float() and last.is_sorted()):
        stored = json.loads(pandas_metadata() or "{}")
        named = (name for name in stored.get("index_columns", ()) if isinstance(name, str))
        index += [name for name in named if name in kinds and name not in index]
        found = (
            (it.get("field_name"), _PERIOD.fullmatch(str(it.get("numpy_type")))) for it in stored.get("columns", ())
        )
        periods = {name: frequency[1] for name, frequency in found if frequency}

    def cells(name: str) -> Cells:
        if name in periods:
            return times_from_ordinals(np.asarray(table[name].to_numpy(), dtype=np.float64), periods[name])
        return _cells(table[name])

    labels = [index_label(None if name.startswith(_UNNAMED_INDEX) else name, cells(name), day_first) for name in index]
    columns = [name for name in kinds if name not in index]
    number_kinds = {kind for kind in set(kinds.values()) if kind.is_float() or kind.is_integer()}
    numeric = [kinds[name] in number_kinds and name not in periods for name in columns]

    def block(_: list[int]) -> Floats:
        others = [name for name, is_number in zip(columns, numeric, strict=True) if not is_number]
        numbers = without(table, index + others)
        # polars would bring float32 and integer columns to a common type that may hold neither exactly.
        return (numbers if number_kinds == {pl.Float64} else numbers.cast(pl.Float64)).to_numpy()

    names = [_levels(name) if name.startswith("('") else name for name in columns]
    frame = gather(names, table.height, numeric, block, lambda position: cells(columns[position]), day_first)
    return frame._replace(labels=(*labels, *frame.labels))


def without(table: pl.DataFrame, names: Iterable[str]) -> pl.DataFrame:
    """`table.drop` plans a query over every column, which on a wide table takes longer than the survey."""
    rest = table.clone()
    for name in names:
        rest.drop_in_place(name)
    return rest


def _levels(name: str) -> Hashable:
    """A multi-level name from the text that pandas stores for it."""
    try:
        levels = literal_eval(name)
    except ValueError, SyntaxError:
        return name
    return levels if isinstance(levels, tuple) else name


def _cells(series: pl.Series) -> Cells:
    if isinstance(series.dtype, pl.Datetime) and series.dtype.time_zone:
        utc = in_nanoseconds(series.to_numpy())
        if offset := _FIXED_OFFSET.fullmatch(series.dtype.time_zone):
            minutes = int(offset["sign"] + "1") * (60 * int(offset["hours"]) + int(offset["minutes"]))
            return Times(utc + np.timedelta64(minutes, "m"), utc)
        return Times(in_nanoseconds(series.dt.replace_time_zone(None).to_numpy()), utc)
    if series.dtype.is_nested() or series.dtype.is_decimal() or series.dtype == pl.Null:
        return np.fromiter(series.to_list(), dtype=object, count=len(series))
    return series.to_numpy()
