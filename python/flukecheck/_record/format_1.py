"""Format 1, as version 0.1.0 wrote it. Nothing here may change: later formats extend it."""

from typing import Annotated, Any, Literal

from msgspec import UNSET, Meta, Struct, UnsetType

Name = str | tuple[str, ...]
Count = Annotated[int, Meta(ge=0, le=2**63 - 1)]
Digest = Annotated[str, Meta(pattern="^[0-9a-f]{64}$")]
Unbounded = float | Literal["inf", "-inf"]
# null is a candidate that was not evaluated.
Numbers = list[Unbounded | None]
ErrorModel = Literal["iid", "robust"]


class Stored(Struct, kw_only=True, forbid_unknown_fields=True):
    pass


class Criterion(Stored):
    name: str
    value: float | None
    limit: float
    passed: bool


class Policy(Stored):
    min_dsr: float | None
    max_familywise_p: float | None
    min_active_periods: Count | None
    max_pbo: float | None
    error_model: ErrorModel
    distance_threshold: float
    blocks: Count
    resamples: Count
    seed: int
    block_length: Count | None


class Evidence(Stored):
    digest: Digest
    values: Digest
    candidates: Digest
    dates: Digest | None
    risk_free: Digest | None
    benchmark: Digest | None
    algorithm: Literal["blake3"]


class Paths(Stored):
    candidate: Name
    sharpes: tuple[float, ...]


class PanelOptions(Stored):
    """No option here can name a file. Those that say how a file is laid out are stored only if they were given."""

    start: str | int | None
    end: str | int | None
    periods_per_year: float | None
    strict: bool
    check_levels: bool
    risk_free: float | None
    equity: bool
    sheet: str | int | UnsetType = UNSET
    separator: str | UnsetType = UNSET
    decimal: str | UnsetType = UNSET
    day_first: bool | UnsetType = UNSET
    header_rows: int | UnsetType = UNSET
    date_column: Any = UNSET
    candidate_column: Any = UNSET
    value_column: Any = UNSET


class Estimates(Stored):
    sharpe: Numbers
    annual_sharpe: Numbers
    annual_sharpe_lo: Numbers
    skewness: Numbers
    raw_kurtosis: Numbers
    autocorrelation: Numbers
    standard_error: Numbers
    error_source: list[Literal["iid", "hac", "paths"] | None]
    error_model: ErrorModel
    confidence: float


class DeflatedSharpe(Estimates):
    dsr: Numbers
    p_value: Numbers
    significant: list[bool]
    dsr_all_trials: Numbers
    observations_needed: Numbers
    sharpe_needed: Numbers
    max_trials: Numbers
    effective_trials: float
    raw_trials: Count
    sharpe_variance: float
    expected_max_sharpe: float
    distance_threshold: float | None


class MinTrackRecord(Estimates):
    psr: Numbers
    min_track_record: Numbers
    extra_observations: Numbers
    significant: list[bool]
    reference_sharpe: float


class Clusters(Stored):
    labels: list[Annotated[int, Meta(ge=-1, le=2**31)]]
    clusters: Count
    effective_trials: Count
    raw_trials: Count
    distance_threshold: float


class Pbo(Stored):
    pbo: float
    probability_of_loss: float
    degradation_slope: float | None
    blocks: Count
    metric: Literal["sharpe"]
    threshold: float


class Familywise(Stored):
    t_statistic: Numbers
    allowance: Numbers
    p_value: Numbers
    significant: list[bool]
    sharpe_lower_bound: Numbers
    critical_t: Unbounded
    luck_quantiles: Annotated[list[float], Meta(min_length=1)]
    block_length: Count
    resamples: Count
    seed: int
    confidence: float


class Record(Stored):
    format_version: int
    package_version: str
    passed: bool
    criteria: list[Criterion]
    policy: Policy
    evidence: Evidence
    notes: tuple[str, ...]
    candidates: tuple[Name, ...]
    evaluated: list[bool]
    observations: Count
    periods_per_year: Annotated[float, Meta(gt=0)] | None
    measured_against: Literal["zero", "risk_free", "benchmark"]
    clears: list[bool]
    subject: Count
    ranking: list[Count]
    active_periods: list[Count]
    candidate: Name | None
    unseen_trials: Count
    path_sharpes: list[Paths]
    panel_options: PanelOptions
    missing: dict[str, str]
    deflated_sharpe: DeflatedSharpe
    min_track_record: MinTrackRecord
    cluster_trials: Clusters | None
    pbo: Pbo | None
    familywise_test: Familywise | None


def upgrade(record: dict[str, Any]) -> dict[str, Any]:
    """To format 2. What format 1 did not hold stays absent, so `verify` does not compare it."""
    return record | {"format_version": 2, "method_revision": 1}
