"""The order in which a table is adjusted and checked."""

from typing import NamedTuple

import numpy as np

from .._base.arrays import Floats
from .._base.errors import ErrorCode, EvidenceError
from .._core import Scan, has_missing_edge
from .._tables.order import in_time_order
from .._tables.times import periods_per_year
from .._tables.wide_table import WideTable, check_rows
from .baseline import Baselines, aligned_baselines
from .cash import rounded_cash_columns
from .equity import returns_from_equity
from .left_out import copies_of_baseline, duplicate_notes, flattened, left_out_notes
from .levels import are_all_ordinary, refuse_levels
from .missing import complete_rows
from .options import Options
from .units import check_units
from .window import in_window


class PanelContents(NamedTuple):
    """What the checks leave. The table's own notes are about rows, and `notes` adds the others."""

    table: WideTable
    baselines: Baselines
    periods_per_year: float | None
    notes: tuple[str, ...]


def check(table: WideTable, options: Options, threads: int | None) -> tuple[PanelContents, Scan]:
    """The table as the statistics may use it, and its scan. Rows are settled first, so that one scan serves."""
    input_rows = len(table.values)
    table = _settled_rows(table, options)
    baselines = aligned_baselines(table, options, input_rows)
    scan = Scan(table.values, baselines.subtracted, threads)
    frequency = options.periods_per_year
    if frequency is None and table.times is not None:
        frequency = periods_per_year(table.times)

    if not are_all_ordinary(scan.raw):
        if not (scan.raw.finite | np.isnan(table.values[0])).all():
            # What is still missing is a hole, which this names.
            complete_rows(table, options.strict)
        if options.check_levels:
            refuse_levels(table, scan.raw, frequency)
    for name, series in baselines.series.items():
        check_units(name, series, scan.raw, frequency, options.check_levels)
    return _with_flat_columns_left_out(table, baselines, frequency, scan, options.strict, threads)


def later_part(
    whole: PanelContents, first_row: int, columns: list[int], strict: bool, threads: int | None
) -> tuple[PanelContents, Scan]:
    """Some columns of checked returns, from a row on. They are known to be returns, but may now be flat."""
    table = whole.table.take(slice(first_row, None))
    table = table._replace(values=table.values[:, columns], names=tuple(table.names[column] for column in columns))
    series, notes, against, subtracted = whole.baselines
    series = {name: values[first_row:] for name, values in series.items()}
    baselines = Baselines(series, notes, against, None if subtracted is None else subtracted[first_row:])
    scan = Scan(table.values, baselines.subtracted, threads)
    return _with_flat_columns_left_out(table, baselines, whole.periods_per_year, scan, strict, threads)


def _with_flat_columns_left_out(
    table: WideTable, baselines: Baselines, frequency: float | None, scan: Scan, strict: bool, threads: int | None
) -> tuple[PanelContents, Scan]:
    baseline, is_ordinary = baselines.subtracted, are_all_ordinary(scan.raw)
    if not is_ordinary and (columns := rounded_cash_columns(table.values, scan.raw)):
        table = flattened(table, columns, scan.raw, None)
        scan = Scan(table.values, baseline, threads)
    if baseline is not None and (columns := copies_of_baseline(scan.excess, baseline)):
        table = flattened(table, columns, scan.excess, baseline)
        scan = Scan(table.values, baseline, threads)

    notes = table.notes + baselines.notes
    if baseline is not None or not is_ordinary:
        notes += left_out_notes(table, scan.excess, baselines.measured_against, strict)
    return PanelContents(table, baselines, frequency, notes + duplicate_notes(table, scan.excess)), scan


def _settled_rows(table: WideTable, options: Options) -> WideTable:
    if not table.names:
        raise EvidenceError(ErrorCode.NO_CANDIDATES, "There is no column of returns. Give one for each candidate.")
    table = in_time_order(table)
    if options.start is not None or options.end is not None:
        table = in_window(table, options)
    if options.equity:
        table = returns_from_equity(table, options.check_levels)
    check_rows(len(table.values))
    if not _can_be_read_in_place(table.values):
        table = table._replace(values=np.array(table.values, order="C"))
    # A warm-up shows in the first row, and an empty row in the first column.
    if has_missing_edge(table.values):
        table = complete_rows(table, options.strict)
        check_rows(len(table.values))
    return table


def _can_be_read_in_place(values: Floats) -> bool:
    if values.flags.forc:
        return values.flags.aligned
    (inner, length), (outer, _) = sorted(zip(values.strides, values.shape, strict=True))
    return values.flags.aligned and inner == values.itemsize and outer >= inner * length
