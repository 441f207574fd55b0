"""Combinatorial purged cross-validation."""

import flukecheck as fc
import numpy as np
import oracle
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from skfolio.model_selection import CombinatorialPurgedCV as SkfolioCV
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV, cross_val_score
from sweeps import noise, refused


@pytest.mark.parametrize(
    ("rows", "folds", "tested", "gap", "embargo"),
    [(60, 6, 2, 0, 0), (103, 6, 2, 3, 2), (250, 8, 3, 1, 5), (97, 5, 4, 2, 0)],
)
def test_splits_and_paths_match_skfolio(rows, folds, tested, gap, embargo):
    theirs = SkfolioCV(folds, tested, purged_size=gap, embargo_size=embargo)
    ours = fc.CombinatorialPurgedCV(folds, tested, gap=gap, embargo=embargo)
    features = np.zeros((rows, 1))
    expected, labelled = np.full((rows, theirs.n_test_paths), np.nan), []
    for split, ((train, test), (their_train, their_folds)) in enumerate(
        zip(ours.split(features), theirs.split(features), strict=True)
    ):
        assert_array_equal(train, their_train)
        assert_array_equal(test, np.concatenate(their_folds))
        labelled.append(1000 * split + test)
        for fold, path in zip(their_folds, theirs.get_path_ids()[split], strict=True):
            expected[fold, path] = 1000 * split + fold
    assert_array_equal(ours.paths(labelled), expected)


@given(st.integers(40, 120), st.integers(3, 7), st.integers(1, 3), st.integers(0, 3), st.integers(0, 999))
def test_just_the_training_labels_that_could_overlap_are_purged(rows, folds, tested, embargo, seed):
    assume(tested < folds - 1)
    rng = np.random.default_rng(seed)
    starts = np.cumsum(rng.integers(0, 4, rows))
    ends = starts + rng.integers(0, 4, rows)
    overlap = (starts[:, None] <= ends) & (ends[:, None] >= starts)
    try:
        splits = list(
            fc.CombinatorialPurgedCV(folds, tested, label_start=starts, label_end=ends, embargo=embargo).split(starts)
        )
    except fc.EvidenceError:
        assume(False)
    for train, test in splits:
        assert not overlap[np.ix_(train, test)].any()
        if embargo == 0:
            assert_array_equal(train, np.flatnonzero(~overlap[:, test].any(axis=1)))


def test_label_ends_as_a_series_of_times():
    days = pd.date_range("2021-01-01", periods=60, tz="Asia/Tokyo")
    by_time = fc.CombinatorialPurgedCV(label_end=pd.Series(days + pd.Timedelta(days=3), days))
    for (train, _), (expected, _) in zip(by_time.split(days), fc.CombinatorialPurgedCV(gap=3).split(days), strict=True):
        assert_array_equal(train, expected)


def test_scikit_learn_takes_it():
    features, cv = noise(120, 3), fc.CombinatorialPurgedCV(gap=1)
    assert len(cross_val_score(Ridge(), features, features[:, 0], cv=cv)) == 15
    assert GridSearchCV(Ridge(), {"alpha": [1e-6, 1]}, cv=cv).fit(features, features[:, 0]).best_params_ == {
        "alpha": 1e-6
    }


def test_path_sharpes():
    returns, cv = noise(120, 15), fc.CombinatorialPurgedCV()
    pieces = [returns[test, split] for split, (_, test) in enumerate(cv.split(returns))]
    assert_allclose(cv.path_sharpes(pieces), oracle.moments(cv.paths(pieces))[0])


@pytest.mark.parametrize(
    "options",
    [
        {"test_folds": 6},
        {"test_folds": 0},
        {"gap": -1},
        {"gap": 1, "label_end": [1]},
        {"label_end": [5, 0]},
        {"label_end": [1, np.nan]},
        {"label_end": ["a"]},
    ],
)
def test_bad_arguments(options):
    with refused("invalid_parameter"):
        fc.CombinatorialPurgedCV(**options)


def test_bad_sizes():
    with refused("limit_exceeded"):
        fc.CombinatorialPurgedCV(60, 30)
    with refused("too_few_rows"):
        list(fc.CombinatorialPurgedCV(gap=50).split(range(60)))
    with refused("invalid_parameter"):
        fc.CombinatorialPurgedCV().paths([np.zeros(20)] * 14 + [np.zeros(19)])
