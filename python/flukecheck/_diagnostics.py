"""The diagnostics, each of which answers one question about a sweep.

In all of them `returns` is a `Panel`, or anything that `Panel` accepts: a row for each period and a column for every
candidate that was tried. `threads` defaults to the cores at hand, and never changes a result.
"""

from collections.abc import Callable
from functools import cache
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from ._arguments import PathSharpes, invalid, numbers, optional_real, optional_whole, paths_by_column, real, text, whole
from ._errors import EvidenceError
from ._panel import Panel, as_panel
from ._policy import ErrorModel
from ._results.assembly import about, estimated, pbo_notes, pbo_result
from ._results.diagnostics import (
    ClusterResult,
    DeflatedSharpeResult,
    FamilywiseResult,
    HaircutResult,
    MinTrackRecordResult,
    PboResult,
)
from ._results.table import Floats

Metric = Callable[[Floats], ArrayLike]


def deflated_sharpe(
    returns: object,
    *,
    effective_trials: float | None = None,
    distance_threshold: float = 0.5,
    confidence: float = 0.95,
    error_model: ErrorModel = "iid",
    path_sharpes: PathSharpes | None = None,
    threads: int | None = None,
) -> DeflatedSharpeResult:
    """How likely is each Sharpe ratio to beat the best that luck gives in this many trials?

    DSR = Φ((SR − hurdle) / SE), where hurdle = √V · [(1 − γ)Φ⁻¹(1 − 1/K) + γΦ⁻¹(1 − 1/(Ke))], V is the variance of the
    candidates' Sharpe ratios, and SE = √((1 − skew·SR + (kurt − 1)/4 · SR²) / (T − 1)) at the observed SR. All are per
    period. From Bailey and López de Prado (2014), "The Deflated Sharpe Ratio".

    On correlated candidates DSR alone passes many sweeps that have no skill. For a decision, use `gate`.

    Args:
        effective_trials: K, which may be fractional or exceed the candidates. By default it is found by clustering.
        distance_threshold: See `cluster_trials`.
        confidence: The DSR at which a candidate is significant.
        error_model: "robust" takes the larger of SE and the HAC standard error, which allows for serial correlation.
        path_sharpes: For any candidate, by name, the per-period Sharpe ratios of its cross-validated paths. Its SE is
            then at least their standard deviation.
    """
    declared = optional_real("effective_trials", effective_trials)
    threshold, level = real("distance_threshold", distance_threshold), real("confidence", confidence)
    model = text("error_model", error_model)
    panel, survey = as_panel(returns, optional_whole("threads", threads))
    paths = paths_by_column(path_sharpes, panel.candidates)
    found, estimates = survey.deflated_sharpe(panel, declared, threshold, level, model, paths)
    return DeflatedSharpeResult(
        **about(panel),
        **found,
        **estimated(estimates, model),
        distance_threshold=threshold if declared is None else None,
    )


def min_track_record(
    returns: object,
    *,
    reference_sharpe: float = 0.0,
    confidence: float = 0.95,
    error_model: ErrorModel = "iid",
    threads: int | None = None,
) -> MinTrackRecordResult:
    """How long a record does each candidate need, taken alone, to show that it beats a reference?

    PSR = Φ((SR − reference) / SE), and MinTRL = 1 + (T − 1) · (SE · Φ⁻¹(confidence) / (SR − reference))² observations,
    with SE as in `deflated_sharpe`. From Bailey and López de Prado (2012), "The Sharpe Ratio Efficient Frontier".

    Args:
        reference_sharpe: Per period: divide an annual Sharpe ratio by the root of the periods in a year.
        confidence: The PSR to be reached.
        error_model: See `deflated_sharpe`.
    """
    reference, level = real("reference_sharpe", reference_sharpe), real("confidence", confidence)
    model = text("error_model", error_model)
    panel, survey = as_panel(returns, optional_whole("threads", threads))
    found, estimates = survey.min_track_record(panel, reference, level, model)
    return MinTrackRecordResult(**about(panel), **found, **estimated(estimates, model))


def cluster_trials(returns: object, *, distance_threshold: float = 0.5, threads: int | None = None) -> ClusterResult:
    """How many different ideas does the sweep hold?

    Complete-linkage clustering on 1 − Pearson correlation, with no randomness. Each cluster is one effective trial.

    Args:
        distance_threshold: Clusters merge while every pair in them is at most this far apart, from 0 to 2.
    """
    threshold = real("distance_threshold", distance_threshold)
    panel, survey = as_panel(returns, optional_whole("threads", threads))
    return ClusterResult(**about(panel), **survey.cluster_trials(panel, threshold), distance_threshold=threshold)


def pbo(
    returns: object,
    *,
    blocks: int = 16,
    metric: Literal["mean", "sharpe"] | Metric = "mean",
    threshold: float = 0.0,
    threads: int | None = None,
) -> PboResult:
    """How often does the best candidate on half of the data fall in the bottom half on the rest?

    For each choice of half of the blocks, the in-sample winner's rank on the other half gives ω = rank / (N + 1). PBO
    is the share of choices with ln(ω / (1 − ω)) ≤ threshold. From Bailey, Borwein, López de Prado and Zhu (2017), "The
    Probability of Backtest Overfitting".

    Args:
        blocks: S, an even number of contiguous blocks: at most 24, or 20 with a function as the metric.
        metric: "mean", "sharpe", or a function from a rows × candidates array of excess returns to one finite score
            for each candidate, larger being better. It is not shown candidates that were left out.
        threshold: The logit at or below which a split is overfit.
    """
    if not callable(metric) and not (isinstance(metric, str) and metric in ("mean", "sharpe")):
        raise invalid("metric", metric, '"mean", "sharpe" or a function')
    blocks, threshold = whole("blocks", blocks), real("threshold", threshold)
    panel, survey = as_panel(returns, optional_whole("threads", threads))
    found = survey.pbo(panel, blocks, metric if isinstance(metric, str) else _on_rows(metric, panel), threshold)
    name = metric if isinstance(metric, str) else getattr(metric, "__name__", type(metric).__name__)
    return pbo_result(found, name, about(panel, *pbo_notes(found, panel)))


def _on_rows(metric: Metric, panel: Panel) -> Callable[[list[tuple[int, int]]], Floats]:
    """`metric` as the core calls it. It always sees a fresh row-major array, so that its sums round the same way."""

    # Put off until the core has accepted the arguments.
    @cache
    def excess() -> Floats:
        values = np.ascontiguousarray(panel.values if panel.evaluated.all() else panel.values[:, panel.evaluated])
        return values if panel.baseline is None else values - panel.baseline[:, None]

    def score(runs: list[tuple[int, int]]) -> Floats:
        answer = metric(np.concatenate([excess()[start:stop] for start, stop in runs]))
        try:
            scores = numbers("The metric's answer", answer)
        except EvidenceError as error:
            raise EvidenceError("bad_metric", str(error)) from None
        if scores.ndim != 1:
            message = f"The metric must give one score for each candidate, not an array of shape {scores.shape}."
            raise EvidenceError("bad_metric", message)
        return scores.copy()

    return score


def familywise_test(
    returns: object,
    *,
    confidence: float = 0.95,
    resamples: int = 1999,
    seed: int = 0,
    block_length: int | None = None,
    threads: int | None = None,
) -> FamilywiseResult:
    """Is each candidate's t-statistic beyond the best that luck gives this very sweep?

    t = Σx / √(Σb² / L), where b are the centred sums of L periods. A studentised circular block bootstrap gives the
    distribution of the largest t, and p-values step down from the strongest candidate. From Romano and Wolf (2005),
    "Stepwise Multiple Testing as Formalized Data Snooping". It needs at least 36 periods.

    Args:
        confidence: A candidate is significant when its p-value is at most 1 − confidence.
        resamples: At most 1,000,000. No p-value can be less than 1 / (resamples + 1).
        seed: The same seed gives the same draws everywhere.
        block_length: L, in periods. By default it is chosen from the returns' autocorrelation, and each t is
            divided by an allowance for dependence beyond it. Giving L vouches that there is none.
    """
    level, resamples = real("confidence", confidence), whole("resamples", resamples)
    seed, block_length = whole("seed", seed, bits=64), optional_whole("block_length", block_length)
    panel, survey = as_panel(returns, optional_whole("threads", threads))
    return FamilywiseResult(**about(panel), **survey.familywise_test(panel, level, resamples, seed, block_length))


def haircut_sharpe(
    returns: object,
    *,
    method: Literal["bonferroni", "holm", "sidak", "bh", "by"] = "holm",
    unseen_trials: int = 0,
    threads: int | None = None,
) -> HaircutResult:
    """What is left of each Sharpe ratio after an allowance for multiple tests?

    The two-sided normal p-value of t = SR·√T is adjusted, then turned back into a per-period Sharpe ratio. From Harvey
    and Liu (2015), "Backtesting". It assumes independent, normal returns.

    Args:
        method: Bonferroni, Holm or Šidák, which bound the chance of any false discovery; or Benjamini–Hochberg or
            Benjamini–Yekutieli, which bound their expected share.
        unseen_trials: Trials that are not in the panel. Each counts as a test with a p-value of 1.
    """
    name, unseen_trials = text("method", method), whole("unseen_trials", unseen_trials)
    panel, survey = as_panel(returns, optional_whole("threads", threads))
    return HaircutResult(**about(panel), **survey.haircut_sharpe(panel, name, unseen_trials), method=name)
