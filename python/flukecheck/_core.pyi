from collections.abc import Callable, Hashable, Sequence
from typing import Literal, Never, Protocol, Self, final

import numpy as np
from numpy.typing import NDArray

_Floats = NDArray[np.float64]
_Flags = NDArray[np.bool_]
_Integers = NDArray[np.int64]
_PathSharpes = Sequence[tuple[int, Sequence[float]]]

VERSION: str
ERROR_CODES: list[str]
MIN_TESTED_PERIODS: int

def connect(
    refusal: Callable[[str, str, int | None, Sequence[Hashable] | None], Exception],
    report: Callable[[str, float], None],
) -> None: ...
def default_threads() -> int: ...
def digest_of_bytes(data: bytes) -> str: ...
def starts_with_nan(values: _Floats) -> bool: ...
def formula_of_arrays(formula: str, operands: Sequence[_Floats], answers: _Floats) -> None: ...
def formula_of_numbers(formula: str, operands: tuple[object, ...]) -> float | None: ...

@final
class Moments:
    finite: _Flags
    constant: _Flags
    evaluated: _Flags
    minimum: _Floats
    maximum: _Floats
    mean: _Floats
    standard_deviation: _Floats
    sharpe: _Floats
    autocorrelation: _Floats
    active_periods: _Integers
    losing_periods: _Integers
    first_row: _Integers
    periods: _Integers
    def extremes(self) -> tuple[float, float, float] | None: ...
    def lowest(self) -> float: ...
    def fingerprint(self) -> int: ...
    def duplicates(self) -> list[list[int]]: ...

@final
class Scan:
    raw: Moments
    excess: Moments
    net: Moments
    def __new__(
        cls,
        values: _Floats,
        baseline: _Floats | None,
        threads: int | None,
        factors: _Floats | None = None,
        ragged: bool = False,
    ) -> Self: ...

def rows_to_fit(factors: int) -> int: ...
def check_factors(factors: _Floats, names: Sequence[Hashable]) -> None: ...

@final
class Evidence:
    scan: Scan
    threads: int | None
    def __new__(
        cls,
        scan: Scan,
        candidates: Sequence[Hashable],
        periods_per_year: float | None,
        strict: bool,
        threads: int | None,
    ) -> Self: ...
    def candidate_digests(self) -> bytes: ...
    def scrutinise(
        self,
        *,
        contenders: _Flags,
        subject: int | None,
        critical_t: float | None,
        min_active_periods: int,
        is_from_equity: bool,
        has_benchmark: bool,
        risk_free: _Floats | None,
    ) -> None: ...
    def net_returns(self, columns: Sequence[int]) -> _Floats: ...
    def format_1_digest(self) -> str: ...

@final
class Estimates:
    sharpe: _Floats
    annual_sharpe: _Floats
    annual_sharpe_lo: _Floats
    skewness: _Floats
    raw_kurtosis: _Floats
    autocorrelation: _Floats
    standard_error: _Floats
    error_source: NDArray[np.uint8]

@final
class DeflatedSharpe:
    dsr: _Floats
    p_value: _Floats
    significant: _Flags
    dsr_all_trials: _Floats
    observations_needed: _Floats
    sharpe_needed: _Floats
    max_trials: _Floats
    effective_trials: float
    raw_trials: int
    sharpe_variance: float
    expected_max_sharpe: float
    confidence: float

def deflated_sharpe(
    evidence: Evidence,
    effective_trials: float | None,
    distance_threshold: float,
    confidence: float,
    error_model: str,
    path_sharpes: _PathSharpes,
) -> tuple[DeflatedSharpe, Estimates]: ...

@final
class TrackRecord:
    psr: _Floats
    min_track_record: _Floats
    extra_observations: _Floats
    significant: _Flags
    reference_sharpe: float
    confidence: float

def min_track_record(
    evidence: Evidence, reference_sharpe: float, confidence: float, error_model: str
) -> tuple[TrackRecord, Estimates]: ...

@final
class Clusters:
    labels: _Integers
    clusters: int
    effective_trials: int
    is_estimated: bool
    raw_trials: int

def cluster_trials(evidence: Evidence, distance_threshold: float) -> Clusters: ...
def correlations(evidence: Evidence, columns: Sequence[int]) -> _Floats: ...

@final
class Overfitting:
    winner: _Integers
    in_sample: _Floats
    out_of_sample: _Floats
    oos_rank: _Floats
    pbo: float
    probability_of_loss: float
    degradation_slope: float | None
    blocks: int
    threshold: float
    flat_columns: list[int]

def pbo(
    evidence: Evidence, blocks: int, metric: str | Callable[[list[tuple[int, int]]], _Floats], threshold: float
) -> Overfitting: ...
def in_sample_blocks(blocks: int) -> NDArray[np.int8]: ...
def logits(ranks: _Floats, candidates: int) -> _Floats: ...

@final
class Familywise:
    t_statistic: _Floats
    allowance: _Floats
    p_value: _Floats
    significant: _Flags
    sharpe_lower_bound: _Floats
    luck_quantiles: _Floats
    critical_t: float
    block_length: int
    resamples: int
    seed: int
    confidence: float

def familywise_test(
    evidence: Evidence, confidence: float, resamples: int, seed: int, block_length: int | None
) -> Familywise: ...

@final
class Pick:
    column: int
    sharpe: float
    expected_sharpe: float

def expected_sharpe(evidence: Evidence, seed: int, block_length: int | None) -> Pick: ...

@final
class Comparison:
    difference: float
    standard_error: float
    interval: tuple[float, float]
    p_value: float
    significant: bool
    block_length: int

def compare(
    evidence: Evidence, confidence: float, resamples: int, seed: int, block_length: int | None
) -> Comparison: ...

@final
class ConfidenceSet:
    p_value: _Floats
    included: _Flags
    block_length: int

def confidence_set(
    evidence: Evidence, confidence: float, resamples: int, seed: int, block_length: int | None
) -> ConfidenceSet: ...

@final
class Haircuts:
    sharpe: _Floats
    p_value: _Floats
    adjusted_p_value: _Floats
    haircut_sharpe: _Floats
    haircut: _Floats
    raw_trials: int

def haircut_sharpe(evidence: Evidence, method: str, unseen_trials: int) -> Haircuts: ...

@final
class Policy:
    level: float
    def __new__(
        cls,
        *,
        min_dsr: float | None,
        max_familywise_p: float | None,
        min_active_periods: int | None,
        max_pbo: float | None,
        min_annual_sharpe: float | None,
        error_model: str,
        distance_threshold: float,
        blocks: int,
        resamples: int,
        seed: int,
        block_length: int | None,
        **unknown: Never,
    ) -> Self: ...

@final
class Rule:
    key: str
    direction: str
    title: str
    sentence: str
    def is_met(self, value: float | None, limit: float) -> bool: ...

def rules() -> list[Rule]: ...

@final
class Steering:
    following_from: int | None
    probing_from: int | None
    blends: list[int]
    held: list[int]
    t_statistic: _Floats
    bar: _Floats

def shortlist(evidence: Evidence, policy: Policy, count: int) -> list[int]: ...
def fit_volatility(returns: _Floats) -> tuple[float, float, float]: ...
def shuffled_bars(count: int, seed: int, rerun: int) -> NDArray[np.uintp]: ...
def null_returns(
    assets: list[tuple[_Floats, tuple[float, float, float]]], bars: NDArray[np.uintp]
) -> list[tuple[_Floats, _Floats]]: ...
def most_as_good(reruns: int, policy: Policy) -> int: ...
def rerun_p_values(sharpes: _Floats, null_winners: Sequence[float]) -> _Floats: ...

class _Market(Protocol):
    @property
    def benchmark(self) -> _Floats | None: ...
    @property
    def risk_free(self) -> _Floats | None: ...
    @property
    def ordinary_interest(self) -> float | None: ...

@final
class Alpha:
    alpha: _Floats
    betas: _Floats

@final
class Verdict:
    passed: bool
    clears: _Flags
    contenders: _Flags
    subject: int
    criteria: list[tuple[str, float | None, float, bool]]
    ranking: _Integers
    active_periods: _Integers
    estimates: Estimates
    deflated_sharpe: DeflatedSharpe
    min_track_record: TrackRecord
    cluster_trials: Clusters | None
    pbo: Overfitting | None
    familywise_test: Familywise | None
    sharpe_lower_bound: _Floats
    expected_sharpe: Pick | None
    expected_sharpe_withheld: Literal["steered", "unseen_trials", "untested"] | None
    steering: Steering | None
    alpha: Alpha | None
    alpha_p: _Floats | None
    alpha_p_after_interest: _Floats | None
    proven_losers: list[int]
    variance_by_luck: float
    is_resampled_anew: bool
    missing: list[tuple[str, str]]

def gate(
    evidence: Evidence,
    policy: Policy,
    candidate: int | None,
    unseen_trials: int,
    path_sharpes: _PathSharpes,
    search: bool | Sequence[float] | None,
    market: _Market,
) -> Verdict: ...
