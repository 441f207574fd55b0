"""What a verdict says of the search, in words."""

import math

import numpy as np

from .._base.names import counted, label, listing
from .._base.text import number
from .._statistics.result import length_text, sharpe_units
from .search import Guard, Holdout, Reruns
from .verdict import Verdict

WAYS_ON = (
    "Judge the winner on rows that the search never saw: wait for new ones, or search afresh on earlier rows alone. "
    "Then give the last row that it saw as searched_until= (--searched-until).",
    "Or run the whole search again on null prices, with gate_search.",
    'Or, only if every trial really was settled before any result was seen, say so with search="fixed" (--search '
    "fixed).",
)


def search_sentences(result: Verdict) -> str:
    search = result.search
    if search.holdout is not None:
        return _holdout(result, search.holdout)
    if search.reruns is not None:
        return _reruns(result, search.reruns)
    if search.declared == "fixed":
        return "Search: declared fixed, so every trial is taken to have been settled before any result was seen."
    if search.guard is not None:
        return _guard(result, search.guard)
    if search.declared == "steered":
        return "Search: declared steered. No candidate met the other criteria, so none was held to the bar for that."
    if result.clears.any():
        return "Search: not examined. The release that gave this verdict took every trial as fixed beforehand."
    return "Search: not examined for steering, since no candidate met the other criteria."


def ways_on(result: Verdict) -> tuple[str, ...]:
    """What to do when only the bar for a steered search stands in the way."""
    guard = result.search.guard
    if result.passed or guard is None or result.subject not in guard.held:
        return ()
    return WAYS_ON


def _guard(result: Verdict, guard: Guard) -> str:
    def name(column: int) -> str:
        return label(result.candidates[column])

    signs = ["It was declared so."] if result.search.declared == "steered" else []
    if guard.following_from is not None:
        signs.append(
            f"From candidate {name(guard.following_from)} on, trials stay near the earlier ones that did well."
        )
    if guard.probing_from is not None:
        signs.append(
            f"From candidate {name(guard.probing_from)} on, trials differ by a hair, as a gradient's probes do."
        )
    if guard.blends:
        verb = "is a blend" if len(guard.blends) == 1 else "are blends"
        signs.append(
            f"Of the candidates, {listing([result.candidates[at] for at in guard.blends])} {verb} of weaker ones."
        )
    if not signs and not result.search.is_order_known:
        return (
            "Search: taken as fixed. File names do not show the order of the trials, so the gate could not look for "
            'trials that follow earlier results. If results chose them, give search="steered" (--search steered) or '
            "use a holdout."
        )
    if not signs:
        return "Search: taken as fixed. With the columns in the order tried, no trial shows that results chose it."
    if not guard.held:
        return f"Search: steered. {' '.join(signs)} Every candidate that clears came before that."
    held = f"So {counted(len(guard.held), 'candidate')} had to reach a t-statistic that luck cannot give such a search."
    return f"Search: steered. {' '.join(signs)} {held}"


def _holdout(result: Verdict, holdout: Holdout) -> str:
    until = holdout.searched_until
    place = f"row {until}" if isinstance(until, int) else label(until.removesuffix("T00:00:00"))
    if isinstance(holdout.shortlist, tuple):
        chosen = f"the {len(holdout.columns):,} named"
    elif len(holdout.columns) == 1:
        chosen = "the best there" if holdout.shortlist == 1 else "the best there, as all form one cluster,"
    else:
        chosen = f"the best there in each of {len(holdout.columns):,} clusters"
    return (
        f"Search: held out. It saw {length_text(result, holdout.searched_rows)}, up to {place}. Of its "
        f"{counted(holdout.trials, 'trial')}, only {chosen} {'is' if len(holdout.columns) == 1 else 'are'} judged, on "
        f"the later {length_text(result, result.observations)}. That holds for any search, if they are looked at once."
    )


def _reruns(result: Verdict, reruns: Reruns) -> str:
    (units, scale), winners = sharpe_units(result), reruns.null_winners
    sharpe, finite = result.deflated_sharpe.sharpe[result.subject], winners[np.isfinite(winners)]
    sentences = [
        f"Search: run again {counted(len(winners), 'time')} on null prices, which have no direction to predict."
    ]
    if len(winners) < reruns.requested:
        sentences.append(f"The other {reruns.requested - len(winners):,} reruns could not have given a pass.")
    typical = float(np.median(finite)) if finite.size else math.nan
    sentences.append(
        f"Its winner there had a median {units} Sharpe ratio of {number(typical * scale)}, and reached this "
        f"candidate's {number(sharpe * scale)} in {np.count_nonzero(winners >= sharpe):,} of them."
    )
    if reruns.errors:
        failed = listing([f"rerun {rerun} ({kind})" for rerun, kind in reruns.errors])
        sentences.append(f"An error counts against the search, and there was one in {failed}.")
    if reruns.first_error is not None:
        sentences.append(f"The first said: {reruns.first_error}")
    return " ".join(sentences)
