"""Annual twins of the Sharpe ratios that results hold per period."""

import math
from typing import Any, cast

import numpy as np

from .._base.arrays import read_only


class Annual[Value]:
    """`annual_x = Annual()` is the field `x` times the root of the periods in a year, or NaN if those are unknown."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._field = name.removeprefix("annual_")
        self.__doc__ = f"`{self._field}` as an annual ratio, or NaN if the periods in a year are unknown."

    def __get__(self, result: Any, owner: type | None = None) -> Value:
        annual: Any = self
        if result is not None:
            value, scale = getattr(result, self._field), math.sqrt(result.periods_per_year or math.nan)
            annual = tuple(it * scale for it in value) if isinstance(value, tuple) else value * scale
        return cast(Value, read_only(annual) if isinstance(annual, np.ndarray) else annual)


def annual_fields(result: object) -> dict[str, Any]:
    names = (name for kind in type(result).__mro__ for name, it in vars(kind).items() if isinstance(it, Annual))
    return {name: getattr(result, name) for name in names}
