"""The candidates that could be the best."""

from dataclasses import dataclass

from .. import _core
from .._base.arguments import as_bootstrap_settings
from .._base.arrays import Flags, Floats
from .._base.exports import public
from .._base.page import Block, Page, Paragraph
from .._base.text import number, number_against_limit, yes_or_no
from .._panel.panel import evidence_of
from .annual import Annual
from .result import Cells, Result, basis_sentence, count_of, ratio_name, shared_fields, sharpe_units, strongest_table


@public
@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class ConfidenceSetResult(Result):
    """The candidates that the evidence cannot tell from the best.

    Attributes:
        included: Whether the candidate is in the set, which holds the truly best ones at the confidence.
        p_value: The candidate is in the set at any confidence above 1 − this. The observed best has 1.
    """

    sharpe: Floats
    included: Flags
    p_value: Floats
    block_length: int
    resamples: int
    seed: int
    confidence: float

    annual_sharpe = Annual[Floats]()

    def _page(self) -> Page:
        (units, scale), ratio = sharpe_units(self), ratio_name(self, "Sharpe ratio")
        lowest = number(self.sharpe[self.included].min() * scale)
        opening: list[Block] = [
            f"Confidence set: {count_of(self.included)} could be the best, at {100 * self.confidence:g}% confidence.",
            Paragraph(basis_sentence(self)),
            Paragraph(
                f"The lowest {units} {ratio} among them is {lowest}. Being in the set does not show skill: if no "
                "candidate has any, all are in it."
            ),
        ]
        cells: Cells = {
            f"{units} {ratio_name(self)}": lambda at: number(self.sharpe[at] * scale),
            "p": lambda at: number_against_limit(float(self.p_value[at]), round(1 - self.confidence, 12)),
            "included": lambda at: yes_or_no(self.included[at]),
        }
        return Page([opening, strongest_table(self, self.sharpe, cells)], self.notes)


def confidence_set(
    returns: object,
    *,
    confidence: float = 0.95,
    resamples: int = 1999,
    seed: int = 0,
    block_length: int | None = None,
    threads: int | None = None,
) -> ConfidenceSetResult:
    """Which candidates could have the best true Sharpe ratio?

    The candidate that another beats by the most standard errors is dropped, again and again, until those that are left
    differ no more than luck would make them. From Hansen, Lunde and Nason (2011), "The Model Confidence Set", by the
    range rule. It needs at least 36 periods and equal lives, and takes up to 50,000 candidates.

    Args:
        confidence: How sure it is that the set holds every truly best candidate.
        resamples: Times the candidates, at most 250 million.
        seed: The same seed gives the same draws everywhere.
        block_length: In periods. By default it is chosen from the returns, and each t-statistic is reduced for the
            error in its standard error and for dependence beyond a block. Giving it gives the plain recipe.

    Examples:
        >>> import flukecheck as fc, numpy as np
        >>> returns = np.random.default_rng(0).normal(0, 0.01, (1260, 50))
        >>> returns[:, :3] += 0.003
        >>> np.flatnonzero(fc.confidence_set(returns).included).tolist()
        [0, 1, 2]
    """
    level, resamples, seed, block_length = as_bootstrap_settings(confidence, resamples, seed, block_length)
    panel, evidence = evidence_of(returns, threads)
    found = _core.confidence_set(evidence, level, resamples, seed, block_length)
    return ConfidenceSetResult(
        **shared_fields(panel),
        sharpe=evidence.scan.net.sharpe,
        included=found.included,
        p_value=found.p_value,
        block_length=found.block_length,
        resamples=resamples,
        seed=seed,
        confidence=level,
    )
