"""All of a ledger's trials, read in one pass that checks the chain."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

import msgspec
import numpy as np

from .._base.arrays import Floats
from .._base.errors import ErrorCode, EvidenceError
from .._base.names import counted
from .._panel.panel import Panel, panel_from
from .._tables.join import shared_rows
from .._tables.times import Times
from .._tables.wide_table import WideTable, check_size
from .._verdict.search import Declared
from .entries import Dates, Entry, Head, Returns
from .series import times_of
from .settings import Settings, read_settings
from .store import Reader, damaged

_NEEDS_OWN_LIVES = (ErrorCode.ENDS_EARLY, ErrorCode.LONG_WARM_UP)


def checked_entries(reader: Reader, count: int | None = None) -> Iterator[tuple[Entry, object]]:
    """Each entry with its content, up to where the chain breaks."""
    head = Head()
    for entry in reader.in_order(reader.head.entries if count is None else count):
        if entry.place != head.entries:
            raise damaged(f"entry {head.entries}, {_whereabouts(head)}, has been removed")
        try:
            content = entry.content if entry.link == entry.link_after(head.link) else None
        except TypeError, KeyError, msgspec.DecodeError:
            content = None
        if content is None:
            raise damaged(f"entry {entry.place}, {_whereabouts(head)}, has been edited")
        head = head.followed_by(entry, content)
        if head.trials > reader.head.trials:
            raise damaged(f"it holds more trials than there should be, since its head says {reader.head.trials:,}")
        yield entry, content
    if count is None and (head != reader.head or reader.is_cut):
        raise damaged(f"it ends after {counted(head.trials, 'trial')}, and its head says {reader.head.trials:,}")


def _whereabouts(head: Head) -> str:
    return f"where trial {head.trials} stood or just before it"


class Book(NamedTuple):
    """The ledger as it stood at `head`. `returns` holds the rows that were asked for, of the trials that have any."""

    head: Head
    settings: Settings
    trials: list[Returns]
    links: list[str]
    returns: WideTable

    def panel(self, threads: int | None) -> Panel:
        """Trials are judged over their own dates if some stopped early or started very late."""
        if not self.returns.names:
            raise EvidenceError(ErrorCode.NO_CANDIDATES, "The ledger has no trial with returns to judge. Add some.")
        options = self.settings.options_for(len(self.returns.values))
        try:
            panel = panel_from(self.returns, options, threads)
        except EvidenceError as error:
            if error.code not in _NEEDS_OWN_LIVES:
                raise
            panel = panel_from(self.returns, options._replace(ragged=True), threads)
        panel._holds_equity = bool(self.settings.scalars.get("equity"))
        return panel

    def searched(self) -> Book:
        return self._replace(returns=self.returns.take(slice(self.settings.searched_rows(self.returns))))

    @property
    def search(self) -> Declared | None:
        """Fixed only if one study drew every trial blindly, from ranges that never changed."""
        if any(it.search == "steered" for it in self.trials):
            return "steered"
        ranges = {pair for it in self.trials for pair in it.ranges.items()}
        is_one_plan = len({it.study for it in self.trials}) == 1 and len(ranges) == len(dict(ranges))
        return "fixed" if is_one_plan and all(it.search == "fixed" for it in self.trials) else None


def read_book(reader: Reader, exclude: Collection[int] = (), is_sealed: bool = True, count: int | None = None) -> Book:
    """With `count`, as it stood after that many entries. If it `is_sealed`, no later row is kept."""
    settings, head = read_settings(reader, count), Head()
    trials: dict[int, Returns] = {}
    links: dict[int, str] = {}
    axes: dict[str | None, Times] = {}
    kept_rows: dict[str | None, int | None] = {None: None}
    if is_sealed and isinstance(settings.searched_until, int):
        kept_rows[None] = settings.searched_until + 1
    columns = _Columns(reader.head.trials)
    for entry, content in checked_entries(reader, count):
        head = head.followed_by(entry, content)
        if isinstance(content, Dates):
            times = times_of(entry)
            rows = settings.searched_rows(WideTable(np.empty((len(times.clock), 0)), (), times)) if is_sealed else None
            axes[entry.lookup], kept_rows[entry.lookup] = times.take(slice(rows)), rows
        elif isinstance(content, Returns):
            trials[content.number], links[content.number] = content, entry.link
            values = np.frombuffer(entry.numbers, "<f8")[: kept_rows[content.dates]]
            if values.size and content.number not in exclude:
                columns.put(content.number, content.dates, values)
    if unknown := set(exclude) - trials.keys():
        raise EvidenceError(ErrorCode.UNKNOWN_CANDIDATE, f"There is no trial {min(unknown)} to leave out.")
    return Book(head, settings, list(trials.values()), list(links.values()), columns.table(axes))


class _Columns:
    """Trials, each copied once as it is read if all have the same dates."""

    def __init__(self, most: int) -> None:
        self._most, self._block = most, np.empty((0, 0))
        self._usual: tuple[str | None, int] | None = None
        self._places: dict[int, int] = {}
        self._others: dict[int, tuple[str | None, Floats]] = {}

    def put(self, number: int, dates: str | None, values: Floats) -> None:
        if self._usual is None:
            check_size(len(values), self._most)
            self._usual, self._block = (dates, len(values)), np.empty((self._most, len(values)))
        place = self._places.setdefault(number, len(self._places))
        if (dates, len(values)) == self._usual:
            self._block[place] = values
            self._others.pop(place, None)
        else:
            self._others[place] = dates, values

    def table(self, axes: dict[str | None, Times]) -> WideTable:
        names = tuple(self._places)
        if self._usual is None or not self._others:
            return WideTable(self._block[: len(names)].T, names, self._usual and axes.get(self._usual[0]))
        each = [self._others.get(place, (self._usual[0], self._block[place])) for place in range(len(names))]
        times, rows = None, {}
        if used := [dates for dates in dict.fromkeys(dates for dates, _ in each) if dates is not None]:
            times, positions = shared_rows([axes[dates] for dates in used])
            rows = dict(zip(used, positions, strict=True))
        spread = np.full((len(names), max(len(it) for _, it in each) if times is None else len(times.clock)), np.nan)
        for column, (dates, values) in zip(spread, each, strict=True):
            column[slice(len(values)) if dates is None else rows[dates]] = values
        return WideTable(spread.T, names, times)
