"""Format 2, which this release writes."""

from typing import Annotated, Literal

from msgspec import Meta

from . import format_1
from .format_1 import Count, Digest, Name, Numbers, Stored, Unbounded


class Criterion(Stored):
    name: str
    value: float | None
    limit: Unbounded
    passed: bool


class Evidence(format_1.Evidence):
    each_candidate: Annotated[list[Digest], Meta(min_length=1)]


class Guard(Stored):
    following_from: Count | None
    probing_from: Count | None
    blends: list[Count]
    held: list[Count]
    t_statistic: Numbers
    bar: Numbers


class Holdout(Stored):
    searched_until: str | int
    shortlist: Count | list[Name]
    searched_rows: Count
    trials: Count
    columns: list[Count]
    sharpe_before: Numbers
    sharpe_after: Numbers


class Reruns(Stored):
    requested: Count
    null_winners: Numbers
    errors: list[tuple[Count, str]]
    p_value: Numbers
    prices_digest: Digest


class Search(Stored):
    treated_as: Literal["unexamined", "fixed", "steered", "holdout", "rerun"]
    declared: Literal["fixed", "steered"] | None
    guard: Guard | None
    holdout: Holdout | None
    reruns: Reruns | None


class Record(format_1.Record):
    """A gate's verdict. Keys are the Python field names, and arrays hold a value for each candidate in input order."""

    format_version: Literal[2]
    criteria: list[Criterion]  # type: ignore[assignment]
    evidence: Evidence
    search: Search
    method_revision: Annotated[int, Meta(ge=2)]
