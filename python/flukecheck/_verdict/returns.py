"""What the pictures and the report need of the returns behind a verdict."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import _core
from .._base.arrays import Floats, Integers, lived
from .._base.errors import ErrorCode, EvidenceError
from .._panel.panel import Panel, evidence_of
from .._panel.parts import net_returns, part_of
from .._panel.units import Scale
from .verdict import Verdict


def _judged_returns(result: Verdict) -> tuple[Panel, _core.Evidence]:
    """A result does not copy its returns, so this checks that they are still the ones that were judged."""
    if result._panel is None:
        raise EvidenceError(ErrorCode.NOT_KEPT, "This result does not keep the returns. Call gate for one that does.")
    panel, evidence = evidence_of(result._panel)
    if evidence.candidate_digests() != result.evidence._each_candidate:
        raise EvidenceError(ErrorCode.CHANGED_DATA, "The returns were changed after the verdict. Call gate again.")
    return panel, evidence


def subject_returns(result: Verdict) -> tuple[Floats, float]:
    """As they were given, over the rows that were judged, and what stands for 100% in them."""
    (panel, evidence), holdout = _judged_returns(result), result.search.holdout
    first, column = (0, result.subject) if holdout is None else (holdout.searched_rows, holdout.columns[result.subject])
    scale = Scale.of(evidence.scan.raw, panel.periods_per_year)._replace(is_from_equity=panel._holds_equity)
    return lived(panel.values[first:], column), scale.whole


def ordered_correlations(result: Verdict, columns: Integers) -> Floats:
    panel, evidence = _judged_returns(result)
    if (holdout := result.search.holdout) is not None:
        evidence = part_of(panel, holdout.searched_rows, list(holdout.columns), None)[1]
    ascending = np.sort(columns)
    upper = np.zeros((len(columns), len(columns)))
    upper[np.triu_indices(len(columns), 1)] = _core.correlations(evidence, ascending.tolist())
    places = np.searchsorted(ascending, columns)
    matrix: Floats = (upper + upper.T + np.eye(len(columns)))[np.ix_(places, places)]
    return matrix


def excess_totals(result: Verdict, columns: Sequence[int], rows: Integers) -> tuple[NDArray[Any] | None, list[Floats]]:
    """The dates of `rows`, and each column's running sum of excess returns there. Both count in the whole sweep."""
    (panel, evidence), ascending = _judged_returns(result), sorted(map(int, columns))
    net = net_returns(panel, evidence, ascending)
    totals = np.where(np.isnan(net[rows]), np.nan, np.nancumsum(net, axis=0)[rows])
    return None if panel.dates is None else panel.dates[rows], [totals[:, ascending.index(it)] for it in columns]
