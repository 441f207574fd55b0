"""Alpha against a benchmark, and returns net of factors."""

import flukecheck as fc
import numpy as np
import oracle
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from panel_scenarios import markets, real_market
from sweeps import noise, refused

DAYS = pd.bdate_range("2015-01-01", periods=1000)
RATE = 0.04 / 252


def failed(result):
    return {it.name for it in result.criteria if not it.passed}


def model(count=3, periods=1000, candidates=11, seed=0, alpha=0.0):
    """Returns with exposures to rising factors, of which the first has `alpha`."""
    rng = np.random.default_rng(seed)
    factors = markets(rng, periods, count, 0.002)
    returns = factors @ rng.uniform(0, 2, (count, candidates)) + 0.3 * noise(periods, candidates, seed + 1)
    returns[:, 0] += alpha
    return returns, factors


def test_a_multiple_of_the_real_index_has_no_alpha():
    market = real_market()[-2470:]
    assert fc.gate(0.5 * market)
    result = fc.gate(fc.Panel(1.5 * market, benchmark=market))
    assert failed(result) == {"max_alpha_p"}
    assert_allclose(result.betas, [[1.5]])
    assert "no return of its own" in " ".join(str(result).split())


@pytest.mark.parametrize("rate", [None, 0, RATE, np.linspace(0, 2 * RATE, 2000)])
@pytest.mark.parametrize("earned", [0, RATE, np.linspace(0, 2 * RATE, 2000)])
@pytest.mark.parametrize(("beta", "drift"), [(1.5, 0.002), (0.5, -0.002)])
def test_a_mix_of_the_benchmark_and_cash_is_a_plain_fail_whatever_the_rates(beta, drift, earned, rate):
    market = np.random.default_rng(0).normal(drift, 0.01, 2000)
    result = fc.gate(fc.Panel((beta * market + (1 - beta) * earned).round(6), benchmark=market, risk_free=rate))
    assert failed(result) == {"max_alpha_p"}
    assert ("annual_risk_free=" in str(result)) == (rate is None and beta < 1 and bool(np.any(earned)))


@pytest.mark.parametrize(("beta", "drift"), [(1.5, 0.002), (0.5, -0.002)])
@pytest.mark.parametrize("rate", [None, RATE])
def test_exposure_and_interest_are_not_skill(beta, drift, rate):
    rng = np.random.default_rng(0)
    market = rng.normal(drift, 0.01, 2000)
    returns = RATE + beta * (market - RATE) + rng.normal(0, 5e-4, 2000)
    result = fc.gate(fc.Panel(returns, benchmark=market, risk_free=rate, periods_per_year=252))
    assert result.criteria["max_familywise_p"]
    assert not result
    assert fc.gate(fc.Panel(returns + 2e-4, benchmark=market, risk_free=rate, periods_per_year=252))


@pytest.mark.parametrize(("unit", "per_year"), [(1, 252), (100, 252), (1e6, 252), (1, 12), (100, 12)])
@pytest.mark.parametrize("is_told_the_frequency", [True, False])
@pytest.mark.parametrize("option", ["benchmark", "factors"])
def test_interest_is_asked_for_in_any_units(unit, per_year, is_told_the_frequency, option):
    rng, rate = np.random.default_rng(0), 0.045 / per_year
    excess = rng.normal(-0.4 / per_year, 0.16 / per_year**0.5, 10 * per_year)
    returns = rate + 0.5 * excess + rng.normal(0, 0.01 / per_year**0.5, len(excess))
    options = {option: unit * (excess + rate * (option == "benchmark"))}
    result = fc.gate(fc.Panel(unit * returns, **options, periods_per_year=per_year if is_told_the_frequency else None))
    assert failed(result) == {"max_alpha_p_after_interest"}
    assert "annual_risk_free=" in str(result)


def test_a_fixed_hurdle_has_no_beta():
    result = fc.gate(fc.Panel(noise(1000)[:, 0] + 0.002, benchmark=np.linspace(1e-4, 2e-4, 1000)))
    assert (result.passed, result.betas) == (True, None)


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("count", [1, 3, 10])
def test_alpha_and_betas_are_those_of_statsmodels(count, order):
    returns, factors = model(count)
    rate = np.linspace(0, 2 * RATE, 1000)
    result = fc.gate(fc.Panel(np.asarray(returns, order=order), factors=factors, risk_free=rate))
    fits = [sm.OLS(series - rate, sm.add_constant(factors)).fit() for series in returns.T]
    assert_allclose(np.column_stack([result.alpha, result.betas]), [it.params for it in fits], rtol=1e-8)
    deflated = result.deflated_sharpe
    assert_allclose(deflated.sharpe / deflated.standard_error, [it.tvalues[0] for it in fits], rtol=0.01)
    against = fc.gate(fc.Panel(returns, benchmark=factors[:, 0] + rate, risk_free=rate))
    fits = [sm.OLS(series - rate, sm.add_constant(factors[:, 0])).fit() for series in returns.T]
    assert_allclose(np.column_stack([against.alpha, against.betas]), [it.params for it in fits], rtol=1e-8)


@given(
    st.integers(1, 5), st.integers(60, 300), st.integers(2, 20), st.integers(0, 999), st.sampled_from(["iid", "robust"])
)
def test_factors_against_the_oracle(count, periods, candidates, seed, error_model):
    returns, factors = model(count, periods, candidates, seed, alpha=0.001)
    panel, policy = fc.Panel(returns, factors=factors), fc.Policy(resamples=199, blocks=4, error_model=error_model)
    result = fc.gate(panel, policy, search="fixed")
    test = result.familywise_test
    expected = oracle.familywise(returns, None, test.resamples, 0, factors=factors)
    assert_allclose([test.t_statistic, test.allowance, test.p_value], expected[:3], rtol=1e-7)
    assert_allclose(test.sharpe_lower_bound, expected.bound, atol=1e-6)
    net = np.column_stack([net for net, _, _ in oracle.each_life(returns, factors)])
    assert_array_equal(result.cluster_trials.labels, oracle.cluster_labels(net, 0.5))
    assert (
        result.pbo.pbo
        == fc.pbo(net, blocks=4, metric="sharpe").pbo
        == fc.pbo(panel, blocks=4, metric=oracle.half_sharpe).pbo
    )
    trials, is_loser = result.deflated_sharpe.effective_trials, expected.tested < -expected.critical_t
    dsr = oracle.gate_dsr(returns, trials, is_loser, error_model, factors=factors)
    assert_allclose(result.deflated_sharpe.dsr, dsr, atol=1e-9)
    after_interest = expected.tested * (1 - result.ordinary_interest / result.alpha)
    reached = (expected.best_by_luck[:, None] >= after_interest).sum(axis=0)
    assert_allclose(result.alpha_p_after_interest, (1 + reached) / (1 + test.resamples))


def test_alpha_against_a_benchmark_is_that_of_one_factor():
    returns, factors = model(1, alpha=4e-4)
    result = fc.gate(fc.Panel(returns, benchmark=factors + RATE, risk_free=RATE))
    test = oracle.familywise(returns - RATE, None, result.familywise_test.resamples, 0, factors=factors)
    assert_allclose(result.alpha_p, test.p_value)


def test_a_candidate_that_is_only_its_exposure_is_left_out():
    returns, factors = model()
    returns[:, 1] = factors @ [1, 2, 0] + 1e-3
    result = fc.gate(fc.Panel(returns, factors=factors, risk_free=0))
    assert (result.passed, result.evaluated[1], result.deflated_sharpe.raw_trials) == (False, False, 11)
    returns[:, 1] = returns[:, 1].round(5)
    with refused("follows_benchmark"):
        fc.gate(fc.Panel(returns, factors=factors, risk_free=0))


def test_factors_that_cannot_be_fitted():
    returns, factors = model()
    named = pd.DataFrame(factors, columns=["market", "size", "value"])
    for extra in (named["market"] - named["size"], (named["market"] + named["size"]).round(5), 0.001, 0.0):
        with refused("collinear_factors", "Factor extra is"):
            fc.Panel(returns, factors=named.assign(extra=extra))
    with refused("too_many_factors", "3 betas need 20 periods"):
        fc.Panel(returns[:19], factors=factors[:19])
    with refused("not_returns", "Factor size looks like prices"):
        fc.Panel(returns, factors=named.assign(size=100 * (1 + named["size"]).cumprod()))
    with refused("missing_baseline", "factors has no value for row 7"):
        fc.Panel(returns, factors=named.assign(size=named["size"].mask(named.index == 7)))
    with refused("invalid_parameter", "benchmark"):
        fc.Panel(returns, factors=factors, benchmark=factors[:, 0])
    with refused("invalid_parameter", "null prices"):
        fc.gate_search(lambda prices: returns, 100 * np.cumprod(1 + factors[:, 0]), factors=factors)


def test_a_fama_french_file_as_it_is_downloaded(tmp_path):
    returns, factors = model(alpha=1e-3)
    returns /= 2
    factors, rate = factors.round(4), np.linspace(1e-4, 2e-4, 1000).round(5)
    rows = [
        f"{day:%Y%m%d},{a:8.2f},{b:8.2f},{c:8.2f},{100 * r:8.3f}"
        for day, (a, b, c), r in zip(DAYS, 100 * factors, rate, strict=True)
    ]
    path = tmp_path / "factors.csv"
    path.write_text(
        "\r\n".join(["This file was made from a database.", "", ",Mkt-RF,SMB,HML,RF", *rows, "", "Copyright"])
    )
    pd.DataFrame(returns, DAYS).add_prefix("rule").to_csv(sweep := tmp_path / "sweep.csv")
    expected = fc.gate(fc.Panel(returns, factors=factors, risk_free=rate))
    for options in ({}, {"risk_free_column": "RF"}):
        result = fc.gate(fc.read_panel(sweep, factors=path, **options))
        assert (result.passed, result.factors) == (True, ("Mkt-RF", "SMB", "HML"))
        assert_allclose(
            np.column_stack([result.alpha, result.betas]), np.column_stack([expected.alpha, expected.betas])
        )
        assert fc.verify(result.to_json(), sweep, factors=path)
    assert "with the factors, and none is given" in str(
        fc.verify(fc.gate(fc.read_panel(sweep, factors=path)).to_json(), sweep)
    )


def symbols():
    """A grid over two symbols, which only holds the second with leverage."""
    rng = np.random.default_rng(0)
    held = pd.DataFrame({"flat": rng.normal(0, 0.01, 1000), "rising": rng.normal(0.003, 0.01, 1000)}, DAYS)
    names = pd.MultiIndex.from_product([[10, 20, 30], held.columns], names=["window", "symbol"])
    each = held[names.get_level_values("symbol")].set_axis(names, axis=1)
    return 1.5 * each + 0.2 * noise(1000, 6), each, held


def test_a_benchmark_for_each_candidate():
    sweep, each, held = symbols()
    assert fc.gate(fc.Panel(sweep, benchmark=held["flat"], risk_free=0), fc.Policy(min_dsr=None))
    expected = fc.gate(fc.Panel(sweep, benchmark=each, risk_free=RATE), fc.Policy(min_dsr=None))
    assert not expected
    for column, name in enumerate(sweep):
        alone = fc.gate(fc.Panel(sweep[name], benchmark=each[name], risk_free=RATE))
        assert_allclose([expected.alpha[column], expected.betas[column, 0]], [alone.alpha[0], alone.betas[0, 0]])
        assert expected.deflated_sharpe.sharpe[column] == alone.deflated_sharpe.sharpe[0]
    for form in (each.iloc[::-1, ::-1], each.to_numpy(), held):
        result = fc.gate(fc.Panel(sweep, benchmark=form, risk_free=RATE), fc.Policy(min_dsr=None))
        assert result.to_pandas().equals(expected.to_pandas())
        assert result.evidence == expected.evidence
    with refused("bad_shape", "the candidates' names"):
        fc.Panel(sweep, benchmark=each.iloc[:, 1:])


def test_the_same_benchmark_in_every_column_is_one_benchmark():
    returns, factors = model(1)
    repeated = fc.gate(fc.Panel(returns, benchmark=np.tile(factors, 11)))
    assert repeated.to_json() == fc.gate(fc.Panel(returns, benchmark=factors)).to_json()


def test_a_function_of_its_own_benchmark_is_refused():
    sweep, each, _ = symbols()
    sweep[10, "rising"] = each[10, "rising"]
    with refused("follows_benchmark", r"\(10, rising\)"):
        fc.gate(fc.Panel(sweep, benchmark=np.log1p(each), risk_free=0))


@pytest.mark.parametrize("option", ["benchmark", "factors"])
def test_a_holdout_fits_its_own_betas(option):
    returns, factors = model(1, alpha=1e-3)
    result = fc.gate(fc.Panel(returns, **{option: factors}, risk_free=0), searched_until=599, candidate=0)
    later = fc.gate(fc.Panel(returns[600:, 0], **{option: factors[600:]}, risk_free=0))
    assert (result.alpha.tolist(), result.betas.tolist()) == (later.alpha.tolist(), later.betas.tolist())


@pytest.mark.parametrize("option", ["benchmark", "factors"])
def test_the_record_and_the_report(option):
    returns, factors = model(1, alpha=1e-3)
    result = fc.gate(fc.Panel(returns, **{option: factors}))
    loaded = fc.GateResult.from_json(result.to_json())
    assert str(loaded) == str(result)
    assert_array_equal(loaded.betas, result.betas)
    assert fc.verify(result.to_json(), returns, **{option: factors})
    assert not fc.verify(result.to_json(), returns, **{option: 2 * factors}).data_matches
    assert all(words in result.to_html() for words in ("a beta of", "information ratio"))
    assert "Sharpe" not in str(result).replace("deflated Sharpe ratio", "")


def test_with_neither_the_verdict_says_so():
    assert "rising market can pass" in " ".join(str(fc.gate(noise())).split())


def test_the_returns_are_not_copied():
    returns, factors = model()
    returns[:100, 1] = np.nan
    assert np.shares_memory(fc.Panel(returns, factors=factors, ragged=True).values, returns)
