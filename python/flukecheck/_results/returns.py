"""What the pictures need of the returns behind a verdict."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._core import Survey
from .._errors import EvidenceError
from .._panel import Panel, as_panel
from .table import Floats, Integers
from .verdict import GateResult


def _judged_returns(result: GateResult) -> tuple[Panel, Survey]:
    """A result does not copy its returns, so this checks that they are still the ones that were judged."""
    if result._panel is None:
        raise EvidenceError("not_kept", "This result does not keep the returns. Call gate for one that does.")
    panel, survey = as_panel(result._panel)
    if survey.digest() != result.evidence.values:
        raise EvidenceError("changed_data", "The returns were changed after the verdict. Call gate again.")
    return panel, survey


def ordered_correlations(result: GateResult, columns: Integers) -> Floats:
    panel, survey = _judged_returns(result)
    ascending = np.sort(columns)
    upper = np.zeros((len(columns), len(columns)))
    upper[np.triu_indices(len(columns), 1)] = survey.correlations(panel, ascending.tolist())
    places = np.searchsorted(ascending, columns)
    matrix: Floats = (upper + upper.T + np.eye(len(columns)))[np.ix_(places, places)]
    return matrix


def excess_totals(
    result: GateResult, columns: Sequence[int], rows: Integers
) -> tuple[NDArray[Any] | None, list[Floats]]:
    """The dates of `rows`, and each column's running sum of excess returns there."""
    panel, _ = _judged_returns(result)
    baseline = 0.0 if panel.baseline is None else panel.baseline
    totals = [np.cumsum(panel.values[:, column] - baseline)[rows] for column in columns]
    return None if panel.dates is None else panel.dates[rows], totals
