"""The gate's verdict and its reasons, in words."""

from collections.abc import Sequence
from itertools import combinations

from .._base.names import counted, label, listing
from .._base.text import number, number_against_limit, shortened, yes_or_no
from .._statistics.dsr import hurdle_sentence
from .._statistics.estimates import sharpe_cells
from .._statistics.pbo import noise_sentence
from .._statistics.result import (
    basis_sentence,
    candidate_rows,
    length_figure,
    length_unit,
    ratio_name,
    sharpe_units,
    yearly_rate,
)
from .criteria import RULES, Criterion
from .exposure_wording import exposure_cells, exposure_sentences, life_sentence
from .ledger_mark import ledger_sentences
from .search_wording import search_sentences
from .verdict import Verdict

# From here a reader would wonder how the sweep can pass.
_NOTABLE_PBO = 0.25
_DIAGNOSTIC_TITLES = {"pbo": "PBO", "cluster_trials": "Clustering", "familywise_test": "The family-wise test"}


def ratio(result: Verdict) -> str:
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


def meaning(result: Verdict) -> str:
    if result.passed:
        return "Luck is an unlikely explanation, even allowing for the number of candidates that were tried."
    return "The evidence does not meet the policy. There may be skill, but this sweep has not shown it."


def criteria_heading(result: Verdict) -> str:
    chosen = result.candidate is not None or len(result.candidates) == 1
    missed, count = sum(not it for it in result.criteria), len(result.criteria)
    outcome = (
        f"misses {missed} of {count} criteria"
        if missed and count > 1
        else "misses the one criterion"
        if missed
        else "meets every criterion"
    )
    return (
        f"candidate {subject_name(result)} {outcome}"
        if chosen
        else f"the strongest candidate, {subject_name(result)}, {outcome}"
    )


def criterion_figures(criterion: Criterion) -> str:
    rule = RULES[criterion.name]
    value = "not tested" if criterion.value is None else number_against_limit(criterion.value, criterion.limit)
    return f"{rule.title} {value}, which must be {rule.direction} {_limit_text(criterion)}"


def _limit_text(criterion: Criterion) -> str:
    """A limit that the policy set is shown as it was typed, and the guard's own is rounded."""
    is_a_bar = criterion.name == "min_steered_t"
    return number_against_limit(criterion.limit, criterion.value) if is_a_bar else f"{criterion.limit:.15g}"


def criterion_sentence(criterion: Criterion) -> str:
    if criterion.value is None:
        return "It had too little of its own to be tested."
    share = number_against_limit(100 * criterion.value, 100 * criterion.limit)
    return RULES[criterion.name].sentence.format(share="over 99.9%" if criterion.value > 0.999 else f"{share}%")


def findings(result: Verdict) -> list[str]:
    """What else went into the verdict."""
    return list(
        filter(None, [exposure(result), ledger(result), search_sentences(result), trials(result), *overfitting(result)])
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
        + "Candidates that move together are one cluster, and count as one trial. " * (evaluated > 1)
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
        lines.append(
            f"Overfitting (PBO): {number(pbo.pbo)} ({role}). That is how often the best candidate on half of the "
            f"history, ranking by {ratio(result)}, fell to the bottom half on the rest. It lost money there "
            f"{pbo.probability_of_loss:.0%} of the time."
        )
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
    cells[f"{length_unit(result)} needed"] = lambda at: length_figure(
        result, result.min_track_record.min_track_record[at]
    )
    cells["clears"] = lambda at: yes_or_no(result.clears[at])
    return candidate_rows(result, columns if result.subject in columns else [*columns, result.subject], cells)


def order_sentence(result: Verdict, count: int) -> str:
    """Why the strongest `count` are not in the order of their p-values, where they are not."""
    if result.familywise_test is None:
        return ""
    p_values, columns = result.familywise_test.p_value, result.ranking[:count].tolist()
    for above, below in combinations(columns, 2):
        if p_values[above] > p_values[below]:
            first, second = (shortened(label(result.candidates[at]), 80) for at in (above, below))
            by_dsr = result.deflated_sharpe.p_value[above] <= result.deflated_sharpe.p_value[below]
            reason = "its DSR is higher" if by_dsr else "it meets more of the criteria"
            return f"Candidate {first} stands above {second}, whose family-wise p is smaller, because {reason}."
    return ""


def column_meanings(result: Verdict, titles: Sequence[str]) -> list[str]:
    """For those columns of the table that the criteria do not explain."""
    what = f"{sharpe_units(result)[0]} {ratio(result)}"
    meanings = {
        f"{ratio_name(result)} before": f"the {what} on the searched rows. Every other column is of the later rows.",
        length_unit(result): "the length of its own life, over which it is judged.",
        "error": "the standard error used: plain (iid), allowing for serial correlation (hac), or from paths.",
        "lower bound": f"the least {what} that the evidence supports, after allowing for selection.",
        "beta": "its fitted exposure.",
        "alpha p": "the family-wise p-value of its return net of that exposure.",
        "rerun p": "how often the same search did as well on null prices.",
        f"{length_unit(result)} needed": f"to show a positive {ratio(result)}, had it been the only trial (MinTRL).",
    }
    return [f"{title[0].upper()}{title[1:]}: {text}" for title, text in meanings.items() if title in titles]
