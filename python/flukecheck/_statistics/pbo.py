"""The probability of backtest overfitting."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from .. import _core
from .._base.arguments import (
    as_count,
    as_floats,
    as_number,
    invalid,
)
from .._base.arrays import Floats
from .._base.errors import ErrorCode, EvidenceError
from .._base.exports import public
from .._base.names import label, listing
from .._base.page import Block, Page, Paragraph
from .._base.tabular import Columns
from .._base.text import number
from .._panel.panel import Panel, evidence_of
from .._panel.parts import net_returns
from .cases import Cases
from .result import (
    NOT_STORED,
    Fields,
    Result,
    basis_sentence,
    ratio_name,
    shared_fields,
)

Metric = Callable[[Floats], ArrayLike]


@public
@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class PboResult(Result):
    """The probability of backtest overfitting. Its table is `cases`.

    Attributes:
        pbo: The share of splits in which the winner's out-of-sample logit is at most the threshold.
        probability_of_loss: The share in which the winner loses money out of sample.
        degradation_slope: Of the winner's out-of-sample score on its in-sample one; `None` if that never varies.
        metric: "mean", "sharpe", or the name of the caller's function.
        cases: A row for each split, or `None` in a result from `gate_many` or a record.
    """

    pbo: float
    probability_of_loss: float
    degradation_slope: float | None
    blocks: int
    metric: str
    threshold: float
    cases: Cases | None = field(default=None, metadata=NOT_STORED)

    def _index(self) -> tuple[str, None]:
        return "split", None

    def _columns(self) -> Columns:
        return kept_cases(self)._columns()

    def _page(self) -> Page:
        metric = metric_name(self)
        place = "ranks in the bottom half" if self.threshold == 0 else f"has a logit of at most {self.threshold:g}"
        slope = self.degradation_slope
        finding = (
            f"Over {math.comb(self.blocks, self.blocks // 2):,} splits of {self.blocks} blocks, the in-sample winner "
            f"{place} out of sample in {self.pbo:.1%}, and loses money there in "
            f"{self.probability_of_loss:.1%}."
            + (
                ""
                if slope is None
                else f" Its out-of-sample score has a slope of {number(slope)} on its in-sample score."
            )
        )
        opening: list[Block] = [
            f"Probability of backtest overfitting: {number(self.pbo)}, ranking by {metric}.",
            Paragraph(basis_sentence(self)),
        ]
        return Page([opening, [Paragraph(finding), Paragraph(noise_sentence(self))]], self.notes)


def metric_name(result: PboResult) -> str:
    return {"mean": "mean return", "sharpe": ratio_name(result, "Sharpe ratio")}.get(
        result.metric, label(result.metric)
    )


def noise_sentence(result: PboResult) -> str:
    """The winner's rank is then uniform, and with an odd number of candidates the middle one counts as overfit."""
    count = int(np.count_nonzero(result.evaluated))
    ranks = np.arange(1, count + 1)
    share = float(np.mean(np.log(ranks / (count + 1 - ranks)) <= result.threshold))
    return f"Pure noise gives about {share:.2g}, and so does a family of equally good candidates."


def kept_cases(result: PboResult) -> Cases:
    if result.cases is None:
        raise EvidenceError(
            ErrorCode.NOT_KEPT, "This result does not keep the table of splits. Call gate or pbo for it."
        )
    return result.cases


def block_notes(periods: int, blocks: int) -> list[str]:
    rows = periods // blocks
    note = f"PBO's {blocks} blocks hold {rows:,} or {rows + 1:,} rows each, so that no row is dropped."
    return [note] if periods % blocks else []


def pbo_notes(found: _core.Overfitting, panel: Panel) -> list[str]:
    notes = block_notes(len(panel.values), found.blocks)
    if flat := [panel.candidates[column] for column in found.flat_columns]:
        notes.append(f"Flat through some of PBO's halves, and given a Sharpe ratio of 0 there: {listing(flat)}.")
    return notes


def pbo_result(found: _core.Overfitting, metric: str, shared: Fields) -> PboResult:
    cases = Cases(
        winner=found.winner,
        in_sample=found.in_sample,
        out_of_sample=found.out_of_sample,
        oos_rank=found.oos_rank,
        _blocks=found.blocks,
        _ranked_candidates=int(np.count_nonzero(shared["evaluated"])),
        _threshold=found.threshold,
    )
    return PboResult(
        **shared,
        pbo=found.pbo,
        probability_of_loss=found.probability_of_loss,
        degradation_slope=found.degradation_slope,
        blocks=found.blocks,
        threshold=found.threshold,
        metric=metric,
        cases=cases,
    )


def pbo(
    returns: object,
    *,
    blocks: int = 16,
    metric: Literal["mean", "sharpe"] | Metric = "mean",
    threshold: float = 0.0,
    threads: int | None = None,
) -> PboResult:
    """How often does the best candidate on half of the data fall in the bottom half on the rest?

    That share is the probability of backtest overfitting (PBO). It is near 0 when the past picks the best candidate,
    and about 0.5 for pure noise or for candidates that are equally good. The periods are cut into blocks, and N is the
    number of candidates.

    For each choice of half of the blocks, the in-sample winner's rank on the other half gives ω = rank / (N + 1). PBO
    is the share of choices with ln(ω / (1 − ω)) ≤ threshold. From Bailey, Borwein, López de Prado and Zhu (2017), "The
    Probability of Backtest Overfitting".

    Args:
        blocks: S, an even number of contiguous blocks: at most 24, or 20 with a function as the metric.
        metric: "mean", "sharpe", or a function from a rows × candidates array of excess returns to one finite score
            for each candidate, larger being better. It is not shown candidates that were left out.
        threshold: The logit at or below which a split is overfit.

    Examples:
        >>> import flukecheck as fc, numpy as np
        >>> returns = np.random.default_rng(0).normal(0, 0.01, (1260, 50))
        >>> returns[:, 7] += 0.002
        >>> round(fc.pbo(returns, metric="sharpe").pbo, 2)
        0.0
    """
    if not callable(metric) and not (isinstance(metric, str) and metric in ("mean", "sharpe")):
        raise invalid("metric", metric, '"mean", "sharpe" or a function')
    blocks, threshold = as_count("blocks", blocks), as_number("threshold", threshold)
    panel, evidence = evidence_of(returns, threads)
    found = _core.pbo(
        evidence, blocks, metric if isinstance(metric, str) else _on_rows(metric, panel, evidence), threshold
    )
    name = metric if isinstance(metric, str) else getattr(metric, "__name__", type(metric).__name__)
    return pbo_result(found, name, shared_fields(panel, *pbo_notes(found, panel)))


def _on_rows(metric: Metric, panel: Panel, evidence: _core.Evidence) -> Callable[[list[tuple[int, int]]], Floats]:
    """`metric` as the core calls it. It always sees a fresh row-major array, so that its sums round the same way."""

    # Put off until the core has accepted the arguments.
    @cache
    def excess() -> Floats:
        return np.ascontiguousarray(net_returns(panel, evidence, np.flatnonzero(panel.evaluated).tolist()))

    def score(runs: list[tuple[int, int]]) -> Floats:
        answer = metric(np.concatenate([excess()[start:stop] for start, stop in runs]))
        try:
            scores = as_floats("The metric's answer", answer)
        except EvidenceError as error:
            raise EvidenceError(ErrorCode.BAD_METRIC, str(error)) from None
        if scores.ndim != 1:
            message = f"The metric must give one score for each candidate, not an array of shape {scores.shape}."
            raise EvidenceError(ErrorCode.BAD_METRIC, message)
        return scores.copy()

    return score
