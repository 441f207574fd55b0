"""The options of a panel: their checks, and the form in which a record keeps them."""

from collections.abc import Hashable, Mapping
from datetime import date
from math import inf, isfinite
from numbers import Integral
from typing import Any, NamedTuple, TypedDict

import numpy as np

from .._base.arguments import as_flag, as_number, as_optional_number, invalid
from .._base.names import name_text
from .._tables.selection import EVERYTHING, Names, Selection, as_name, selection_of

Bound = str | int | date | np.datetime64 | None
SERIES_OPTIONS = ("risk_free", "annual_risk_free", "benchmark", "factors")


class PanelOptions(TypedDict, total=False):
    """The keyword arguments of `Panel`."""

    risk_free: Any
    annual_risk_free: Any
    benchmark: Any
    factors: Any
    risk_free_column: Hashable | None
    benchmark_column: Hashable | None
    columns: Names | None
    exclude: Names | None
    start: Bound
    end: Bound
    periods_per_year: float | None
    ragged: bool
    strict: bool
    check_levels: bool


class Options(NamedTuple):
    """Checked options. `reading` holds those that say how the source is laid out."""

    risk_free: Any = None
    benchmark: Any = None
    start: str | int | None = None
    end: str | int | None = None
    periods_per_year: float | None = None
    strict: bool = False
    check_levels: bool = True
    equity: bool = False
    reading: Mapping[str, Any] = {}
    annual_risk_free: Any = None
    risk_free_column: Hashable | None = None
    benchmark_column: Hashable | None = None
    selection: Selection = EVERYTHING
    factors: Any = None
    ragged: bool = False
    # Whether `benchmark` already holds only what `benchmark_column` names.
    is_benchmark_picked: bool = False

    @property
    def rate(self) -> float | None:
        """`risk_free`, if it is a number."""
        return self.risk_free if isinstance(self.risk_free, float) else None

    @property
    def is_from_equity(self) -> bool:
        """Whether the returns are those of an equity curve, given or marked from trades, and so are fractions."""
        return self.equity or "capital" in self.reading

    def recorded(self) -> dict[str, Any]:
        """The scalar options, as JSON can hold them."""
        columns, exclude = self.selection
        if_given = {
            "annual_risk_free": self.annual_risk_free if isinstance(self.annual_risk_free, float) else None,
            "risk_free_column": _recorded_name(self.risk_free_column),
            "benchmark_column": _recorded_name(self.benchmark_column),
            "columns": None if columns is None else list(map(_recorded_name, columns)),
            "exclude": list(map(_recorded_name, exclude)) or None,
            "ragged": self.ragged or None,
        }
        return {
            "start": self.start,
            "end": self.end,
            "periods_per_year": self.periods_per_year,
            "strict": self.strict,
            "check_levels": self.check_levels,
            "risk_free": self.rate,
            "equity": self.equity,
            **self.reading,
            **{name: value for name, value in if_given.items() if value is not None},
        }

    def without_series(self) -> Options:
        """A panel keeps its aligned copies of series, so the caller's own need not be kept."""
        dropped: dict[str, Any] = {name: None for name in SERIES_OPTIONS if not isinstance(getattr(self, name), float)}
        return self._replace(**dropped)


def _recorded_name(name: Hashable) -> str | list[str] | None:
    text = name_text(name)
    return None if name is None else text if isinstance(text, str) else list(text)


def checked_options(
    *,
    risk_free: Any = None,
    annual_risk_free: Any = None,
    benchmark: Any = None,
    factors: Any = None,
    risk_free_column: Hashable | None = None,
    benchmark_column: Hashable | None = None,
    columns: Names | None = None,
    exclude: Names | None = None,
    start: Bound = None,
    end: Bound = None,
    periods_per_year: float | None = None,
    ragged: bool = False,
    strict: bool = False,
    check_levels: bool = True,
    equity: bool = False,
) -> Options:
    risk_free, annual_risk_free = _rate("risk_free", risk_free), _rate("annual_risk_free", annual_risk_free)
    if risk_free is not None and annual_risk_free is not None:
        raise invalid("annual_risk_free", type(annual_risk_free).__name__, "left out when risk_free is given")
    if risk_free_column is not None and (isinstance(risk_free, float) or isinstance(annual_risk_free, float)):
        raise invalid("risk_free_column", risk_free_column, "left out when the rate is given as a number")
    if benchmark is not None and np.isscalar(benchmark):
        raise invalid("benchmark", benchmark, "a series of returns (a fixed return goes in risk_free)")
    if factors is not None and np.isscalar(factors):
        raise invalid("factors", factors, "one or more series of excess returns")
    if factors is not None and (benchmark is not None or benchmark_column is not None):
        raise invalid("benchmark", "given", "left out when there are factors: make its excess return one of them")
    if as_flag("ragged", ragged) and as_flag("strict", strict):
        raise invalid("ragged", ragged, "left out when strict is on, which refuses unequal lives")
    periods_per_year = as_optional_number("periods_per_year", periods_per_year)
    if periods_per_year is not None and not 0 < periods_per_year < inf:
        raise invalid("periods_per_year", periods_per_year, "a positive number")
    return Options(
        risk_free,
        benchmark,
        None if start is None else as_bound("start", start),
        None if end is None else as_bound("end", end),
        periods_per_year,
        as_flag("strict", strict),
        as_flag("check_levels", check_levels),
        as_flag("equity", equity),
        annual_risk_free=annual_risk_free,
        risk_free_column=as_name(risk_free_column),
        benchmark_column=as_name(benchmark_column),
        selection=selection_of(columns, exclude),
        factors=factors,
        ragged=bool(ragged),
    )


def _rate(name: str, given: Any) -> Any:
    if given is None or not np.isscalar(given):
        return given
    if not isfinite(rate := as_number(name, given)):
        raise invalid(name, given, "a finite number, or a series")
    return rate


def as_bound(name: str, given: object) -> str | int:
    """A date becomes text at once, so that a panel rebuilt from a record is cut by the very same value."""
    if isinstance(given, str):
        return given
    if isinstance(given, Integral) and not isinstance(given, bool):
        return int(given)
    if isinstance(given, date):
        return given.isoformat()
    if isinstance(given, np.datetime64):
        return str(given)
    raise invalid(name, given, "a date, or a row number where there are no dates")
