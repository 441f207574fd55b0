"""Files with more under their table: yearly totals, the same portfolios weighted another way, or a notice."""

import re
from collections.abc import Iterable
from itertools import dropwhile, islice

from .._tables.source_table import SourceTable
from .._tables.wide_table import MIN_ROWS

_FILLED = re.compile(r'[^\s,;|"]')
_OF_DATA = re.compile(r'[\s"]*(?P<stamp>[-+.]?\d[\d./-]*)[^A-Za-z]*(?:[eE][-+]?\d[^A-Za-z]*|N/?A[^A-Za-z]*)*')
_IN_TIME_ORDER = re.compile(r"\d{4}(?:[-/]?\d\d){1,2}")


def first_block(lines: Iterable[str]) -> int | None:
    """How many lines come before the blank line and the text that end the first table, if they do.

    Later rows that may continue that table are never cut off: the loss could be in them.
    """
    lines, rows, first, last = iter(lines), 0, "", ""
    for count, line in enumerate(lines):
        if row := _OF_DATA.fullmatch(line):
            rows, last = rows + 1, row["stamp"]
            first = first if _IN_TIME_ORDER.fullmatch(first) else last
        elif rows >= MIN_ROWS and not _FILLED.search(line):
            rest = dropwhile(lambda line: not _FILLED.search(line), lines)
            title = list(islice(rest, 1))
            if not title or _OF_DATA.fullmatch(title[0]):
                return None
            stamps = (it["stamp"] for it in map(_OF_DATA.fullmatch, rest) if it)
            return count if all(_starts_again(first, last, stamp) for stamp in stamps) else None
    return None


def _starts_again(first: str, last: str, stamp: str) -> bool:
    """Whether a later row is of a year, or of a date that the table covers."""
    is_covered = len(stamp) == len(last) and min(first, last) <= stamp <= max(first, last)
    return bool(_IN_TIME_ORDER.fullmatch(last)) and (is_covered or (len(stamp) == 4 and stamp.isdecimal()))


def with_block_note(table: SourceTable, lines: int) -> SourceTable:
    note = f"Read only the first table, which ends at line {lines:,}. What follows it was not read."
    return table._replace(notes=(*table.notes, note))
