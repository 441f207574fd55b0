"""Combinatorial purged cross-validation (López de Prado 2018, chapters 7 and 12)."""

import math
from collections.abc import Iterable, Iterator
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._base.arguments import as_count, as_floats, invalid
from ._base.arrays import Floats, Positions
from ._base.errors import ErrorCode, EvidenceError
from ._base.exports import public
from ._panel.panel import Panel
from ._statistics.min_trl import min_track_record

_MAX_SPLITS = 100_000
# Choosing more folds than this gives too many splits from any number of them, and is slow to count.
_MAX_CHOSEN_FOLDS = 20


@public
class CombinatorialPurgedCV:
    """Splits rows that are in time order, and joins the test folds into whole paths. scikit-learn takes it as `cv=`.

    Each choice of `test_folds` of the `folds` contiguous folds is one split, in lexicographic order. The last fold
    takes the rows that are left over. Training rows whose labels could overlap a test label are purged.

    Args:
        folds: The number of folds.
        test_folds: How many of them each split tests on.
        gap: The rows that a label looks ahead. This many are purged on each side of a test fold.
        label_end: In place of `gap`, the time or row number at which each row's label is known.
        label_start: When each label starts. By default, the index of `label_end` if that is a pandas series of times,
            and otherwise the row number.
        embargo: Further rows dropped after the purge that follows a test fold.

    Examples:
        >>> import flukecheck as fc, numpy as np
        >>> returns = np.random.default_rng(0).normal(0, 0.01, (1260, 50))
        >>> splitter = fc.CombinatorialPurgedCV(folds=6, test_folds=2, gap=5)
        >>> train, test = next(splitter.split(returns))
        >>> splitter.get_n_splits(), len(train), len(test)
        (15, 835, 420)
    """

    def __init__(
        self,
        folds: int = 6,
        test_folds: int = 2,
        *,
        gap: int = 0,
        label_end: ArrayLike | None = None,
        label_start: ArrayLike | None = None,
        embargo: int = 0,
    ) -> None:
        self.folds, self.test_folds = as_count("folds", folds), as_count("test_folds", test_folds)
        self.gap, self.embargo = as_count("gap", gap), as_count("embargo", embargo)
        if not 1 <= self.test_folds < self.folds:
            raise invalid("test_folds", test_folds, "at least 1, and fewer than folds")
        if (
            self.folds > _MAX_SPLITS
            or min(self.test_folds, self.folds - self.test_folds) > _MAX_CHOSEN_FOLDS
            or self.get_n_splits() > _MAX_SPLITS
        ):
            raise EvidenceError(ErrorCode.LIMIT_EXCEEDED, f"That is more than {_MAX_SPLITS:,} splits. Use fewer folds.")
        if (label_end is None and label_start is not None) or (label_end is not None and gap):
            raise EvidenceError(
                ErrorCode.INVALID_PARAMETER, "Purge by gap, or by label_end with an optional label_start."
            )
        self._labels = None if label_end is None else _label_spans(label_start, label_end)

    def __repr__(self) -> str:
        purge = f"gap={self.gap}" if self._labels is None else "label_end=..."
        return f"CombinatorialPurgedCV({self.folds}, {self.test_folds}, {purge}, embargo={self.embargo})"

    def get_n_splits(self, X: object = None, y: object = None, groups: object = None) -> int:
        """The number of splits. The arguments are scikit-learn's, and are not used."""
        return math.comb(self.folds, self.test_folds)

    def split(self, X: Any, y: object = None, groups: object = None) -> Iterator[tuple[Positions, Positions]]:
        """The training rows and the test rows of each split."""
        count = X.shape[0] if hasattr(X, "shape") else len(X)
        edges, rows = self._edges(count), np.arange(count)
        starts, ends = self._labels or (rows, rows + self.gap)
        if len(starts) != count:
            raise EvidenceError(ErrorCode.INVALID_PARAMETER, f"There are {len(starts):,} labels for {count:,} rows.")
        for tested in combinations(range(self.folds), self.test_folds):
            train = np.ones(count, dtype=bool)
            for fold in tested:
                first, stop = edges[fold], edges[fold + 1]
                after_labels = np.searchsorted(starts, ends[first:stop].max(), side="right")
                train[:first] &= ends[:first] < starts[first]
                train[first : after_labels + self.embargo] = False
            if not train.any():
                message = "Purging and the embargo leave no rows to train on. Shorten them, or test on fewer folds."
                raise EvidenceError(ErrorCode.TOO_FEW_ROWS, message)
            yield rows[train], np.concatenate([rows[edges[fold] : edges[fold + 1]] for fold in tested])

    def paths(self, test_values: Iterable[ArrayLike]) -> Floats:
        """Rows × paths, from a value for each test row of each split, in the order of `split`.

        Path p takes each fold from the p-th split that tests it.
        """
        pieces = [as_floats("Each split's test values", values) for values in test_values]
        if len(pieces) != self.get_n_splits() or any(piece.ndim != 1 for piece in pieces):
            raise EvidenceError(
                ErrorCode.INVALID_PARAMETER, f"Give one flat array for each of the {self.get_n_splits()} splits."
            )
        path_count = math.comb(self.folds - 1, self.test_folds - 1)
        edges = self._edges(sum(map(len, pieces)) // path_count)
        paths, times_tested = np.empty((edges[-1], path_count)), [0] * self.folds
        for piece, tested in zip(pieces, combinations(range(self.folds), self.test_folds), strict=True):
            stops = np.cumsum([edges[fold + 1] - edges[fold] for fold in tested])
            if stops[-1] != len(piece):
                raise EvidenceError(
                    ErrorCode.INVALID_PARAMETER, "Give each split exactly one value for each of its test rows."
                )
            for fold, values in zip(tested, np.split(piece, stops[:-1]), strict=True):
                paths[edges[fold] : edges[fold + 1], times_tested[fold]] = values
                times_tested[fold] += 1
        return paths

    def path_sharpes(self, test_returns: Iterable[ArrayLike]) -> Floats:
        """The per-period Sharpe ratio of each path of excess returns, as `path_sharpes=` takes them."""
        return min_track_record(Panel(self.paths(test_returns), strict=True)).sharpe

    def _edges(self, count: int) -> list[int]:
        if count < self.folds:
            raise EvidenceError(ErrorCode.TOO_FEW_ROWS, f"{count} rows cannot be cut into {self.folds} folds.")
        return [fold * (count // self.folds) for fold in range(self.folds)] + [count]


def _times_or_numbers(values: Any) -> NDArray[Any]:
    # Asked for datetime64, pandas gives zoned times in UTC.
    is_time = getattr(getattr(values, "dtype", None), "kind", None) == "M"
    return np.asarray(values, dtype="datetime64[ns]" if is_time else None)


def _label_spans(label_start: Any, label_end: Any) -> tuple[NDArray[Any], NDArray[Any]]:
    ends = _times_or_numbers(label_end)
    if label_start is None:
        label_start = getattr(label_end, "index", None) if ends.dtype.kind == "M" else np.arange(ends.size)
    starts = _times_or_numbers(label_start)
    kinds = {starts.dtype.kind, ends.dtype.kind}
    if ends.ndim != 1 or starts.shape != ends.shape or not (kinds == {"M"} or kinds <= set("iuf")):
        message = "label_start and label_end need a value for each row: both datetime64 times, or both numbers."
        raise EvidenceError(ErrorCode.INVALID_PARAMETER, message)
    if not ((starts[1:] >= starts[:-1]).all() and (ends >= starts).all()):
        message = "Labels must be in order of their starts, none may end before it starts, and none may be missing."
        raise EvidenceError(ErrorCode.INVALID_PARAMETER, message)
    return starts, ends
