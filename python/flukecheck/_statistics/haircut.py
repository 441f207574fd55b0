"""The haircut Sharpe ratio."""

from dataclasses import dataclass
from typing import Literal

from .. import _core
from .._base.arguments import as_count, as_word
from .._base.arrays import Floats
from .._base.exports import public
from .._base.names import counted, label
from .._base.page import Block, Page, Paragraph
from .._base.text import number
from .._panel.panel import evidence_of
from .annual import Annual
from .result import Cells, Result, basis_sentence, ratio_name, shared_fields, sharpe_units, strongest_table


@public
@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class HaircutResult(Result):
    """Each candidate's Sharpe ratio after an allowance for multiple tests.

    Attributes:
        p_value: Two-sided, for the candidate alone.
        haircut: The share of the Sharpe ratio that is cut away, from 0 to 1.
    """

    sharpe: Floats
    p_value: Floats
    adjusted_p_value: Floats
    haircut_sharpe: Floats
    haircut: Floats
    method: str
    raw_trials: int

    annual_sharpe = Annual[Floats]()
    annual_haircut_sharpe = Annual[Floats]()

    def _page(self) -> Page:
        units, scale = sharpe_units(self)
        method = {"bh": "Benjamini-Hochberg", "by": "Benjamini-Yekutieli"}.get(self.method, label(self.method).title())
        opening: list[Block] = [
            f"Haircut Sharpe ratios, by {method} for {counted(self.raw_trials, 'test')}.",
            Paragraph(basis_sentence(self)),
        ]
        cells: Cells = {
            f"{units} {ratio_name(self)}": lambda at: number(self.sharpe[at] * scale),
            "p alone": lambda at: number(self.p_value[at]),
            "adjusted p": lambda at: number(self.adjusted_p_value[at]),
            "after haircut": lambda at: number(self.haircut_sharpe[at] * scale),
            "haircut": lambda at: f"{self.haircut[at]:.0%}",
        }
        return Page([opening, strongest_table(self, self.sharpe, cells)], self.notes)


def haircut_sharpe(
    returns: object,
    *,
    method: Literal["bonferroni", "holm", "sidak", "bh", "by"] = "holm",
    unseen_trials: int = 0,
    threads: int | None = None,
) -> HaircutResult:
    """What is left of each Sharpe ratio after an allowance for multiple tests?

    The haircut ratio is the Sharpe ratio (SR) that would be as significant over these T periods, had it been the only
    test. It is 0 for a candidate that is not significant at all, so it is no forecast: for that, see `expected_sharpe`.

    The two-sided normal p-value of t = SR·√T is adjusted, then turned back into a per-period Sharpe ratio. From Harvey
    and Liu (2015), "Backtesting". It assumes independent, normal returns.

    Args:
        method: Bonferroni, Holm or Šidák, which bound the chance of any false discovery; or Benjamini–Hochberg or
            Benjamini–Yekutieli, which bound their expected share.
        unseen_trials: Trials that are not in the panel. Each counts as a test with a p-value of 1.

    Examples:
        >>> import flukecheck as fc, numpy as np
        >>> returns = np.random.default_rng(0).normal(0, 0.01, (1260, 50))
        >>> returns[:, 7] += 0.002
        >>> f"{fc.haircut_sharpe(returns).haircut[7]:.0%}"
        '9%'
    """
    name, unseen_trials = as_word("method", method), as_count("unseen_trials", unseen_trials)
    panel, evidence = evidence_of(returns, threads)
    found = _core.haircut_sharpe(evidence, name, unseen_trials)
    return HaircutResult(
        **shared_fields(panel),
        sharpe=found.sharpe,
        p_value=found.p_value,
        adjusted_p_value=found.adjusted_p_value,
        haircut_sharpe=found.haircut_sharpe,
        haircut=found.haircut,
        raw_trials=found.raw_trials,
        method=name,
    )
