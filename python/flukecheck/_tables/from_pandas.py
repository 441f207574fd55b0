"""A `SourceTable` from pandas. Imported only when the caller has pandas loaded."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from .._base.arrays import Floats
from .._base.errors import ErrorCode, EvidenceError
from .source_table import Cells, SourceTable, gather, index_label, plain_name
from .times import Times, in_nanoseconds
from .wide_table import check_size


def from_pandas(source: pd.DataFrame | pd.Series[Any]) -> SourceTable:
    if isinstance(source, pd.Series) and isinstance(source.dtype, np.dtype) and source.dtype.kind in "fiu":
        # Making a frame of it would take longer than all the rest.
        check_size(len(source), 1)
        name = 0 if source.name is None else plain_name(source.name)
        return _with_index(SourceTable(source.to_numpy(np.float64)[:, None], (name,)), source.index)
    frame = source.to_frame() if isinstance(source, pd.Series) else source
    return _from_frame(frame, frame.columns.tolist())


def from_series(series: Mapping[Any, Any]) -> SourceTable:
    """Series by name, lined up on their indexes."""
    try:
        frame = pd.DataFrame(dict(enumerate(series.values())))
    except (ValueError, TypeError) as error:
        raise EvidenceError(
            ErrorCode.MISALIGNED,
            f"The series cannot be lined up ({error}). Give them indexes of one kind, with no label repeated.",
        ) from None
    return _from_frame(frame, list(series))


def _from_frame(frame: pd.DataFrame, names: list[Any]) -> SourceTable:
    def block(kept: list[int]) -> Floats:
        # A slice of columns is a view, where a list of them is a copy.
        adjacent = kept[-1] - kept[0] + 1 == len(kept)
        numbers = (
            frame if len(kept) == len(kinds) else frame.iloc[:, slice(kept[0], kept[-1] + 1) if adjacent else kept]
        )
        is_nullable = not all(issubclass(kind, np.dtype) for kind in set(map(type, kinds)))
        return numbers.to_numpy(np.float64, na_value=np.nan) if is_nullable else numbers.to_numpy(np.float64)

    kinds = frame.dtypes.tolist()
    numeric = [dtype.kind in "fiu" for dtype in kinds]
    gathered = gather(names, len(frame), numeric, block, lambda position: _cells(pd.Index(frame.iloc[:, position])))
    return _with_index(gathered, frame.index)


def _with_index(table: SourceTable, index: pd.Index[Any]) -> SourceTable:
    # Any other range could be of years.
    counts_rows = isinstance(index, pd.RangeIndex) and index.start == 0
    if counts_rows or isinstance(index, pd.TimedeltaIndex):
        return table
    levels = [index.get_level_values(level) for level in range(index.nlevels)]
    labels = [index_label(plain_name(level.name), _cells(level)) for level in levels]
    return table._replace(labels=(*labels, *table.labels))


def _cells(column: pd.Index[Any]) -> Cells:
    if isinstance(column, pd.PeriodIndex):
        return Times(in_nanoseconds(column.to_timestamp().to_numpy()), whole_periods=True)
    if column.dtype.kind == "M":
        if isinstance(column.dtype, np.dtype):
            return Times(in_nanoseconds(column.to_numpy()))
        stamps = pd.DatetimeIndex(column)
        utc = None if stamps.tz is None else in_nanoseconds(stamps.tz_convert(None).to_numpy())
        return Times(in_nanoseconds(stamps.tz_localize(None).to_numpy()), utc)
    if column.dtype.kind in "fiu":
        return column.to_numpy(dtype=np.float64, na_value=np.nan)
    return np.where(column.isna(), np.array(None), column.to_numpy(dtype=object))
