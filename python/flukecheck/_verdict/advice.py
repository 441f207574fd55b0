"""What a verdict says to do next."""

import math

from .._base.names import counted
from .._base.text import number
from .._statistics.result import length_figure, length_text, sharpe_units
from .criteria import RULES
from .exposure_wording import alpha_advice, exposure_advice, fails_on_alpha_alone
from .search_wording import ways_on
from .verdict import Verdict
from .wording import ratio, subject_name

# Past this many, a count of trials says nothing more.
_ANY_NUMBER_OF_TRIALS = 1e9
_AFTER_A_PASS = (
    "Check the backtest for look-ahead and missing costs, which look like skill here. Declare any trial that is not in "
    "the sweep with unseen_trials= (--unseen-trials)."
)
_AFTER_A_FAIL = "Do not trim the sweep or try other settings until it passes. That is one more way to find luck."


def next_steps(result: Verdict) -> list[str]:
    if result.passed:
        steps = [exposure_advice(result), _AFTER_A_PASS]
    else:
        steps = [_what_it_would_take(result), *ways_on(result), exposure_advice(result), _AFTER_A_FAIL]
    return list(filter(None, steps))


def _what_it_would_take(result: Verdict) -> str:
    if ways_on(result):
        return (
            f"Candidate {subject_name(result)} meets every other criterion, but a search that learns from its results "
            "can find as much by luck alone. There are three ways on."
        )
    advice = alpha_advice(result, subject_name(result))
    if advice and fails_on_alpha_alone(result):
        return advice
    return " ".join(filter(None, (_what_it_lacks(result), advice, _spread_advice(result))))


def _spread_advice(result: Verdict) -> str:
    """For a subject that only DSR stops, and only because the candidates differ by more than luck makes them."""
    deflated, by_luck = result.deflated_sharpe, result.variance_by_luck
    is_dsr_alone = all(it.passed != (it.name == "min_dsr") for it in result.criteria)
    if (
        not is_dsr_alone
        or result.policy.max_familywise_p is None
        or by_luck is None
        or deflated.sharpe_variance <= by_luck
    ):
        return ""
    times = math.sqrt(deflated.sharpe_variance / by_luck)
    return (
        f"DSR alone stops it. The candidates' results differ {times:.2f} times as much as luck makes unrelated ones "
        "differ, and DSR takes all of that for luck. The family-wise test does not, so a policy with min_dsr=None "
        "(min_dsr = false in a file) holds the same error rate. Settle on one policy for all your sweeps."
    )


def _what_it_lacks(result: Verdict) -> str:
    others = " and ".join(
        _shortfall(result, it.name) for it in result.criteria if not it.passed and it.name != "min_dsr"
    )
    name, limit = subject_name(result), f"a DSR of {result.deflated_sharpe.confidence:.15g}"
    if result.deflated_sharpe.significant[result.subject]:
        return f"Candidate {name} fails on {others}. For {limit} it has enough: it needs {_needs(result)}."
    return f"To reach {limit}, candidate {name} needs {_needs(result)}." + (
        f" It also fails on {others}." if others else ""
    )


def _needs(result: Verdict) -> str:
    deflated, at = result.deflated_sharpe, result.subject
    units, scale = sharpe_units(result)
    needed, sharpe, most = deflated.observations_needed[at], deflated.sharpe_needed[at], deflated.max_trials[at]
    periods = result.observations if result.lives is None else result.lives[at]
    length = f"{length_text(result, needed)} at this {ratio(result)} (it has {length_figure(result, periods)})"
    height = f"{'an' if units == 'annual' else 'a'} {units} {ratio(result)} of {number(sharpe * scale)}"
    height += f" (it has {number(deflated.sharpe[at] * scale)})"
    ways = " or ".join(way for way, value in ((length, needed), (height, sharpe)) if math.isfinite(value))
    if most < 1:
        survival = "it would fall short even as the only trial"
    elif deflated.sharpe_variance < 1 / (result.observations - 1):
        # The hurdle is low only because these trials are alike, or there is just one. Others would differ.
        survival = "any trial that is not counted here, and is unlike these, would lower its DSR"
    elif most > _ANY_NUMBER_OF_TRIALS:
        survival = "it survives over a billion effective trials"
    else:
        survival = f"it survives at most {counted(math.floor(most), 'effective trial')}"
    ways = ways or f"both a longer record and a higher {ratio(result)}"
    return f"{ways}; {survival}"


def _shortfall(result: Verdict, criterion: str) -> str:
    test, at = result.familywise_test, result.subject
    if criterion == "min_annual_sharpe":
        return f"the {RULES[criterion].title}"
    if criterion != "max_familywise_p" or test is None:
        return RULES[criterion].title
    reached = test.t_statistic[at] / test.allowance[at]
    gap = f" (t is {number(reached)}, and {number(test.critical_t)} would do)" if reached < test.critical_t else ""
    return f"the family-wise test{gap}"
