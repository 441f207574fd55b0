"""No ordinary mistake gives a pass, and unusual but honest sweeps still pass."""

from contextlib import suppress

import flukecheck as fc
import numpy as np
import pandas as pd
import pytest
from engine_columns import BESIDE_EQUITY, BESIDE_RETURNS, beside
from sweeps import refused
from traps import ORDINARY, TRAPS, family, noise, outcomes

WITHOUT_DSR = fc.Policy(blocks=2, min_dsr=None)


@pytest.mark.parametrize("name", TRAPS)
def test_a_mistake_gives_no_pass(name):
    assert "pass" not in outcomes(TRAPS[name], 5)


@pytest.mark.parametrize("name", ORDINARY)
def test_an_honest_sweep_passes(name):
    assert outcomes(ORDINARY[name], 5) == {"pass": 5}


@pytest.mark.parametrize("name", BESIDE_RETURNS | BESIDE_EQUITY)
@pytest.mark.parametrize("option", ["risk_free", "annual_risk_free", "benchmark"])
def test_an_engines_other_columns_never_clear(name, option):
    rng = np.random.default_rng(len(option))
    returns = noise(rng)
    options = {option: {"risk_free": 0, "annual_risk_free": 0.01, "benchmark": returns.mean(axis=1)}[option]}
    try:
        if name in BESIDE_EQUITY:
            panel = fc.Panel.from_equity(beside((1 + returns).cumprod(), BESIDE_EQUITY[name], rng), **options)
        else:
            panel = fc.Panel(beside(returns, BESIDE_RETURNS[name], rng), **options)
        assert not fc.gate(panel, WITHOUT_DSR).clears[-1]
    except fc.EvidenceError as error:
        assert error.candidate == "extra"
        assert "exclude=" in str(error)


def with_beta(seed=0):
    rng = np.random.default_rng(seed)
    return noise(rng).assign(beta=rng.normal(0.3, 0.3, 1000))


def test_the_remedy_gives_the_verdict_of_the_sweep_without_the_mistake():
    remedied, clean = fc.gate(fc.Panel(with_beta(), exclude="beta")), fc.gate(with_beta().drop(columns="beta"))
    assert remedied.evidence == clean.evidence
    assert not remedied


def test_check_levels_is_the_one_override():
    for options in ({"risk_free": 0}, {"risk_free": 1e-4}, {"benchmark": with_beta().rule_0}):
        with refused("not_returns", "beta is 4. times the size"):
            fc.gate(fc.Panel(with_beta(), **options))
    assert fc.gate(fc.Panel(with_beta(), check_levels=False)).clears[-1]


def test_a_holdout_and_a_joined_panel_are_examined_too():
    with refused("not_returns", "beta"):
        fc.gate(with_beta(), searched_until="2017-06")
    rng = np.random.default_rng(0)
    equity = (1 + noise(rng)).cumprod().assign(level=np.exp(np.linspace(0, 3, 1000) + rng.normal(0, 0.01, 1000)))
    with refused("not_equity", "level"):
        fc.gate(fc.Panel.join([fc.Panel.from_equity(equity)]), WITHOUT_DSR)


def lucky():
    """Not enough to pass on its own."""
    returns = family(np.random.default_rng(0), 500)
    return returns - returns.to_numpy().mean() + 7e-4


@pytest.mark.parametrize(
    ("mistake", "code"),
    [
        (lambda it: pd.concat([it] * 3), "repeated_rows"),
        (lambda it: pd.concat([it.iloc[at : at + 200] for at in range(0, 301, 20)]), "repeated_rows"),
        (lambda it: pd.concat([(300 * it).round()] * 4), "repeated_rows"),
        (lambda it: pd.concat([it.rule_0] * 4), "repeated_rows"),
        (lambda it: pd.concat([it, pd.DataFrame(0.01, range(300), it.columns)]), "carried_forward"),
    ],
)
def test_the_same_luck_does_not_count_twice(mistake, code):
    assert not fc.gate(lucky())
    with refused(code):
        fc.gate(mistake(lucky()))


def test_even_bets_repeat_by_chance():
    rng = np.random.default_rng(0)
    assert fc.gate(np.where(rng.random((2000, 10)) < np.r_[0.6, np.full(9, 0.5)], 1.0, -1.0))


@pytest.mark.parametrize("volatility", [0.01, 0.05])
@pytest.mark.parametrize("decimals", [5, 17])
def test_a_function_of_the_benchmark(volatility, decimals):
    market = np.random.default_rng(0).normal(volatility / 5, volatility, 1000)
    held, in_logarithms = market.round(decimals), np.log1p(market).round(decimals)
    with refused("follows_benchmark"):
        fc.gate(fc.Panel(held, benchmark=in_logarithms))
    with refused("follows_benchmark", "of the factors"):
        fc.gate(fc.Panel(held, factors=in_logarithms, risk_free=0))
    with suppress(fc.EvidenceError):
        assert not fc.gate(fc.Panel(1.5 * held, benchmark=in_logarithms))
    assert not fc.gate(fc.Panel((1.5 * market).round(decimals), benchmark=market.round(decimals)))


def test_a_seller_of_insurance_takes_risk():
    rng = np.random.default_rng(0)
    assert fc.gate(np.where(rng.random(3000) < 0.03, -0.02, 0.002) * rng.uniform(0.5, 1.5, 3000))


@pytest.mark.parametrize("unit", [1, 100])
@pytest.mark.parametrize("rate", [None, 0, 0.015])
def test_a_bill_fund_beats_no_rate_that_is_too_low(unit, rate):
    rng = np.random.default_rng(0)
    sweep = unit * noise(rng, size=0.0015).assign(fund=rng.normal(0.04 / 252, 3e-4, 1000))
    with refused("cash_like", "fund takes almost no risk.*annual_risk_free="):
        fc.gate(fc.Panel(sweep, annual_risk_free=rate and unit * rate))
    assert not fc.gate(fc.Panel(sweep, annual_risk_free=unit * 0.042))


@pytest.mark.parametrize("rules", [20, 50])
def test_an_array_on_its_side(rules):
    with pytest.raises(fc.EvidenceError, match="transpose"):
        fc.gate(family(np.random.default_rng(0)).to_numpy().T[:rules])


def test_the_average_of_many_candidates_is_small_and_honest():
    sleeves = np.random.default_rng(0).normal(3e-4, 0.02, (1000, 150))
    assert fc.gate(np.column_stack([sleeves, sleeves.mean(axis=1)])).clears[-1]


def test_a_long_history_is_examined_as_a_whole():
    rng = np.random.default_rng(0)
    returns, market = rng.normal(2e-4, 0.004, (2, 20_000))
    assert fc.gate(fc.Panel.from_equity(np.cumprod(1 + returns), benchmark=market[1:] - 2e-4, risk_free=0))
    with refused("not_equity"):
        fc.gate(fc.Panel.from_equity(np.exp(np.linspace(0, 9, 20_000) + returns)))
    with refused("follows_benchmark"):
        fc.gate(fc.Panel(market, benchmark=np.log1p(market)))
    with refused("repeated_rows"):
        fc.gate(np.tile((1000 * returns).round(), 2))
