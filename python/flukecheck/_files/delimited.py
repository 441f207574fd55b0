"""A `SourceTable` from delimited text."""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

import numpy as np
import polars as pl

from .._base.errors import ErrorCode, EvidenceError
from .._tables.from_arrow import without
from .._tables.source_table import SourceTable
from .._tables.wide_table import MAX_CELLS, check_size
from .blocks import first_block, with_block_note
from .cells import is_missing
from .grid import Grid
from .header import column_names
from .layout import Body, Row, describe, find_data
from .lines import Text, as_utf8, each_line, single_spaced, sniff_separator, split_off_sample
from .memory import need_room
from .numbers import parse_numbers
from .reading import Reading


def read_text(content: Text, reading: Reading, path: Path | None = None) -> SourceTable:
    """Read `content`, which may be a map of the file at `path`."""
    need_room(len(content))
    data = as_utf8(content)
    try:
        return _read_block(data, reading, path)
    except EvidenceError:
        lines = first_block(each_line(data))
        if lines is None:
            raise
    return with_block_note(_read_block("".join(islice(each_line(data), lines)).encode(), reading, None), lines)


def _read_block(text: Text, reading: Reading, path: Path | None) -> SourceTable:
    data, sample = split_off_sample(text)
    separator = reading.separator or sniff_separator(data, sample)
    if separator == " ":
        data, sample = split_off_sample(single_spaced(data))
    body = describe([row for _, row in _rows(sample, separator)])
    # NumPy writes its header as a comment.
    lines = (line.removeprefix("# ") for line in each_line(data))
    above, skipped, first = find_data(_rows(lines, separator), body, reading.header_rows)
    names = column_names(above, body)
    if len(data) > MAX_CELLS:
        check_size(sum(1 for _ in re.finditer(b"\n", data)) - skipped, len(body.numbers))

    typed = separator != ";" and reading.decimal != ","
    table, grid = _cells(data, path, separator, skipped, first, body, typed), Grid(body, names, skipped, reading)
    numbers = without(table, map(str, body.labels))
    if numbers.dtypes[:1] == [pl.String]:
        numbers = parse_numbers(numbers, separator == ";", grid)
    values = numbers.to_numpy() if numbers.width else np.empty((table.height, 0))
    return grid.table(values, {position: table[str(position)] for position in body.labels})


def _rows(lines: Iterable[str], separator: str) -> Iterator[tuple[int, Row]]:
    """Each row, with the number of lines before it."""
    reader, before = csv.reader(lines, delimiter=separator, skipinitialspace=separator != " "), 0
    for row in reader:
        yield before, [cell.strip() for cell in row]
        before = reader.line_num


def _cells(
    data: Text, path: Path | None, separator: str, skipped: int, first: Row, body: Body, typed: bool
) -> pl.DataFrame:
    """Every row of the data. The numbers stay text unless all are written plainly."""
    if len(first) < body.width:
        # polars counts the columns in the first row that it reads.
        *head, short, rest = bytes(data).split(b"\n", skipped + 1)
        data = b"\n".join([*head, short.rstrip(b"\r") + separator.encode() * (body.width - len(first)), rest])

    # Text that is still mapped has not been changed, so polars can read the file itself.
    source = path if path and not isinstance(data, bytes) else bytes(data)
    # polars may take a first x for the start of zlib's format.
    if padding := data[:1] == b"x":
        source = b"\n" + bytes(data)

    def read(number: type[pl.DataType]) -> pl.DataFrame:
        schema = dict.fromkeys(map(str, range(body.width)), number())
        schema.update(dict.fromkeys(map(str, body.labels), pl.String()))
        missing = sorted(cell for cell in set(first) if cell and is_missing(cell)) or None
        return pl.read_csv(
            source,
            glob=False,
            has_header=False,
            separator=separator,
            skip_lines=skipped + padding,
            schema=schema,
            null_values=missing,
        )

    if typed:
        try:
            return read(pl.Float64)
        except pl.exceptions.PolarsError:
            pass
    try:
        return read(pl.String)
    except pl.exceptions.PolarsError:
        for before, row in _rows(each_line(data), separator):
            if before >= skipped and len(row) > body.width:
                raise EvidenceError(
                    ErrorCode.RAGGED_ROWS,
                    f"Line {before + 1} has {len(row):,} fields and other lines have {body.width:,}. "
                    "Remove the extra ones, or put quotes round a cell that contains the separator.",
                ) from None
        for number, line in enumerate(each_line(data), 1):
            if number > skipped and line.count('"') % 2:
                raise EvidenceError(
                    ErrorCode.RAGGED_ROWS, f"Line {number} has a quote with no partner. Remove it."
                ) from None
        raise
