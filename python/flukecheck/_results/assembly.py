"""Builds the diagnostics' results from the core's numbers, the panel and the parameters."""

from typing import Any

import numpy as np

from .._names import listing
from .._panel import Panel
from .cases import Cases
from .diagnostics import PboResult
from .table import read_only

Fields = dict[str, Any]

# In the order of the core's `ErrorSource`.
_ERROR_SOURCES = np.array([None, "iid", "hac", "paths"], dtype=object)


def about(panel: Panel, *more_notes: str) -> Fields:
    """The fields that every result has."""
    return {
        "candidates": panel.candidates,
        "evaluated": panel.evaluated,
        "observations": len(panel.values),
        "periods_per_year": panel.periods_per_year,
        "measured_against": panel.measured_against,
        "notes": panel.notes + more_notes,
    }


def estimated(estimates: Fields, error_model: str) -> Fields:
    return estimates | {
        "error_model": error_model,
        "error_source": read_only(_ERROR_SOURCES[estimates["error_source"]]),
    }


def pbo_notes(found: Fields, panel: Panel) -> list[str]:
    notes = []
    periods, blocks = len(panel.values), found["blocks"]
    if periods % blocks:
        rows = periods // blocks
        notes.append(f"PBO's {blocks} blocks hold {rows:,} or {rows + 1:,} rows each, so that no row is dropped.")
    if flat := [panel.candidates[column] for column in found["flat_columns"]]:
        notes.append(f"Flat through some of PBO's halves, and given a Sharpe ratio of 0 there: {listing(flat)}.")
    return notes


def pbo_result(found: Fields, metric: str, shared: Fields) -> PboResult:
    cases = Cases(
        **{name: found[name] for name in ("winner", "in_sample", "out_of_sample", "oos_rank")},
        _blocks=found["blocks"],
        _ranked_candidates=int(np.count_nonzero(shared["evaluated"])),
        _threshold=found["threshold"],
    )
    summary = {name: found[name] for name in ("pbo", "probability_of_loss", "degradation_slope", "blocks", "threshold")}
    return PboResult(**shared, **summary, metric=metric, cases=cases)
