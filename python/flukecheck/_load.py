"""`read_panel`, and `load_panel` for a source that may be a file or may be in memory."""

from collections.abc import Hashable, Iterator, Sequence
from mmap import mmap
from os import PathLike
from typing import Any, Unpack

from ._base.arguments import as_optional_count, invalid
from ._base.errors import ErrorCode, EvidenceError
from ._files.folders import Files, files_in, names_many
from ._files.formats import Source, is_file, read_source_table
from ._files.reading import READING_OPTIONS, Reading
from ._panel.intake import taken_in
from ._panel.options import SERIES_OPTIONS, Options, PanelOptions, checked_options
from ._panel.panel import Panel, panel_from, panel_of_trades
from ._panel.runs import joined_runs, series_counts, wanted
from ._tables.selection import EVERYTHING, Selection, as_name
from ._tables.wide_table import WideTable

_TRADE_OPTIONS = ("trades", "prices", "capital", "point_value")
_PANEL_OPTIONS = {*PanelOptions.__annotations__, "equity"}


def read_panel(
    path: Source | Sequence[str | PathLike[str]],
    *,
    equity: bool = False,
    trades: bool = False,
    prices: Any = None,
    capital: float | None = None,
    point_value: float | None = None,
    sheet: str | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    day_first: bool | None = None,
    header_rows: int | None = None,
    date_column: Hashable | None = None,
    candidate_column: Hashable | list[Hashable] | None = None,
    value_column: Hashable | None = None,
    **options: Unpack[PanelOptions],
) -> Panel:
    """Read a sweep, wide or long, from CSV or other delimited text, Parquet, Arrow, a workbook or npy.

    The format is told from the contents, which may be gzipped. A file that could be read in two ways is
    refused, and the message names the option that settles it.

    Args:
        path: A path, "-" for standard input, or a file opened in binary mode. A folder, a pattern or a list of
            paths is one sweep, with candidates named by file.
        equity: The file holds equity curves or prices, not returns.
        trades: The files are lists of trades. See `Panel.from_trades` for `prices`, `capital` and `point_value`.
        sheet: The name of the sheet to read from a workbook.
        separator: The character between the fields of a text file.
        decimal: The decimal mark, "." or ",".
        day_first: Whether 01/02/2024 is the first of February.
        header_rows: How many rows that are not blank stand above the data.
        date_column: In a long table, the column of dates.
        candidate_column: In a long table, the column or columns that name the candidate.
        value_column: In a long table, the column of returns.
        **options: Those of `Panel`. `risk_free`, `annual_risk_free`, `benchmark` and `factors` may be files.

    Raises:
        EvidenceError: The file cannot be read, is ambiguous, or cannot support a verdict.

    Examples:
        >>> import flukecheck as fc
        >>> with open("tiny.csv", "w") as file:
        ...     print("date,fast,slow", "2024-01-02,0.01,0.002", "2024-01-03,-0.02,0.004", file=file, sep="\\n")
        ...     print("2024-01-04,0.004,-0.003", "2024-01-05,0.007,0.001", file=file, sep="\\n")
        >>> panel = fc.read_panel("tiny.csv")
        >>> panel.candidates, panel.periods_per_year
        (('fast', 'slow'), 252.0)
    """
    if not (is_file(path) or names_many(path)):
        raise invalid(
            "path", type(path).__name__, "a path, a list of paths or an open file (returns in memory go to Panel)"
        )
    reading = Reading(sheet, separator, decimal, day_first, header_rows, date_column, candidate_column, value_column)
    marking = {"trades": trades, "prices": prices, "capital": capital, "point_value": point_value}
    return load_panel(path, None, equity=equity, **marking, **reading.given(), **options)


def load_panel(source: Any, threads: int | None = None, /, **options: Any) -> Panel:
    """A panel from a file, from returns in memory or from a `Panel`, with any options of `read_panel`.

    A panel of returns in memory is for use at once: it does not look again for changes to them.
    `load_panel(source, **panel.options)` makes `panel` again, given also any series it was measured against.
    """
    reading, marking, options = _sorted_options(options)
    if isinstance(source, Panel):
        return _unchanged(source, options)
    checked = _checked(options, reading)
    threads = as_optional_count("threads", threads)
    if names_many(source):
        source = files_in(source, [*map(options.get, SERIES_OPTIONS), marking.get("prices")])
    if marking:
        return panel_of_trades(source, checked, reading, threads, **marking)
    if isinstance(source, Files):
        return panel_from(*joined_runs(source, reading, checked), threads, is_order_known=False)
    found = read_source_table(source, reading._replace(wanted=wanted(checked))) if is_file(source) else source
    table, checked = taken_in(found, checked, is_long_table=None)
    return panel_from(table, checked, threads, _is_mapped(table.values))


def _sorted_options(options: dict[str, Any]) -> tuple[Reading, dict[str, Any], dict[str, Any]]:
    """Those for reading a file, those for marking trades to market, and those of the panel."""
    known = {*_PANEL_OPTIONS, *READING_OPTIONS, *_TRADE_OPTIONS}
    if unknown := options.keys() - known:
        message = f"There is no input option named {min(unknown)}. Choose from {', '.join(sorted(known))}."
        raise EvidenceError(ErrorCode.INVALID_PARAMETER, message)
    reading = Reading(**{name: options[name] for name in READING_OPTIONS if name in options}).checked()
    marking = {name: it for name in _TRADE_OPTIONS if (it := options.get(name)) is not None and it is not False}
    return reading, marking, {name: it for name, it in options.items() if name in _PANEL_OPTIONS}


def series_in_each(files: Files, **options: Any) -> Iterator[tuple[str, int]]:
    """For each file that can be read with these options, how many candidates it holds."""
    reading, _, options = _sorted_options(options)
    return series_counts(files, reading, _checked(options, reading))


def _checked(options: dict[str, Any], reading: Reading) -> Options:
    return checked_options(**with_series_read(options, reading.day_first))._replace(reading=reading.given())


def with_series_read(options: dict[str, Any], day_first: bool | None = None) -> dict[str, Any]:
    """The options, with the table in place of each series that is a file."""
    options = dict(options)
    for name in SERIES_OPTIONS:
        if is_file(options.get(name)):
            column = as_name(options.get("benchmark_column" if name == "benchmark" else "risk_free_column"))
            picked = EVERYTHING if column is None or name == "factors" else Selection((column,))
            try:
                options[name] = read_source_table(options[name], Reading(day_first=day_first, wanted=picked))
            except EvidenceError as error:
                raise EvidenceError(error.code, f"In {name}: {error}", row=error.row) from None
    return options


def table_from(source: Any, **options: Any) -> WideTable:
    """The candidates in a file or in memory, before any check."""
    if not (options or is_file(source)):
        return taken_in(source, Options())[0]
    reading, _, options = _sorted_options(options)
    checked = checked_options(**options)
    return taken_in(read_source_table(source, reading._replace(wanted=wanted(checked))), checked, is_long_table=None)[0]


def _is_mapped(values: object) -> bool:
    """Whether the array shows a file, which can be written to later."""
    return isinstance(values, mmap) or (values is not None and _is_mapped(getattr(values, "base", None)))


def _unchanged(panel: Panel, options: dict[str, Any]) -> Panel:
    """The panel itself, as long as no option asks for a different one."""
    asked, defaults = checked_options(**options), checked_options().recorded()
    asked_for, made_with = asked.recorded(), panel.options
    changed = [name for name, value in asked_for.items() if value not in (defaults.get(name), made_with.get(name))]
    changed += [name for name in SERIES_OPTIONS if not isinstance(getattr(asked, name), float | None)]
    if changed:
        raise EvidenceError(
            ErrorCode.INVALID_PARAMETER, f"This is already a Panel, so give {changed[0]} when it is made."
        )
    return panel
