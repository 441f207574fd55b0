"""The changes of method between releases, by which `verify` tells them from tampering. No old method is kept."""

from collections.abc import Callable
from typing import NamedTuple

from .._verdict.verdict import Verdict


class MethodChange(NamedTuple):
    """What a release does differently, the fields that this can alter, and whether it touches a recomputed verdict."""

    description: str
    fields: tuple[str, ...]
    touches: Callable[[Verdict], bool]


# Oldest first. A record's `method_revision` is one more than the number of these that its release had.
CHANGES = [
    MethodChange(
        "Since 0.2.0 the gate holds a steered search to a higher bar, and these trials show signs of steering.",
        ("passed", "clears", "criteria", "subject", "ranking"),
        lambda verdict: verdict.search.guard is not None and bool(verdict.search.guard.held),
    ),
]
