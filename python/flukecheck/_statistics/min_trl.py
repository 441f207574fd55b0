"""The minimum track record length."""

import math
from dataclasses import dataclass

from .. import _core
from .._base.arguments import as_number, as_word, invalid
from .._base.arrays import Flags, Floats
from .._base.exports import public
from .._base.page import Block, Page, Paragraph
from .._base.text import number, number_against_limit
from .._panel.panel import evidence_of
from .annual import Annual
from .estimates import ErrorModel, EstimatedResult, estimate_fields, sharpe_cells
from .result import (
    Cells,
    Fields,
    basis_sentence,
    count_of,
    length_figure,
    length_unit,
    ratio_name,
    shared_fields,
    sharpe_units,
    strongest_table,
)


@public
@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class MinTrackRecordResult(EstimatedResult):
    """The probabilistic Sharpe ratio and minimum track record length of each candidate, taken alone.

    Attributes:
        min_track_record: In observations; infinite when the Sharpe ratio is not above the reference.
        extra_observations: How many more whole periods that is than there are.
    """

    psr: Floats
    min_track_record: Floats
    extra_observations: Floats
    significant: Flags
    reference_sharpe: float

    annual_reference_sharpe = Annual[float]()

    def _page(self) -> Page:
        units, scale = sharpe_units(self)
        opening: list[Block] = [
            f"Minimum track record: long enough for {count_of(self.significant)}, each taken alone.",
            Paragraph(basis_sentence(self)),
            f"Enough means {self.confidence:g} confidence that the {units} {ratio_name(self, 'Sharpe ratio')} is above "
            f"{number(self.reference_sharpe * scale)}.",
        ]
        cells: Cells = {
            "PSR": lambda at: number_against_limit(float(self.psr[at]), self.confidence),
            f"{length_unit(self)} needed": lambda at: length_figure(self, self.min_track_record[at]),
            f"{length_unit(self)} to go": lambda at: length_figure(self, self.extra_observations[at]),
        }
        lead = (self.sharpe - self.reference_sharpe) / self.standard_error
        return Page([opening, strongest_table(self, lead, sharpe_cells(self) | cells)], self.notes)


def min_trl_result(found: _core.TrackRecord, shared: Fields) -> MinTrackRecordResult:
    return MinTrackRecordResult(
        **shared,
        confidence=found.confidence,
        psr=found.psr,
        min_track_record=found.min_track_record,
        extra_observations=found.extra_observations,
        significant=found.significant,
        reference_sharpe=found.reference_sharpe,
    )


def min_track_record(
    returns: object,
    *,
    reference_sharpe: float = 0.0,
    annual_reference_sharpe: float | None = None,
    confidence: float = 0.95,
    error_model: ErrorModel = "iid",
    threads: int | None = None,
) -> MinTrackRecordResult:
    """How long a record does each candidate need, taken alone, to show that it beats a reference?

    The probabilistic Sharpe ratio (PSR) is the confidence that a true Sharpe ratio is above the reference. The minimum
    track record length (MinTRL) is the number of periods at which it would reach `confidence`. Neither allows for other
    trials. Below, SR is the observed ratio over T periods, and Φ is the normal distribution.

    PSR = Φ((SR − reference) / SE), and MinTRL = 1 + (T − 1) · (SE · Φ⁻¹(confidence) / (SR − reference))² observations,
    with SE as in `deflated_sharpe`. From Bailey and López de Prado (2012), "The Sharpe Ratio Efficient Frontier".

    Args:
        reference_sharpe: The Sharpe ratio to beat, per period.
        annual_reference_sharpe: In place of that, the same as an annual ratio. The periods in a year must be known.
        confidence: The PSR to be reached.
        error_model: See `deflated_sharpe`.

    Examples:
        >>> import flukecheck as fc, numpy as np
        >>> returns = np.random.default_rng(0).normal(0, 0.01, (1260, 50))
        >>> returns[:, 7] += 0.002
        >>> int(fc.min_track_record(returns).min_track_record[7])
        83
    """
    reference, level = as_number("reference_sharpe", reference_sharpe), as_number("confidence", confidence)
    model = as_word("error_model", error_model)
    panel, evidence = evidence_of(returns, threads)
    if annual_reference_sharpe is not None:
        if reference:
            raise invalid("reference_sharpe", reference, "left out when annual_reference_sharpe is given")
        if panel.periods_per_year is None:
            raise invalid(
                "periods_per_year", None, "given with annual_reference_sharpe, since these returns have no dates"
            )
        reference = as_number("annual_reference_sharpe", annual_reference_sharpe) / math.sqrt(panel.periods_per_year)
    found, estimates = _core.min_track_record(evidence, reference, level, model)
    return min_trl_result(found, shared_fields(panel) | estimate_fields(estimates, model))
