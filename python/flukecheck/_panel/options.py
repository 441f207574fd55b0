"""The options of a panel: their checks, and the form in which a record keeps them."""

from collections.abc import Mapping
from datetime import date
from math import inf, isfinite
from numbers import Integral
from typing import Any, NamedTuple, TypedDict

import numpy as np

from .._base.arguments import as_flag, as_number, as_optional_number, invalid

Bound = str | int | date | np.datetime64 | None


class PanelOptions(TypedDict, total=False):
    """The keyword arguments of `Panel`."""

    risk_free: Any
    benchmark: Any
    start: Bound
    end: Bound
    periods_per_year: float | None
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

    @property
    def rate(self) -> float | None:
        """`risk_free`, if it is a number."""
        return self.risk_free if isinstance(self.risk_free, float) else None

    def recorded(self) -> dict[str, Any]:
        """The scalar options, as JSON can hold them."""
        return {
            "start": self.start,
            "end": self.end,
            "periods_per_year": self.periods_per_year,
            "strict": self.strict,
            "check_levels": self.check_levels,
            "risk_free": self.rate,
            "equity": self.equity,
            **self.reading,
        }


def checked_options(
    *,
    risk_free: Any = None,
    benchmark: Any = None,
    start: Bound = None,
    end: Bound = None,
    periods_per_year: float | None = None,
    strict: bool = False,
    check_levels: bool = True,
    equity: bool = False,
) -> Options:
    if risk_free is not None and np.isscalar(risk_free):
        risk_free = as_number("risk_free", risk_free)
        if not isfinite(risk_free):
            raise invalid("risk_free", risk_free, "a finite return per period, or a series")
    if benchmark is not None and np.isscalar(benchmark):
        raise invalid("benchmark", benchmark, "a series of returns (a fixed return goes in risk_free)")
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
    )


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
