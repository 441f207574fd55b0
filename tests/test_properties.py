"""What must hold whatever the numbers are."""

import flukecheck as fc
import numpy as np
import oracle
import pytest
import statsmodels.api as sm
from flukecheck import formulas
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scenarios import NO_SKILL
from scipy import stats
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.sandwich_covariance import cov_hac
from sweeps import awkward, noise, skilled, unchecked


@st.composite
def summaries(draw):
    skewness = draw(st.floats(-3, 1))
    kurtosis = 1.5 + skewness**2 + draw(st.floats(0, 20))
    return {
        "sharpe": draw(st.floats(0.2, 3)),
        "skewness": skewness,
        "raw_kurtosis": kurtosis,
        "periods_per_year": draw(st.sampled_from([12, 252])),
    }


@given(awkward(40, 90, 20, kinds=("plain", "ticks", "sparse")), st.sampled_from([100, 1e-4, 37.0, 1e100, 1e-100]))
def test_units_change_nothing(returns, scale):
    policy = fc.Policy(blocks=6, resamples=99, min_active_periods=None)
    before, after = (fc.gate(unchecked(it, risk_free=0), policy) for it in (returns, returns * scale))
    assert_array_equal(after.clears, before.clears)
    assert_array_equal(after.cluster_trials.labels, before.cluster_trials.labels)
    assert_allclose(after.deflated_sharpe.dsr, before.deflated_sharpe.dsr, rtol=1e-9)
    assert_allclose(after.familywise_test.p_value, before.familywise_test.p_value)
    for metric in ("mean", "sharpe", lambda rows: rows.mean(axis=0)):
        before, after = (fc.pbo(unchecked(it), blocks=6, metric=metric) for it in (returns, returns * scale))
        assert_array_equal(after.cases.winner, before.cases.winner)
        assert_array_equal(after.cases.oos_rank, before.cases.oos_rank)
        assert after.probability_of_loss == before.probability_of_loss


@given(summaries(), st.lists(st.floats(1, 1e9), min_size=2, max_size=20))
def test_more_trials_never_raise_dsr(summary, trials):
    dsr = formulas.deflated_sharpe(**summary, observations=500, trials=sorted(trials), sharpe_variance=0.3)
    assert (np.diff(dsr) <= 1e-15).all()


@given(summaries(), st.floats(-0.5, 0.15), st.floats(0.55, 0.9999))
def test_psr_is_the_confidence_at_min_track_record(summary, reference, confidence):
    length = formulas.min_track_record(**summary, reference_sharpe=reference, confidence=confidence)
    psr = formulas.probabilistic_sharpe(**summary, observations=length, reference_sharpe=reference)
    assert psr == pytest.approx(confidence, abs=1e-11)


@given(summaries(), st.floats(1, 1e4))
def test_formulas_match_the_oracle_in_both_units(summary, trials):
    root = summary["periods_per_year"] ** 0.5
    sharpe, hurdle = summary["sharpe"] / root, oracle.hurdle(trials, 0.3) / root
    error = np.sqrt(oracle.variance_factor(sharpe, summary["skewness"], summary["raw_kurtosis"]) / 499)
    for scale, given_as in ((root, summary), (1, summary | {"sharpe": sharpe, "periods_per_year": None})):
        sweep = {"observations": 500, "trials": trials, "sharpe_variance": 0.3 * (scale / root) ** 2}
        assert formulas.standard_error(**given_as, observations=500) == pytest.approx(error * scale)
        assert formulas.deflated_sharpe(**given_as, **sweep) == pytest.approx(stats.norm.cdf((sharpe - hurdle) / error))
        power = stats.norm.sf(hurdle + stats.norm.ppf(0.95) * error, sharpe, error)
        assert formulas.detection_power(**given_as, **sweep) == pytest.approx(power)


def test_detection_power_is_the_share_of_sweeps_in_which_dsr_finds_the_edge():
    rng = np.random.default_rng(0)
    sweeps = (0.01 * (rng.standard_normal((500, 200)) + 0.2 * (np.arange(200) == 0)) for _ in range(400))
    found = np.mean([fc.deflated_sharpe(returns, effective_trials=200).significant[0] for returns in sweeps])
    predicted = formulas.detection_power(
        sharpe=0.2,
        periods_per_year=None,
        observations=500,
        skewness=0,
        raw_kurtosis=3,
        trials=200,
        sharpe_variance=1 / 500 + 0.2**2 / 200,
    )
    assert found == pytest.approx(predicted, abs=0.07)


def test_formulas_broadcast():
    shape = {"periods_per_year": 252, "observations": 900, "skewness": -1, "raw_kurtosis": 6, "sharpe_variance": 0.2}
    sharpes, trials = np.linspace(0, 3, 300), np.arange(1, 201)
    table = formulas.deflated_sharpe(**shape, sharpe=sharpes[:, None], trials=trials)
    assert table.shape == (300, 200)
    assert table[123, 45] == formulas.deflated_sharpe(**shape, sharpe=sharpes[123], trials=trials[45])
    assert formulas.deflated_sharpe(**shape, sharpe=[], trials=3).shape == (0,)


def test_a_small_p_value_keeps_its_digits():
    returns = noise(400, 2) + np.array([0.007, 0])
    result = fc.deflated_sharpe(returns, effective_trials=1)
    assert result.p_value[0] == pytest.approx(
        stats.norm.sf(result.sharpe[0] / result.standard_error[0]), rel=1e-12, abs=0
    )
    assert 0 < result.p_value[0] < 1e-20


@pytest.mark.parametrize("metric", ["mean", "sharpe", lambda rows: rows.max(axis=0)])
def test_identical_columns_are_wholly_overfit(metric):
    assert fc.pbo(np.tile(noise(64, 1), 5), blocks=8, metric=metric).pbo == 1


@pytest.mark.parametrize("scenario", ["autocorrelated, two families", "overlapping"])
def test_the_robust_error_is_statsmodels_hac(scenario):
    returns = NO_SKILL[scenario](np.random.default_rng(0), 800, 3) + 0.001
    result = fc.min_track_record(returns, error_model="robust")
    assert list(result.error_source) == ["hac"] * 3
    for series, error in zip(returns.T, result.standard_error, strict=True):
        influence = oracle.influence(series)
        width = oracle.andrews_bandwidth(influence)
        fit = sm.OLS(influence, np.ones(800)).fit()
        variance = cov_hac(
            fit, int(width), lambda lags, width=width: 1 - np.arange(lags + 1) / width, use_correction=True
        )
        assert error == pytest.approx(np.sqrt(variance[0, 0]), rel=1e-10)


def test_the_largest_standard_error_is_used():
    returns = noise()
    plain = fc.deflated_sharpe(returns)
    result = fc.deflated_sharpe(returns, path_sharpes={0: [0.3, -0.1, 0.1], 1: [0.01, 0.011]})
    assert result.standard_error[0] == pytest.approx(0.2)
    assert_array_equal(result.standard_error[1:], plain.standard_error[1:])
    assert list(result.error_source[:2]) == ["paths", "iid"]
    assert (fc.deflated_sharpe(returns, error_model="robust").standard_error >= plain.standard_error).all()


@pytest.mark.parametrize("method", ["bonferroni", "holm", "sidak", "bh", "by"])
def test_haircuts_match_statsmodels(method):
    result = fc.haircut_sharpe(noise(300, 40) + np.linspace(0, 0.003, 40), method=method)
    expected = multipletests(result.p_value, method={"bh": "fdr_bh", "by": "fdr_by"}.get(method, method))[1]
    assert_allclose(result.adjusted_p_value, expected, rtol=1e-12)
    assert ((result.haircut >= -1e-12) & (result.haircut <= 1)).all()


def test_a_haircut_survives_a_p_value_that_underflows():
    result = fc.haircut_sharpe(noise(3000, 5) + 0.01)
    assert (result.p_value == 0).all()
    assert ((result.haircut >= 0) & (result.haircut < 0.01)).all()


@given(st.integers(0, 999))
def test_the_best_lower_bound_is_positive_just_when_the_test_is_significant(seed):
    result = fc.familywise_test(skilled(200, 6, seed) - 0.003, resamples=199)
    assert not (result.sharpe_lower_bound > 0).any() or result.significant.any()
    assert (result.sharpe_lower_bound[~result.significant] <= 0).all()
