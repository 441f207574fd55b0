"""Parquet and Arrow files."""

import io
from pathlib import Path

import polars as pl

from .._tables.from_arrow import from_polars
from .._tables.source_table import SourceTable
from .._tables.wide_table import MAX_CELLS, check_size
from .reading import Reading

# Rows too few to pass the limit on cells at this many columns are not looked into.
_WIDEST_EXPECTED = 200_000


def read_parquet(content: Path | bytes, reading: Reading) -> SourceTable:
    def source() -> Path | io.BytesIO:
        return content if isinstance(content, Path) else io.BytesIO(content)

    scan = pl.scan_parquet(source(), glob=False, hive_partitioning=False)
    # A small file can hold a vast table. Counting columns is slow, so it waits for a row count that gives cause.
    rows = scan.select(pl.len()).collect().item()
    if rows * _WIDEST_EXPECTED > MAX_CELLS:
        check_size(rows, sum(dtype.is_numeric() for dtype in scan.collect_schema().dtypes()))
    return from_polars(scan.collect(), lambda: pl.read_parquet_metadata(source()).get("pandas"), reading.day_first)


def read_arrow(data: bytes, reading: Reading) -> SourceTable:
    read = pl.read_ipc if data.startswith(b"ARROW1") else pl.read_ipc_stream
    return from_polars(read(io.BytesIO(data)), day_first=reading.day_first)
