"""One odd candidate, or one odd seed, does not decide a sweep."""

import flukecheck as fc
import numpy as np
import pytest
import real_sweeps
from panel_scenarios import short_stretches
from scenarios import families, independent, with_edge
from sweeps import noise


@pytest.mark.parametrize("periods", [250, 1250])
@pytest.mark.parametrize("rate", [None, 1e-4])
def test_short_stretches_cost_no_more_than_ordinary_candidates(periods, rate):
    rng, critical = np.random.default_rng(0), []
    for _ in range(20):
        ordinary = families(rng, periods, 55, 5, 0.7)
        added = independent(rng, periods, 5), short_stretches(rng, periods, 5, 40, "independent")[0]
        critical.append(
            [fc.familywise_test(fc.Panel(np.hstack([ordinary, it]), risk_free=rate)).critical_t for it in added]
        )
    with_ordinary, with_stretches = np.mean(critical, axis=0)
    assert with_stretches < with_ordinary + 0.1


def test_the_real_buy_the_dip_sweep():
    assert fc.gate(real_sweeps.buy_the_dip()).familywise_test.critical_t < 3


def good_ten_and_a_burner():
    rng = np.random.default_rng(0)
    return np.hstack([with_edge(independent(rng, 2500, 10), slice(None), 1.5), rng.normal(-0.003, 0.01, (2500, 1))])


def test_a_proven_loser_is_a_trial_but_no_part_of_the_spread():
    returns = good_ten_and_a_burner()
    result = fc.gate(returns)
    deflated = result.deflated_sharpe
    assert (result.passed, result.proven_losers, deflated.effective_trials) == (True, (10,), 11)
    assert deflated.sharpe_variance == pytest.approx(max(deflated.sharpe[:10].var(ddof=1), 1 / 2499), rel=1e-12)
    assert "1 candidate is proven to lose" in " ".join(str(result).split())
    assert fc.GateResult.from_json(result.to_json()).proven_losers == ("10",)


def test_the_published_statistics_keep_the_loser():
    returns = good_ten_and_a_burner()
    published, strict = fc.deflated_sharpe(returns), fc.gate(fc.Panel(returns, strict=True))
    assert published.sharpe_variance == pytest.approx(published.sharpe.var(ddof=1), rel=1e-12)
    assert (strict.passed, strict.proven_losers) == (False, ())
    assert strict.deflated_sharpe.dsr.tolist() == published.dsr.tolist()


def test_leaving_out_losers_never_takes_the_spread_below_luck():
    rng = np.random.default_rng(0)
    returns = np.hstack([families(rng, 1000, 10, 1, 0.99), rng.normal(-0.003, 0.01, (1000, 1))])
    assert fc.gate(returns).deflated_sharpe.sharpe_variance == 1 / 999


def test_the_verdict_says_when_only_real_differences_fail_it():
    returns = with_edge(independent(np.random.default_rng(0), 1250, 40), slice(20), 2)
    result = fc.gate(returns)
    assert [it.name for it in result.criteria if not it.passed] == ["min_dsr"]
    assert "min_dsr=None" in str(result)
    assert fc.gate(returns, fc.Policy(min_dsr=None))
    assert "min_dsr=None" not in str(fc.gate(noise()))


@pytest.mark.parametrize(("true_p", "passes"), [(0.047, True), (0.053, False)])
def test_a_borderline_verdict_does_not_rest_on_the_seed(true_p, passes):
    returns = noise(1000, 6)
    best = fc.familywise_test(returns, confidence=1 - true_p, resamples=500_000, seed=99)
    sharpe = returns[:, 0].mean() / returns[:, 0].std()
    returns[:, 0] += returns[:, 0].std() * sharpe * (best.critical_t * best.allowance[0] / best.t_statistic[0] - 1)
    at_first = {bool(fc.familywise_test(returns, seed=seed).significant[0]) for seed in range(10)}
    results = [fc.gate(returns, fc.Policy(min_dsr=None, seed=seed), candidate=0) for seed in range(10)]
    assert (at_first, {it.passed for it in results}) == ({True, False}, {passes})
    test = results[0].familywise_test
    assert test.p_value.tolist() == fc.familywise_test(returns, resamples=test.resamples).p_value.tolist()
