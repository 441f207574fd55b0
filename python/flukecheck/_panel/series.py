"""A series that was given beside the returns, read and brought onto their rows."""

from collections.abc import Callable, Hashable
from typing import NamedTuple

import numpy as np

from .._base.arrays import Floats
from .._base.errors import ErrorCode, EvidenceError
from .._base.names import counted, listing
from .._tables.bars import closes_of_bars
from .._tables.containers import to_source_table
from .._tables.order import in_time_order
from .._tables.periods import Periods, periods_of
from .._tables.selection import series_named
from .._tables.source_table import wide_table
from .._tables.times import Times, periods_per_year
from .._tables.wide_table import WideTable
from .calendars import Matched, compounded, matched_rows, same_rows
from .equity import returns_from_equity
from .levels import MAX_MEAN_FRACTION
from .missing import with_markers_missing
from .units import Scale


class Target(NamedTuple):
    """The rows that a series is brought onto. `before` is the date of the input's row before the first."""

    table: WideTable
    input_rows: int
    before: Times | None = None
    periods_per_year: float | None = None
    is_from_equity: bool = False

    @staticmethod
    def of_any_rows(is_from_equity: bool) -> Target:
        """For reading a series that will be brought onto rows later, by date if it has dates."""
        return Target(WideTable(np.empty((0, 0)), (), Times(np.empty(0, "M8[ns]"))), 0, is_from_equity=is_from_equity)

    def periods(self, times: Times) -> Periods:
        return periods_of(times, self.before, self.is_from_equity)

    def scale(self) -> Scale:
        return Scale.of_sample(self.table.values, self.periods_per_year)._replace(is_from_equity=self.is_from_equity)


class Aligned(NamedTuple):
    values: Floats
    notes: tuple[str, ...] = ()
    uncompounded: Floats | None = None


def aligned(name: str, source: object, column: Hashable | None, target: Target) -> Aligned:
    """The return of one series over each of the target's rows."""
    found = on_rows(name, read_series(name, source, column, target), target)
    last_only = None if found.uncompounded is None else found.uncompounded[:, 0]
    return complete(name, Aligned(found.values[:, 0], found.notes, last_only), target.table)


def on_rows(name: str, series: WideTable, target: Target) -> Aligned:
    """A column for each of the series', which is NaN in the rows that it does not cover."""
    table = target.table
    if table.times is None or series.times is None:
        return Aligned(by_position(name, series, target), series.notes)
    values, notes, last_only = series.values, series.notes, None
    if (same := same_rows(series.times, table.times, target.before)) is not None:
        return Aligned(values[same].copy(order="K"), notes)
    rows = matched_rows(series.times, table.times, target.periods(table.times), may_carry=name == "risk_free")
    if rows.carried:
        notes += (f"{name} ran on from the day before over {counted(rows.carried, 'date')} that it lacks.",)
    whole, longer = 1.0, int(np.count_nonzero(rows.stop - rows.first > 1))
    if longer:
        whole = max(target.scale().whole, Scale.of_sample(series.values, periods_per_year(series.times)).whole)
        notes += (f"{name} has dates between the rows, so it was compounded over {counted(longer, 'period')}.",)
        last_only = compounded(values, Matched(rows.stop - 1, rows.stop), whole)
    return Aligned(compounded(values, rows, whole), notes, last_only)


def read_series(
    name: str,
    source: object,
    column: Hashable | None,
    target: Target,
    takes_several: Callable[[tuple[Hashable, ...]], object] = lambda _: False,
) -> WideTable:
    """One ordered column, unless it `takes_several` of these names. If it is to be matched by date, no row is empty."""
    may_be_prices = name == "benchmark" and target.is_from_equity
    try:
        given = to_source_table(source)
        named = given if column is None else series_named(given, column)
        frame = closes_of_bars(named) if name == "benchmark" else named
        are_bars = name == "benchmark" and closes_of_bars(given) is not given
        series = in_time_order(wide_table(frame))
        if len(series.names) != 1 and not takes_several(series.names):
            option = "benchmark_column" if name == "benchmark" else "risk_free_column"
            raise EvidenceError(
                ErrorCode.BAD_SHAPE,
                f"It has {counted(len(series.names), 'column')} of numbers. Name one of {listing(series.names)} with "
                f"{option}= (--{option.replace('_', '-')})."
                + " For a benchmark for each candidate, give the columns the candidates' names."
                * (name == "benchmark"),
            )
        series = with_markers_missing(series, float(np.fmin.reduce(series.values, None, initial=0))) or series
        is_missing = np.isnan(series.values)
        known = ~(is_missing.all(axis=1) if is_missing.any() else is_missing[:, 0])
        if not known.any():
            raise EvidenceError(ErrorCode.MISSING_BASELINE, "It has no values.")
        is_dated = series.times is not None and target.table.times is not None
        if is_dated and not known.all():
            series = series.take(np.flatnonzero(known))
        notes = tuple(f"In {name}: {note}" for note in series.notes if note in frame.notes)
        if (may_be_prices or are_bars) and np.nanmin(series.values) > (0 if are_bars else MAX_MEAN_FRACTION):
            changes = returns_from_equity(series, check_levels=False)
            series = changes if is_dated else series._replace(values=np.insert(changes.values, 0, np.nan, axis=0))
            notes += (f"Returns of {name} were computed from its levels.",)
        if not len(series.values):
            raise EvidenceError(ErrorCode.MISSING_BASELINE, "It has no returns.")
    except EvidenceError as error:
        raise EvidenceError(error.code, f"In {name}: {error}", row=error.row) from None
    return series._replace(notes=notes)


def complete(name: str, found: Aligned, table: WideTable, is_for_each: bool = False) -> Aligned:
    """Refuses a missing value. A series that `is_for_each` candidate need cover only that candidate's own returns."""
    is_missing = ~np.isfinite(found.values)
    if is_for_each and is_missing.any():
        is_missing &= ~np.isnan(table.values)
    if is_missing.any():
        missing = np.flatnonzero(is_missing.reshape(len(is_missing), -1).any(axis=1))
        row = int(missing[0])
        yearly = " A yearly rate, given as annual_risk_free= (--annual-risk-free), runs on between its dates."
        raise table.fault(
            ErrorCode.MISSING_BASELINE,
            f"{name} has no value for {table.place(row)} ({counted(missing.size, 'period')} missing in all). "
            "Complete it, or narrow the window with start= and end= (--start, --end)." + yearly * (name == "risk_free"),
            row=row,
        )
    return found


def by_position(name: str, series: WideTable, target: Target) -> Floats:
    """Row for row with the input, or with the rows that are left of it."""
    table = target.table
    values: Floats = series.values if series.moved_rows is None else series.values[np.argsort(series.rows)]
    if len(values) == target.input_rows and table.moved_rows is not None:
        return values[table.rows]
    if len(values) == len(table.values) and (table.moved_rows is None or (np.diff(table.rows) > 0).all()):
        return values.copy(order="K")
    raise EvidenceError(
        ErrorCode.MISALIGNED,
        f"{name} has {counted(len(values), 'row')} and the returns have {target.input_rows:,}. "
        "Give both dates, or the same number of rows.",
    )
