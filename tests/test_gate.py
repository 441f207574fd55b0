"""The gate's rules."""

import dataclasses

import flukecheck as fc
import numpy as np
import pytest
import real_sweeps
from scenarios import NO_SKILL
from sweeps import noise, refused, skilled


def test_an_edge_passes_and_noise_fails():
    result = fc.gate(skilled())
    assert result.passed is bool(result) is True
    assert result.clears.tolist() == [True] + [False] * 11
    assert [it.name for it in result.criteria] == ["min_dsr", "max_familywise_p", "min_active_periods"]
    assert result.criteria["min_dsr"] == fc.Criterion("min_dsr", result.deflated_sharpe.dsr[0], 0.95, True)
    assert not fc.gate(noise())


def test_the_gates_diagnostics_are_the_public_ones():
    returns = skilled()
    result = fc.gate(returns)
    for name, options in {
        "deflated_sharpe": {},
        "min_track_record": {},
        "cluster_trials": {},
        "familywise_test": {},
        "pbo": {"metric": "sharpe"},
    }.items():
        assert getattr(result, name).to_pandas().equals(getattr(fc, name)(returns, **options).to_pandas())


def test_a_named_candidate_is_judged_alone():
    sweep = dict(zip([7, 0, *"abcdefghij"], skilled().T, strict=True))
    assert fc.gate(sweep, candidate=7).passed
    result = fc.gate(sweep, candidate=0)
    assert not result.passed
    assert result.clears[0]
    with refused("unknown_candidate"):
        fc.gate(sweep, candidate=1)
    with refused("candidate_left_out", "Candidate z"):
        fc.gate(sweep | {"z": np.zeros(250)}, candidate="z")


@pytest.mark.parametrize(
    "limit", [{"min_dsr": 1 - 1e-12}, {"min_active_periods": 251, "max_familywise_p": None}, {"max_pbo": 0.01}]
)
def test_any_one_criterion_can_fail_a_sweep(limit):
    returns = noise() + 0.0035
    assert fc.gate(returns)
    result = fc.gate(returns, fc.Policy(**limit))
    assert not result
    assert [it.name for it in result.criteria if not it.passed] == [next(iter(limit))]


def test_trials_outside_the_panel_count():
    returns = skilled()
    padded = fc.gate(np.column_stack([returns, np.zeros(250), np.full(250, np.nan)]), unseen_trials=40)
    assert (padded.deflated_sharpe.effective_trials, padded.deflated_sharpe.raw_trials) == (3 + 2 + 40, 54)
    assert padded.evaluated.tolist() == [True] * 12 + [False] * 2
    assert not padded.clears[12:].any()
    assert padded.familywise_test.resamples == 8000
    assert padded.familywise_test.p_value[0] >= 41 / 8001
    with refused("too_few_resamples"):
        fc.gate(returns, unseen_trials=60_000)


def test_one_cluster_counts_as_two_trials():
    result = fc.gate(noise()[:, ::3])
    assert (result.cluster_trials.clusters, result.deflated_sharpe.effective_trials) == (1, 2)


def test_a_single_strategy():
    alone = skilled()[:, 0]
    result = fc.gate(alone)
    assert result.passed
    assert result.deflated_sharpe.expected_max_sharpe == 0
    assert result.pbo is result.cluster_trials is None
    assert sorted(result.missing) == ["cluster_trials", "pbo"]
    assert fc.gate(alone, unseen_trials=9).deflated_sharpe.sharpe_variance == 1 / 249
    assert fc.gate(np.column_stack([alone, np.zeros(250)])).deflated_sharpe.expected_max_sharpe > 0
    with refused("too_few_candidates"):
        fc.gate(alone, fc.Policy(max_pbo=0.5))


def test_a_criterion_that_cannot_be_computed_is_an_error():
    short = skilled(35)
    with refused("too_few_rows", "36"):
        fc.gate(short)
    reported = fc.gate(short, fc.Policy(max_familywise_p=None))
    assert reported.familywise_test is None
    assert "36" in reported.missing["familywise_test"]
    assert "family-wise test was not computed" in str(reported)
    with refused("too_few_active_periods"):
        fc.gate(noise() * (np.arange(250) % 10 == 0)[:, None])


def test_a_short_sample_of_overlapping_returns_is_refused():
    overlapping = NO_SKILL["overlapping"](np.random.default_rng(0), 400, 20)
    with refused("too_dependent", "autocorrelation"):
        fc.gate(overlapping[:36])
    assert not fc.gate(overlapping)


def test_a_few_lucky_trades_do_not_pass():
    returns = noise()
    returns[:, 0] = np.abs(returns[:, 0]) * (np.arange(250) % 9 == 0)
    result = fc.gate(returns, candidate=0)
    assert not result
    assert result.criteria["min_active_periods"].value == 28
    assert result.criteria["max_familywise_p"].value is None


def test_activity_against_a_benchmark():
    returns = noise()
    index = returns[:, 5].copy()
    returns[:, :3] = index[:, None] * (np.arange(250)[:, None] >= [20, 100, 240])
    result = fc.gate(fc.Panel(returns, benchmark=index * (1 + 1e-15)))
    assert result.active_periods[:3].tolist() == [20, 100, 10]


def test_cash_needs_a_risk_free_rate():
    bill = 0.0002 + 0.00002 * np.random.default_rng(0).standard_normal(250)
    sweep = dict(enumerate(noise().T)) | {"bill": bill}
    with refused("cash_like", "Candidate bill.*cash, look-ahead.*risk_free=") as raised:
        fc.gate(sweep)
    assert raised.value.candidate == "bill"
    with refused("cash_like"):
        fc.gate(fc.Panel(sweep, risk_free=0))
    assert fc.gate(fc.Panel(sweep, check_levels=False)).clears[-1]
    assert not fc.gate(fc.Panel(sweep, risk_free=bill))


@pytest.mark.parametrize("risk_free", [0, 1e-4])
def test_a_small_price_is_not_taken_for_cash(risk_free):
    wander = np.exp(np.cumsum(np.random.default_rng(0).normal(0, 0.005, 250)))
    sweep = dict(enumerate(noise().T))
    with refused("not_returns", "yen"):
        fc.gate(fc.Panel(sweep | {"yen": 0.009 * wander}, risk_free=risk_free, periods_per_year=252))
    assert fc.Panel(sweep | {"bill": 0.0002 * wander}, risk_free=risk_free, periods_per_year=252).evaluated.all()


def test_past_the_clustering_limit_the_gate_still_counts_the_trials():
    returns = 0.01 * np.random.default_rng(0).standard_normal((120, 30_001))
    assert fc.gate(returns, fc.Policy(blocks=2, resamples=19)).deflated_sharpe.effective_trials == 30_001
    with refused("limit_exceeded", "30,000"):
        fc.cluster_trials(returns)


def test_real_sweeps_go_through_as_they_are():
    crossover = fc.gate(real_sweeps.crossover())
    assert crossover.passed
    assert crossover.cluster_trials.clusters == 1
    assert crossover.deflated_sharpe.annual_sharpe.max() == pytest.approx(0.576, abs=5e-4)
    assert crossover.deflated_sharpe.dsr.max() == pytest.approx(0.989, abs=5e-4)
    assert not fc.gate(fc.Panel(real_sweeps.crossover(), benchmark=real_sweeps.prices().pct_change()))
    momentum, dips = fc.gate(real_sweeps.momentum()), fc.gate(real_sweeps.buy_the_dip())
    assert (momentum.passed, momentum.observations) == (False, 4760)
    assert (dips.passed, int(dips.evaluated.sum())) == (False, 30)


def test_a_policy_key_that_the_core_does_not_know_is_an_error():
    stricter = dataclasses.make_dataclass("Stricter", [("min_sortino", float, 1.0)], bases=(fc.Policy,), frozen=True)
    with refused("unknown_policy_key", "min_sortino"):
        stricter()
