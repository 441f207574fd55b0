"""The risk-free return or the benchmark, lined up with the returns."""

from typing import NamedTuple

import numpy as np

from .._base.arrays import Floats
from .._base.errors import ErrorCode, EvidenceError
from .._base.names import counted
from .._tables.containers import to_wide_table
from .._tables.order import in_time_order
from .._tables.times import Times, matching_keys
from .._tables.wide_table import WideTable
from .equity import returns_from_equity
from .options import Options

# Weekends and holidays add under half as many dates again.
_MAX_EXTRA_DATES = 0.6
# No series of returns stays above this, and nearly every price does.
_MIN_PRICE = 0.25


class Baselines(NamedTuple):
    """By the name of each option that was given, its value for each row."""

    series: dict[str, Floats]
    notes: tuple[str, ...] = ()
    measured_against: str = "zero"
    subtracted: Floats | None = None


_NONE = Baselines({})


def aligned_baselines(table: WideTable, options: Options, input_rows: int) -> Baselines:
    if options.risk_free is None and options.benchmark is None:
        return _NONE
    series: dict[str, Floats] = {}
    notes: tuple[str, ...] = ()
    for name, source in (("risk_free", options.risk_free), ("benchmark", options.benchmark)):
        if isinstance(source, float):
            series[name] = np.full(len(table.values), source)
        elif source is not None:
            series[name], found = aligned(name, source, table, input_rows, options.equity and name == "benchmark")
            notes += found
    if len(series) == 2:
        notes += ("Returns are measured against the benchmark alone, so risk_free has no effect.",)
    against = "benchmark" if "benchmark" in series else "risk_free"
    return Baselines(series, notes, against, series[against] if series[against].any() else None)


def aligned(
    name: str, source: object, table: WideTable, input_rows: int, equity: bool
) -> tuple[Floats, tuple[str, ...]]:
    """The series' value for each row of `table`, and notes on how it was found."""
    try:
        series = in_time_order(to_wide_table(source))
        if len(series.names) != 1:
            raise EvidenceError(
                ErrorCode.BAD_SHAPE, f"It has {counted(len(series.names), 'column')} of numbers. Give one."
            )
        notes: tuple[str, ...] = ()
        if equity and _holds_prices(series.values):
            changes = returns_from_equity(series, check_levels=False).values
            series = series._replace(values=np.vstack([[np.nan], changes]))
            notes = (f"Returns of {name} were computed from its levels.",)
    except EvidenceError as error:
        raise EvidenceError(error.code, f"In {name}: {error}", row=error.row) from None
    if table.times is not None and series.times is not None:
        values, skipped = _by_date(name, series.values[:, 0], series.times, table.times)
        if skipped:
            notes += (f"Ignored {counted(skipped, 'date')} of {name} on which the candidates have no row.",)
    else:
        values = _by_position(name, series, table, input_rows)
    missing = np.flatnonzero(~np.isfinite(values))
    if missing.size:
        row = int(missing[0])
        raise table.fault(
            ErrorCode.MISSING_BASELINE,
            f"{name} has no value for {table.place(row)} ({counted(missing.size, 'period')} missing in all). "
            "Complete it, or narrow the window with start= and end= (--start, --end).",
            row=row,
        )
    return values, notes


def _holds_prices(values: Floats) -> bool:
    known = values[np.isfinite(values)]
    return bool(known.size and known.min() > _MIN_PRICE)


def _by_date(name: str, values: Floats, own: Times, wanted: Times) -> tuple[Floats, int]:
    keys, own_keys = matching_keys([wanted, own])
    if not len(own_keys):
        return np.full(len(keys), np.nan), 0
    rows = np.searchsorted(own_keys, keys).clip(max=len(own_keys) - 1)
    found = own_keys[rows] == keys
    skipped = int(rows[-1] - rows[0]) + 1 - len(rows)
    if found.all() and skipped > _MAX_EXTRA_DATES * len(rows):
        raise EvidenceError(
            ErrorCode.FREQUENCY_MISMATCH,
            f"{name} has {len(rows) + skipped:,} periods where the returns have {len(rows):,}, so its periods are "
            "shorter. Compound it to the dates of the returns.",
        )
    return np.where(found, values[rows], np.nan), skipped


def _by_position(name: str, series: WideTable, table: WideTable, input_rows: int) -> Floats:
    """Row for row with the input, or with the rows that are left of it."""
    values: Floats = series.values[np.argsort(series.rows), 0]
    if len(values) == input_rows:
        return values[table.rows]
    if len(values) == len(table.values) and (np.diff(table.rows) > 0).all():
        return values
    raise EvidenceError(
        ErrorCode.MISALIGNED,
        f"{name} has {counted(len(values), 'row')} and the returns have {input_rows:,}. "
        "Give both dates, or the same number of rows.",
    )
