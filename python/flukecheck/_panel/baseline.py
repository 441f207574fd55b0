"""The risk-free return or the benchmark: lined up with the returns, and in their units."""

import numpy as np

from .._core import Survey
from .._errors import EvidenceError
from .._names import counted
from .containers import to_table
from .equity import returns_from_equity
from .levels import find_levels
from .table import Floats, Table
from .times import Times, matching_keys
from .window import in_time_order

# Returns that spread wider than this in one period are in per cent or in money.
_WIDEST_FRACTION = 0.3
# Weekends and holidays add under half as many dates again.
_MAX_EXTRA_DATES = 0.6


def aligned(name: str, source: object, table: Table, input_rows: int, equity: bool) -> tuple[Floats, tuple[str, ...]]:
    """The series' value for each row of `table`, and notes on how it was found."""
    try:
        series = in_time_order(to_table(source))
        if len(series.names) != 1:
            raise EvidenceError("bad_shape", f"It has {counted(len(series.names), 'column')} of numbers. Give one.")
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
            "missing_baseline",
            f"{name} has no value for {table.place(row)} ({counted(missing.size, 'period')} missing in all). "
            "Complete it, or narrow the window with start= and end= (--start, --end).",
            row=row,
        )
    return values, notes


def _holds_prices(values: Floats) -> bool:
    known = values[np.isfinite(values)]
    return bool(known.size and known.min() > 0.25)


def _by_date(name: str, values: Floats, own: Times, wanted: Times) -> tuple[Floats, int]:
    keys, own_keys = matching_keys([wanted, own])
    if not len(own_keys):
        return np.full(len(keys), np.nan), 0
    rows = np.searchsorted(own_keys, keys).clip(max=len(own_keys) - 1)
    found = own_keys[rows] == keys
    skipped = int(rows[-1] - rows[0]) + 1 - len(rows)
    if found.all() and skipped > _MAX_EXTRA_DATES * len(rows):
        raise EvidenceError(
            "frequency_mismatch",
            f"{name} has {len(rows) + skipped:,} periods where the returns have {len(rows):,}, so its periods are "
            "shorter. Compound it to the dates of the returns.",
        )
    return np.where(found, values[rows], np.nan), skipped


def _by_position(name: str, series: Table, table: Table, input_rows: int) -> Floats:
    """Row for row with the input, or with the rows that are left of it."""
    values: Floats = series.values[np.argsort(series.rows), 0]
    if len(values) == input_rows:
        return values[table.rows]
    if len(values) == len(table.values) and (np.diff(table.rows) > 0).all():
        return values
    raise EvidenceError(
        "misaligned",
        f"{name} has {counted(len(values), 'row')} and the returns have {input_rows:,}. "
        "Give both dates, or the same number of rows.",
    )


def check_units(
    name: str, baseline: Floats, survey: Survey, periods_per_year: float | None, check_levels: bool
) -> None:
    """Refuse a baseline that cannot be a return per period in the units of the surveyed returns."""
    sizes = np.hypot(survey.mean, survey.standard_deviation)[survey.evaluated]
    if not sizes.size:
        return
    size, own = float(np.median(sizes)), Survey(baseline.reshape(-1, 1), None, 1)
    spread, never_loses = float(baseline.std()), bool(baseline.min() >= 0)
    is_market = name == "benchmark" and bool(own.evaluated[0])
    if is_market and check_levels and own.suspects and (found := find_levels(baseline.reshape(-1, 1), own, size)):
        raise EvidenceError("not_returns", f"{name} looks like {found[1]}. Give its return for each period.")
    if not is_market or never_loses:
        _check_rate(name, baseline, size, float(sizes.max()), periods_per_year)
        return
    is_interest = own.autocorrelation[0] > 0.5
    if _other_units(spread, float(sizes.max())) or (_other_units(size, spread) and not is_interest):
        raise _units_fault(name, spread, size)


def _other_units(larger: float, smaller: float) -> bool:
    return larger > smaller * (15 if larger > _WIDEST_FRACTION / 2 else 60)


def _check_rate(name: str, rates: Floats, size: float, largest: float, periods_per_year: float | None) -> None:
    rate, highest = float(np.abs(rates).mean()), float(np.abs(rates).max())
    above_the_returns = rate >= 0.01 and rate > largest
    usurious = periods_per_year is not None and size < 0.1 and rate > size / 10 and rate * periods_per_year > 0.35
    if above_the_returns or usurious:
        raise EvidenceError(
            "annual_rate",
            f"{name} is about {rate:.3g} a period, beside returns of about {size:.3g}: that is an annual rate, a "
            "price, or in other units. Give a return per period in the units of the returns: 5% a year is "
            f"{0.05 / (periods_per_year or 252):.3g} at {periods_per_year or 252:g} periods a year.",
        )
    # A fraction taken from per cent or money is too small to count, and so would flatter every candidate.
    root = (periods_per_year or 252) ** 0.5
    negligible = highest / size * root < 0.008 or (periods_per_year is not None and highest * periods_per_year < 0.1)
    if highest and negligible and size > max(_WIDEST_FRACTION, 2 / root):
        raise _units_fault(name, rate, size)


def _units_fault(name: str, own_size: float, size: float) -> EvidenceError:
    return EvidenceError(
        "units_mismatch",
        f"{name} is about {own_size:.3g} a period and the returns about {size:.3g}, so they are in different units. "
        "Give both as fractions, both in per cent, or both in money.",
    )
