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
CHANGES: list[MethodChange] = []
