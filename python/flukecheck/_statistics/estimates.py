"""Each candidate's Sharpe ratio and its standard error, which DSR and MinTRL both report."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from .. import _core
from .._base.arrays import Floats, Words, read_only
from .._base.text import number
from .result import Cells, Fields, Result, ratio_name, sharpe_units

ErrorModel = Literal["iid", "robust"]

# In the order of the core's `ErrorSource`.
_ERROR_SOURCES = np.array([None, "iid", "hac", "paths"], dtype=object)


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class EstimatedResult(Result):
    """Each candidate's Sharpe ratio and its standard error.

    Attributes:
        raw_kurtosis: 3 for a normal distribution.
        autocorrelation: At lag 1.
        error_source: The standard error that was the largest, and so was used: "iid", "hac" or "paths".
        annual_sharpe: sharpe · √periods_per_year, or NaN when that is unknown.
        annual_sharpe_lo: The same by Lo's factor, for AR(1) returns with this autocorrelation.
    """

    sharpe: Floats
    annual_sharpe: Floats
    annual_sharpe_lo: Floats
    skewness: Floats
    raw_kurtosis: Floats
    autocorrelation: Floats
    standard_error: Floats
    error_source: Words
    error_model: ErrorModel
    confidence: float


def estimate_fields(found: _core.Estimates, error_model: str) -> Fields:
    return {
        "sharpe": found.sharpe,
        "annual_sharpe": found.annual_sharpe,
        "annual_sharpe_lo": found.annual_sharpe_lo,
        "skewness": found.skewness,
        "raw_kurtosis": found.raw_kurtosis,
        "autocorrelation": found.autocorrelation,
        "standard_error": found.standard_error,
        "error_source": read_only(_ERROR_SOURCES[found.error_source]),
        "error_model": error_model,
    }


def sharpe_cells(result: EstimatedResult) -> Cells:
    units, scale = sharpe_units(result)
    cells: Cells = {f"{units} {ratio_name(result)}": lambda at: number(result.sharpe[at] * scale)}
    if {"hac", "paths"} & set(result.error_source):
        cells["error"] = lambda at: str(result.error_source[at])
    return cells
