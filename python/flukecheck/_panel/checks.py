"""The order in which a table is adjusted and checked."""

from typing import NamedTuple

import numpy as np

from .._base.arrays import Floats
from .._base.errors import ErrorCode, EvidenceError
from .._core import Scan, starts_with_nan
from .._tables.order import in_time_order
from .._tables.times import periods_per_year
from .._tables.wide_table import WideTable, check_rows
from .baseline import Baselines, aligned_baselines
from .equity import returns_from_equity
from .factors import refuse_factor_levels
from .left_out import copies_of_baseline, duplicate_notes, flattened, left_out_notes, rounded_cash_columns
from .levels import are_all_ordinary, refuse_levels
from .lives import has_rows_between_lives, lives_notes, own_lives, with_empty_ends_dropped
from .missing import complete_rows, with_markers_missing
from .options import Options
from .series import Target
from .units import Scale, check_units
from .window import in_window


class PanelContents(NamedTuple):
    """What the checks leave. The table's own notes are about rows, and `notes` adds the others."""

    table: WideTable
    baselines: Baselines
    periods_per_year: float | None
    notes: tuple[str, ...]
    # If the checks have measured it.
    factor_scale: Scale | None = None


def check(table: WideTable, options: Options, threads: int | None) -> tuple[PanelContents, Scan]:
    """The table as the statistics may use it, and its scan. Rows are settled first, so that one scan serves."""
    input_rows, ordered = len(table.values), in_time_order(table)
    table = _settled_rows(ordered, options)
    scan, baselines, frequency = _scanned(ordered, table, input_rows, options, threads)
    is_ordinary = are_all_ordinary(scan.raw)
    # What is rare is not looked for until the scan shows it: a marker, or a missing value after the first row.
    marked = None if options.equity else with_markers_missing(table, scan.raw.lowest())
    is_known_empty = not (is_ordinary or options.ragged) and np.isnan(table.values[0])
    has_empty_rows = options.ragged and table.times is None and has_rows_between_lives(scan.raw)
    if marked or has_empty_rows or not (is_ordinary or (scan.raw.finite | is_known_empty).all()):
        table = marked or table
        table = _with_enough_rows(own_lives(table) if options.ragged else complete_rows(table, options.strict))
        scan, baselines, frequency = _scanned(ordered, table, input_rows, options, threads)
        is_ordinary = are_all_ordinary(scan.raw)

    if options.check_levels and not is_ordinary:
        refuse_levels(table, scan.raw, frequency)
    factor_scale = None
    for name, series in baselines.series.items():
        if name == "factors":
            if options.check_levels:
                moments = Scan(series, None, 1).raw
                refuse_factor_levels(series, moments, baselines.factor_names, frequency)
                factor_scale = Scale.of(moments, frequency)
            continue
        if not series.any():
            continue
        option = "annual_risk_free" if name == "risk_free" and options.annual_risk_free is not None else name
        scale = Scale.of(scan.raw, frequency)._replace(is_from_equity=options.is_from_equity)
        check_units(option, series, scan.raw, scale, options.check_levels)
    contents, scan = _with_flat_columns_left_out(table, baselines, frequency, scan, options, threads)
    return contents if factor_scale is None else contents._replace(factor_scale=factor_scale), scan


def _scanned(
    ordered: WideTable, table: WideTable, input_rows: int, options: Options, threads: int | None
) -> tuple[Scan, Baselines, float | None]:
    frequency, before = options.periods_per_year, None
    if table.times is not None and ordered.times is not None:
        frequency = frequency or periods_per_year(table.times)
        earlier = int(np.searchsorted(ordered.times.moments, table.times.moments[0]))
        before = ordered.times.take(slice(earlier - 1, earlier)) if earlier else None
    baselines = aligned_baselines(Target(table, input_rows, before, frequency, options.equity), options)
    return baselines.scan(table.values, options.ragged, threads), baselines, frequency


def later_part(
    whole: PanelContents, first_row: int, columns: list[int], options: Options, threads: int | None
) -> tuple[PanelContents, Scan]:
    """Some columns of checked returns, from a row on. They are known to be returns, but may now be flat."""
    table = whole.table.take(slice(first_row, None))
    table = table._replace(values=table.values[:, columns], names=tuple(table.names[column] for column in columns))
    baselines = whole.baselines.part(slice(first_row, None), columns)
    scan = baselines.scan(table.values, options.ragged, threads)
    return _with_flat_columns_left_out(table, baselines, whole.periods_per_year, scan, options, threads)


def _with_flat_columns_left_out(
    table: WideTable, baselines: Baselines, frequency: float | None, scan: Scan, options: Options, threads: int | None
) -> tuple[PanelContents, Scan]:
    baseline, is_ordinary = baselines.subtracted, are_all_ordinary(scan.raw)
    if not is_ordinary and (columns := rounded_cash_columns(table.values, scan.raw)):
        table = flattened(table, columns, scan.raw, None)
        scan = baselines.scan(table.values, options.ragged, threads)
    if baseline is not None and (columns := copies_of_baseline(scan.excess, baseline)):
        table = flattened(table, columns, scan.excess, baseline)
        scan = baselines.scan(table.values, options.ragged, threads)

    notes = table.notes + baselines.notes
    if options.ragged:
        notes += lives_notes(scan.net, len(table.values))
    if baselines.series or options.ragged or not is_ordinary:
        notes += left_out_notes(table, scan.net, baselines, options.strict)
    return PanelContents(table, baselines, frequency, notes + duplicate_notes(table, scan.net)), scan


def _settled_rows(table: WideTable, options: Options) -> WideTable:
    if not table.names:
        raise EvidenceError(ErrorCode.NO_CANDIDATES, "There is no column of returns. Give one for each candidate.")
    if options.start is not None or options.end is not None:
        table = in_window(table, options)
    if options.equity:
        table = returns_from_equity(table, options.check_levels, options.ragged)
    table = _with_enough_rows(table)
    if options.ragged:
        return _with_enough_rows(with_empty_ends_dropped(table))
    # A warm-up shows in the first row.
    return _with_enough_rows(complete_rows(table, options.strict)) if starts_with_nan(table.values) else table


def _with_enough_rows(table: WideTable) -> WideTable:
    """And laid out so that the core can read it."""
    check_rows(len(table.values))
    return table if _can_be_read_in_place(table.values) else table._replace(values=np.array(table.values, order="C"))


def _can_be_read_in_place(values: Floats) -> bool:
    if values.flags.forc:
        return values.flags.aligned
    (inner, length), (outer, _) = sorted(zip(values.strides, values.shape, strict=True))
    return values.flags.aligned and inner == values.itemsize and outer >= inner * length
