"""The one exception that bad evidence or a bad argument raises, and its codes."""

from collections.abc import Hashable
from enum import StrEnum, auto

from .exports import public


@public
class ErrorCode(StrEnum):
    """Every kind of refusal. A code equals its own text, such as "gap", and keeps it from release to release."""

    AMBIGUOUS_DATES = auto()
    AMBIGUOUS_HEADER = auto()
    AMBIGUOUS_NUMBERS = auto()
    AMBIGUOUS_SHEET = auto()
    ANNUAL_RATE = auto()
    BAD_DATE = auto()
    BAD_METRIC = auto()
    BAD_SHAPE = auto()
    BAD_TRADES = auto()
    CANDIDATE_LEFT_OUT = auto()
    CARRIED_FORWARD = auto()
    CASH_LIKE = auto()
    CHANGED_DATA = auto()
    COLLINEAR_FACTORS = auto()
    CONSTANT_CANDIDATE = auto()
    DAMAGED_LEDGER = auto()
    EMPTY_CANDIDATE = auto()
    EMPTY_FILE = auto()
    ENDS_EARLY = auto()
    FLAT_HALF = auto()
    FOLLOWS_BENCHMARK = auto()
    GAP = auto()
    HOLDOUT_SPENT = auto()
    IMPOSSIBLE_KURTOSIS = auto()
    INFINITE = auto()
    INTERRUPTED = auto()
    INVALID_PARAMETER = auto()
    LIMIT_EXCEEDED = auto()
    LONG_WARM_UP = auto()
    MASKED = auto()
    MISALIGNED = auto()
    MISSING_BASELINE = auto()
    MISSING_DATE = auto()
    MISSING_NAME = auto()
    MIXED_TIME_ZONES = auto()
    NEWER_FORMAT = auto()
    NO_CANDIDATES = auto()
    NO_VALUES = auto()
    NO_VARIATION = auto()
    NOT_COMPUTED = auto()
    NOT_EQUITY = auto()
    NOT_KEPT = auto()
    NOT_NUMERIC = auto()
    NOT_PERIODS = auto()
    NOT_PRICES = auto()
    NOT_RETURNS = auto()
    ONE_CLUSTER = auto()
    OUT_OF_MEMORY = auto()
    OUT_OF_RANGE = auto()
    RAGGED_ROWS = auto()
    RAGGED_START = auto()
    REPEATED_DATES = auto()
    REPEATED_NAMES = auto()
    REPEATED_ROWS = auto()
    SEARCH_FAILED = auto()
    SEVERAL_DATE_COLUMNS = auto()
    TOO_DEPENDENT = auto()
    TOO_FEW_ACTIVE_PERIODS = auto()
    TOO_FEW_CANDIDATES = auto()
    TOO_FEW_RESAMPLES = auto()
    TOO_FEW_ROWS = auto()
    TOO_MANY_CELLS = auto()
    TOO_MANY_FACTORS = auto()
    TRANSPOSED = auto()
    UNCLEAR_COLUMNS = auto()
    UNEQUAL_LIVES = auto()
    UNEVEN_BLOCKS = auto()
    UNEXPECTED_ERROR = auto()
    UNITS_MISMATCH = auto()
    UNKNOWN_CANDIDATE = auto()
    UNKNOWN_COLUMN = auto()
    UNKNOWN_POLICY_KEY = auto()
    UNNAMED_COLUMN = auto()
    UNREADABLE_FILE = auto()
    UNREADABLE_LEDGER = auto()
    UNREADABLE_POLICY = auto()
    UNREADABLE_RECORD = auto()
    UNSUPPORTED_INPUT = auto()
    UNSUPPORTED_PROCESSOR = auto()
    UNWRITABLE_RECORD = auto()
    WORKER_FAILED = auto()
    ZERO_STANDARD_ERROR = auto()


@public
class EvidenceError(ValueError):
    """The evidence, or an argument, cannot support an answer. The message names the cause and the remedy.

    Attributes:
        code: The kind of fault, for programs to branch on.
        candidate: The name of the candidate at fault, if there is one.
        row: The row at fault, counted from 0 in the input, if there is one.
    """

    def __init__(
        self, code: ErrorCode, message: str, candidate: Hashable | None = None, row: int | None = None
    ) -> None:
        super().__init__(code, message, candidate, row)
        self.code = code
        self.candidate = candidate
        self.row = row

    def __str__(self) -> str:
        return str(self.args[1])

    def reworded(self, before: str = "", after: str = "") -> EvidenceError:
        """The same fault, with more said round its message."""
        return EvidenceError(self.code, " ".join(filter(None, (before, str(self), after))), self.candidate, self.row)
