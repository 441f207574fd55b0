"""What the XML of a workbook shows and the reader does not: its extent, its formulas and its day zero."""

import io
import re
from functools import reduce
from xml.etree import ElementTree
from zipfile import ZipFile

from .._base.errors import ErrorCode, EvidenceError
from .._base.names import label
from .._tables.dates import SERIAL_ORIGIN
from .unpacking import opened_zip

MAX_SHEET_CELLS = 20_000_000
_ORIGIN_OF_1904 = "1904-01-01"
_ADDRESS = re.compile(rb'r="([A-Z]+)(\d+)"')
_UNSAVED_FORMULA = re.compile(rb"(?:</f>|<f [^>]*/>)(?:<v ?/>|<v></v>)?</c>")


class SheetFacts:
    """Workbooks of other formats than xlsx and xlsm show nothing."""

    def __init__(self, data: bytes) -> None:
        self.serial_origin = SERIAL_ORIGIN
        self._paths: dict[str, str] = {}
        self._archive = opened_zip(io.BytesIO(data)) if data.startswith(b"PK") else None
        if self._archive is None or "xl/workbook.xml" not in self._archive.namelist():
            return
        targets = {
            it["Id"]: it["Target"] for it in _elements(self._archive, "xl/_rels/workbook.xml.rels", "Relationship")
        }
        for sheet in _elements(self._archive, "xl/workbook.xml", "sheet"):
            target = next(targets[value] for key, value in sheet.items() if key.endswith("}id"))
            self._paths[sheet["name"]] = target[1:] if target.startswith("/") else f"xl/{target}"
        if any(it.get("date1904") in ("1", "true") for it in _elements(self._archive, "xl/workbook.xml", "workbookPr")):
            self.serial_origin = _ORIGIN_OF_1904

    def unsaved_formulas(self, sheet: str) -> list[tuple[int, str]]:
        """The column number and address of a formula with no saved value, for each column that has one.

        It first refuses a sheet past the limit, since the reader makes room for every cell up to the farthest.
        """
        if self._archive is None or sheet not in self._paths:
            return []
        xml = self._archive.read(self._paths[sheet])
        # A cell that is only formatted has no closing tag, and takes no room.
        lasts = (_address_before(row, end) for row in xml.split(b"row>") if (end := row.rfind(b"c>")) >= 0)
        cells = [it for it in lasts if it is not None]
        check_extent(sheet, max((int(it[2]) for it in cells), default=0), max(map(_column, cells), default=-1) + 1)
        # A formula that gives "" is saved as empty text.
        unsaved = (
            _address_before(xml, it.start()) for it in _UNSAVED_FORMULA.finditer(xml) if not _is_text(xml, it.start())
        )
        return list({_column(it): (it[1] + it[2]).decode() for it in unsaved if it}.items())


def check_extent(sheet: str, rows: int, columns: int) -> None:
    if rows * columns > MAX_SHEET_CELLS:
        raise EvidenceError(
            ErrorCode.LIMIT_EXCEEDED,
            f"Sheet {label(sheet)} has cells as far as row {rows:,} and column {columns:,}, past the limit of "
            f"{MAX_SHEET_CELLS:,} cells. Delete any stray cell beyond it (Ctrl+End finds one), or save it as CSV.",
        )


def _elements(archive: ZipFile, part: str, tag: str) -> list[dict[str, str]]:
    return [it.attrib for it in ElementTree.fromstring(archive.read(part)).iterfind(f".//{{*}}{tag}")]


def _address_before(xml: bytes, position: int) -> re.Match[bytes] | None:
    return _ADDRESS.match(xml, xml.rfind(b' r="', 0, position) + 1)


def _is_text(xml: bytes, position: int) -> bool:
    return b't="str"' in xml[xml.rfind(b"<c ", 0, position) : position]


def _column(address: re.Match[bytes]) -> int:
    return reduce(lambda number, letter: 26 * number + letter - ord("A") + 1, address[1], 0) - 1
