"""Dates written in words or in local styles, read the same way on every machine and on every day."""

import re
from collections.abc import Container, Sequence
from contextlib import suppress
from datetime import datetime
from itertools import accumulate, pairwise

from dateutil.parser import parser, parserinfo

from .._base.errors import ErrorCode, EvidenceError
from .._base.names import label, listing

# A year of two digits is at most this, unless the order of the rows shows otherwise.
_LATEST_YEAR = 2049
# Hours ahead of UTC, for the names that mean one thing in market data. CST, IST and others do not.
_ZONE_HOURS = (
    {"EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7, "WET": 0, "WEST": 1, "BST": 1}
    | {"CET": 1, "CEST": 2, "MEZ": 1, "MESZ": 2, "EET": 2, "EEST": 3, "MSK": 3, "HKT": 8, "SGT": 8, "JST": 9, "KST": 9}
    | {"AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13}
)
# The parser takes GMT-4 as POSIX does, for four hours ahead. A browser adds the zone's full name.
_BEFORE_AN_OFFSET = re.compile(r"(?:GMT|UTC) ?(?=[+-]\d)| \([^)]*\)$")
_ZONED_ISO = re.compile(r"\d{4}-\d\d-\d\d[T ][\d:.]{5,}(?:Z|[+-][\d:]{2,5})")
# The parser fills what is not written from this, so a year of 1 shows that none was.
_UNWRITTEN = datetime(1, 1, 1)


class _Centuries(parserinfo):
    has_short_years = False

    def convertyear(self, year: int, century_specified: bool = False) -> int:
        if year >= 100 or century_specified:
            return year
        self.has_short_years = True
        return _LATEST_YEAR - (_LATEST_YEAR - year) % 100


def parsed_dates(texts: Sequence[str], day_first: Container[str], is_year_doubtful: bool) -> dict[str, datetime]:
    """Those of the distinct `texts`, given in the order of their rows, that are full dates."""
    centuries, unknown_zones = _Centuries(), set()
    hours = _ZONE_HOURS | ({"CST": -6} if any("CDT" in text for text in texts) else {})

    def offset_seconds(name: str | None, written: int | None) -> int | None:
        if written is None and name is not None and name not in hours:
            unknown_zones.add(name)
        return 3600 * hours[name] if written is None and name in hours else written

    reader, parsed = parser(centuries), {}
    for text in texts:
        with suppress(ValueError, OverflowError):
            plain = _BEFORE_AN_OFFSET.sub("", text)
            moment = _zoned_iso(plain) or reader.parse(
                plain, _UNWRITTEN, dayfirst=text in day_first, tzinfos=offset_seconds
            )
            if moment.year != _UNWRITTEN.year:
                parsed[text] = moment
    # With one unknown zone throughout, the local times are still right.
    if len(unknown_zones) > 1:
        message = f"The time zones {listing(sorted(unknown_zones))} are unclear. Write offsets instead, as in +05:30."
        raise EvidenceError(ErrorCode.MIXED_TIME_ZONES, message)
    return _with_centuries(parsed, is_year_doubtful) if centuries.has_short_years and parsed else parsed


def _with_centuries(parsed: dict[str, datetime], is_year_doubtful: bool) -> dict[str, datetime]:
    """Each year is put in the century that is nearest to the row before."""
    read = [moment.year for moment in parsed.values()]
    years = list(accumulate(read, lambda before, year: year + 100 * round((before - year) / 100)))
    shift = 100 * ((_LATEST_YEAR - max(years)) // 100)
    moments = [moment.replace(year=year + shift) for moment, year in zip(parsed.values(), years, strict=True)]
    directions = {after.date() > before.date() for before, after in pairwise(moments) if after.date() != before.date()}
    if len(directions) > 1 and (is_year_doubtful or max(read) - min(read) >= 50):
        message = (
            f"Dates such as {label(next(iter(parsed)))} do not show their year for certain. Write all four digits."
        )
        raise EvidenceError(ErrorCode.AMBIGUOUS_DATES, message)
    return dict(zip(parsed, moments, strict=True))


def _zoned_iso(text: str) -> datetime | None:
    """The usual spelling of a zoned time, which the general parser takes fifty times as long over."""
    return datetime.fromisoformat(text) if _ZONED_ISO.fullmatch(text) else None
