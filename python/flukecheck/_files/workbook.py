"""Spreadsheets. Only the cells that are not stored as numbers are read as text."""

import io
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray
from python_calamine import CalamineWorkbook, CellError

from .._base.arrays import Floats
from .._base.errors import ErrorCode, EvidenceError
from .._base.names import label, listing
from .._tables.source_table import SourceTable
from .._tables.wide_table import MIN_ROWS
from .blocks import first_block, with_block_note
from .cells import is_number
from .grid import Grid
from .header import column_names
from .layout import Row, describe, find_data, sample_of
from .numbers import parse_numbers
from .reading import Reading
from .sheet_xml import SheetFacts, check_extent


class Sheet(NamedTuple):
    rows: list[list[Any]]
    unsaved_formulas: list[tuple[int, str]]


def read_workbook(data: bytes, reading: Reading) -> SourceTable:
    facts = SheetFacts(data)
    sheet = _chosen_sheet(CalamineWorkbook.from_filelike(io.BytesIO(data)), reading.sheet, facts)
    try:
        return _read_block(sheet, reading, facts.serial_origin)
    except EvidenceError:
        lines = first_block(",".join(_as_text(row)) for row in sheet.rows)
        if lines is None:
            raise
    return with_block_note(_read_block(sheet._replace(rows=sheet.rows[:lines]), reading, facts.serial_origin), lines)


def _read_block(sheet: Sheet, reading: Reading, serial_origin: str) -> SourceTable:
    rows = list(sheet.rows)
    while rows and not any(_as_text(rows[-1])):
        rows.pop()
    try:
        body = describe(sample_of(filter(any, map(_as_text, reversed(rows)))))
        above, skipped, _ = find_data(enumerate(map(_as_text, rows)), body, reading.header_rows)
        grid = Grid(body, column_names(above, body), skipped, reading, serial_origin)
    except EvidenceError:
        _refuse_unsaved_formulas(sheet, set())
        raise
    _refuse_unsaved_formulas(sheet, grid.unwanted)
    cells = np.array(rows[skipped:], dtype=object)
    texts = {position: pl.Series(_as_text(cells[:, position])) for position in body.labels}
    return grid.table(_numbers(cells[:, grid.number_columns], grid), texts)


def _refuse_unsaved_formulas(sheet: Sheet, unwanted: set[int]) -> None:
    if addresses := [address for column, address in sheet.unsaved_formulas if column not in unwanted]:
        raise EvidenceError(
            ErrorCode.UNREADABLE_FILE,
            f"The workbook has formulas whose values were never saved, as in {listing(addresses)}. Open it in a "
            "spreadsheet program and save it, or write the values instead.",
        )


def _chosen_sheet(workbook: CalamineWorkbook, wanted: str | None, facts: SheetFacts) -> Sheet:
    names = workbook.sheet_names
    if wanted is not None and wanted not in names:
        message = f"There is no sheet {label(wanted)}. Choose from {listing(names)}."
        raise EvidenceError(ErrorCode.INVALID_PARAMETER, message)

    def opened(name: str) -> Sheet:
        unsaved = facts.unsaved_formulas(name)
        sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
        check_extent(name, sheet.total_height + 1, sheet.total_width + 1)
        return Sheet(sheet.to_python(skip_empty_area=False, preserve_errors=True), unsaved)

    sheets = {name: opened(name) for name in names if wanted in (None, name)}
    tables = [name for name, sheet in sheets.items() if _holds_a_table(sheet.rows)]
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
    return np.where(stored, values, parse_numbers(written, False, grid).to_numpy())


def _as_text(cells: Any) -> Row:
    """A whole number loses its ".0", since it may be a name."""
    shown = (cell.value if isinstance(cell, CellError) else cell for cell in cells)
    return [
        str(it).removesuffix(".0") if isinstance(it, float) else " ".join(str(it).splitlines()).strip() for it in shown
    ]
