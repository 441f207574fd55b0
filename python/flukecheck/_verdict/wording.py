"""The gate's verdict and its reasons, in words."""

import math

from .._base.names import counted, label, listing
from .._base.text import grid, number, number_against_limit, page, periods_text, shortened, wrapped, yes_or_no
from .._statistics.dsr import hurdle_sentence
from .._statistics.estimates import sharpe_cells
from .._statistics.pbo import noise_sentence
from .._statistics.result import SHOWN, basis_sentence, candidate_rows, ratio_name, sharpe_units, yearly_rate
from .criteria import RULES, Criterion
from .exposure_wording import alpha_advice, exposure_cells, exposure_sentences, fails_on_alpha_alone, life_sentence
from .ledger_mark import ledger_sentences
from .outlook_wording import cluster_rows, clusters_heading, expectation
from .search_wording import search_sentences, ways_on
from .verdict import Verdict

# Past this many, a count of trials says nothing more.
_ANY_NUMBER_OF_TRIALS = 1e9
# From here a reader would wonder how the sweep can pass.
_NOTABLE_PBO = 0.25
_DIAGNOSTIC_TITLES = {"pbo": "PBO", "cluster_trials": "Clustering", "familywise_test": "The family-wise test"}


def _ratio(result: Verdict) -> str:
    return ratio_name(result, "Sharpe ratio")


def basis(result: Verdict) -> str:
    """With no frequency, a rate is shown as it would be if the periods were days."""
    rate = result.panel_options["risk_free"]
    if not rate or result.periods_per_year is not None or result.measured_against != "risk_free":
        return basis_sentence(result)
    return f"{basis_sentence(result)} The rate is {rate:.3g} a period: on daily rows, {yearly_rate(252 * rate)}."


def subject_name(result: Verdict) -> str:
    return shortened(label(result.candidates[result.subject]), 80)


def finding(result: Verdict) -> str:
    """What follows the word PASS or FAIL."""
    total, clearing = len(result.candidates), int(result.clears.sum())
    gate = "the gate" if result.search.holdout is None else "the gate on the holdout"
    if result.candidate is not None or total == 1:
        return f"candidate {subject_name(result)} {'clears' if result.passed else 'does not clear'} {gate}."
    count, verb = f"{clearing:,}" if clearing else "none", "clear" if clearing > 1 else "clears"
    return f"{count} of {total:,} candidates {verb} {gate}."


def criteria_heading(result: Verdict) -> str:
    chosen = result.candidate is not None or len(result.candidates) == 1
    return f"Criteria for {'candidate' if chosen else 'the strongest candidate,'} {subject_name(result)}"


def criteria_rows(result: Verdict) -> list[list[str]]:
    return [
        [
            RULES[criterion.name].title,
            "not tested" if criterion.value is None else number_against_limit(criterion.value, criterion.limit),
            f"{RULES[criterion.name].direction} {_limit_text(criterion)}",
            "met" if criterion.passed else "NOT MET",
        ]
        for criterion in result.criteria
    ]


def _limit_text(criterion: Criterion) -> str:
    """A limit that the policy set is shown as it was typed, and the guard's own is rounded."""
    is_a_bar = criterion.name == "min_steered_t"
    return number_against_limit(criterion.limit, criterion.value) if is_a_bar else f"{criterion.limit:.15g}"


def criterion_sentence(criterion: Criterion) -> str:
    if criterion.value is None:
        return "It had too little of its own to be tested."
    share = number_against_limit(100 * criterion.value, 100 * criterion.limit)
    return RULES[criterion.name].sentence.format(
        value=number(criterion.value), share="over 99.9%" if criterion.value > 0.999 else f"{share}%"
    )


def trials(result: Verdict) -> str:
    deflated, clusters = result.deflated_sharpe, result.cluster_trials
    evaluated = int(result.evaluated.sum())
    parts = [counted(evaluated, "candidate") if clusters is None else counted(clusters.clusters, "cluster")]
    if clusters is not None and clusters.is_estimated:
        parts[0] += " estimated from a sample, and counted so as to err high"
    elif clusters is not None and clusters.clusters == 1:
        parts[0] += " counted as 2"
    extra = {"left out": len(result.candidates) - evaluated, "unseen": result.unseen_trials}
    parts += [f"{count:,} {kind}" for kind, count in extra.items() if count]
    heading = "Trials" if result.search.holdout is None else "On the shortlist"
    return (
        f"{heading}: {number(deflated.effective_trials)} effective ({', '.join(parts)}), {deflated.raw_trials:,} raw. "
        + hurdle_sentence(deflated)
        + _losers_sentence(result)
    )


def _losers_sentence(result: Verdict) -> str:
    if not (losers := result.proven_losers):
        return ""
    subject = "1 candidate is" if len(losers) == 1 else f"{len(losers):,} candidates are"
    return f" {subject} proven to lose, and so counted among the trials but left out of that spread: {listing(losers)}."


def ledger(result: Verdict) -> str:
    return ledger_sentences(result.ledger, subject_name(result))


def exposure(result: Verdict) -> str:
    name = subject_name(result)
    return " ".join(filter(None, (life_sentence(result, name), exposure_sentences(result, name))))


def overfitting(result: Verdict) -> list[str]:
    """PBO, and why any diagnostic is missing."""
    lines, missing = [], result.missing
    if (pbo := result.pbo) is not None:
        role = "reported, not enforced" if result.policy.max_pbo is None else "enforced"
        losses = f"The in-sample winner loses money out of sample in {pbo.probability_of_loss:.0%} of splits."
        lines.append(f"PBO: {number(pbo.pbo)} ({role}), ranking by {_ratio(result)}. {losses}")
        if result.passed and pbo.pbo > _NOTABLE_PBO:
            lines[-1] += (
                " A high PBO does not undo the pass. It says that the best of these candidates cannot be picked from "
                f"its past, not that none is good. {noise_sentence(pbo)}"
            )
    if len(result.ranking) == 1:
        lines.append("PBO and clustering were not computed: they need at least 2 candidates that vary.")
        missing = {name: reason for name, reason in missing.items() if name not in ("pbo", "cluster_trials")}
    return lines + [f"{_DIAGNOSTIC_TITLES[name]} was not computed. {reason}" for name, reason in missing.items()]


def strongest_rows(result: Verdict, count: int) -> list[list[str]]:
    """A header, then the strongest candidates, and the named one wherever it ranks."""
    policy, deflated, test = result.policy, result.deflated_sharpe, result.familywise_test
    columns: list[int] = result.ranking[:count].tolist()
    cells, holdout, reruns = sharpe_cells(deflated), result.search.holdout, result.search.reruns
    if holdout is not None:
        cells = {
            f"{ratio_name(result)} before": lambda at: number(
                float(holdout.sharpe_before[at]) * sharpe_units(result)[1]
            )
        } | cells
    if test is not None:
        cells["lower bound"] = lambda at: number(result.sharpe_lower_bound[at] * sharpe_units(result)[1])
    cells["DSR"] = lambda at: number_against_limit(float(deflated.dsr[at]), policy.min_dsr)
    if test is not None:
        cells["family-wise p"] = lambda at: number_against_limit(float(test.p_value[at]), policy.max_familywise_p)
    cells |= exposure_cells(result)
    if reruns is not None:
        cells["rerun p"] = lambda at: number_against_limit(float(reruns.p_value[at]), policy.max_familywise_p)
    cells["MinTRL"] = lambda at: periods_text(result.min_track_record.min_track_record[at])
    cells["clears"] = lambda at: yes_or_no(result.clears[at])
    return candidate_rows(result, columns if result.subject in columns else [*columns, result.subject], cells)


def what_it_would_take(result: Verdict) -> str:
    """Empty after a pass."""
    if result.passed:
        return ""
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
    length = f"{periods_text(needed)} periods at this {_ratio(result)} (it has {periods:,})"
    height = f"{'an' if units == 'annual' else 'a'} {units} {_ratio(result)} of {number(sharpe * scale)}"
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
    ways = ways or f"both more periods and a higher {_ratio(result)}"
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


def verdict_text(result: Verdict) -> str:
    shown = min(SHOWN, len(result.ranking))
    heading = "Candidates:" if shown == len(result.candidates) else f"The strongest {shown}:"
    sections = [
        [f"{'PASS' if result.passed else 'FAIL'}: {finding(result)}", *wrapped(basis(result))],
        [f"{criteria_heading(result)}:", *grid(criteria_rows(result), (0, 2, 3))],
        wrapped(expectation(result)),
        [ideas, *grid(cluster_rows(result, SHOWN))] if (ideas := clusters_heading(result, SHOWN)) else [],
        wrapped(exposure(result)),
        wrapped(ledger(result)) + wrapped(search_sentences(result)),
        [line for sentence in (trials(result), *overfitting(result)) for line in wrapped(sentence)],
        [heading, *grid(strongest_rows(result, SHOWN))],
        wrapped(what_it_would_take(result)) + [line for way in ways_on(result) for line in wrapped(way, "  - ")],
    ]
    return page(sections, result.notes)
