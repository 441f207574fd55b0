"""The results of the diagnostics. Arrays hold a value for each candidate, in input order.

Sharpe ratios are per period unless their name says annual. A candidate that was left out has `evaluated` false, NaN
for each number and false for each flag.
"""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, fields

from .._policy import ErrorModel
from .._text import diagnostics as describe
from .cases import Cases
from .table import Columns, Flags, Floats, Integers, Table, Words

# Field metadata: an array that is no column of the candidates' table, and a field that JSON leaves out.
NOT_A_COLUMN = {"column": False}
NOT_STORED = {"stored": False}


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Result(Table):
    """What every result says about its evidence.

    Attributes:
        candidates: The candidates' names.
        evaluated: False for a candidate that was left out, being constant or empty.
        observations: The number of periods, T.
        periods_per_year: As given or inferred, or `None`. It affects only the annual figures.
        measured_against: "zero", "risk_free" or "benchmark".
        notes: Every adjustment that was made to the data or the method.
    """

    candidates: tuple[Hashable, ...]
    evaluated: Flags
    observations: int
    periods_per_year: float | None
    measured_against: str
    notes: tuple[str, ...]

    def __bool__(self) -> bool:
        raise TypeError("A diagnostic is not a verdict. Look at its fields, or use gate().")

    def _index(self) -> tuple[str, Sequence[Hashable] | None]:
        return "candidate", self.candidates

    def _columns(self) -> Columns:
        arrays = (it for it in fields(self) if it.type in (Floats, Flags, Integers, Words))
        return {it.name: getattr(self, it.name) for it in arrays if it.metadata.get("column", True)}


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class EstimatedResult(Result):
    """Each candidate's Sharpe ratio and its standard error.

    Attributes:
        raw_kurtosis: 3 for a normal distribution.
        autocorrelation: At lag 1.
        error_source: The standard error that was the largest, and so was used: "iid", "hac" or "paths".
        annual_sharpe: sharpe · √periods_per_year, or NaN when that is unknown.
        annual_sharpe_lo: The same by Lo's factor, for AR(1) returns with this autocorrelation.
    """

    sharpe: Floats
    annual_sharpe: Floats
    annual_sharpe_lo: Floats
    skewness: Floats
    raw_kurtosis: Floats
    autocorrelation: Floats
    standard_error: Floats
    error_source: Words
    error_model: ErrorModel
    confidence: float


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class DeflatedSharpeResult(EstimatedResult):
    """The deflated Sharpe ratio of each candidate.

    Attributes:
        p_value: 1 − DSR, accurate however small.
        dsr_all_trials: DSR with every raw trial counted as independent.
        observations_needed: The periods at which DSR would reach the confidence, with all else as it is.
        sharpe_needed: The Sharpe ratio at which it would.
        max_trials: The most effective trials at which it would; 0 when one is too many.
        expected_max_sharpe: The hurdle: the best Sharpe ratio that luck is expected to give.
        distance_threshold: `None` when the trials were declared and not clustered.
    """

    dsr: Floats
    p_value: Floats
    significant: Flags
    dsr_all_trials: Floats
    observations_needed: Floats
    sharpe_needed: Floats
    max_trials: Floats
    effective_trials: float
    raw_trials: int
    sharpe_variance: float
    expected_max_sharpe: float
    distance_threshold: float | None

    def __str__(self) -> str:
        return describe.deflated_sharpe(self)


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class MinTrackRecordResult(EstimatedResult):
    """The probabilistic Sharpe ratio and minimum track record length of each candidate, taken alone.

    Attributes:
        min_track_record: In observations; infinite when the Sharpe ratio is not above the reference.
        extra_observations: How many more whole periods that is than there are.
    """

    psr: Floats
    min_track_record: Floats
    extra_observations: Floats
    significant: Flags
    reference_sharpe: float

    def __str__(self) -> str:
        return describe.min_track_record(self)


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class ClusterResult(Result):
    """The clusters of correlated candidates.

    Attributes:
        labels: From 0, by first appearance; −1 for a candidate that was left out.
        effective_trials: The clusters, and one for each candidate that was left out.
    """

    labels: Integers
    clusters: int
    effective_trials: int
    raw_trials: int
    distance_threshold: float

    def __str__(self) -> str:
        return describe.cluster_trials(self)


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class PboResult(Result):
    """The probability of backtest overfitting. Its table is `cases`.

    Attributes:
        pbo: The share of splits in which the winner's out-of-sample logit is at most the threshold.
        probability_of_loss: The share in which the winner loses money out of sample.
        degradation_slope: Of the winner's out-of-sample score on its in-sample one; `None` if that never varies.
        metric: "mean", "sharpe", or the name of the caller's function.
        cases: A row for each split, or `None` in a result from `gate_many` or a record.
    """

    pbo: float
    probability_of_loss: float
    degradation_slope: float | None
    blocks: int
    metric: str
    threshold: float
    cases: Cases | None = field(default=None, metadata=NOT_STORED)

    def _index(self) -> tuple[str, None]:
        return "split", None

    def _columns(self) -> Columns:
        return Cases.of(self)._columns()

    def __str__(self) -> str:
        return describe.pbo(self)


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class FamilywiseResult(Result):
    """Each candidate against the best that luck gives this sweep.

    Attributes:
        allowance: What the t-statistic is divided by before it is tested, for dependence beyond the blocks.
        p_value: Adjusted for all the candidates. In a gate it is NaN for one that is too inactive to be tested.
        sharpe_lower_bound: Holds at the confidence for all candidates at once, and so for whichever is chosen.
        critical_t: What the best candidate's t-statistic, over its allowance, must exceed.
        luck_quantiles: The 0.5%, 1%, … 99.5% points of the best t-statistic under luck.
    """

    t_statistic: Floats
    allowance: Floats
    p_value: Floats
    significant: Flags
    sharpe_lower_bound: Floats
    critical_t: float
    luck_quantiles: Floats = field(metadata=NOT_A_COLUMN)
    block_length: int
    resamples: int
    seed: int
    confidence: float

    def __str__(self) -> str:
        return describe.familywise_test(self)


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class HaircutResult(Result):
    """Each candidate's Sharpe ratio after an allowance for multiple tests.

    Attributes:
        p_value: Two-sided, for the candidate alone.
        haircut: The share of the Sharpe ratio that is cut away, from 0 to 1.
    """

    sharpe: Floats
    p_value: Floats
    adjusted_p_value: Floats
    haircut_sharpe: Floats
    haircut: Floats
    method: str
    raw_trials: int

    def __str__(self) -> str:
        return describe.haircut_sharpe(self)
