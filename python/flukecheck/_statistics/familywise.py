"""The family-wise test."""

from dataclasses import dataclass, field

from .. import _core
from .._base.arguments import as_bootstrap_settings
from .._base.arrays import Flags, Floats
from .._base.exports import public
from .._base.names import counted
from .._base.page import Block, Page, Paragraph
from .._base.text import number, number_against_limit, yes_or_no
from .._panel.panel import evidence_of
from .annual import Annual
from .result import (
    NOT_A_COLUMN,
    Cells,
    Fields,
    Result,
    basis_sentence,
    count_of,
    ratio_name,
    shared_fields,
    sharpe_units,
    strongest_table,
)


@public
@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class FamilywiseResult(Result):
    """Each candidate against the best that luck gives this sweep.

    Attributes:
        allowance: What the t-statistic is divided by before it is tested, for dependence and for a short life.
        p_value: Adjusted for all the candidates. It is NaN for one too short-lived or, in a gate, too inactive to test.
        sharpe_lower_bound: Holds at the confidence for all candidates at once, and so for whichever is chosen.
        critical_t: What the best candidate's t-statistic, over its allowance, must exceed.
        luck_quantiles: The 0.5%, 1%, … 99.5% points of the best t-statistic under luck.
    """

    t_statistic: Floats
    allowance: Floats
    p_value: Floats
    significant: Flags
    sharpe_lower_bound: Floats
    critical_t: float
    luck_quantiles: Floats = field(metadata=NOT_A_COLUMN)
    block_length: int
    resamples: int
    seed: int
    confidence: float

    annual_sharpe_lower_bound = Annual[Floats]()

    def _page(self) -> Page:
        units, scale = sharpe_units(self)
        level = round(1 - self.confidence, 12)
        opening: list[Block] = [
            f"Family-wise test: p is at most {level:g} for {count_of(self.significant)}.",
            Paragraph(basis_sentence(self)),
            Paragraph(
                f"If no candidate had a positive mean, the best t-statistic would exceed {number(self.critical_t)} in "
                f"{100 * level:g}% of sweeps like this ({self.resamples:,} resamples, blocks of "
                f"{counted(self.block_length, 'period')})."
            ),
        ]
        cells: Cells = {
            "t": lambda at: number(self.t_statistic[at]),
            "after allowance": lambda at: number(self.t_statistic[at] / self.allowance[at]),
            "family-wise p": lambda at: number_against_limit(float(self.p_value[at]), level),
            f"{units} {ratio_name(self)} at least": lambda at: number(self.sharpe_lower_bound[at] * scale),
            "significant": lambda at: yes_or_no(self.significant[at]),
        }
        return Page([opening, strongest_table(self, self.t_statistic / self.allowance, cells)], self.notes)


def familywise_result(found: _core.Familywise, shared: Fields) -> FamilywiseResult:
    return FamilywiseResult(
        **shared,
        t_statistic=found.t_statistic,
        allowance=found.allowance,
        p_value=found.p_value,
        significant=found.significant,
        sharpe_lower_bound=found.sharpe_lower_bound,
        critical_t=found.critical_t,
        luck_quantiles=found.luck_quantiles,
        block_length=found.block_length,
        resamples=found.resamples,
        seed=found.seed,
        confidence=found.confidence,
    )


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

    A t-statistic is a mean return over its standard error. A family-wise p-value is the share of sweeps like this one,
    with no skill in them, whose best candidate would have a t-statistic as high. Those sweeps are made by drawing
    blocks of L periods at random from the returns x, which keeps the correlations between candidates and over time.

    t = Σx / √(Σb² / L), where b are the centred sums of L periods. A studentised circular block bootstrap gives the
    distribution of the largest t, and p-values step down from the strongest candidate. From Romano and Wolf (2005),
    "Stepwise Multiple Testing as Formalized Data Snooping". It needs at least 36 periods.

    Args:
        confidence: A candidate is significant when its p-value is at most 1 − confidence.
        resamples: At most 1,000,000. No p-value can be less than 1 / (resamples + 1).
        seed: The same seed gives the same draws everywhere.
        block_length: L, in periods. By default it is chosen from the returns' autocorrelation, and each t is
            divided by an allowance for dependence beyond it. Giving L vouches that there is none.

    Examples:
        >>> import flukecheck as fc, numpy as np
        >>> returns = np.random.default_rng(0).normal(0, 0.01, (1260, 50))
        >>> returns[:, 7] += 0.002
        >>> result = fc.familywise_test(returns)
        >>> np.flatnonzero(result.significant).tolist(), round(result.critical_t, 1)
        ([7], 3.2)
    """
    level, resamples, seed, block_length = as_bootstrap_settings(confidence, resamples, seed, block_length)
    panel, evidence = evidence_of(returns, threads)
    return familywise_result(
        _core.familywise_test(evidence, level, resamples, seed, block_length), shared_fields(panel)
    )
