"""`compare` and `confidence_set`."""

import json

import flukecheck as fc
import numpy as np
import oracle
import pandas as pd
import pytest
from arch.bootstrap import MCS
from click.testing import CliRunner
from equal_cells import Cell, measure
from flukecheck._cli.commands import commands
from numpy.testing import assert_allclose, assert_array_equal
from scenarios import NO_SKILL
from sweeps import CLEAN_CSV, noise, refused

KINDS = ["two families", "negative skew", "autocorrelated, two families", "volatility clusters"]


def graded(kind, periods, candidates, seed=0):
    returns = NO_SKILL[kind](np.random.default_rng(seed), periods, candidates)
    return returns + np.linspace(0, 0.05, candidates) / np.sqrt(periods)


@pytest.mark.parametrize("block_length", [None, 1, 7])
@pytest.mark.parametrize("kind", KINDS)
def test_compare_against_its_twin(kind, block_length):
    pair = graded(kind, 203, 5)[:, [0, 2]]
    found = fc.compare(*pair.T, resamples=299, seed=3, block_length=block_length, confidence=0.9)
    difference, margin, p_value = oracle.comparison(pair, block_length, 299, 3, 0.9)
    assert_allclose([found.difference, *found.interval], difference + margin * np.array([0, -1, 1]), atol=1e-6)
    assert found.p_value == p_value
    assert found.significant == (not found.interval[0] < 0 < found.interval[1])


@pytest.mark.parametrize("block_length", [None, 5])
@pytest.mark.parametrize(("kind", "candidates"), list(zip(KINDS, (2, 9, 21, 35), strict=True)))
def test_the_set_against_its_twin(kind, candidates, block_length):
    returns = graded(kind, 301, candidates)
    found = fc.confidence_set(returns, resamples=203, seed=5, block_length=block_length)
    assert_allclose(found.p_value, oracle.confidence_set(returns, block_length, 203, 5), atol=1.01 / 204)
    assert_array_equal(found.included, found.p_value > 0.05)
    assert not found.included.all() or candidates == 2


def test_the_set_allows_for_fitted_betas():
    factors = np.random.default_rng(1).normal(0.005, 0.01, (301, 2))
    returns = graded("two families", 301, 11) + factors @ np.linspace(0, 1, 22).reshape(2, -1)
    found = fc.confidence_set(fc.Panel(returns, factors=factors), resamples=203)
    assert_allclose(found.p_value, oracle.confidence_set(returns, None, 203, 0, factors), atol=1.01 / 204)


def test_compare_allows_for_fitted_betas():
    """A factor with a Sharpe ratio of 1 a period doubles the variance of alpha."""
    factor, pair = np.random.default_rng(1).normal(0.01, 0.01, 2000), noise(2000, 2)
    plain, net = fc.compare(pair), fc.compare(pair + factor[:, None], factors=factor)
    assert net.standard_error / plain.standard_error == pytest.approx(2**0.5, rel=0.12)


def test_the_set_agrees_with_arch_at_equal_volatility():
    returns = graded("two families", 2000, 12)
    returns = returns / returns.std(axis=0, ddof=1) / 100
    theirs = MCS(-returns, 0.05, reps=4000, block_size=30, bootstrap="circular", seed=0)
    theirs.compute()
    expected = theirs.pvalues["Pvalue"].sort_index()
    assert_allclose(fc.confidence_set(returns, resamples=3999, block_length=30).p_value, expected, atol=0.04)
    assert_allclose(fc.confidence_set(returns, resamples=3999).p_value, expected, atol=0.09)
    assert (expected < 0.05).any()
    assert (expected.between(0.1, 0.9)).any()


@pytest.mark.parametrize("scenario", ["heavy tails", "volatility clusters", "autocorrelated, two families"])
def test_equal_ratios_are_seldom_parted(scenario):
    assert 5 <= measure(Cell("compare", scenario, 500, 10, 400))["parted"] <= 30
    assert measure(Cell("confidence set", scenario, 250, 30, 200))["parted"] <= 15


def test_a_few_lucky_trades_do_not_push_the_others_out():
    assert measure(Cell("confidence set", "rarely trading", 250, 100, 60))["parted"] <= 5


def test_leverage_changes_nothing():
    returns = graded("two families", 400, 6)
    levered = returns * [1, 3, 0.5, 2, 7, 1.1]
    assert_allclose(fc.confidence_set(levered).p_value, fc.confidence_set(returns).p_value)
    plain, scaled = fc.compare(returns[:, :2]), fc.compare(levered[:, :2])
    assert_allclose([scaled.p_value, *scaled.interval], [plain.p_value, *plain.interval])


def test_a_copy_is_as_good_and_one_that_pays_a_fee_is_not():
    best = noise(400, 1)[:, 0]
    copies = np.column_stack([best, best, 3 * best, best.astype(np.float32), best - 1e-5])
    assert fc.confidence_set(copies).p_value.tolist() == [1, 1, 1, 1, 1 / 2000]
    assert [fc.compare(best, other).p_value for other in copies.T] == [1, 1, 1, 1, 1 / 2000]


def test_the_order_of_the_two_only_turns_the_sign():
    frame = pd.DataFrame(graded("two families", 300, 3), pd.bdate_range("2020-01-01", periods=300), ["x", "y", "z"])
    forward, backward = fc.compare(frame["x"], frame["z"]), fc.compare(frame, columns=["z", "x"])
    assert (forward.candidates, backward.candidates) == (("x", "z"), ("z", "x"))
    assert (backward.difference, backward.p_value) == (-forward.difference, forward.p_value)
    assert backward.difference == backward.sharpe[0] - backward.sharpe[1]
    assert backward.annual_interval == pytest.approx(-np.sqrt(252) * np.array(forward.interval[::-1]))
    assert f"{backward.annual_difference:.3g}" in str(backward)
    assert backward.to_polars().row(0)[:3] == ("z", "x", backward.difference)


def test_series_are_matched_by_date():
    frame = pd.DataFrame(noise(300, 2), pd.bdate_range("2020-01-01", periods=300), ["x", "y"])
    assert fc.compare(frame["x"][::-1], frame["y"][10:]).p_value == fc.compare(frame[10:]).p_value


def test_one_left_out_is_not_in_the_set():
    found = fc.confidence_set(np.column_stack([np.zeros(250), noise(250, 1)]))
    assert found.included.tolist() == [False, True]
    assert_array_equal(found.p_value, [np.nan, 1])


def test_refusals():
    returns, late = noise(), np.where(np.arange(250)[:, None] < [0, 100], np.nan, noise(250, 2))
    for call in (fc.compare, fc.confidence_set):
        with refused("unequal_lives", "start="):
            call(fc.Panel(late, ragged=True))
        with refused("too_few_rows", "36"):
            call(returns[:35, :2])
        with refused("invalid_parameter", "confidence"):
            call(returns[:, :2], confidence=95)
    with refused("invalid_parameter", "two candidates, not 12"):
        fc.compare(returns)
    with refused("invalid_parameter", "one series each"):
        fc.compare(returns[:, :2], returns[:, 3])
    with refused("misaligned"):
        fc.compare(returns[1:, 0], returns[:, 1])
    with refused("candidate_left_out"):
        fc.compare(returns[:, 0], np.zeros(250))
    with refused("limit_exceeded", "50,000"):
        fc.confidence_set(noise(40, 50_001))
    with refused("limit_exceeded", "250000 resamples"):
        fc.confidence_set(noise(40, 1000), resamples=10**6)


def test_the_commands():
    def run(*arguments):
        return json.loads(CliRunner().invoke(commands, [*arguments, str(CLEAN_CSV), "--json"]).output)

    panel = fc.read_panel(CLEAN_CSV)
    assert run("confidence-set", "--seed", "4")["p_value"] == fc.confidence_set(panel, seed=4).p_value.tolist()
    printed = run("compare", "--column", "ma_5_200", "--column", "ma_5_50")
    assert printed["candidates"] == ["ma_5_200", "ma_5_50"]
    assert printed["annual_difference"] == pytest.approx(fc.compare(*panel.values.T[[2, 0]]).difference * 252**0.5)
    printed = run("expected-sharpe")
    assert (printed["candidate"], printed["expected_sharpe"]) == ("ma_5_200", fc.expected_sharpe(panel).expected_sharpe)
