"""The risk-free return, the benchmark and the factors, lined up with the returns."""

from collections.abc import Hashable
from math import fsum
from typing import NamedTuple

import numpy as np

from .._base.arguments import invalid
from .._base.arrays import Floats
from .._base.errors import ErrorCode, EvidenceError
from .._base.names import counted
from .._core import Scan, check_factors
from .benchmarks import aligned_benchmark
from .calendars import rates_in_force
from .factors import aligned_factors
from .options import SERIES_OPTIONS, Options
from .series import Aligned, Target, aligned, by_position, complete, read_series

# A yearly rate above this is in per cent.
_MAX_RATE_AS_A_FRACTION = 1.0


class Baselines(NamedTuple):
    """For "risk_free", "benchmark" and "factors", if they were given, the values for each row.

    A benchmark may have a column for each candidate. `uncompounded` holds, for a series that was compounded, only its
    last value in each period.
    """

    series: dict[str, Floats]
    notes: tuple[str, ...] = ()
    measured_against: str = "zero"
    subtracted: Floats | None = None
    annual_risk_free: float | None = None
    uncompounded: dict[str, Floats] = {}  # noqa: RUF012
    factor_names: tuple[Hashable, ...] = ()

    def scan(self, values: Floats, is_ragged: bool, threads: int | None) -> Scan:
        scan = Scan(values, self.subtracted, threads, self.series.get("factors"), is_ragged)
        if self.factor_names and not scan.net.evaluated.any():
            check_factors(self.series["factors"], self.factor_names)
        return scan

    def unfitted(self) -> Baselines:
        return Baselines({}, subtracted=self.subtracted)

    def part(self, rows: slice, columns: list[int] | slice) -> Baselines:
        """For some of the rows and some of the candidates."""

        def cut(name: str, values: Floats) -> Floats:
            return values[rows, columns] if name == "benchmark" and values.ndim == 2 else values[rows]

        series = {name: cut(name, values) for name, values in self.series.items()}
        return self._replace(
            series=series, subtracted=None if self.subtracted is None else series[self.measured_against]
        )


_NONE = Baselines({})


def aligned_baselines(target: Target, options: Options) -> Baselines:
    if all(getattr(options, name) is None for name in SERIES_OPTIONS):
        return _NONE
    found: dict[str, Aligned] = {}
    rows, annual, factor_names = len(target.table.values), None, tuple[Hashable, ...]()
    if options.annual_risk_free is not None:
        found["risk_free"], annual = _accrued(options.annual_risk_free, options.risk_free_column, target)
    elif isinstance(options.risk_free, float):
        found["risk_free"] = Aligned(np.full(rows, options.risk_free))
    elif options.risk_free is not None:
        found["risk_free"] = aligned("risk_free", options.risk_free, options.risk_free_column, target)
    if options.benchmark is not None:
        found["benchmark"] = aligned_benchmark(
            options.benchmark, None if options.is_benchmark_picked else options.benchmark_column, target
        )
    if options.factors is not None:
        factor_names, more = aligned_factors(
            options.factors, options.risk_free_column, "risk_free" not in found, target
        )
        found |= more

    if annual is None and "risk_free" in found and target.periods_per_year is not None:
        annual = (options.rate or fsum(found["risk_free"].values) / rows) * target.periods_per_year
    against = next((name for name in ("benchmark", "risk_free") if name in found), "zero")
    return Baselines(
        {name: it.values for name, it in found.items()},
        tuple(note for it in found.values() for note in it.notes),
        against,
        found[against].values if against in found and found[against].values.any() else None,
        annual,
        {name: it.uncompounded for name, it in found.items() if it.uncompounded is not None},
        factor_names,
    )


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
        series = read_series(name, source, column, target)
        notes = series.notes
        if periods is None or series.times is None:
            rates = by_position(name, series, target)[:, 0]
        else:
            rates = rates_in_force(series.values[:, 0], series.times, periods)
            if gaps := int(np.count_nonzero(np.diff(np.searchsorted(series.times.dates, periods.bounds)) == 0)):
                notes += (f"{name} ran on from its last value over {counted(gaps, 'period')} in which it has none.",)
        complete(name, Aligned(rates), table)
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
