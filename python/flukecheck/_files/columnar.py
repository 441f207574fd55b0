"""Parquet and Arrow files."""

import io
from pathlib import Path

import polars as pl

from .._panel.frame import Frame
from .._panel.from_arrow import from_polars
from .._panel.table import check_size
from .reading import Reading


def read_parquet(content: Path | bytes, reading: Reading) -> Frame:
    def source() -> Path | io.BytesIO:
        return content if isinstance(content, Path) else io.BytesIO(content)

    scan = pl.scan_parquet(source(), glob=False, hive_partitioning=False)
    check_size(scan.select(pl.len()).collect().item(), len(scan.collect_schema()) - 1)
    return from_polars(scan.collect(), pl.read_parquet_metadata(source()).get("pandas"), reading.day_first)


def read_arrow(data: bytes, reading: Reading) -> Frame:
    read = pl.read_ipc if data.startswith(b"ARROW1") else pl.read_ipc_stream
    return from_polars(read(io.BytesIO(data)), day_first=reading.day_first)
