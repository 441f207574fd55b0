"""What one cell of text appears to hold. Enough to find the header: the values are parsed elsewhere."""

import re

from .._tables.dates import looks_like_date

MISSING = frozenset(
    {"", "-", "--", ".", "–", "—", "?", "na", "n/a", "n.a.", "<na>", "nan", "-nan", "nat", "null", "none", "missing"}
    | {"#n/a", "#nv", "#n/a n/a", r"\n"}
)
CURRENCY = "$€£¥₹"

_NUMBER = re.compile(
    rf"[-+−–(\s{CURRENCY}]*(?:(?:\d[\d.,'’\s]*|[.,]\d+)(?:e[-+−]?\d+)?|inf|infinity)[-%)\s{CURRENCY}]*", re.IGNORECASE
)
_FRACTION = re.compile(r"[.,](\d+)")


def is_missing(cell: str) -> bool:
    return cell.lower() in MISSING


def is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell) is not None and not looks_like_date(cell)


def is_whole(cell: str) -> bool:
    """Written without a decimal mark, as names and row numbers are."""
    return cell.removeprefix("-").isdecimal()


def decimals(cell: str) -> int:
    fraction = _FRACTION.search(cell)
    return len(fraction[1]) if fraction else 0
