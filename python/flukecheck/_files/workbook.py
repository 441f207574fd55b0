"""Spreadsheets. Only the cells that are not stored as numbers are read as text."""

import io
from itertools import islice
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray
from python_calamine import CalamineWorkbook, CellError

from .._base.arrays import Floats
from .._base.errors import ErrorCode, EvidenceError
from .._base.names import label, listing
from .._tables.source_table import SourceTable
from .._tables.wide_table import MIN_ROWS
from .cells import is_number
from .grid import Grid
from .header import column_names
from .layout import Row, describe, find_data, sample_of
from .numbers import parse_numbers
from .reading import Reading


def read_workbook(data: bytes, reading: Reading) -> SourceTable:
    rows = _chosen_sheet(CalamineWorkbook.from_filelike(io.BytesIO(data)), reading.sheet)
    while rows and not any(_as_text(rows[-1])):
        rows.pop()
    body = describe(sample_of(filter(any, map(_as_text, reversed(rows)))))
    above, skipped, _ = find_data(enumerate(map(_as_text, rows)), body, reading.header_rows)
    grid, cells = Grid(body, column_names(above, body), skipped, reading), np.array(rows[skipped:], dtype=object)
    texts = {position: pl.Series(_as_text(cells[:, position])) for position in body.labels}
    return grid.table(_numbers(cells[:, grid.number_columns], grid), texts)


def _chosen_sheet(workbook: CalamineWorkbook, wanted: str | None) -> list[list[Any]]:
    names = workbook.sheet_names
    if wanted is not None and wanted not in names:
        message = f"There is no sheet {label(wanted)}. Choose from {listing(names)}."
        raise EvidenceError(ErrorCode.INVALID_PARAMETER, message)
    opened = {
        name: workbook.get_sheet_by_name(name, load_merged_cells=False) for name in names if wanted in (None, name)
    }
    sheets = {name: sheet.to_python(skip_empty_area=False, preserve_errors=True) for name, sheet in opened.items()}
    tables = [name for name, rows in sheets.items() if _holds_a_table(rows)]
    if len(tables) > 1:
        message = f"The sheets {listing(tables)} all hold numbers. Choose one with sheet= (--sheet)."
        raise EvidenceError(ErrorCode.AMBIGUOUS_SHEET, message)
    return sheets[(tables or list(sheets))[0]]


def _holds_a_table(rows: list[list[Any]]) -> bool:
    with_numbers = (row for row in rows if any(map(is_number, _as_text(row))))
    return len(list(islice(with_numbers, MIN_ROWS))) == MIN_ROWS


def _numbers(cells: NDArray[np.object_], grid: Grid) -> Floats:
    stored = np.vectorize(lambda cell: type(cell) in (int, float), otypes=[bool])(cells)
    values: Floats = np.where(stored, cells, np.nan).astype(np.float64)
    if (cells[~stored] == "").all():
        return values
    written = pl.DataFrame({str(at): _as_text(column) for at, column in enumerate(np.where(stored, "", cells).T)})
    return np.where(stored, values, parse_numbers(written, grid.reading.decimal, False, grid.fault).to_numpy())


def _as_text(cells: Any) -> Row:
    """A whole number loses its ".0", since it may be a name."""
    shown = (cell.value if isinstance(cell, CellError) else cell for cell in cells)
    return [
        str(it).removesuffix(".0") if isinstance(it, float) else " ".join(str(it).splitlines()).strip() for it in shown
    ]
