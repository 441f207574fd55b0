"""Candidates with lives of their own."""

import flukecheck as fc
import numpy as np
import oracle
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from panel_scenarios import NOISE, markets
from sweeps import noise, refused, skilled


def with_lives(returns, seed=0, least=60):
    """The first column keeps every period."""
    rng, (periods, count) = np.random.default_rng(seed), returns.shape
    lengths = rng.integers(least, periods + 1, count)
    lengths[0] = periods
    age = np.arange(periods)[:, None] - rng.integers(periods - lengths + 1)
    return np.where((age >= 0) & (age < lengths), returns, np.nan)


@given(
    st.sampled_from(["two families", "negative skew", "heavy tails"]),
    st.integers(100, 500),
    st.integers(2, 20),
    st.integers(0, 999),
    st.sampled_from([0, 0, 2]),
    st.sampled_from(["iid", "robust"]),
    st.sampled_from([None, 5]),
    st.sampled_from("CF"),
)
def test_lives_against_the_oracle(scenario, periods, count, seed, factor_count, error_model, length, order):
    rng = np.random.default_rng(seed)
    returns = np.asarray(
        with_lives(NOISE[scenario](rng, periods, count) + rng.normal(0, 0.002, count), seed), order=order
    )
    factors = markets(rng, periods, factor_count, 0.002) if factor_count else None
    policy = fc.Policy(resamples=199, error_model=error_model, block_length=length)
    result = fc.gate(fc.Panel(returns, ragged=True, factors=factors, risk_free=0, check_levels=False), policy)
    test = result.familywise_test
    expected = oracle.familywise(returns, length, test.resamples, 0, factors=factors)
    assert_allclose([test.t_statistic, test.p_value], [expected.t_statistic, expected.p_value], rtol=1e-7)
    is_far = np.abs(expected.t_statistic) > expected.allowance
    assert_allclose((test.t_statistic / test.allowance)[is_far], expected.tested[is_far], rtol=1e-7)
    trials, is_loser = result.deflated_sharpe.effective_trials, expected.tested < -expected.critical_t
    dsr = oracle.gate_dsr(returns, trials, is_loser, error_model, factors=factors)
    assert_allclose(result.deflated_sharpe.dsr, dsr, atol=1e-9)
    spread = np.zeros(returns.shape)
    for column, (net, _, _) in enumerate(oracle.each_life(returns, factors)):
        spread[oracle.life_of(returns[:, column]), column] = oracle.centred(net)
    assert_array_equal(result.cluster_trials.labels, oracle.cluster_labels(spread, 0.5))


def test_each_candidate_is_measured_as_if_alone():
    returns, market = with_lives(noise(400)), noise(400, 1, 5)[:, 0]
    panel = fc.Panel(returns, ragged=True, benchmark=market)
    together, record, haircuts = fc.gate(panel), fc.min_track_record(panel), fc.haircut_sharpe(panel)
    for column, series in enumerate(returns.T):
        life = ~np.isnan(series)
        alone = fc.gate(own := fc.Panel(series[life], benchmark=market[life]))
        assert (together.first_rows[column], together.lives[column]) == (life.argmax(), life.sum())
        assert together.active_periods[column] == life.sum()
        assert_allclose(
            record.to_pandas().iloc[column].drop("error_source").astype(float),
            fc.min_track_record(own).to_pandas().iloc[0].drop("error_source").astype(float),
        )
        assert_allclose([together.alpha[column], together.betas[column, 0]], [alone.alpha[0], alone.betas[0, 0]])
        assert_allclose(haircuts.p_value[column], fc.haircut_sharpe(own).p_value[0])


def test_equal_lives_keep_their_bits():
    returns = skilled()
    padded = np.vstack([np.full((3, 12), np.nan), returns, np.full((2, 12), np.nan)])
    plain, ragged = fc.gate(returns), fc.gate(fc.Panel(padded, ragged=True))
    assert ragged.to_pandas().drop(columns="periods").equals(plain.to_pandas())
    assert ragged.pbo.pbo == plain.pbo.pbo


@pytest.mark.parametrize(("rows", "code"), [(slice(100), "long_warm_up"), (slice(200, None), "ends_early")])
def test_the_default_refuses_and_names_the_option(rows, code):
    returns = skilled()
    returns[rows, 3] = np.nan
    with refused(code, "ragged=True"):
        fc.gate(returns)
    assert fc.gate(fc.Panel(returns, ragged=True)).clears[0]


@pytest.mark.parametrize("empty_at_start", [0, 5])
def test_undated_rows_between_lives_are_dropped(empty_at_start):
    clean = noise()[:, :3].copy()
    clean[100:, 0] = clean[:100, 1] = clean[:, 2] = np.nan
    spaced = np.insert(clean, [0] * empty_at_start + [100] * 30, np.nan, axis=0)
    expected, found = (fc.gate(fc.Panel(it, ragged=True)) for it in (clean, spaced))
    assert found.observations == len(clean)
    assert_array_equal(found.familywise_test.p_value, expected.familywise_test.p_value)


def test_a_gap_or_an_infinity_is_still_refused():
    for value, code in ((np.nan, "gap"), (np.inf, "infinite")):
        returns = with_lives(noise())
        returns[100, 0] = value
        with refused(code, "row 100"):
            fc.Panel(returns, ragged=True)
    with refused("invalid_parameter", "strict"):
        fc.Panel(noise(), ragged=True, strict=True)


def test_short_and_empty_lives_are_trials_that_cannot_clear():
    returns = skilled()
    returns[:, 1], returns[2:, 2], returns[33:, 3] = np.nan, np.nan, np.nan
    returns[:33, 3] += 0.012
    result = fc.gate(fc.Panel(returns, ragged=True))
    assert (result.deflated_sharpe.raw_trials, result.evaluated[:4].tolist()) == (12, [True, False, False, True])
    assert np.flatnonzero(result.clears).tolist() == [0]
    assert np.isnan(result.familywise_test.p_value[3])
    assert "too short-lived" in " ".join(result.notes)


def test_pbo_is_missing():
    panel = fc.Panel(with_lives(skilled()), ragged=True)
    assert "unequal lives" in fc.gate(panel).missing["pbo"]
    for call in (fc.pbo, lambda panel: fc.gate(panel, fc.Policy(max_pbo=0.5))):
        with refused("unequal_lives"):
            call(panel)


def test_a_late_listing_with_an_edge_is_found():
    returns = with_lives(noise(2000, 40), least=200)
    returns[:, 7] = np.where(np.arange(2000) < 1600, np.nan, noise(2000, 1, 9)[:, 0] + 0.004)
    result = fc.gate(fc.Panel(returns, ragged=True))
    assert np.flatnonzero(result.clears).tolist() == [7]
    assert result.familywise_test.critical_t < 3.3
    assert "its own 400 periods" in str(result)
    assert fc.verify(result.to_json(), returns)
    assert str(fc.GateResult.from_json(result.to_json())) == str(result)
    assert "its own 400 periods" in result.to_html()
    marker = next(it for it in fc.plot.dsr_by_trials(result).lines if it.get_label().startswith("Effective"))
    assert_allclose(marker.get_ydata(), result.deflated_sharpe.dsr[7], rtol=1e-12)


@pytest.mark.parametrize("afterwards", [0.0, -5.0, np.nan])
def test_an_account_that_blew_up(afterwards):
    equity = 100 * np.cumprod(1 + skilled(), axis=0)
    equity[100, 5], equity[101:, 5] = min(afterwards, 0.0) if afterwards == afterwards else 0.0, afterwards
    with pytest.raises(fc.EvidenceError, match="ragged=True"):
        fc.Panel.from_equity(equity)
    panel = fc.Panel.from_equity(equity, ragged=True)
    assert panel.values[99, 5] <= -1
    assert fc.gate(panel).lives[5] == 100


def test_what_is_not_returns_is_still_refused():
    for stray in (np.cumsum(noise() + 0.001, axis=0), 100 * np.cumprod(1 + noise(), axis=0)):
        with refused("not_returns"):
            fc.Panel(with_lives(stray, least=150), ragged=True)
    returns = with_lives(noise(500), least=200)
    with refused("cash_like"):
        fc.gate(fc.Panel(np.column_stack([returns, np.abs(returns[:, 3])]), ragged=True))
    market = noise(500, 1, 3)[:, 0]
    returns[:, 3] = market + 0 * returns[:, 3]
    with refused("follows_benchmark"):
        fc.gate(fc.Panel(returns, ragged=True, benchmark=np.log1p(market), risk_free=0))


def test_a_holdout_shortlists_only_the_living():
    returns = skilled(1000)
    returns[:, 1], returns[300:, 1] = returns[:, 1] + 0.01, np.nan
    result = fc.gate(fc.Panel(returns, ragged=True), searched_until=499)
    assert (result.candidates, result.passed) == ((0,), True)


def test_long_tables_and_joined_sweeps():
    wide = pd.DataFrame(with_lives(skilled()), pd.bdate_range("2020-01-01", periods=250)).add_prefix("rule")
    expected = fc.gate(fc.Panel(wide, ragged=True)).to_pandas()
    rows = wide.rename_axis("date").reset_index().melt("date", var_name="name").dropna()
    joined = fc.Panel.join([wide[[name]].dropna() for name in wide], ragged=True)
    for panel in (fc.Panel.from_long(rows, ragged=True), joined):
        assert fc.gate(panel).to_pandas().equals(expected)


@pytest.mark.parametrize("hole", [np.nan, np.inf])
@pytest.mark.parametrize("seed", range(3))
def test_a_gap_in_a_benchmark_outside_its_candidates_life_does_not_let_leverage_pass(hole, seed):
    rng = np.random.default_rng(seed)
    benchmarks = rng.normal(0.002, 0.01, (2520, 1)) + rng.normal(0, 0.001, (2520, 7))
    returns = 1.8 * benchmarks + rng.normal(0, 0.001, benchmarks.shape)
    returns[:100, :6] = returns[200:, 6] = np.nan
    whole = fc.gate(fc.Panel(returns, ragged=True, benchmark=benchmarks, risk_free=0))
    benchmarks[50, :6] = benchmarks[1000, 6] = hole
    gapped = fc.gate(fc.Panel(returns, ragged=True, benchmark=benchmarks, risk_free=0))
    assert not whole.passed
    assert not gapped.passed
    assert_array_equal(gapped.alpha_p, whole.alpha_p)
