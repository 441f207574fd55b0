"""The deflated Sharpe ratio."""

from dataclasses import dataclass

from .. import _core
from .._base.arguments import PathSharpes, as_number, as_optional_number, as_word, paths_by_column
from .._base.arrays import Flags, Floats
from .._base.exports import public
from .._base.page import Block, Page, Paragraph
from .._base.text import number, number_against_limit, yes_or_no
from .._panel.panel import evidence_of
from .annual import Annual
from .estimates import ErrorModel, EstimatedResult, estimate_fields, sharpe_cells
from .result import (
    Cells,
    Fields,
    basis_sentence,
    count_of,
    luck_scale,
    ratio_name,
    shared_fields,
    sharpe_units,
    strongest_table,
)


@public
@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class DeflatedSharpeResult(EstimatedResult):
    """The deflated Sharpe ratio of each candidate.

    Attributes:
        p_value: 1 − DSR, accurate however small.
        dsr_all_trials: DSR with every raw trial counted as independent.
        observations_needed: The periods at which DSR would reach the confidence, with all else as it is.
        sharpe_needed: The Sharpe ratio at which it would.
        max_trials: The most effective trials at which it would; 0 when one is too many.
        expected_max_sharpe: The hurdle: the expected best of the effective trials, were their Sharpe ratios drawn
            independently about zero with the variance that they have here. A shorter life's is higher.
        distance_threshold: `None` when the trials were declared and not clustered.
    """

    dsr: Floats
    p_value: Floats
    significant: Flags
    dsr_all_trials: Floats
    observations_needed: Floats
    sharpe_needed: Floats
    max_trials: Floats
    effective_trials: float
    raw_trials: int
    sharpe_variance: float
    expected_max_sharpe: float
    distance_threshold: float | None

    annual_sharpe_needed = Annual[Floats]()
    annual_expected_max_sharpe = Annual[float]()

    def _page(self) -> Page:
        source = "declared" if self.distance_threshold is None else "by clustering"
        opening: list[Block] = [
            f"Deflated Sharpe ratio: at least {self.confidence:g} for {count_of(self.significant)}.",
            Paragraph(basis_sentence(self)),
            f"Trials: {number(self.effective_trials)} effective ({source}), {self.raw_trials:,} raw.",
            Paragraph(hurdle_sentence(self)),
        ]
        cells: Cells = {
            "DSR": lambda at: number_against_limit(float(self.dsr[at]), self.confidence),
            "DSR, all trials": lambda at: number_against_limit(float(self.dsr_all_trials[at]), self.confidence),
            "significant": lambda at: yes_or_no(self.significant[at]),
        }
        lead = (self.sharpe - self.expected_max_sharpe * luck_scale(self)) / self.standard_error
        caution: list[Block] = [
            "DSR alone passes many correlated sweeps that have no skill. For a decision, use the gate."
        ]
        return Page(
            [
                opening,
                strongest_table(self, lead, sharpe_cells(self) | cells),
                caution if self.significant.any() else [],
            ],
            self.notes,
        )


def hurdle_sentence(result: DeflatedSharpeResult) -> str:
    units, scale = sharpe_units(result)
    ratio, hurdle = ratio_name(result, "Sharpe ratio"), number(result.expected_max_sharpe * scale)
    if result.lives is not None and (luck_scale(result)[result.evaluated] > 1).any():
        hurdle += " over all the periods, and higher over fewer"
    return (
        f"DSR's hurdle for the {units} {ratio} is {hurdle}. It grows with the trials and with the spread of their "
        "results, and luck alone can give more."
    )


def dsr_result(found: _core.DeflatedSharpe, distance_threshold: float | None, shared: Fields) -> DeflatedSharpeResult:
    return DeflatedSharpeResult(
        **shared,
        confidence=found.confidence,
        dsr=found.dsr,
        p_value=found.p_value,
        significant=found.significant,
        dsr_all_trials=found.dsr_all_trials,
        observations_needed=found.observations_needed,
        sharpe_needed=found.sharpe_needed,
        max_trials=found.max_trials,
        effective_trials=found.effective_trials,
        raw_trials=found.raw_trials,
        sharpe_variance=found.sharpe_variance,
        expected_max_sharpe=found.expected_max_sharpe,
        distance_threshold=distance_threshold,
    )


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
    """How likely is each Sharpe ratio to beat the hurdle for this many trials?

    The best of many trials has a high Sharpe ratio (SR) even with no skill. The hurdle is what that best would be
    expected to reach, and the deflated Sharpe ratio (DSR) is the confidence, from 0 to 1, that a true ratio is above
    it. Below, T counts the periods, K the independent trials, Φ is the normal distribution and γ is Euler's constant.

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

    Examples:
        >>> import flukecheck as fc, numpy as np
        >>> returns = np.random.default_rng(0).normal(0, 0.01, (1260, 50))
        >>> returns[:, 7] += 0.002
        >>> result = fc.deflated_sharpe(returns)
        >>> result.effective_trials, np.flatnonzero(result.significant).tolist()
        (50.0, [7])
    """
    declared = as_optional_number("effective_trials", effective_trials)
    threshold, level = as_number("distance_threshold", distance_threshold), as_number("confidence", confidence)
    model = as_word("error_model", error_model)
    panel, evidence = evidence_of(returns, threads)
    paths = paths_by_column(path_sharpes, panel.candidates)
    found, estimates = _core.deflated_sharpe(evidence, declared, threshold, level, model, paths)
    shared = shared_fields(panel) | estimate_fields(estimates, model)
    return dsr_result(found, threshold if declared is None else None, shared)
