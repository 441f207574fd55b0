"""A `SourceTable` from whatever holds the returns in memory."""

from collections.abc import Mapping
from typing import Any, TypeGuard

import numpy as np
from numpy.typing import NDArray

from .._base.errors import ErrorCode, EvidenceError
from .._base.names import label
from .._base.polars_host import with_working_polars
from .source_table import SourceTable, gather, plain_name, wide_table
from .wide_table import WideTable, check_size

_ACCEPTED = "Give a NumPy array, a pandas, polars or Arrow table, or a dict of series by name."


def is_float_matrix(source: object) -> TypeGuard[NDArray[np.floating[Any]]]:
    """The usual input, whose numbered columns need no checks."""
    return type(source) is np.ndarray and source.ndim == 2 and source.dtype.kind == "f"


def to_wide_table(returns: object) -> WideTable:
    if is_float_matrix(returns):
        check_size(*returns.shape)
        return WideTable(returns.astype(np.float64, copy=False), tuple(range(returns.shape[1])))
    return wide_table(to_source_table(returns))


def to_source_table(source: Any) -> SourceTable:
    if isinstance(source, SourceTable):
        return source
    if isinstance(source, np.ndarray):
        return _from_array(source)
    if frame_library(source) == "pandas":
        from .from_pandas import from_pandas

        return from_pandas(source)
    if type(source).__module__.startswith("xarray."):
        from .from_xarray import as_pandas

        return to_source_table(as_pandas(source))
    if type(source).__module__.startswith(("polars.", "pyarrow.")) or hasattr(source, "__arrow_c_stream__"):
        return with_working_polars(_from_arrow, source)
    if isinstance(source, Mapping):
        return _from_mapping(source)
    if isinstance(source, list | tuple):
        return _from_array(_nested(source))
    if hasattr(source, "__array__"):
        return _from_array(np.asarray(source))
    remedy = "Read a file with read_panel." if isinstance(source, str) or hasattr(source, "__fspath__") else _ACCEPTED
    raise EvidenceError(ErrorCode.UNSUPPORTED_INPUT, f"A {type(source).__name__} cannot be taken as returns. {remedy}")


def _from_arrow(source: Any) -> SourceTable:
    from .from_arrow import from_arrow

    return from_arrow(source)


def frame_library(source: object) -> str | None:
    """The package whose frame or series this is. It asks the class, as another thread may be importing one."""
    frames = (it for it in type(source).__mro__ if it.__name__ in ("DataFrame", "Series"))
    return next((name for it in frames if (name := it.__module__.partition(".")[0]) in ("pandas", "polars")), None)


def _nested(rows: list[Any] | tuple[Any, ...]) -> NDArray[Any]:
    for row in rows[:1]:
        # NumPy would lay each series or portfolio along a row, and so turn the sweep on its side.
        if not isinstance(row, list | tuple | np.ndarray | np.generic) and hasattr(row, "__array__"):
            message = f"A list of {type(row).__name__} objects does not show which way time runs. {_ACCEPTED}"
            raise EvidenceError(ErrorCode.UNSUPPORTED_INPUT, message)
        if isinstance(row, list | tuple | np.ndarray):
            check_size(len(rows), np.size(np.array(row, dtype=object)))
    try:
        array = np.ma.array(rows) if any(isinstance(row, np.ma.MaskedArray) for row in rows) else np.array(rows)
    except ValueError:
        raise EvidenceError(
            ErrorCode.BAD_SHAPE, "The rows differ in length. Give each a value for every candidate."
        ) from None
    # One piece of text would turn every number into text.
    return np.array(rows, dtype=object) if array.dtype.kind in "US" else array


def _from_array(array: NDArray[Any]) -> SourceTable:
    if array.dtype.names and array.ndim == 1:
        return _from_mapping({name: array[name] for name in array.dtype.names})
    if array.ndim not in (1, 2):
        raise EvidenceError(
            ErrorCode.BAD_SHAPE,
            f"Returns need a row for each period and a column for each candidate, not shape {array.shape}.",
        )
    shaped = array.reshape(-1, 1) if array.ndim == 1 else array
    rows, columns = shaped.shape
    check_size(rows, columns)
    if isinstance(shaped, np.ma.MaskedArray) and np.ma.is_masked(shaped):
        row, column = map(int, np.argwhere(np.ma.getmaskarray(shaped))[0])
        raise _masked(column, row)
    plain = np.asarray(shaped)
    numeric = [plain.dtype.kind in "fiu"] * columns
    return gather(range(columns), rows, numeric, lambda _: plain.astype(np.float64, copy=False), lambda i: plain[:, i])


def _masked(name: object, row: int) -> EvidenceError:
    message = f"Candidate {label(plain_name(name))} is masked in row {row}. Give its real return: 0 if it was flat."
    return EvidenceError(ErrorCode.MASKED, message, plain_name(name), row)


def _from_mapping(series: Mapping[Any, Any]) -> SourceTable:
    for name, cells in series.items():
        if not hasattr(cells, "__len__") or isinstance(cells, str | Mapping) or getattr(cells, "ndim", 1) != 1:
            raise EvidenceError(
                ErrorCode.BAD_SHAPE,
                f"{label(plain_name(name))} is not one series of returns. To pool whole sweeps, use Panel.join.",
            )
        if np.ma.is_masked(cells):
            raise _masked(name, int(np.argmax(cells.mask)))
    check_size(max(map(len, series.values()), default=0), len(series))
    if "pandas" in map(frame_library, series.values()):
        from .from_pandas import from_series

        return from_series(series)
    columns = [_nested(cells) if isinstance(cells, list | tuple) else np.asarray(cells) for cells in series.values()]
    rows = max((cells.size for cells in columns), default=0)
    for name, cells in zip(series, columns, strict=True):
        if cells.shape != (rows,):
            raise EvidenceError(
                ErrorCode.BAD_SHAPE,
                f"{label(plain_name(name))} has shape {cells.shape} where the longest series has {rows:,} values. "
                "Give series of one length, or series with dates.",
                plain_name(name),
            )
    numeric = [cells.dtype.kind in "fiu" for cells in columns]
    return gather(
        list(series),
        rows,
        numeric,
        lambda kept: np.array([columns[position] for position in kept], dtype=np.float64).T,
        columns.__getitem__,
    )
