"""Dated numbers, as a ledger stores and compares them."""

from collections.abc import Hashable

import numpy as np

from .._base.errors import ErrorCode, EvidenceError
from .._core import digest_of_bytes
from .._tables.join import shared_rows
from .._tables.times import Times
from .._tables.wide_table import WideTable
from .entries import Dates, Entry
from .store import Reader, Writer, damaged


def times_of(entry: Entry) -> Times:
    content: Dates = entry.content
    clock, *utc = np.frombuffer(entry.numbers, "<M8[ns]").reshape(1 + content.has_zone, -1)
    return Times(clock, utc[0] if utc else None, content.whole_periods)


def lookup_of(times: Times | None) -> str | None:
    return None if times is None else digest_of_bytes(_stamps(times) + bytes([times.utc is None, times.whole_periods]))


def _stamps(times: Times) -> bytes:
    return b"".join(it.astype("<M8[ns]", copy=False).tobytes() for it in (times.clock, times.utc) if it is not None)


def add_dates(writer: Writer, times: Times, lookup: str) -> None:
    """Each set of dates is stored once."""
    if not writer.look_up(lookup):
        writer.append(Dates(has_zone=times.utc is not None, whole_periods=times.whole_periods), lookup, _stamps(times))


def table_of(reader: Reader, entry: Entry, names: tuple[Hashable, ...] = (0,)) -> WideTable:
    """The series or the returns that an entry holds."""
    lookup = entry.content.dates
    found = [] if lookup is None else reader.look_up(lookup)
    if lookup is not None and not found:
        raise damaged(f"the dates of entry {entry.place} are missing")
    return WideTable(
        np.frombuffer(entry.numbers, "<f8").reshape(-1, len(names)), names, times_of(found[0]) if found else None
    )


def side_by_side(one: WideTable, other: WideTable) -> tuple[WideTable, WideTable]:
    """Both over the rows that either has. Rows with no dates count from the first."""
    if (one.times is None) != (other.times is None):
        raise EvidenceError(
            ErrorCode.MISALIGNED, "A ledger's series must all have dates, or none. Give it as the others are."
        )
    times, rows = None, [np.arange(len(it.values)) for it in (one, other)]
    if one.times is not None and other.times is not None:
        times, rows = shared_rows([one.times, other.times])

    def spread(table: WideTable, at: int) -> WideTable:
        values = np.full((max(own[-1] for own in rows) + 1, len(table.names)), np.nan)
        values[rows[at]] = table.values
        return WideTable(values, table.names, times)

    return spread(one, 0), spread(other, 1)


def later_rows(stored: WideTable, given: WideTable) -> int | None:
    """How many rows `given` goes on past `stored`, which is 0 or less for a repeat, or `None` if the two disagree."""
    old, new = (it.values for it in side_by_side(stored, given))
    old_stop, new_stop = (len(it) - int((~np.isnan(it[::-1]).all(axis=1)).argmax()) for it in (old, new))
    shared = slice(min(old_stop, new_stop))
    return new_stop - old_stop if np.array_equal(old[shared], new[shared], equal_nan=True) else None
