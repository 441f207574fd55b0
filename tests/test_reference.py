"""Agreement with ledgr 0.1.9.6, at 1e-9 because it shortens Euler's constant."""

import json

import flukecheck as fc
import numpy as np
import pytest
from sweeps import DATA, refused

FOLDER = DATA / "reference"


def close(values):
    return pytest.approx(np.array(values, dtype=float), rel=1e-9, abs=1e-9)


def returns_of(name):
    return np.loadtxt(FOLDER / f"{name}.csv", delimiter=",", skiprows=1)


@pytest.fixture(params=sorted(path.stem for path in FOLDER.glob("*.json")))
def case(request):
    return returns_of(request.param), json.loads((FOLDER / f"{request.param}.json").read_text())


def test_moments_and_track_record(case):
    returns, expected = case
    result = fc.min_track_record(returns)
    assert result.sharpe == close(expected["moments"]["sharpe"])
    assert result.skewness == close(expected["moments"]["skewness"])
    assert result.raw_kurtosis == close(expected["moments"]["kurtosis"])
    for run in expected["min_trl"]:
        panel = fc.Panel(returns, risk_free=run["risk_free_return"])
        result = fc.min_track_record(panel, reference_sharpe=run["reference_sharpe"], confidence=run["confidence"])
        assert result.min_track_record == close(run["values"])


def test_clusters(case):
    returns, expected = case
    for run in expected["clusters"]:
        assert fc.cluster_trials(returns, distance_threshold=run["distance_threshold"]).labels.tolist() == run["labels"]


def test_deflated_sharpe(case):
    returns, expected = case
    for run in expected["dsr"]:
        if "refused" in run:
            with refused("one_cluster", "effective_trials=.*gate"):
                fc.deflated_sharpe(returns)
            continue
        result = fc.deflated_sharpe(returns, effective_trials=run["effective_trials"] if run["declared"] else None)
        assert result.effective_trials == run["effective_trials"]
        assert result.expected_max_sharpe == close(run["expected_max_sharpe"])
        assert result.dsr == close(run["dsr"])


def test_pbo(case):
    returns, expected = case
    for run in expected["pbo"]:
        if "refused" in run:
            with refused("flat_half"):
                fc.pbo(fc.Panel(returns, strict=True), blocks=run["blocks"], metric=run["metric"])
            continue
        result = fc.pbo(returns, blocks=run["blocks"], metric=run["metric"])
        if len(returns) == 12 and run["out_of_sample"][3] == pytest.approx(0, abs=1e-16):
            # In the vignette two candidates both earn exactly 0 there. ledgr ranks their rounding errors.
            run["oos_rank"][3] = 1.5
        assert result.cases.winner.tolist() == run["winner"]
        assert result.cases.oos_rank.tolist() == run["oos_rank"]
        assert result.cases.in_sample == close(run["in_sample"])
        assert result.cases.out_of_sample == close(run["out_of_sample"])
        assert result.pbo == np.mean(np.array(run["oos_rank"]) / (returns.shape[1] + 1) <= 0.5)


def test_the_vignette():
    splits = fc.pbo(returns_of("vignette_pbo"), blocks=4)
    assert splits.pbo == 1
    assert (splits.cases.winner + 1).tolist() == [1, 1, 1, 2, 2, 3]
    assert (splits.cases.oos_best + 1).tolist() == [3, 2, 2, 1, 1, 1]
    assert splits.cases.degradation == close([-0.03] * 6)
    record = fc.min_track_record(returns_of("vignette_min_trl"))
    assert record.sharpe == pytest.approx([4.7819, 0.16667], rel=5e-5)
    assert record.min_track_record == pytest.approx([1.5061, 98.503], rel=5e-5)
    deflated = fc.deflated_sharpe(returns_of("vignette_dsr"))
    assert (deflated.effective_trials, round(deflated.expected_max_sharpe, 7)) == (2, 0.0040269)
    assert deflated.dsr.round(5).tolist() == [0.79599, 0.79408, 0.80398, 0.81816]
