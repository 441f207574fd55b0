"""Parquet and Arrow files."""

import io
import re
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


def read_parquet(content: Path | bytes, reading: Reading) -> SourceTable:
    def source() -> Path | io.BytesIO:
        return content if isinstance(content, Path) else io.BytesIO(content)

    scan = pl.scan_parquet(source(), glob=False, hive_partitioning=False)
    rows = scan.select(pl.len()).collect().item()
    with content.open("rb") if isinstance(content, Path) else io.BytesIO(content) as file:
        file.seek(-8, io.SEEK_END)
        most_columns = int.from_bytes(file.read(4), "little") // _FOOTER_BYTES_A_COLUMN
    # A small file can hold a vast table. Counting columns is slow, so it waits until there is cause.
    if rows * most_columns * _CELL_BYTES > SMALL_BYTES:
        _check_size(rows, scan)
    return from_polars(scan.collect(), lambda: pl.read_parquet_metadata(source()).get("pandas"), reading.day_first)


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
