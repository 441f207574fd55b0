"""Whether two Sharpe ratios differ."""

from dataclasses import dataclass, replace
from typing import Unpack

from .. import _core
from .._base.arguments import as_bootstrap_settings, invalid
from .._base.arrays import Floats
from .._base.exports import public
from .._base.names import joined_text, label
from .._base.page import Block, Page, Paragraph
from .._base.tabular import Columns
from .._base.text import number, number_against_limit, shortened
from .._load import load_panel
from .._panel.options import PanelOptions
from .._panel.panel import Panel, evidence_of
from .._tables.selection import Finder
from .annual import Annual
from .result import Result, basis_sentence, one_row, ratio_name, shared_fields, sharpe_units


@public
@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class ComparisonResult(Result):
    """The difference between two Sharpe ratios over the same periods.

    Attributes:
        sharpe: That of each of the two candidates, per period.
        difference: The first less the second.
        standard_error: That of the difference, allowing for serial correlation and for the two moving together.
        interval: The lowest and the highest true difference that the evidence allows, at the confidence.
        p_value: Two-sided: how often equal ratios would differ by as much.
        significant: Whether that is at most 1 − confidence, which is when the interval leaves out zero.
    """

    sharpe: Floats
    difference: float
    standard_error: float
    interval: tuple[float, float]
    p_value: float
    significant: bool
    block_length: int
    resamples: int
    seed: int
    confidence: float

    annual_sharpe = Annual[Floats]()
    annual_difference = Annual[float]()
    annual_interval = Annual[tuple[float, float]]()

    def _index(self) -> tuple[str, None]:
        return "comparison", None

    def _columns(self) -> Columns:
        return one_row(
            **dict(zip(("first", "second"), map(joined_text, self.candidates), strict=True)),
            difference=self.difference,
            low=self.interval[0],
            high=self.interval[1],
            p_value=self.p_value,
            significant=self.significant,
            annual_difference=self.annual_difference,
            annual_low=self.annual_interval[0],
            annual_high=self.annual_interval[1],
        )

    def _page(self) -> Page:
        (units, scale), ratio = sharpe_units(self), ratio_name(self, "Sharpe ratio")
        first, second = (shortened(label(name), 80) for name in self.candidates)
        higher = first if self.difference > 0 else second
        finding = (
            f"The {ratio}s differ: {higher} has the higher"
            if self.significant
            else f"The {ratio}s are not shown to differ"
        )
        p_value = number_against_limit(self.p_value, round(1 - self.confidence, 12))
        one, other, difference, low, high = (
            number(it * scale) for it in (*self.sharpe, self.difference, *self.interval)
        )
        figures = (
            f"The {units} {ratio} is {one} for {first} and {other} for {second}. The difference is {difference}, and "
            f"with {100 * self.confidence:g}% confidence the true one lies between {low} and {high}."
        )
        caution = (
            "This takes the two as chosen beforehand. For the winners of a sweep, use confidence_set on all of it."
        )
        opening: list[Block] = [Paragraph(f"{finding} (p = {p_value})."), Paragraph(basis_sentence(self))]
        return Page([opening, [Paragraph(figures)], [caution] * self.significant], self.notes)


def compare(
    a: object,
    b: object = None,
    *,
    confidence: float = 0.95,
    resamples: int = 1999,
    seed: int = 0,
    block_length: int | None = None,
    threads: int | None = None,
    **panel_options: Unpack[PanelOptions],
) -> ComparisonResult:
    """Do two strategies' Sharpe ratios differ by more than luck?

    The two are resampled together in blocks of periods, so the test allows for their moving together, heavy tails,
    clusters of volatility and autocorrelation. Leverage changes nothing. From Ledoit and Wolf (2008), "Robust
    Performance Hypothesis Testing with the Sharpe Ratio". It needs at least 36 periods.

    Args:
        a: The first one's returns, as a series or a `Panel`. Without `b`, a table or a `Panel` of both.
        b: The second one's, over the same dates or rows.
        confidence: That of the interval.
        resamples: At most 1,000,000. No p-value can be less than 1 / (resamples + 1).
        seed: The same seed gives the same draws everywhere.
        block_length: In periods. By default it is chosen from the returns, with an allowance for dependence beyond it.
        panel_options: Options of `Panel` for both, such as `risk_free` or, to pick two of a table, `columns`.

    Examples:
        >>> import flukecheck as fc, numpy as np
        >>> returns = np.random.default_rng(0).normal(0, 0.01, (1260, 50))
        >>> returns[:, 7] += 0.002
        >>> fc.compare(returns[:, 7], returns[:, 0]).significant, fc.compare(returns[:, 0], 3 * returns[:, 0]).p_value
        (True, 1.0)
    """
    level, resamples, seed, block_length = as_bootstrap_settings(confidence, resamples, seed, block_length)
    pair = load_panel(a, threads, **panel_options) if b is None else Panel.join({"a": a, "b": b}, **panel_options)
    panel, evidence = evidence_of(pair, threads)
    shared = shared_fields(panel)
    if b is not None:
        if len(panel.candidates) != 2:
            raise invalid("a and b", f"{len(panel.candidates)} columns in all", "one series each")
        own = tuple(name[1:] if len(name) > 2 else name[1] for name in shared["candidates"])
        shared["candidates"] = own if own[0] != own[1] and 0 not in own else ("a", "b")
    found = _core.compare(evidence, level, resamples, seed, block_length)
    result = ComparisonResult(
        **shared,
        sharpe=evidence.scan.net.sharpe,
        difference=found.difference,
        standard_error=found.standard_error,
        interval=found.interval,
        p_value=found.p_value,
        significant=found.significant,
        block_length=found.block_length,
        resamples=resamples,
        seed=seed,
        confidence=level,
    )
    return _turned_round(result) if _were_asked_in_reverse(panel) else result


def _were_asked_in_reverse(panel: Panel) -> bool:
    """A panel keeps its columns in the order of the table, whatever that of `columns`."""
    first = next(iter(panel._options.selection.columns or ()), None)
    return first is not None and Finder(panel.candidates).find(first) == [1]


def _turned_round(result: ComparisonResult) -> ComparisonResult:
    low, high = result.interval
    return replace(
        result,
        candidates=result.candidates[::-1],
        sharpe=result.sharpe[::-1],
        difference=-result.difference,
        interval=(-high, -low),
    )
