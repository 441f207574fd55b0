"""What a verdict says to expect, and which different ideas cleared."""

from .._base.names import counted, label
from .._base.text import number
from .._statistics.expected import expectation_sentence
from .._statistics.result import ratio_name, sharpe_units
from .verdict import Verdict

_WITHHELD = {
    "steered": "a steered search cannot itself show how much of its best is luck. A holdout or a rerun can.",
    "unseen_trials": "too many of the trials are not here to show how much of the best is luck. Put them in the panel.",
}


def expectation(result: Verdict) -> str:
    if (expected := result.expected_sharpe) is None:
        reason = _WITHHELD.get(result.expected_sharpe_withheld or "")
        return f"No figure is given: {reason}" if reason else ""
    sentences = [expectation_sentence(expected)]
    if result.search.treated_as == "unexamined" and len(result.candidates) > 1:
        sentences.append("If results steered the search, expect less.")
    bound = number(result.sharpe_lower_bound[expected.column] * sharpe_units(result)[1])
    sentences.append(f"Its lower bound, the least that the evidence supports, is {bound}.")
    if not result.clears[expected.column]:
        sentences.append("Such a guess is rough, and no reason to trade what failed.")
    return " ".join(sentences)


def clusters_heading(result: Verdict, most: int) -> str:
    """Empty unless several candidates clear."""
    clearing, count = int(result.clears.sum()), len(result.clearing_clusters)
    if clearing < 2 or not count:
        return ""
    heading = f"The {clearing:,} candidates that clear are {counted(count, 'cluster')} of correlated variations"
    return heading + (":" if count <= most else f". The strongest {most}:")


def cluster_rows(result: Verdict, most: int) -> list[list[str]]:
    units, scale = sharpe_units(result)
    rows = [
        [
            label(it.strongest),
            number(result.deflated_sharpe.sharpe[it.column] * scale),
            f"{it.size:,}",
            f"{it.trials:,}",
        ]
        for it in result.clearing_clusters[:most]
    ]
    return [["strongest member", f"{units} {ratio_name(result)}", "members that clear", "members tried"], *rows]
