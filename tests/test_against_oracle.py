"""Every public statistic against its plain twin, on awkward panels."""

import flukecheck as fc
import numpy as np
import oracle
import pytest
from arch.bootstrap import StepM
from hypothesis import assume, given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scenarios import NO_SKILL, families
from scipy import stats
from sweeps import awkward, noise, skilled, unchecked

ERROR_MODELS = st.sampled_from(["iid", "robust"])
CONFIDENCES = st.floats(0.6, 0.999)
# Exact ties between correlations may be broken either way, and whole ticks are full of them.
UNTIED = ("plain", "sparse", "outlier", "offset")


def assert_close(found, expected, rtol=1e-9):
    assert_allclose(found, expected, rtol=rtol, atol=1e-11)


@given(awkward(), st.floats(1, 1e6), ERROR_MODELS)
def test_deflated_sharpe(returns, trials, error_model):
    result = fc.deflated_sharpe(unchecked(returns), effective_trials=trials, error_model=error_model)
    assert_close([result.sharpe, result.skewness, result.raw_kurtosis], oracle.moments(returns))
    assert_allclose(result.autocorrelation, oracle.autocorrelation(returns, 1), atol=1e-8)
    assert_close(result.standard_error, oracle.standard_error(returns, error_model), rtol=1e-8)
    assert_close(result.expected_max_sharpe, oracle.hurdle(trials, result.sharpe.var(ddof=1)))
    assert_close(result.dsr, oracle.dsr(returns, trials, error_model), rtol=1e-7)
    assert_close(result.dsr_all_trials, oracle.dsr(returns, returns.shape[1], error_model), rtol=1e-7)
    assert_close(result.p_value, 1 - result.dsr)
    assert_array_equal(result.significant, result.dsr >= 0.95)


@given(awkward(), st.floats(-0.2, 0.2), CONFIDENCES, ERROR_MODELS)
def test_min_track_record(returns, reference, confidence, error_model):
    sharpe = oracle.moments(returns)[0]
    assume(np.abs(sharpe - reference).min() > 1e-6)
    result = fc.min_track_record(
        unchecked(returns), reference_sharpe=reference, confidence=confidence, error_model=error_model
    )
    assert_close(
        result.min_track_record, oracle.min_track_record(returns, reference, confidence, error_model), rtol=1e-8
    )
    assert_close(
        result.psr, stats.norm.cdf((sharpe - reference) / oracle.standard_error(returns, error_model)), rtol=1e-7
    )
    assert_array_equal(result.extra_observations, np.maximum(0, np.ceil(result.min_track_record - len(returns))))
    assert_array_equal(result.significant, len(returns) > result.min_track_record)


@given(st.integers(0, 999), st.floats(1, 500), CONFIDENCES)
def test_what_it_would_take(seed, trials, confidence):
    returns = skilled(120, 5, seed)
    result = fc.deflated_sharpe(fc.Panel(returns, periods_per_year=12), effective_trials=trials, confidence=confidence)
    hurdle, variance = result.expected_max_sharpe, result.sharpe_variance
    assert_close(result.observations_needed, oracle.min_track_record(returns, hurdle, confidence), rtol=1e-8)
    for at, (sharpe, skewness, kurtosis) in enumerate(zip(*oracle.moments(returns), strict=True)):
        assert_close(result.sharpe_needed[at], oracle.sharpe_needed(skewness, kurtosis, 120, hurdle, confidence))
        assert_close(result.max_trials[at], oracle.max_trials(sharpe, result.standard_error[at], variance, confidence))
        assert_close(result.annual_sharpe_lo[at], sharpe * oracle.lo_factor(result.autocorrelation[at], 12))
        assert_close(result.annual_sharpe[at], sharpe * 12**0.5)


@given(awkward(kinds=UNTIED, max_candidates=120), st.sampled_from([0, 0.2, 0.5, 0.9, 1.3, 2]))
def test_clusters(returns, threshold):
    result = fc.cluster_trials(unchecked(returns), distance_threshold=threshold)
    assert result.labels.tolist() == oracle.cluster_labels(returns, threshold)
    assert result.effective_trials == result.labels.max() + 1


@pytest.mark.parametrize(
    ("periods", "count", "groups", "correlation"), [(1100, 613, 1, 0.5), (700, 901, 3, 0.51), (2600, 403, 9, 0.7)]
)
def test_clusters_of_large_sweeps(periods, count, groups, correlation):
    returns = families(np.random.default_rng(1), periods, count, groups, correlation)
    assert fc.cluster_trials(returns).labels.tolist() == oracle.cluster_labels(returns, 0.5)


@pytest.mark.parametrize("seed", range(4))
def test_a_distance_within_single_precision_of_the_threshold_is_settled_exactly(seed):
    """The unrelated columns make the sweep wide enough to be screened."""
    returns = np.column_stack([noise(3000, 4, seed)[:, ::3], families(np.random.default_rng(99), 3000, 60, 1, 0.0)])
    distance = 1 - np.corrcoef(returns.T)[0, 1]
    counts = [fc.cluster_trials(returns, distance_threshold=distance + gap).effective_trials for gap in (-1e-10, 1e-10)]
    assert counts == [62, 61]


def assert_same_cases(result, expected, scale):
    for column in ("in_sample_blocks", "winner", "oos_best", "oos_rank"):
        assert_array_equal(result.cases[column], expected[column], column)
    for column in ("in_sample", "out_of_sample"):
        assert_allclose(result.cases[column], expected[column], rtol=1e-8, atol=1e-12 * scale)
    assert_close(result.cases.logit, expected["logit"])
    assert result.pbo == result.cases.below_threshold.mean() == np.mean(expected["logit"] <= result.threshold)
    assert result.probability_of_loss == expected["loses"].mean()


@given(awkward(), st.sampled_from([2, 4, 6, 8]), st.sampled_from(["mean", "sharpe"]), st.sampled_from([0, -0.71, 0.33]))
def test_pbo(returns, blocks, metric, threshold):
    result = fc.pbo(unchecked(returns), blocks=blocks, metric=metric, threshold=threshold)
    assert_same_cases(result, oracle.cscv(returns, blocks, metric), np.abs(returns).max() if metric == "mean" else 1)


@pytest.mark.parametrize(("metric", "blocks", "count"), [("mean", 16, 67), ("sharpe", 14, 3), ("sharpe", 8, 135)])
def test_pbo_with_many_splits_or_candidates(metric, blocks, count):
    returns = noise(131, count)
    result, expected = fc.pbo(returns, blocks=blocks, metric=metric), oracle.cscv(returns, blocks, metric)
    assert_same_cases(result, expected, 1)
    assert_close(result.degradation_slope, stats.linregress(expected["in_sample"], expected["out_of_sample"]).slope)


@given(awkward(kinds=("plain", "sparse")), st.sampled_from([2, 4, 6]))
def test_pbo_with_a_function(returns, blocks):
    result = fc.pbo(unchecked(returns), blocks=blocks, metric=oracle.half_sharpe)
    assert_same_cases(result, oracle.cscv(returns, blocks, "sharpe"), 1)


@given(awkward(36, 130, 30), st.integers(20, 300), st.integers(0, 2**64 - 1), st.sampled_from([None, 3, 7]))
def test_familywise(returns, resamples, seed, length):
    result = fc.familywise_test(unchecked(returns), resamples=resamples, seed=seed, block_length=length)
    assert result.block_length == (length or oracle.block_length(returns))
    t_statistic, allowance, p_value, bound, *_ = oracle.familywise(returns, length, resamples, seed)
    assert_close(result.t_statistic, t_statistic, rtol=1e-8)
    assert_close(result.allowance, allowance, rtol=1e-7)
    assert_close(result.p_value, p_value)
    # The critical value is kept in single precision.
    assert_allclose(result.sharpe_lower_bound - bound, 0, atol=1e-6 * np.abs(oracle.moments(returns)[0] - bound).max())


@pytest.mark.parametrize("seed", range(3))
def test_the_plain_familywise_recipe_against_archs_stepm(seed):
    """The oracle shares the core's recipe, and arch does not. The two studentise differently, so they may differ on a
    candidate whose p-value is near the level."""
    returns = NO_SKILL["autocorrelated, five families"](np.random.default_rng(seed), 3000, 30)
    returns += np.linspace(0, 0.0013, 30)
    ours = fc.familywise_test(returns, block_length=20, resamples=3999)
    theirs = StepM(np.zeros(3000), -returns, block_size=20, reps=2000, bootstrap="circular", seed=seed)
    theirs.compute()
    superior = np.isin(np.arange(30), theirs.superior_models)
    surely, surely_not = ours.p_value < 0.03, ours.p_value > 0.09
    assert min(surely.sum(), surely_not.sum()) >= 8
    assert superior[surely].all()
    assert not superior[surely_not].any()


def test_familywise_in_several_batches():
    returns = noise(40, 3)
    result = fc.familywise_test(returns, resamples=140_000)
    assert_allclose(result.p_value, oracle.familywise(returns, None, 140_000, 0)[2], atol=1e-12)


@given(
    awkward(kinds=("plain", "ticks", "sparse")),
    st.sampled_from(["bonferroni", "holm", "sidak", "bh", "by"]),
    st.integers(0, 9),
)
def test_haircut(returns, method, unseen):
    result = fc.haircut_sharpe(unchecked(returns), method=method, unseen_trials=unseen)
    adjusted, sharpe = oracle.haircut(returns, method, returns.shape[1] + unseen)
    assert_close(result.adjusted_p_value, adjusted)
    assert_close(result.haircut_sharpe, sharpe)


@given(
    st.sampled_from(sorted(NO_SKILL)), st.integers(0, 999), st.integers(2, 25), st.sampled_from([0, 0, 3]), ERROR_MODELS
)
def test_gate(scenario, seed, count, unseen, error_model):
    returns = NO_SKILL[scenario](np.random.default_rng(seed), 400, count) + 0.002 * (np.arange(count) == count - 1)
    returns[:, 0] -= 0.004 * (seed % 3 == 0) * (returns[:, 0] != 0)
    assume(np.ptp(returns, axis=0).min() > 0)
    policy = fc.Policy(resamples=599, blocks=4, error_model=error_model)
    result = fc.gate(unchecked(returns, risk_free=0), policy, unseen_trials=unseen, search="fixed")
    active = (returns != 0).sum(axis=0) >= 30
    trials = max(2, max(oracle.cluster_labels(returns, 0.5)) + 1) + unseen

    def judged(resamples):
        test, p_value, is_loser = (
            oracle.familywise(returns[:, active], None, resamples, 0, unseen),
            np.full(count, np.nan),
            ~active,
        )
        p_value[active], is_loser[active] = test.p_value, test.tested < -test.critical_t
        return oracle.gate_dsr(returns, trials, is_loser & active, error_model, unseen > 0), p_value

    def deciding_p_value(resamples):
        dsr, p_value = judged(resamples)
        return np.fmin.reduce(p_value[dsr >= 0.95], initial=np.nan)

    assert result.familywise_test.resamples == oracle.resamples_taken(max(599, 200 * unseen), unseen, deciding_p_value)
    dsr, p_value = judged(result.familywise_test.resamples)
    assert_close(result.deflated_sharpe.dsr, dsr)
    assert_close(result.familywise_test.p_value, p_value)
    assert_array_equal(result.clears, (dsr >= 0.95) & (p_value <= 0.05))
    assert result.passed == result.clears.any() == all(criterion.passed for criterion in result.criteria)
