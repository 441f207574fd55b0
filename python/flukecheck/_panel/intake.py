"""From a table as it came to its candidates, and to any baseline that stands among them."""

from collections.abc import Hashable
from typing import Any

from .._base.names import counted, listing
from .._tables.bars import closes_of_bars
from .._tables.containers import is_float_matrix, to_source_table, to_wide_table
from .._tables.long import is_long, long_table
from .._tables.reports import months_in_a_row, refuse_reports
from .._tables.selection import EVERYTHING, Finder, Selection, all_names, selected, series_named
from .._tables.source_table import SourceTable, wide_table
from .._tables.wide_table import WideTable
from .factors import holds_column
from .options import Options

_LONG_OPTIONS = ("date_column", "candidate_column", "value_column")


def taken_in(source: object, options: Options, is_long_table: bool | None = False) -> tuple[WideTable, Options]:
    """The candidates, and the options with a series in place of each column that names one.

    With `is_long_table` unknown, the table and the options for reading it tell.
    """
    names_columns = options.selection != EVERYTHING or bool(baseline_columns(options))
    if is_float_matrix(source) and not (names_columns or is_long_table or options.reading):
        return to_wide_table(source), options
    frame, later = months_in_a_row(to_source_table(source)), EVERYTHING
    if names_columns:
        # In a long table, a name that is no column's may be a candidate's.
        finder, (columns, exclude) = Finder(all_names(frame)), options.selection
        is_picking = columns is not None and all(map(finder.find, columns))
        now = Selection(columns if is_picking else None, tuple(filter(finder.find, exclude)))
        later = Selection(None if is_picking else columns, tuple(it for it in exclude if it not in now.exclude))
        at_hand = {option: it for option, it in baseline_columns(options).items() if finder.find(it)}
        frame, options = _chosen(frame, options, now, at_hand)
    refuse_reports(frame)
    roles = [options.reading.get(name) for name in _LONG_OPTIONS]
    if options.equity and roles[-1] is None:
        frame = closes_of_bars(frame)
    if is_long_table or (is_long_table is None and (roles != [None] * len(roles) or is_long(frame))):
        frame = long_table(frame, *roles)
    frame, options = _chosen(frame, options, later, baseline_columns(options))
    if frame.excluded:
        frame = frame._replace(notes=(*frame.notes, left_out_note(frame.excluded)))
    return wide_table(frame), options


def left_out_note(names: tuple[Hashable, ...]) -> str:
    listed = f"Left out {counted(len(names), 'column')} by name: {listing(names, 10)}."
    return f"{listed} Any that was a trial must be counted in unseen_trials."


def baseline_columns(options: Options) -> dict[str, Hashable]:
    """The series that are to come from the sweep itself, with their columns."""
    rate = options.risk_free_column
    is_elsewhere = rate is None or options.annual_risk_free is not None or holds_column(options.factors, rate)
    wanted = {
        "risk_free": None if is_elsewhere else rate,
        "benchmark": options.benchmark_column,
    }
    return {option: name for option, name in wanted.items() if name is not None and getattr(options, option) is None}


def _chosen(
    frame: SourceTable, options: Options, selection: Selection, baselines: dict[str, Hashable]
) -> tuple[SourceTable, Options]:
    series: dict[str, Any] = {
        option: series_named(frame, name)._replace(notes=()) for option, name in baselines.items()
    }
    return selected(frame, selection, list(baselines.values())), options._replace(**series) if series else options
