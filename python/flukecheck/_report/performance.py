"""The return, volatility and drawdown of a verdict's own candidate."""

import numpy as np

from .._base.names import label
from .._base.text import number
from .._verdict.returns import subject_returns
from .._verdict.verdict import Verdict


def performance_rows(result: Verdict) -> list[list[str]]:
    """A header and a row, or nothing for a result that was kept without its data."""
    if result._panel is None:
        return []
    (returns, whole), per_year = subject_returns(result), result.periods_per_year or 1
    volatility = returns.std(ddof=1) * per_year**0.5
    # Money does not compound, and neither does an account that has lost more than all.
    if whole == np.inf or returns.min() <= -whole:
        totals = np.cumsum([0, *returns])
        figures = np.array([returns.mean() * per_year, volatility, (np.maximum.accumulate(totals) - totals).max()])
        kind = "mean return"
    else:
        growth = np.cumsum([0, *np.log1p(returns / whole)])
        fall = -np.expm1((growth - np.maximum.accumulate(growth)).min())
        with np.errstate(over="ignore"):
            figures = whole * np.array([np.expm1(growth[-1] / len(returns) * per_year), volatility / whole, fall])
        kind = "compound return"
    cells = [number(it) if whole == np.inf else f"{number(100 * it / whole)}%" for it in figures.tolist()]
    units = "per-period" if result.periods_per_year is None else "annual"
    return [
        ["candidate", f"{units} {kind}", f"{units} volatility", "largest drawdown"],
        [label(result.candidates[result.subject]), *cells],
    ]
