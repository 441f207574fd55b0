"""Many small files that one engine wrote, parsed together.

One file of each kind is read in the ordinary way. The others are stacked and parsed in one call, and the result is used
only if it gives that same first file, and only for files whose dates are the first's. Any other is read by itself.
"""

import os
from collections import defaultdict
from contextlib import suppress

import numpy as np
import polars as pl

from .._base.errors import EvidenceError
from .._tables.selection import EVERYTHING
from .._tables.source_table import SourceTable
from .formats import read_source_table
from .reading import Reading

_MIN_FILES = 4
_MAX_BYTES = 1 << 20


def read_alike(paths: list[str], reading: Reading) -> dict[str, SourceTable]:
    found: dict[str, SourceTable] = {}
    texts: dict[tuple[bytes, int], dict[str, bytes]] = defaultdict(dict)
    parquets = []
    for path in paths:
        content = _small_content(path)
        header, _, body = content.partition(b"\n")
        if content.startswith(b"PAR1"):
            parquets.append(path)
        elif body.endswith(b"\n"):
            # The name of a lone column matters only if columns are picked by name.
            is_lone = header.count(b",") == 1 and reading.wanted == EVERYTHING
            texts[header.partition(b",")[0] + b"," if is_lone else header, body.count(b"\n")][path] = body
    for bodies in (it for it in texts.values() if len(it) >= _MIN_FILES):
        with suppress(EvidenceError, pl.exceptions.PolarsError):
            found |= _from_texts(bodies, reading)
    if len(parquets) >= _MIN_FILES:
        with suppress(EvidenceError, pl.exceptions.PolarsError, OSError):
            found |= _from_parquets(parquets, reading)
    return found


def _small_content(path: str) -> bytes:
    with suppress(OSError):
        if os.path.isfile(path):
            with open(path, "rb", buffering=0) as file:
                return content if len(content := file.read(_MAX_BYTES)) < _MAX_BYTES else b""
    return b""


def _from_texts(bodies: dict[str, bytes], reading: Reading) -> dict[str, SourceTable]:
    template = read_source_table(next(iter(bodies)), reading)
    kinds = [pl.String()] * len(template.labels) + [pl.Float64()] * len(template.names)
    schema = {str(at): kind for at, kind in enumerate(kinds)}
    return _unstacked(pl.read_csv(b"".join(bodies.values()), has_header=False, schema=schema), list(bodies), template)


def _from_parquets(paths: list[str], reading: Reading) -> dict[str, SourceTable]:
    template = read_source_table(paths[0], reading)
    stacked = pl.read_parquet(paths, glob=False, hive_partitioning=False, include_file_paths="\0")
    lengths = stacked["\0"].rle().struct.field("len").to_numpy()
    if len(lengths) != len(paths):
        return {}
    is_alike = lengths == len(template.values)
    kept = [path for path, flag in zip(paths, is_alike, strict=True) if flag]
    return _unstacked(stacked.drop("\0").filter(np.repeat(is_alike, lengths)), kept, template) if is_alike[0] else {}


def _unstacked(stacked: pl.DataFrame, paths: list[str], template: SourceTable) -> dict[str, SourceTable]:
    count, rows, numbers = len(paths), len(template.values), stacked.select(pl.col(pl.Float64))
    if numbers.shape != (count * rows, len(template.names)) or not rows:
        return {}
    values = numbers.to_numpy(order="c").reshape(count, rows, -1)
    if not np.array_equal(values[0], template.values, equal_nan=True):
        return {}
    is_alike, firsts = np.ones(count, dtype=bool), np.tile(np.arange(rows), count)
    for column in stacked.drop(numbers.columns):
        is_alike &= column.eq_missing(column.gather(firsts)).to_numpy().reshape(count, rows).all(axis=1)
    return {
        path: template._replace(values=own) for path, own, flag in zip(paths, values, is_alike, strict=True) if flag
    }
