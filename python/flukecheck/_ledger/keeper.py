"""Adds trials, and knows a repeat."""

from msgspec.structs import replace

from .._base.arrays import as_bytes
from .._core import digest_of_bytes
from .._tables.wide_table import WideTable
from .entries import KINDS, Returns
from .series import add_dates, later_rows, lookup_of, table_of
from .settings import Settings, read_settings
from .store import Store, Writer
from .trials import Trial, identity, params_text, refuse_other_calendar, returns_of, searched_sharpe, trial_of


class Keeper:
    """It remembers what cannot change, so that adding costs the same however long the ledger is."""

    def __init__(self, store: Store, settings: Settings) -> None:
        self._store, self._settings = store, settings
        self._first: WideTable | None = None
        self._known_dates: set[str] = set()

    def keep(self, content: Returns, returns: object) -> Trial:
        """`content` is given its number here. A trial that failed has no `returns`."""
        while True:
            settings = self._settings
            table = None if returns is None else returns_of(returns, settings)
            if table is not None:
                content = replace(content, sharpe=searched_sharpe(table, settings), dates=lookup_of(table.times))
            with self._store.writing() as writer:
                if writer.head.settings != settings.entry_count:
                    # Another process has moved the split, or added to a series.
                    self._settings = read_settings(writer)
                    continue
                trial = self._append_failed(writer, content) if table is None else self._append(writer, content, table)
            self._known_dates.update([content.dates] if content.dates and not trial.is_repeat else [])
            return trial

    def _append_failed(self, writer: Writer, content: Returns) -> Trial:
        lookup = digest_of_bytes(f"{content.status} {content.params} {content.reason}".encode())
        # With no parameters, nothing shows two failures to be the same trial.
        if content.params != params_text(None) and (earlier := writer.look_up(lookup)):
            return trial_of(earlier[0].content, is_repeat=True)
        writer.append(content := replace(content, number=writer.head.trials), lookup)
        return trial_of(content)

    def _append(self, writer: Writer, content: Returns, table: WideTable) -> Trial:
        if self._first is None and (entry := writer.first_with_numbers(KINDS[Returns])) is not None:
            self._first = table_of(writer, entry)
        first, number = self._first or table, writer.head.trials
        if content.dates not in self._known_dates and (table.times is not None or first.times is not None):
            refuse_other_calendar(first, table)
        # Neither of these ever moves, so a trial keeps its identity when a new holdout starts.
        until = first.last_bound if self._settings.made_until is None else self._settings.made_until
        lookup = identity(table, content.params, until)
        for earlier, entry in {it.content.number: it for it in writer.look_up(lookup)}.items():
            if (growth := later_rows(table_of(writer, entry), table)) is not None:
                if growth <= 0:
                    return trial_of(replace(entry.content, sharpe=content.sharpe), is_repeat=True)
                content = replace(entry.content, status=content.status, sharpe=content.sharpe, dates=content.dates)
                number = earlier
                break
        is_repeat = number < writer.head.trials
        if table.times is not None and content.dates is not None and content.dates not in self._known_dates:
            add_dates(writer, table.times, content.dates)
        writer.append(content := replace(content, number=number), lookup, as_bytes(table.values))
        return trial_of(content, is_repeat)
