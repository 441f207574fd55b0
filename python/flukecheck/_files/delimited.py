"""A `Frame` from delimited text."""

import csv
import re
from collections.abc import Hashable, Iterable, Iterator
from pathlib import Path

import numpy as np
import polars as pl

from .._errors import EvidenceError
from .._names import label
from .._panel.dates import names_time, times_from_numbers
from .._panel.frame import Frame, Label, interpreted
from .._panel.from_arrow import without
from .._panel.table import MAX_CELLS, Floats, are_whole, check_size
from .._panel.times import Times
from .cells import is_missing
from .header import column_names
from .layout import Body, Row, describe, starts_data
from .lines import Text, as_utf8, each_line, single_spaced, sniff_separator, split_off_sample
from .numbers import parse_numbers
from .reading import Reading

_MAX_LINES_ABOVE = 1000
_NO_NAME = re.compile(r"|#|Unnamed: \d+(_level_\d+)?|\.\.\.1")


def read_text(content: Text, reading: Reading, path: Path | None = None) -> Frame:
    """Read `content`, which may be a map of the file at `path`."""
    data, sample = split_off_sample(as_utf8(content))
    separator = reading.separator or sniff_separator(data, sample)
    if separator == " ":
        data, sample = split_off_sample(single_spaced(data))
    body = describe([row for _, row in _rows(sample, separator)])
    above, skipped, first = _top(data, separator, body, reading.header_rows)
    names = column_names(above, body)
    if len(data) > MAX_CELLS:
        check_size(sum(1 for _ in re.finditer(b"\n", data)) - skipped, len(body.numbers))

    def fault(code: str, problem: str, position: int, row: int) -> EvidenceError:
        name = names[position] if names and names[position] else None
        where = f"Line {skipped + row + 1}, column {position + 1 if name is None else label(name)}"
        return EvidenceError(code, f"{where}: {problem}", name, row)

    typed = separator != ";" and reading.decimal != ","
    table = _cells(data, path, separator, skipped, first, body, typed)
    positions = sorted({*range(body.width)} - {*body.labels})
    numbers = without(table, map(str, body.labels))
    if numbers.dtypes[:1] == [pl.String]:
        numbers = parse_numbers(
            numbers,
            reading.decimal,
            separator == ";",
            lambda code, problem, column, row: fault(code, problem, positions[column], row),
        )
    values = numbers.to_numpy() if positions else np.empty((table.height, 0))
    texts = {position: _text(table[str(position)]) for position in body.labels}
    if texts:
        blank = np.logical_and.reduce([cells.is_null().to_numpy() for cells in texts.values()])
        blank[blank] = np.isnan(values[blank]).all(axis=1)
        if blank.any():
            values, texts = values[~blank], {position: cells.filter(~blank) for position, cells in texts.items()}
    texts = _with_clock_times(texts, body.dates)
    labels = [
        Label(names[position] if names else None, interpreted(cells.to_numpy(), reading.day_first))
        for position, cells in texts.items()
    ]
    return _frame(values, [names[position] for position in positions] if names else None, labels)


def _rows(lines: Iterable[str], separator: str) -> Iterator[tuple[int, Row]]:
    """Each row, with the number of lines before it."""
    reader, before = csv.reader(lines, delimiter=separator, skipinitialspace=separator != " "), 0
    for row in reader:
        yield before, [cell.strip() for cell in row]
        before = reader.line_num


def _top(data: Text, separator: str, body: Body, header_rows: int | None) -> tuple[list[Row], int, Row]:
    """The rows above the data, how many lines they fill, and the first row of the data."""
    above: list[Row] = []
    # NumPy writes its header as a comment.
    lines = (line.removeprefix("# ") for line in each_line(data))
    for before, row in _rows(lines, separator):
        if before > _MAX_LINES_ABOVE:
            break
        stated = header_rows is not None and sum(map(any, above)) == header_rows
        if any(row) and (stated or (header_rows is None and starts_data(row, above, body))):
            # With no dates, bare separators under the header are periods in which no candidate has begun.
            bare = next((count for count, each in enumerate(reversed(above)) if each != [""] * body.width), len(above))
            if bare and not body.labels and body.counter is None:
                return above[:-bare], before - bare, above[-1]
            return above, before, row
        above.append(row)
    raise EvidenceError(
        "no_values",
        "No rows of numbers were found. The file needs a row for each period and a column for each candidate; "
        "if it has them, state what divides the fields with separator= (--separator).",
    )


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

    def read(number: type[pl.DataType]) -> pl.DataFrame:
        schema = dict.fromkeys(map(str, range(body.width)), number())
        schema.update(dict.fromkeys(map(str, body.labels), pl.String()))
        missing = sorted(cell for cell in set(first) if cell and is_missing(cell)) or None
        return pl.read_csv(
            source,
            glob=False,
            has_header=False,
            separator=separator,
            skip_lines=skipped,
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
                    "ragged_rows",
                    f"Line {before + 1} has {len(row):,} fields and other lines have {body.width:,}. "
                    "Remove the extra ones, or put quotes round a cell that contains the separator.",
                ) from None
        for number, line in enumerate(each_line(data), 1):
            if number > skipped and line.count('"') % 2:
                raise EvidenceError("ragged_rows", f"Line {number} has a quote with no partner. Remove it.") from None
        raise


def _text(cells: pl.Series) -> pl.Series:
    stripped = cells.str.strip_chars(' \t"')
    return stripped.set(stripped == "", None)


def _with_clock_times(texts: dict[int, pl.Series], dates: int | None) -> dict[int, pl.Series]:
    """Join a column of clock times to the column of dates that it follows."""
    if dates is None or dates + 1 not in texts or not texts[dates + 1].str.contains(r"^\d\d?:\d\d").all():
        return texts
    others = {position: cells for position, cells in texts.items() if position != dates + 1}
    return {**others, dates: texts[dates] + " " + texts[dates + 1]}


def _frame(values: Floats, names: list[Hashable] | None, labels: list[Label]) -> Frame:
    """Set aside the columns of numbers that are not candidates: empty margins, row numbers and numeric dates."""
    kept: list[int] = []
    dated = any(isinstance(cells, Times) for _, cells in labels)
    for position, name in enumerate(names or [""] * values.shape[1]):
        unnamed = isinstance(name, str) and _NO_NAME.fullmatch(name) is not None
        if not unnamed and (dated or not names_time(name)):
            kept.append(position)
            continue
        column = values[:, position]
        known = column[~np.isnan(column)]
        if unnamed and not known.size and (names or position == values.shape[1] - 1):
            continue
        # Row labels stand first under a blank in the header. With only one of those signs, they must be in order.
        signs = (not kept and position < values.shape[1] - 1) + (names is not None) + _is_ordered(known)
        indexes = unnamed and are_whole(known) and signs >= 2
        times = times_from_numbers(column, named=not unnamed) if indexes or not unnamed else None
        if indexes or times:
            labels.append(Label(name if times else None, times or column))
        elif unnamed and names:
            raise EvidenceError(
                "unnamed_column",
                f"A column of numbers that begins with {known[0]:g} has no name in the header. Name it, or remove it.",
            )
        else:
            kept.append(position)
    adjacent = bool(kept) and kept[-1] - kept[0] + 1 == len(kept)
    candidates = values[:, kept[0] : kept[-1] + 1] if adjacent else values[:, kept]
    return Frame(candidates, tuple(names[at] for at in kept) if names else tuple(range(len(kept))), tuple(labels))


def _is_ordered(numbers: Floats) -> bool:
    steps = np.diff(numbers)
    monotone = bool((steps > 0).all() or (steps < 0).all())
    # A few whole numbers can be in order by chance.
    return monotone and (steps.size >= 10 or set(np.abs(steps)) == {1})
