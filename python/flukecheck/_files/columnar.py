"""Parquet and Arrow files."""

import io
import re
from functools import partial
from pathlib import Path

import polars as pl

from .._tables.from_arrow import from_polars
from .._tables.source_table import SourceTable
from .._tables.wide_table import check_size
from .memory import SMALL_BYTES, need_room
from .reading import Reading

_CELL_BYTES = 8
# Each column takes more of a Parquet file's footer than this.
_FOOTER_BYTES_A_COLUMN = 50
# Under this, mapping the file and a query for its size would be much of the whole cost.
_QUICK_BYTES = 1 << 23


def read_parquet(content: Path | bytes, reading: Reading) -> SourceTable:
    with content.open("rb") if isinstance(content, Path) else io.BytesIO(content) as file:
        is_small = file.seek(-8, io.SEEK_END) < _QUICK_BYTES
        most_columns = int.from_bytes(file.read(4), "little") // _FOOTER_BYTES_A_COLUMN + 1
        file.seek(0)
        content = file.read() if is_small else content
    scan = partial(pl.scan_parquet, glob=False, hive_partitioning=False)
    # A small file can hold a vast table, so only as many rows as surely fit are read before its size is asked for.
    fitting = SMALL_BYTES // (most_columns * _CELL_BYTES)
    table = scan(content, n_rows=fitting).collect() if is_small else None
    if table is None or table.height == fitting:
        whole = scan(content)
        rows = whole.select(pl.len()).collect().item()
        # Counting columns is slow, so it waits until there is cause.
        if rows > fitting:
            _check_size(rows, whole)
        table = whole.collect()
    return from_polars(table, lambda: pl.read_parquet_metadata(content).get("pandas"), reading.day_first)


def read_arrow(data: bytes, reading: Reading) -> SourceTable:
    need_room(len(data))
    if data.startswith(b"ARROW1"):
        scan = pl.scan_ipc(io.BytesIO(data))
        _check_size(scan.select(pl.len()).collect().item(), scan)
        table = scan.collect()
    else:
        table = pl.read_ipc_stream(io.BytesIO(data))

    def pandas_metadata() -> bytes | None:
        # polars does not show a schema's metadata, which the file holds as plain text.
        found = re.search(rb'\{"index_columns": [^\0]*', data)
        return found[0] if found else None

    return from_polars(table, pandas_metadata, reading.day_first)


def _check_size(rows: int, scan: pl.LazyFrame) -> None:
    kinds = scan.collect_schema().dtypes()
    check_size(rows, sum(kind.is_numeric() for kind in kinds))
    need_room(rows * len(kinds) * _CELL_BYTES)
