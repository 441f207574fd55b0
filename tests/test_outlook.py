"""What to expect of a winner, the ideas that clear, and the least Sharpe ratio that a policy may ask for."""

import json

import flukecheck as fc
import numpy as np
import oracle
import pytest
from expected_cells import SHAPES, TRUTHS, Cell, measure
from numpy.testing import assert_allclose, assert_array_equal
from scenarios import NO_SKILL, families
from searches import STEERED, Trials
from sweeps import noise, refused, skilled


def daily(returns, **options):
    return fc.Panel(returns, periods_per_year=252, **options)


def words(result):
    return " ".join(str(result).split())


@pytest.mark.parametrize("block_length", [None, 4])
@pytest.mark.parametrize("option", ["plain", "factors", "ragged"])
@pytest.mark.parametrize("kind", ["five tight families", "negative skew", "overlapping"])
def test_against_its_twin(kind, option, block_length):
    rng = np.random.default_rng(2)
    returns = NO_SKILL[kind](rng, 403, 19)
    factors = rng.normal(0.002, 0.01, (403, 2)) if option == "factors" else None
    if option == "ragged":
        returns[np.arange(403)[:, None] < 11 * np.arange(19)] = np.nan
    found = fc.expected_sharpe(
        fc.Panel(returns, factors=factors, ragged=option == "ragged"), seed=9, block_length=block_length
    )
    column, expected = oracle.expected_sharpe(returns, block_length, 9, factors)
    assert found.candidate == column
    assert found.expected_sharpe == pytest.approx(expected, abs=1e-6)


def test_it_is_nearer_the_truth_than_its_rivals():
    cells = [measure(Cell("main", shape, truth, 1250, 100, 60)) for shape in SHAPES for truth in TRUTHS]
    rmse = {name: np.mean([it[f"{name}_rmse"] for it in cells]) for name in ("james_stein", "out_of_bag", "flukecheck")}
    assert min(rmse, key=rmse.get) == "flukecheck"
    assert max(it["flukecheck_bias"] for it in cells) < 0.25 * max(it["observed_bias"] for it in cells)


def test_neither_copies_nor_hopeless_trials_move_it():
    returns = noise(500)
    alone = fc.expected_sharpe(returns, block_length=10).expected_sharpe
    for more in (returns[:, [0] * 50], noise(500, seed=1) - 0.01):
        assert fc.expected_sharpe(np.hstack([returns, more]), block_length=10).expected_sharpe == alone


def test_a_lone_candidate_was_not_picked():
    found = fc.expected_sharpe(noise(250, 1))
    assert found.expected_sharpe == found.sharpe
    with refused("too_few_rows", "expected Sharpe ratio needs at least 36"):
        fc.expected_sharpe(noise(35))


def test_the_gate_gives_the_same_beside_the_lower_bound():
    panel = daily(skilled(500))
    result, alone = fc.gate(panel), fc.expected_sharpe(panel)
    assert (result.expected_sharpe.expected_sharpe, result.expected_sharpe_withheld) == (alone.expected_sharpe, None)
    expected, bound = alone.annual_expected_sharpe, result.annual_sharpe_lower_bound[0]
    assert bound < expected < alone.annual_sharpe
    sentence = f"expect about {expected:#.3g}. Its lower bound, the least that the evidence supports, is {bound:#.3g}."
    assert sentence in words(result)
    assert sentence in result.to_html()
    assert sentence in words(fc.GateResult.from_json(result.to_json()))


def test_a_steered_search_has_it_withheld_or_from_its_holdout():
    returns = Trials(np.random.default_rng(0), 1250).run(STEERED["add what helps"], 100)
    result = fc.gate(returns, fc.Policy(min_dsr=None))
    assert (result.expected_sharpe, result.expected_sharpe_withheld) == (None, "steered")
    assert "No figure is given: a steered search" in str(result)
    assert fc.gate(noise(), search="steered").expected_sharpe_withheld == "steered"

    held_out = fc.gate(returns, searched_until=624)
    assert held_out.expected_sharpe.source == "holdout"
    assert held_out.expected_sharpe.expected_sharpe == held_out.search.holdout.sharpe_after[0]


def test_reruns_take_off_what_the_search_finds_by_luck():
    def best_of_fifty(prices):
        trials = (
            np.random.default_rng(0).choice([-1, 1], (len(prices) - 1, 50)) * (prices[1:] / prices[:-1] - 1)[:, None]
        )
        return trials[:, trials.mean(axis=0).argmax()]

    prices = np.cumprod(1 + noise(800, 1)[:, 0])
    result = fc.gate_search(best_of_fifty, prices, periods_per_year=252)
    expected, reruns = result.expected_sharpe, result.search.reruns
    assert expected.source == "reruns"
    assert expected.annual_expected_sharpe == pytest.approx(expected.annual_sharpe - reruns.annual_null_winners.mean())
    assert expected.annual_expected_sharpe < 0.5 < 1 < expected.annual_sharpe
    assert result.sharpe_lower_bound[0] < 0 < result.familywise_test.sharpe_lower_bound[0]


def test_many_unseen_trials_have_it_withheld():
    assert fc.gate(noise(), unseen_trials=1).expected_sharpe is not None
    assert fc.gate(noise(), unseen_trials=2).expected_sharpe_withheld == "unseen_trials"


def test_passes_read_as_the_ideas_that_they_are():
    returns = families(np.random.default_rng(0), 1000, 40, 4, 0.9)
    returns[:, 1::4] += 0.0025
    returns[:, 3:20:4] += 0.002
    result = fc.gate(daily(returns), fc.Policy(min_dsr=None))
    strongest = [
        1 + 4 * result.deflated_sharpe.sharpe[1::4].argmax(),
        3 + 4 * result.deflated_sharpe.sharpe[3::4].argmax(),
    ]
    assert {(it.strongest, it.size, it.trials) for it in result.clearing_clusters} == {
        (strongest[0], 10, 10),
        (strongest[1], 5, 10),
    }
    assert result.clearing_clusters[0].column == result.subject
    for text in (str(result), result.to_html()):
        assert "The 15 candidates that clear are 2 clusters" in text
    assert fc.gate(noise()).clearing_clusters == ()


def test_the_lower_bound_must_reach_the_policys_level(tmp_path):
    panel = daily(skilled(500))
    bound = fc.gate(panel).annual_sharpe_lower_bound[0]
    assert fc.gate(panel, fc.Policy(min_annual_sharpe=bound)).criteria["min_annual_sharpe"].value == bound
    assert fc.gate(panel, fc.Policy(min_annual_sharpe=bound))
    (tmp_path / "gate.toml").write_text(f"min_annual_sharpe = {bound + 0.01}")
    failed = fc.gate(panel, fc.Policy.from_toml(tmp_path / "gate.toml"))
    assert [it.name for it in failed.criteria if not it] == ["min_annual_sharpe"]
    assert "fails on the lower bound on the annual ratio" in words(failed)
    assert fc.verify(failed.to_json(), panel)

    record = json.loads(failed.to_json())
    record["sharpe_lower_bound"][1] += 0.01
    with refused("unreadable_record", "sharpe_lower_bound"):
        fc.GateResult.from_json(json.dumps(record))
    with refused("invalid_parameter", "periods_per_year"):
        fc.gate(skilled(), fc.Policy(min_annual_sharpe=0.5))
    with refused("invalid_parameter", "min_annual_sharpe"):
        fc.Policy(min_annual_sharpe=float("nan"))


def test_a_steered_search_cannot_reach_the_level_by_its_luck():
    panel = daily(families(np.random.default_rng(0), 1250, 60, 5, 0.7) + 0.004 * (np.arange(60) == 59))
    result, as_if_fixed = fc.gate(panel, search="steered"), fc.gate(panel).annual_sharpe_lower_bound[59]
    assert result
    assert 0 < result.annual_sharpe_lower_bound[59] < as_if_fixed - 1
    assert not fc.gate(panel, fc.Policy(min_annual_sharpe=as_if_fixed - 1), search="steered")


def test_every_ratio_that_is_printed_as_annual_has_a_field():
    panel = daily(skilled(500))
    result, held_out = fc.gate(panel), fc.gate(panel, searched_until=250).search.holdout
    twins = {
        result: ["sharpe_lower_bound"],
        result.deflated_sharpe: ["sharpe", "sharpe_needed", "expected_max_sharpe"],
        result.familywise_test: ["sharpe_lower_bound"],
        result.expected_sharpe: ["sharpe", "expected_sharpe"],
        held_out: ["sharpe_before", "sharpe_after"],
        fc.min_track_record(panel, reference_sharpe=0.01): ["reference_sharpe"],
        fc.haircut_sharpe(panel): ["sharpe", "haircut_sharpe"],
        fc.confidence_set(panel): ["sharpe"],
    }
    for owner, names in twins.items():
        for name in names:
            assert_allclose(getattr(owner, f"annual_{name}"), np.sqrt(252) * getattr(owner, name))
    assert_array_equal(result.to_pandas()["annual_sharpe_lower_bound"], result.annual_sharpe_lower_bound)
    assert np.isnan(fc.haircut_sharpe(noise()).annual_sharpe).all()


def test_a_reference_may_be_annual():
    panel = daily(skilled(500))
    by_period = fc.min_track_record(panel, reference_sharpe=0.5 / np.sqrt(252))
    assert_array_equal(fc.min_track_record(panel, annual_reference_sharpe=0.5).psr, by_period.psr)
    with refused("invalid_parameter", "left out"):
        fc.min_track_record(panel, annual_reference_sharpe=0.5, reference_sharpe=0.1)
    with refused("invalid_parameter", "periods_per_year"):
        fc.min_track_record(skilled(), annual_reference_sharpe=0.5)
