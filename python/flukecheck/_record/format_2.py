"""Format 2, which this release writes."""

from typing import Annotated, Literal

from msgspec import UNSET, Meta, UnsetType

from . import format_1
from .format_1 import Count, Digest, Name, Numbers, Stored, Unbounded

# One past 2**53 - 1 is text, which no reader rounds.
Seed = int | Annotated[str, Meta(pattern="^[0-9]{16,20}$")]


class Criterion(Stored):
    name: str
    value: Unbounded | None
    limit: Unbounded
    passed: bool


class Evidence(format_1.Evidence):
    each_candidate: Annotated[list[Digest], Meta(min_length=1)]
    factors: Digest | None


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
    is_order_known: bool


class Ledger(Stored):
    head: Digest
    entries: Annotated[int, Meta(ge=1)]
    trials: Count
    without_returns: list[Count]
    earlier_holdouts: Count
    subject_params: str


class ExpectedSharpe(Stored):
    column: Count
    sharpe: float
    expected_sharpe: float
    source: Literal["resamples", "holdout", "reruns"]


class Policy(format_1.Policy):
    seed: Seed  # type: ignore[assignment]
    min_annual_sharpe: float | None


class Clusters(format_1.Clusters):
    is_estimated: bool


class Familywise(format_1.Familywise):
    seed: Seed  # type: ignore[assignment]


class PanelOptions(format_1.PanelOptions):
    annual_risk_free: float | UnsetType = UNSET
    risk_free_column: Name | UnsetType = UNSET
    benchmark_column: Name | UnsetType = UNSET
    columns: list[Name] | UnsetType = UNSET
    exclude: list[Name] | UnsetType = UNSET
    ragged: bool | UnsetType = UNSET
    trades: bool | UnsetType = UNSET
    capital: float | UnsetType = UNSET
    point_value: float | UnsetType = UNSET


class Record(format_1.Record):
    """A gate's verdict. Keys are the Python field names, and arrays hold a value for each candidate in input order."""

    format_version: Literal[2]
    criteria: list[Criterion]  # type: ignore[assignment]
    evidence: Evidence
    policy: Policy
    panel_options: PanelOptions
    cluster_trials: Clusters | None
    familywise_test: Familywise | None
    search: Search
    method_revision: Annotated[int, Meta(ge=2)]
    annual_risk_free: float | None
    excluded: tuple[Name, ...]
    factors: tuple[Name, ...]
    alpha: Numbers | None
    betas: list[Numbers] | None
    alpha_p: Numbers | None
    alpha_p_after_interest: Numbers | None
    ordinary_interest: float | None
    first_rows: list[Count] | None
    lives: list[Count] | None
    proven_losers: tuple[Name, ...]
    variance_by_luck: Annotated[float, Meta(gt=0)] | None
    ledger: Ledger | None
    sharpe_lower_bound: Numbers
    expected_sharpe: ExpectedSharpe | None
    expected_sharpe_withheld: Literal["steered", "unseen_trials", "untested"] | None
