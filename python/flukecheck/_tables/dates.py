"""Dates from the forms in which they come: objects, text and numbers."""

import re
from collections.abc import Hashable, Sequence
from datetime import date, datetime
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._base.arrays import Floats
from .._base.errors import ErrorCode, EvidenceError
from .._base.names import label
from .times import Times, in_nanoseconds
from .wide_table import are_whole

ISO = re.compile(r"\d{4}-\d\d(?:-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d{1,9})?)?(?P<zone>Z|[+-]\d\d(?::?\d\d)?)?)?)?")
_DAY_AND_MONTH = re.compile(r"(?:[A-Za-z]+,? )?(\d\d?)[-/.](\d\d?)[-/.](\d{4}|\d\d)(?!\d)")
_MONTH_NAME = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE_SHAPE = re.compile(
    r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
    rf"(?:\d{{1,4}}([-/.])\d\d?\1\d{{1,4}}|\d{{4}}[-/]\d\d?|\d\d?/\d{{4}}|\d{{8}}[T ]\d\d:?\d\d\S*"
    rf"|(?:\d{{1,4}}(?:st|nd|rd|th)?[-/ ]?)?{_MONTH_NAME}[-/ ]?\d{{1,4}}(?:st|nd|rd|th)?(?:[-/, ]+\d{{2,4}})?)"
    r"(?:,?[T ]+\d\d?:.*)?",
    re.IGNORECASE,
)
# The day that a spreadsheet counts from.
SERIAL_ORIGIN = "1899-12-30"
_TIME_NAME = re.compile(
    r"(?:[a-z]+[_ .])?(?:date|time|datetime|timestamp)|dates|datum|fecha|day|month|period|ts|dt"
    r"|y+[-_]?mm(?:[-_]?dd)?|yearmonth|caldt",
    re.I,
)


def looks_like_date(cell: object) -> bool:
    if isinstance(cell, str):
        return _DATE_SHAPE.fullmatch(cell.strip()) is not None
    return isinstance(cell, date | np.datetime64) or type(cell).__name__ == "Period"


def names_time(name: Hashable) -> bool:
    """Whether a column of this name says when, rather than how much."""
    return isinstance(name, str) and _TIME_NAME.fullmatch(name) is not None


def times_from_stamps(stamps: NDArray[Any]) -> Times:
    return Times(in_nanoseconds(stamps), whole_periods=np.datetime_data(stamps.dtype)[0] == "M")


def times_from_cells(cells: Sequence[Any], day_first: bool | None = None) -> Times:
    """Dates from objects or text, with None where there is none."""
    if any(isinstance(cell, str) for cell in cells):
        return _times_from_text([None if cell is None else str(cell).strip() or None for cell in cells], day_first)
    for row, cell in enumerate(cells):
        if cell is not None and not isinstance(cell, date | np.datetime64):
            raise _unreadable(cell, row)
    offsets = [cell.utcoffset() if isinstance(cell, datetime) else None for cell in cells]
    local = [cell if offset is None else cell.replace(tzinfo=None) for cell, offset in zip(cells, offsets, strict=True)]
    clock = in_nanoseconds(np.array(local, dtype="datetime64[us]"))
    if all(offset is None for offset in offsets):
        return Times(clock)
    utc = clock - np.array(offsets, dtype="timedelta64[us]")
    if (np.isnat(utc) != np.isnat(clock)).any():
        raise EvidenceError(
            ErrorCode.MIXED_TIME_ZONES, "Some dates have a time zone and others have none. Give all one."
        )
    return Times(clock, utc)


def _times_from_text(texts: list[str | None], day_first: bool | None) -> Times:
    distinct = [text for text in dict.fromkeys(texts) if text is not None]
    if all(match and not match["zone"] for match in map(ISO.fullmatch, distinct)):
        try:
            return times_from_stamps(_iso_stamps(texts, distinct))
        except EvidenceError:
            raise
        except ValueError as error:
            raise EvidenceError(ErrorCode.BAD_DATE, f"A date does not exist ({error}). Correct it.") from None

    from .date_text import parsed_dates

    fields = {text: match for text in distinct if (match := _DAY_AND_MONTH.match(text))}
    day_first = bool(fields) and _is_day_first(fields, day_first)
    parsed = parsed_dates(
        distinct, fields.keys() if day_first else (), is_year_doubtful=any(len(it[3]) == 2 for it in fields.values())
    )
    for text in distinct:
        if text not in parsed or not looks_like_date(text):
            raise _unreadable(text, texts.index(text))
    return times_from_cells([None if text is None else parsed[text] for text in texts])


def _iso_stamps(texts: list[str | None], distinct: list[str]) -> NDArray[np.datetime64]:
    """In the finest unit that any is written in."""
    unit = np.datetime64(max(distinct, key=len)).dtype if distinct else np.dtype("datetime64[D]")
    return np.array([text or "NaT" for text in texts], dtype=unit)


def _is_day_first(fields: dict[str, re.Match[str]], stated: bool | None) -> bool:
    """One order for the whole column: left alone, a date parser chooses afresh for each row."""
    day_first = next((text for text, match in fields.items() if int(match[1]) > 12), None)
    month_first = next((text for text, match in fields.items() if int(match[2]) > 12), None)
    if day_first and month_first:
        raise EvidenceError(
            ErrorCode.AMBIGUOUS_DATES,
            f"{label(day_first)} has the day first and {label(month_first)} has the month first. "
            "Write every date the same way, best as 2024-01-31.",
        )
    proof = day_first or month_first
    if proof is None and stated is None:
        raise EvidenceError(
            ErrorCode.AMBIGUOUS_DATES,
            f"Dates such as {label(next(iter(fields)))} could have the day or the month first. Write them as "
            "2024-01-31, or read the file with day_first=True (--day-first) or day_first=False (--no-day-first).",
        )
    if proof and stated is not None and stated != bool(day_first):
        message = f"The date {label(proof)} does not have the {'day' if stated else 'month'} first. Drop that option."
        raise EvidenceError(ErrorCode.BAD_DATE, message)
    return bool(day_first if proof else stated)


def _unreadable(cell: object, row: int) -> EvidenceError:
    return EvidenceError(
        ErrorCode.BAD_DATE,
        f"'{label(str(cell))}' stands among the dates, in row {row} of the data, and is not a full date. "
        "Write it as 2024-01-31, or remove the row if it is a total or a remark.",
        row=row,
    )


def times_from_numbers(numbers: Floats, named: bool, serial_origin: str = SERIAL_ORIGIN) -> Times | None:
    """Dates written as 20240131 or 202401. In a column `named` for time, also Unix times and spreadsheet serials."""
    known = np.isfinite(numbers)
    if not known.any():
        return None
    low, high, whole = numbers[known].min(), numbers[known].max(), are_whole(numbers[known])
    if whole and any(low >= 1800 * scale and high < 2200 * scale for scale in (100, 10_000)):
        digits = [None if number != number else f"{number:.0f}" for number in numbers.tolist()]
        try:
            return _times_from_text(
                [text and f"{text[:4]}-{text[4:6]}-{text[6:]}".rstrip("-") for text in digits], None
            )
        except EvidenceError:
            return None
    if not named:
        return None
    # Serials reach 25,569 in 1970. Smaller numbers may as well be days since 1970, as R and Arrow count them.
    if low >= 10_000 and 25_569 <= high < 80_000:
        # A serial holds the time of day as a rounded fraction.
        seconds = np.rint(numbers * 86_400).astype("timedelta64[s]")
        return times_from_stamps(np.datetime64(serial_origin) + seconds)
    for per_second in (1, 10**3, 10**6, 10**9):
        if low >= 1e8 * per_second and high < 5e9 * per_second:
            microseconds = np.rint(numbers * (10**6 / per_second)).astype("timedelta64[us]")
            return times_from_stamps(np.datetime64("1970-01-01") + microseconds)
    return None
