"""The changes of method between releases, by which `verify` tells them from tampering. No old method is kept."""

from collections.abc import Callable
from typing import NamedTuple

from .._verdict.verdict import Verdict

_OUTCOME = ("passed", "clears", "criteria", "subject", "ranking")
_MOST_CLUSTERED_EXACTLY = 10_000
_DIAGNOSTICS = ("deflated_sharpe", "min_track_record", "cluster_trials", "pbo", "familywise_test", "search")


class MethodChange(NamedTuple):
    """What a release does differently, the fields that this can alter, and whether it touches a recomputed verdict.

    `refusals` are the codes with which it may now refuse what it used to judge.
    """

    description: str
    fields: tuple[str, ...]
    touches: Callable[[Verdict], bool]
    refusals: tuple[str, ...] = ()


# Oldest first. A record's `method_revision` is one more than the number of these that its release had.
CHANGES = [
    MethodChange(
        "Since 0.2.0 the gate holds a steered search to a higher bar, and these trials show signs of steering.",
        _OUTCOME,
        lambda verdict: verdict.search.guard is not None and bool(verdict.search.guard.held),
    ),
    MethodChange(
        "Since 0.2.0 a baseline with dates between the rows is compounded over each period, and the gate refuses a "
        "winner that is not a strategy's own returns.",
        (*_OUTCOME, "active_periods", "evaluated", *_DIAGNOSTICS),
        lambda verdict: verdict._panel is not None and bool(verdict._panel._contents.baselines.uncompounded),
        ("carried_forward", "cash_like", "follows_benchmark", "not_equity", "not_returns", "repeated_rows"),
    ),
    MethodChange(
        "Since 0.2.0 a candidate must have alpha as well as beat its benchmark.",
        (*_OUTCOME, "search", "annual_risk_free"),
        lambda verdict: verdict.alpha_p is not None,
        ("too_dependent", "too_few_active_periods", "too_few_rows"),
    ),
    MethodChange(
        "Since 0.2.0 candidates that are proven to lose are left out of the variance that DSR deflates by.",
        (*_OUTCOME, "search", "deflated_sharpe"),
        lambda verdict: bool(verdict.proven_losers),
    ),
    MethodChange(
        "Since 0.2.0 the bootstrap does not pay a losing candidate in the stretches in which it was quiet, and takes "
        "more resamples when a verdict is within resampling error of its limit.",
        (*_OUTCOME, "search", "familywise_test"),
        lambda verdict: verdict._is_resampled_anew,
    ),
    MethodChange(
        "Since 0.2.0 the gate estimates the effective trials of more than 10,000 candidates.",
        (*_OUTCOME, "search", "deflated_sharpe", "cluster_trials"),
        lambda verdict: int(verdict.evaluated.sum()) > _MOST_CLUSTERED_EXACTLY,
    ),
]
# The last revision that took only the value on each row's own date.
UNCOMPOUNDED_REVISION = 2
