"""The risk-free return or the benchmark, lined up with the returns."""

from collections.abc import Hashable
from math import fsum
from typing import NamedTuple

import numpy as np

from .._base.arguments import invalid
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
from .calendars import Matched, compounded, matched_rows, rates_in_force
from .equity import returns_from_equity
from .levels import MAX_MEAN_FRACTION
from .missing import with_markers_missing
from .options import Options
from .units import Scale

# A yearly rate above this is in per cent.
_MAX_RATE_AS_A_FRACTION = 1.0


class Baselines(NamedTuple):
    """For "risk_free" and "benchmark", if they were given, the value for each row.

    `uncompounded` holds, for a series that was compounded, only its last value in each period.
    """

    series: dict[str, Floats]
    notes: tuple[str, ...] = ()
    measured_against: str = "zero"
    subtracted: Floats | None = None
    annual_risk_free: float | None = None
    uncompounded: dict[str, Floats] = {}  # noqa: RUF012


class Target(NamedTuple):
    """The rows that a series is brought onto. `before` is the date of the input's row before the first."""

    table: WideTable
    input_rows: int
    before: Times | None = None
    periods_per_year: float | None = None
    is_from_equity: bool = False

    def periods(self, times: Times) -> Periods:
        return periods_of(times, self.before, self.is_from_equity)

    def scale(self) -> Scale:
        return Scale.of_sample(self.table.values, self.periods_per_year)._replace(is_from_equity=self.is_from_equity)


class Aligned(NamedTuple):
    values: Floats
    notes: tuple[str, ...] = ()
    uncompounded: Floats | None = None


_NONE = Baselines({})


def aligned_baselines(target: Target, options: Options) -> Baselines:
    if options.risk_free is None and options.annual_risk_free is None and options.benchmark is None:
        return _NONE
    found: dict[str, Aligned] = {}
    rows, annual = len(target.table.values), None
    if options.annual_risk_free is not None:
        found["risk_free"], annual = _accrued(options.annual_risk_free, options.risk_free_column, target)
    elif isinstance(options.risk_free, float):
        found["risk_free"] = Aligned(np.full(rows, options.risk_free))
    elif options.risk_free is not None:
        found["risk_free"] = aligned("risk_free", options.risk_free, options.risk_free_column, target)
    if options.benchmark is not None:
        found["benchmark"] = aligned("benchmark", options.benchmark, options.benchmark_column, target)

    notes = tuple(note for it in found.values() for note in it.notes)
    if len(found) == 2:
        notes += ("Returns are measured against the benchmark alone, so risk_free has no effect.",)
    against = "benchmark" if "benchmark" in found else "risk_free"
    taken_off = found[against].values
    if annual is None and against == "risk_free" and target.periods_per_year is not None:
        annual = (options.rate or fsum(taken_off) / rows) * target.periods_per_year
    return Baselines(
        {name: it.values for name, it in found.items()},
        notes,
        against,
        taken_off if taken_off.any() else None,
        annual if against == "risk_free" else None,
        {name: it.uncompounded for name, it in found.items() if it.uncompounded is not None},
    )


def aligned(name: str, source: object, column: Hashable | None, target: Target) -> Aligned:
    """The series' return over each of the target's rows."""
    table, series = target.table, _series(name, source, column, target)
    if table.times is None or series.times is None:
        return _complete(name, Aligned(_by_position(name, series, target), series.notes), table)
    values, notes, last_only = series.values[:, 0], series.notes, None
    if series.times.utc is table.times.utc is None and np.array_equal(series.times.clock, table.times.clock):
        return _complete(name, Aligned(values.copy(), notes), table)
    rows = matched_rows(series.times, table.times, target.periods(table.times), may_carry=name == "risk_free")
    if rows.carried:
        notes += (f"{name} ran on from the day before over {counted(rows.carried, 'date')} that it lacks.",)
    whole, longer = 1.0, int(np.count_nonzero(rows.stop - rows.first > 1))
    if longer:
        whole = max(target.scale().whole, Scale.of_sample(series.values, periods_per_year(series.times)).whole)
        notes += (f"{name} has dates between the rows, so it was compounded over {counted(longer, 'period')}.",)
        last_only = compounded(values, Matched(rows.stop - 1, rows.stop), whole)
    return _complete(name, Aligned(compounded(values, rows, whole), notes, last_only), table)


def _accrued(source: object, column: Hashable | None, target: Target) -> tuple[Aligned, float]:
    """The simple interest for each row, and its average yearly rate."""
    name, table = "annual_risk_free", target.table
    periods = None if table.times is None else target.periods(table.times)
    if periods is None and target.periods_per_year is None:
        raise invalid("periods_per_year", None, f"given with {name}, since these returns have no dates")
    notes: tuple[str, ...] = ()
    if isinstance(source, float):
        rates = np.full(len(table.values), source)
    else:
        series = _series(name, source, column, target)
        notes = series.notes
        if periods is None or series.times is None:
            rates = _by_position(name, series, target)
        else:
            rates = rates_in_force(series.values[:, 0], series.times, periods)
            if gaps := int(np.count_nonzero(np.diff(np.searchsorted(series.times.dates, periods.bounds)) == 0)):
                notes += (f"{name} ran on from its last value over {counted(gaps, 'period')} in which it has none.",)
        _complete(name, Aligned(rates), table)
    highest = np.nanmax(source if isinstance(source, float) else series.values)
    if highest >= _MAX_RATE_AS_A_FRACTION and (scale := target.scale()).whole == 1:
        if isinstance(source, float) or not scale.is_plainly_fractions:
            raise EvidenceError(
                ErrorCode.UNITS_MISMATCH,
                f"{name} reaches {highest:g}, and the returns look like fractions. If they are, give 5% a year as "
                "0.05. If they are in per cent, divide both by 100.",
            )
        rates, notes = rates / 100, (*notes, f"{name} is in per cent, and was divided by 100 to match the returns.")
    years = np.full(len(rates), 1 / (target.periods_per_year or 1)) if periods is None else periods.years
    interest = rates * years
    return Aligned(interest, notes), source if isinstance(source, float) else fsum(interest) / fsum(years)


def _series(name: str, source: object, column: Hashable | None, target: Target) -> WideTable:
    """One ordered column. If it is to be matched by date, it has no missing values."""
    may_be_prices = name == "benchmark" and target.is_from_equity
    try:
        given = to_source_table(source)
        named = given if column is None else series_named(given, column)
        frame = closes_of_bars(named) if name == "benchmark" else named
        are_bars = name == "benchmark" and closes_of_bars(given) is not given
        series = in_time_order(wide_table(frame))
        if len(series.names) != 1:
            option = "benchmark_column" if name == "benchmark" else "risk_free_column"
            raise EvidenceError(
                ErrorCode.BAD_SHAPE,
                f"It has {counted(len(series.names), 'column')} of numbers. Name one of {listing(series.names)} with "
                f"{option}= (--{option.replace('_', '-')}).",
            )
        series = with_markers_missing(series, float(np.fmin.reduce(series.values, None, initial=0))) or series
        known = ~np.isnan(series.values[:, 0])
        if not known.any():
            raise EvidenceError(ErrorCode.MISSING_BASELINE, "It has no values.")
        is_dated = series.times is not None and target.table.times is not None
        if is_dated and not known.all():
            series = series.take(np.flatnonzero(known))
        notes = tuple(f"In {name}: {note}" for note in series.notes if note in frame.notes)
        if (may_be_prices or are_bars) and np.nanmin(series.values) > (0 if are_bars else MAX_MEAN_FRACTION):
            changes = returns_from_equity(series, check_levels=False)
            series = changes if is_dated else series._replace(values=np.vstack([[np.nan], changes.values]))
            notes += (f"Returns of {name} were computed from its levels.",)
        if not len(series.values):
            raise EvidenceError(ErrorCode.MISSING_BASELINE, "It has no returns.")
    except EvidenceError as error:
        raise EvidenceError(error.code, f"In {name}: {error}", row=error.row) from None
    return series._replace(notes=notes)


def _complete(name: str, found: Aligned, table: WideTable) -> Aligned:
    missing = np.flatnonzero(~np.isfinite(found.values))
    if missing.size:
        row = int(missing[0])
        yearly = " A yearly rate, given as annual_risk_free= (--annual-risk-free), runs on between its dates."
        raise table.fault(
            ErrorCode.MISSING_BASELINE,
            f"{name} has no value for {table.place(row)} ({counted(missing.size, 'period')} missing in all). "
            "Complete it, or narrow the window with start= and end= (--start, --end)." + yearly * (name == "risk_free"),
            row=row,
        )
    return found


def _by_position(name: str, series: WideTable, target: Target) -> Floats:
    """Row for row with the input, or with the rows that are left of it."""
    table = target.table
    values: Floats = series.values[np.argsort(series.rows), 0]
    if len(values) == target.input_rows:
        return values[table.rows]
    if len(values) == len(table.values) and (np.diff(table.rows) > 0).all():
        return values
    raise EvidenceError(
        ErrorCode.MISALIGNED,
        f"{name} has {counted(len(values), 'row')} and the returns have {target.input_rows:,}. "
        "Give both dates, or the same number of rows.",
    )
