"""What a verdict says of exposure, interest and the candidates' lives."""

import math

from .._base.names import joined_text, listing
from .._base.text import number, number_against_limit
from .._panel.market import ORDINARY_RATE
from .._statistics.result import Cells, length_text
from .verdict import Verdict

_ALPHA_CRITERIA = {"max_alpha_p", "max_alpha_p_after_interest"}
_MOST_BETAS_SHOWN = 6
# An alpha under this share of ordinary interest is rounding.
_LEAST_SHARE_OF_INTEREST = 1e-3


def exposure_sentences(result: Verdict, subject: str) -> str:
    if result.alpha is None or result.betas is None:
        return ""
    alpha, betas = float(result.alpha[result.subject]), result.betas[result.subject].tolist()
    if math.isnan(alpha):
        return f"Candidate {subject} has no beta, since its life is too short or its benchmark does not vary there."
    if result.factors:
        each = [f"{_rounded(beta)} to {joined_text(name)}" for beta, name in zip(betas, result.factors, strict=True)]
        exposure = f"{'betas' if len(each) > 1 else 'a beta'} of {listing(each, _MOST_BETAS_SHOWN)}"
    else:
        exposure = f"a beta of {_rounded(betas[0])} to the benchmark"
    if is_all_exposure(result):
        return f"Candidate {subject} has {exposure}, and no return of its own beside that."
    yearly = "" if result.periods_per_year is None else f", or {number(alpha * result.periods_per_year)} a year"
    left = f"Its alpha, the return net of that exposure, is {alpha:.3g} a period{yearly}."
    return f"Candidate {subject} has {exposure}. {left}"


def exposure_advice(result: Verdict) -> str:
    if result.alpha is not None or result.measured_against == "benchmark":
        return ""
    return (
        "Exposure was not tested, so merely holding a rising market can pass. To ask for skill, give benchmark= "
        "(--benchmark) or factors= (--factors)."
    )


def _rounded(beta: float) -> str:
    return number(round(beta, 12))


def is_all_exposure(result: Verdict) -> bool:
    """Whether the subject could be tested against its benchmark, and had nothing left to test once its beta was off."""
    test, at = result.familywise_test, result.subject
    if result.alpha_p is None or result.alpha is None or test is None:
        return False
    return math.isnan(result.alpha_p[at]) and not math.isnan(test.p_value[at]) and not math.isnan(result.alpha[at])


def alpha_advice(result: Verdict, subject: str) -> str:
    """For a subject that fails on its alpha, which more periods of the same would not mend."""
    sentences = []
    if fails_on_alpha_alone(result) and any(it.name == "max_alpha_p" and not it for it in result.criteria):
        sentences.append(
            f"Candidate {subject} beats the benchmark, but its beta can explain that: it has not shown alpha."
        )
    if _may_be_interest(result):
        when_zero = "these are already excess returns" if result.factors else "idle cash earns nothing in these returns"
        sentences.append(
            f"No risk-free rate was given, and interest of up to {ORDINARY_RATE:.0%} a year could explain the alpha of "
            f"candidate {subject}. Give the true rate with annual_risk_free= (--annual-risk-free) or risk_free= "
            f"(--risk-free). Give 0 only if {when_zero}."
        )
    return " ".join(sentences)


def _may_be_interest(result: Verdict) -> bool:
    """Whether the subject has an alpha that only the unknown rate puts in doubt."""
    if result.ordinary_interest is None or result.alpha is None or result.betas is None:
        return False
    if is_all_exposure(result):
        most = result.ordinary_interest * (1 - result.betas[result.subject, 0])
        return bool(_LEAST_SHARE_OF_INTEREST * most < result.alpha[result.subject] <= most)
    met = {it.name: it.passed for it in result.criteria}
    return not met.get("max_alpha_p_after_interest", True) and met.get("max_alpha_p", met.get("max_familywise_p", True))


def fails_on_alpha_alone(result: Verdict) -> bool:
    return all(it.passed or it.name in _ALPHA_CRITERIA for it in result.criteria)


def life_sentence(result: Verdict, subject: str) -> str:
    if result.lives is None or result.first_rows is None or result.lives[result.subject] == result.observations:
        return ""
    periods = int(result.lives[result.subject])
    early = result.observations - int(result.first_rows[result.subject]) - periods
    ending = f", which end {length_text(result, early)} before the last row" if early else ""
    return f"Candidate {subject} is judged over its own {length_text(result, periods)}{ending}."


def exposure_cells(result: Verdict) -> Cells:
    """For the table of candidates."""
    cells: Cells = {}
    betas, alpha_p = result.betas, result.alpha_p
    if betas is not None and betas.shape[1] == 1:
        cells["beta"] = lambda at: _rounded(float(betas[at, 0]))
    if alpha_p is not None:
        cells["alpha p"] = lambda at: number_against_limit(float(alpha_p[at]), result.policy.max_familywise_p)
    return cells
