"""The Sharpe ratio to expect from picking the best of a sweep."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Literal

from .. import _core
from .._base.arguments import as_count, as_optional_count
from .._base.exports import public
from .._base.names import counted, label, name_text
from .._base.page import Block, Page, Paragraph
from .._base.tabular import Columns
from .._base.text import number, shortened
from .._panel.panel import evidence_of
from .annual import Annual, annual_fields
from .result import Fields, Result, basis_sentence, one_row, ratio_name, shared_fields, sharpe_units

Source = Literal["resamples", "holdout", "reruns"]


@public
@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class ExpectedSharpeResult(Result):
    """What to expect of the best candidate, once the luck of selection is taken out.

    Attributes:
        column: The column number of the candidate with the best Sharpe ratio. `candidate` is its name.
        sharpe: Its observed Sharpe ratio, per period.
        expected_sharpe: The estimate of its true one. It is a best guess, which is too high about half of the time.
        source: "resamples" of the sweep or, in a gate, its "holdout" or its "reruns".
    """

    column: int
    sharpe: float
    expected_sharpe: float
    source: Source

    annual_sharpe = Annual[float]()
    annual_expected_sharpe = Annual[float]()

    @property
    def candidate(self) -> Hashable:
        """The name of the candidate with the best Sharpe ratio."""
        return self.candidates[self.column]

    def _index(self) -> tuple[str, tuple[Hashable]]:
        return "candidate", (self.candidate,)

    def _columns(self) -> Columns:
        return one_row(sharpe=self.sharpe, expected_sharpe=self.expected_sharpe, **annual_fields(self))

    def _derived(self) -> Fields:
        return super()._derived() | {"candidate": name_text(self.candidate)}

    def _page(self) -> Page:
        caution = (
            "This is a best guess, and no test. It takes these to be all the trials, each settled before any result "
            "was seen. After a search that learns from its results it is too high: use the gate, with a holdout."
        )
        opening: list[Block] = [Paragraph(expectation_sentence(self)), Paragraph(basis_sentence(self))]
        return Page([opening, [Paragraph(caution)]], self.notes)


def expectation_sentence(result: ExpectedSharpeResult) -> str:
    (units, scale), count = sharpe_units(result), len(result.candidates)
    name, ratio = shortened(label(result.candidate), 80), f"{units} {ratio_name(result, 'Sharpe ratio')}"
    observed, expected = number(result.sharpe * scale), number(result.expected_sharpe * scale)
    seen = f"{'an' if units == 'annual' else 'a'} {ratio} of {observed}" + " on the holdout" * (
        result.source == "holdout"
    )
    if result.source == "reruns":
        allowing = "Less what the same search finds on null prices"
        return f"The best candidate, {name}, shows {seen}. {allowing}, expect about {expected}."
    if count == 1:
        return f"Candidate {name} shows {seen}. It was not picked from others there, so expect about the same."
    return (
        f"The best of {counted(count, 'candidate')}, {name}, shows {seen}. With the luck of picking it taken out, "
        f"expect about {expected}."
    )


def expected_result(found: _core.Pick, source: Source, shared: Fields) -> ExpectedSharpeResult:
    return ExpectedSharpeResult(
        **shared, column=found.column, sharpe=found.sharpe, expected_sharpe=found.expected_sharpe, source=source
    )


def expected_sharpe(
    returns: object, *, seed: int = 0, block_length: int | None = None, threads: int | None = None
) -> ExpectedSharpeResult:
    """What Sharpe ratio should one expect from picking the best of this sweep?

    The winner's own ratio is too high, since luck helped it to win. This picks a winner again on each of 500 block
    resamples, scores it on the evidence that had no part in that choice, and gives back a fifth of the lead that the
    real winner has over those scores. It needs at least 36 periods, and takes the trials as fixed beforehand.

    Args:
        seed: The same seed gives the same draws everywhere.
        block_length: In periods. By default it is chosen from the returns' autocorrelation.

    Examples:
        >>> import flukecheck as fc, numpy as np
        >>> returns = np.random.default_rng(0).normal(0, 0.01, (1260, 50))
        >>> result = fc.expected_sharpe(fc.Panel(returns, periods_per_year=252))
        >>> round(result.annual_sharpe, 1), round(result.annual_expected_sharpe, 1)
        (1.1, 0.3)
    """
    seed, block_length = as_count("seed", seed, bits=64), as_optional_count("block_length", block_length)
    panel, evidence = evidence_of(returns, threads)
    return expected_result(_core.expected_sharpe(evidence, seed, block_length), "resamples", shared_fields(panel))
