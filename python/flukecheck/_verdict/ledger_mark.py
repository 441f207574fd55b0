"""What a verdict says of the ledger that it came from."""

import json
from dataclasses import dataclass

from .._base.exports import public
from .._base.names import counted, printable
from .._base.text import shortened

_MOST_PARAMETERS = 8
_MAX_PARAMETER_LETTERS = 60


@public
@dataclass(frozen=True, kw_only=True)
class LedgerMark:
    """The ledger as it stood at a verdict.

    Attributes:
        head: The digest that ends its chain, which covers every entry up to then.
        entries: How many entries that is.
        trials: How many trials it held, each repeat counted once.
        without_returns: The numbers of those that failed, gave no returns or were left out.
        earlier_holdouts: How many holdouts had been opened before this verdict.
        subject_params: The parameters of the verdict's own candidate, as JSON.
    """

    head: str
    entries: int
    trials: int
    without_returns: tuple[int, ...]
    earlier_holdouts: int
    subject_params: str


def params_words(params: str) -> str:
    each = [f"{name}={it:.6g}" if isinstance(it, float) else f"{name}={it}" for name, it in json.loads(params).items()]
    shown = ", ".join(shortened(printable(it), _MAX_PARAMETER_LETTERS) for it in each[:_MOST_PARAMETERS])
    return shown if len(each) <= _MOST_PARAMETERS else f"{shown} and {len(each) - _MOST_PARAMETERS:,} more"


def ledger_sentences(mark: LedgerMark | None, subject: str) -> str:
    if mark is None:
        return ""
    unseen = f", {len(mark.without_returns):,} of them with no returns here" * bool(mark.without_returns)
    earlier = {0: "No holdout was", 1: "1 holdout was"}.get(
        mark.earlier_holdouts, f"{mark.earlier_holdouts:,} holdouts were"
    )
    params = params_words(mark.subject_params)
    return (
        f"Ledger: {counted(mark.trials, 'trial')}{unseen}, up to the head {mark.head[:16]}. {earlier} opened before "
        "this verdict." + f" Trial {subject} has {params}." * bool(params)
    )
