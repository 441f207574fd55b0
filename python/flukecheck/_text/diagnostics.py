"""Each diagnostic's question and answer, in words."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from .._names import counted, label, listing
from .layout import beside, grid, number, page, periods, wrapped, yes_or_no

if TYPE_CHECKING:
    from .._results import diagnostics as results
    from .._results.table import Flags, Floats

SHOWN = 5
Cells = dict[str, Callable[[int], str]]

_BASELINES = {
    "zero": "zero (no risk-free return or benchmark was given)",
    "risk_free": "the risk-free return",
    "benchmark": "the benchmark",
}


def measured(result: results.Result) -> str:
    per_year = "" if result.periods_per_year is None else f", {number(result.periods_per_year)} a year"
    return f"Measured against {_BASELINES[result.measured_against]}, over {result.observations:,} periods{per_year}."


def sharpe_units(result: results.Result) -> tuple[str, float]:
    """What Sharpe ratios are shown as, and the factor that takes a per-period one there."""
    return ("per-period", 1.0) if result.periods_per_year is None else ("annual", math.sqrt(result.periods_per_year))


def sharpe_cells(result: results.EstimatedResult) -> Cells:
    units, scale = sharpe_units(result)
    cells: Cells = {f"{units} Sharpe": lambda at: number(result.sharpe[at] * scale)}
    if result.periods_per_year is not None:
        cells["by Lo"] = lambda at: number(result.annual_sharpe_lo[at])
    cells["lag-1 corr"] = lambda at: f"{result.autocorrelation[at]:.2f}"
    if {"hac", "paths"} & set(result.error_source):
        cells["error"] = lambda at: str(result.error_source[at])
    return cells


def candidate_rows(result: results.Result, columns: list[int], cells: Cells) -> list[list[str]]:
    rows = [[label(result.candidates[at]), *(cell(at) for cell in cells.values())] for at in columns]
    return [["candidate", *cells], *rows]


def _strongest(result: results.Result, strength: Floats, cells: Cells) -> list[str]:
    columns = np.argsort(-strength, kind="stable")[: min(SHOWN, int(result.evaluated.sum()))].tolist()
    heading = "Candidates:" if len(columns) == len(result.candidates) else f"The strongest {len(columns)}:"
    return [heading, *grid(candidate_rows(result, columns, cells))]


def _share(significant: Flags) -> str:
    return f"{int(significant.sum()):,} of {counted(len(significant), 'candidate')}"


def deflated_sharpe(result: results.DeflatedSharpeResult) -> str:
    units, scale = sharpe_units(result)
    source = "declared" if result.distance_threshold is None else "by clustering"
    opening = [
        f"Deflated Sharpe ratio: at least {result.confidence:g} for {_share(result.significant)}.",
        measured(result),
        f"Trials: {number(result.effective_trials)} effective ({source}), {result.raw_trials:,} raw. "
        f"The best {units} Sharpe ratio expected by luck is {number(result.expected_max_sharpe * scale)}.",
    ]
    cells: Cells = {
        "DSR": lambda at: beside(float(result.dsr[at]), result.confidence),
        "DSR, all trials": lambda at: beside(float(result.dsr_all_trials[at]), result.confidence),
        "significant": lambda at: yes_or_no(result.significant[at]),
    }
    lead = (result.sharpe - result.expected_max_sharpe) / result.standard_error
    caution = ["DSR alone passes many correlated sweeps that have no skill. For a decision, use the gate."]
    return page(
        [opening, _strongest(result, lead, sharpe_cells(result) | cells), caution if result.significant.any() else []],
        result.notes,
    )


def min_track_record(result: results.MinTrackRecordResult) -> str:
    units, scale = sharpe_units(result)
    opening = [
        f"Minimum track record: long enough for {_share(result.significant)}, each taken alone.",
        measured(result),
        f"Enough means {result.confidence:g} confidence that the {units} Sharpe ratio is above "
        f"{number(result.reference_sharpe * scale)}.",
    ]
    cells: Cells = {
        "PSR": lambda at: beside(float(result.psr[at]), result.confidence),
        "MinTRL": lambda at: periods(result.min_track_record[at]),
        "periods to go": lambda at: periods(result.extra_observations[at]),
    }
    lead = (result.sharpe - result.reference_sharpe) / result.standard_error
    return page([opening, _strongest(result, lead, sharpe_cells(result) | cells)], result.notes)


def cluster_trials(result: results.ClusterResult) -> str:
    opening = [
        f"Effective trials: {result.effective_trials:,} of {result.raw_trials:,} raw, in "
        f"{counted(result.clusters, 'cluster')}.",
        measured(result),
        f"Within a cluster, every pair has a correlation of at least {1 - result.distance_threshold:g}.",
    ]
    sizes = np.bincount(result.labels[result.evaluated])
    largest = np.argsort(-sizes, kind="stable")[:SHOWN]
    members = [[result.candidates[at] for at in np.flatnonzero(result.labels == cluster)] for cluster in largest]
    rows = [
        [str(cluster), f"{len(names):,}", listing(names, 3)] for cluster, names in zip(largest, members, strict=True)
    ]
    heading = "Clusters:" if len(largest) == len(sizes) else f"The largest {len(largest)}:"
    return page([opening, [heading, *grid([["cluster", "size", "candidates"], *rows], (0, 2))]], result.notes)


def pbo(result: results.PboResult) -> str:
    metric = {"mean": "mean return", "sharpe": "Sharpe ratio"}.get(result.metric, label(result.metric))
    place = "ranks in the bottom half" if result.threshold == 0 else f"has a logit of at most {result.threshold:g}"
    slope = result.degradation_slope
    finding = (
        f"Over {math.comb(result.blocks, result.blocks // 2):,} splits of {result.blocks} blocks, the in-sample winner "
        f"by {metric} {place} out of sample in {result.pbo:.1%}, and loses money there in "
        f"{result.probability_of_loss:.1%}."
        + ("" if slope is None else f" Its out-of-sample score has a slope of {number(slope)} on its in-sample score.")
    )
    opening = [f"Probability of backtest overfitting: {number(result.pbo)}.", measured(result)]
    caution = ["Pure noise gives about 0.5, and so does a family of equally good candidates."]
    return page([opening, wrapped(finding) + caution], result.notes)


def familywise_test(result: results.FamilywiseResult) -> str:
    units, scale = sharpe_units(result)
    level = round(1 - result.confidence, 12)
    opening = [
        f"Family-wise test: p is at most {level:g} for {_share(result.significant)}.",
        measured(result),
        *wrapped(
            f"If no candidate had a positive mean, the best t-statistic would exceed {number(result.critical_t)} in "
            f"{100 * level:g}% of sweeps like this ({result.resamples:,} resamples, blocks of "
            f"{counted(result.block_length, 'period')})."
        ),
    ]
    cells: Cells = {
        "t": lambda at: number(result.t_statistic[at]),
        "after allowance": lambda at: number(result.t_statistic[at] / result.allowance[at]),
        "family-wise p": lambda at: beside(float(result.p_value[at]), level),
        f"{units} Sharpe at least": lambda at: number(result.sharpe_lower_bound[at] * scale),
        "significant": lambda at: yes_or_no(result.significant[at]),
    }
    return page([opening, _strongest(result, result.t_statistic / result.allowance, cells)], result.notes)


def haircut_sharpe(result: results.HaircutResult) -> str:
    units, scale = sharpe_units(result)
    method = {"bh": "Benjamini-Hochberg", "by": "Benjamini-Yekutieli"}.get(result.method, label(result.method).title())
    opening = [f"Haircut Sharpe ratios, by {method} for {counted(result.raw_trials, 'test')}.", measured(result)]
    cells: Cells = {
        f"{units} Sharpe": lambda at: number(result.sharpe[at] * scale),
        "p alone": lambda at: number(result.p_value[at]),
        "adjusted p": lambda at: number(result.adjusted_p_value[at]),
        "after haircut": lambda at: number(result.haircut_sharpe[at] * scale),
        "haircut": lambda at: f"{result.haircut[at]:.0%}",
    }
    return page([opening, _strongest(result, result.sharpe, cells)], result.notes)
