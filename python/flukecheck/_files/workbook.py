"""Spreadsheets, which are read by writing a sheet out as text."""

import csv
import io

from python_calamine import CalamineWorkbook, CellError

from .._errors import EvidenceError
from .._names import label, listing
from .._panel.frame import Frame
from .._panel.table import MIN_ROWS
from .cells import is_number
from .delimited import read_text
from .reading import Reading


def read_workbook(data: bytes, reading: Reading) -> Frame:
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
    names = workbook.sheet_names
    if reading.sheet is not None and reading.sheet not in names:
        raise EvidenceError(
            "invalid_parameter", f"There is no sheet {label(reading.sheet)}. Choose from {listing(names)}."
        )
    sheets = {name: _rows(workbook, name) for name in names if reading.sheet in (None, name)}
    tables = [name for name, rows in sheets.items() if sum(any(map(is_number, row)) for row in rows) >= MIN_ROWS]
    if len(tables) > 1:
        message = f"The sheets {listing(tables)} all hold numbers. Choose one with sheet= (--sheet)."
        raise EvidenceError("ambiguous_sheet", message)
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(sheets[(tables or list(sheets))[0]])
    return read_text(text.getvalue().encode(), reading._replace(separator=","))


def _rows(workbook: CalamineWorkbook, name: str) -> list[list[str]]:
    sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
    return [list(map(_text, row)) for row in sheet.to_python(skip_empty_area=False, preserve_errors=True)]


def _text(cell: object) -> str:
    """A float's text gives back the same bits. A whole one loses its ".0", since it may be a name."""
    if isinstance(cell, CellError):
        return cell.value
    return str(cell).removesuffix(".0") if isinstance(cell, float) else " ".join(str(cell).splitlines())
