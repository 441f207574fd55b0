"""A ledger's options, its series and the state of its holdout, which hold for every trial."""

from typing import Any, NamedTuple

from .._base.arrays import as_bytes
from .._base.errors import ErrorCode, EvidenceError
from .._base.names import joined_text
from .._load import with_series_read
from .._panel.options import SERIES_OPTIONS, Options, checked_options
from .._panel.series import Target, read_series
from .._panel.window import rows_up_to
from .._tables.source_table import SourceTable
from .._tables.wide_table import WideTable
from . import entries
from .series import add_dates, later_rows, lookup_of, table_of
from .store import Reader, Writer

_SCALARS = ("risk_free", "annual_risk_free", "periods_per_year", "equity", "check_levels")
_COLUMN_OPTIONS = {
    "risk_free": "risk_free_column",
    "annual_risk_free": "risk_free_column",
    "benchmark": "benchmark_column",
}


class Settings(NamedTuple):
    """These come from `entry_count` entries. `opening` is that of the holdout now in force."""

    entry_count: int
    scalars: dict[str, Any]
    series: dict[str, WideTable]
    splits: tuple[str | int, ...]
    opening: entries.Opening | None
    openings: int
    # The split that it had before any trial, if it had one.
    made_until: str | int | None = None

    @property
    def searched_until(self) -> str | int | None:
        return self.splits[-1] if self.splits else None

    def options_for(self, rows: int) -> Options:
        """A series with no dates is cut to the panel's `rows`. Equity became returns when it was added."""
        cut = {name: it if it.times is not None else it.take(slice(rows)) for name, it in self.series.items()}
        series: dict[str, Any] = {name: SourceTable.dated(it.values, it.names, it.times) for name, it in cut.items()}
        return Options(**self.scalars | series)._replace(equity=False)

    def searched_rows(self, table: WideTable) -> int:
        return len(table.values) if self.searched_until is None else rows_up_to(table, self.searched_until)


def read_settings(reader: Reader, count: int | None = None) -> Settings:
    """As they stood after `count` entries, or as they stand."""
    found = Settings(reader.head.settings, {}, {}, (), None, 0)
    for entry in (it for it in reader.settings() if count is None or it.place < count):
        match entry.content:
            case entries.Options(values=values):
                found = found._replace(scalars=values)
            case entries.Series(option=option, names=names):
                found.series[option] = table_of(reader, entry, tuple(names))
            case entries.Split(searched_until=until):
                is_from_the_start = not found.splits and not entry.content.trials_before
                found = found._replace(
                    splits=(*found.splits, until),
                    opening=None,
                    made_until=until if is_from_the_start else found.made_until,
                )
            case entries.Opening() as opening:
                found = found._replace(opening=opening, openings=found.openings + 1)
    return found


def asked_for(given: dict[str, Any]) -> tuple[dict[str, Any], dict[str, WideTable]]:
    """The options that were given, checked, as scalars and series."""
    given = {name: value for name, value in given.items() if value is not None}
    known = {*_SCALARS, *SERIES_OPTIONS, *_COLUMN_OPTIONS.values()}
    if unknown := given.keys() - known:
        message = f"A ledger has no option named {min(unknown)}. Choose from {', '.join(sorted(known))}."
        raise EvidenceError(ErrorCode.INVALID_PARAMETER, message)
    checked = checked_options(**with_series_read(given))
    scalars = {
        name: it for name in _SCALARS if name in given and isinstance(it := getattr(checked, name), float | bool)
    }
    series = {}
    for name in (it for it in SERIES_OPTIONS if it in given and it not in scalars):
        column = getattr(checked, _COLUMN_OPTIONS[name]) if name in _COLUMN_OPTIONS else None
        series[name] = read_series(
            name,
            getattr(checked, name),
            column,
            Target.of_any_rows(checked.equity),
            bool if name == "factors" else lambda _: False,
        )
    if unused := (given.keys() & _COLUMN_OPTIONS.values()) - set(map(_COLUMN_OPTIONS.get, series)):
        raise EvidenceError(ErrorCode.INVALID_PARAMETER, f"In a ledger, {min(unused)} needs a table of its own.")
    return scalars, series


def settle(writer: Writer, scalars: dict[str, Any], series: dict[str, WideTable]) -> None:
    """Writes the options of a new ledger. An old one must have had the same, but its series may have grown."""
    is_new = not writer.head.entries
    if is_new:
        writer.append(entries.Options(values=scalars))
    held, defaults = read_settings(writer), Options()
    for name, value in scalars.items():
        if value != held.scalars.get(name, getattr(defaults, name)):
            raise _settled(name)
    for name, table in series.items():
        stored, names = held.series.get(name), [joined_text(it) for it in table.names]
        is_alike = stored is not None and len(stored.names) == len(names)
        growth = later_rows(stored, table) if stored is not None and is_alike else 1 if is_new else None
        if growth is None:
            raise _settled(name)
        if growth > 0:
            if (lookup := lookup_of(table.times)) is not None and table.times is not None:
                add_dates(writer, table.times, lookup)
            writer.append(entries.Series(option=name, names=names, dates=lookup), numbers=as_bytes(table.values))


def _settled(name: str) -> EvidenceError:
    return EvidenceError(
        ErrorCode.INVALID_PARAMETER,
        f"This ledger was made with another {name}, and its options cannot change, though a series may gain later "
        "dates. Open it with its path alone.",
    )
