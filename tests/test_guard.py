"""The guard against steered searches."""

import json

import flukecheck as fc
import numpy as np
import oracle
import pytest
from fixed_sweeps import FIXED, crossovers
from pinned import portable_blend
from scenarios import independent, with_edge
from searches import STEERED, Trials
from sweeps import DATA, refused, skilled

LENIENT = fc.Policy(min_dsr=None, blocks=2, resamples=399)


def searched(kind, trials=100, periods=1250, **options):
    """The first of a kind that would pass if it were taken as fixed, and not by its very first trials."""
    for seed in range(50):
        returns = Trials(np.random.default_rng(seed), periods, **options).run(STEERED[kind], trials)
        if (fixed := fc.gate(returns, search="fixed")) and not fixed.clears[:2].any():
            return returns
    raise AssertionError(kind)


@pytest.mark.parametrize(
    ("kind", "sign", "words"),
    [
        ("hill climb, long or short", "following_from", "stay near the earlier ones that did well"),
        ("gradient steps, blends", "probing_from", "differ by a hair"),
        ("blend the best five", "blends", "99 is a blend of weaker ones"),
    ],
)
def test_a_steered_search_fails_and_is_told_why_and_what_to_do(kind, sign, words):
    result = fc.gate(searched(kind))
    assert (result.passed, result.search.treated_as, result.search.declared) == (False, "steered", None)
    assert getattr(result.search.guard, sign)
    assert [it.name for it in result.criteria if not it.passed] == ["min_steered_t"]
    for text in (" ".join(str(result).split()), result.to_html()):
        assert all(part in text for part in (words, "searched_until=", "gate_search", "--search fixed"))


@pytest.mark.parametrize(
    ("returns", "declared", "treated_as", "words"),
    [
        (skilled(), None, "fixed", "taken as fixed"),
        (skilled(), "fixed", "fixed", "declared fixed"),
        (skilled(), "steered", "steered", "It was declared so"),
        (-skilled(), "steered", "steered", "declared steered"),
        (-skilled(), None, "unexamined", "not examined"),
    ],
)
def test_every_verdict_and_record_says_what_was_taken(returns, declared, treated_as, words):
    result = fc.gate(returns, search=declared)
    assert words in " ".join(str(result).split())
    stored = json.loads(result.to_json())["search"]
    assert (stored["treated_as"], stored["declared"]) == (treated_as, declared)
    assert str(fc.GateResult.from_json(result.to_json())) == str(result)
    assert fc.verify(result.to_json(), returns)


def test_a_declaration_must_be_one_of_the_two():
    for wrong in ("Fixed", "", True):
        with refused("invalid_parameter", "search"):
            fc.gate(skilled(), search=wrong)


def test_a_strong_enough_result_of_a_steered_search_passes():
    result = fc.gate(searched("Nelder-Mead, blends", edge=2.5))
    assert (result.passed, result.search.treated_as) == (True, "steered")
    assert 3.5 < result.criteria["min_steered_t"].limit < 5


@pytest.mark.parametrize("place", [0, 40, 99])
@pytest.mark.parametrize("form", [np.asarray, lambda it: it.round(5), np.float32, lambda it: it * 100])
def test_a_blend_is_seen_wherever_it_stands_and_however_it_was_saved(place, form):
    returns = searched("blend the best five", cost=1e-4)
    result = fc.gate(form(np.insert(returns[:, :-1], place, returns[:, -1], axis=1)), LENIENT)
    assert result.search.guard.blends == (place,)
    assert not result.clears[place]


@pytest.mark.parametrize("others", [slice(1, 5), slice(-3, None)], ids=["with the best", "with the worst"])
def test_a_candidate_is_not_failed_by_a_blend_that_was_added_after_it(others):
    for seed in range(10):
        returns = with_edge(independent(np.random.default_rng(seed), 1250, 40), slice(7, 8), 2.2)
        blend = returns[:, [7, *np.argsort(-returns.mean(axis=0))[others]]].mean(axis=1)
        both = np.column_stack([returns, blend])
        assert fc.gate(both, LENIENT).clears[7] == fc.gate(both, LENIENT, search="fixed").clears[7]


def test_trials_from_before_the_steering_are_judged_as_usual():
    rng = np.random.default_rng(0)
    grid = FIXED["one of a hundred"](rng, 1250)
    trials = Trials(rng, 1250)
    sharpes = grid.mean(axis=0) / grid.std(axis=0)
    held, best = grid[:, sharpes.argmax()], sharpes.max()
    for _ in range(40):
        if (value := trials.score(filtered := held * (rng.random(1250) > 0.08))) > best:
            best, held = value, filtered
    result = fc.gate(np.column_stack([grid, *trials.tried]), LENIENT)
    assert 90 <= result.search.guard.following_from <= 100
    assert np.flatnonzero(result.clears).tolist() == [sharpes.argmax()]


def test_a_named_blend_is_examined_behind_many_stronger_candidates():
    returns = searched("blend the best five")
    strong = with_edge(independent(np.random.default_rng(9), 1250, 8), slice(None), 4)
    result = fc.gate(np.column_stack([strong, returns]), LENIENT, candidate=107)
    assert (result.passed, int(result.clears.sum())) == (False, 8)


@pytest.mark.parametrize("kind", ["add what helps", "genetic, blends", "gradient steps, blends", "weigh by results"])
def test_a_declared_search_is_held_in_any_order(kind):
    returns = searched(kind, 60)
    for order in (np.argsort(-returns.mean(axis=0)), np.random.default_rng(0).permutation(returns.shape[1])):
        assert not fc.gate(returns[:, order], LENIENT, search="steered")


@pytest.mark.parametrize(
    ("kind", "trials"), [("genetic, blends", 300), ("filter what hurts", 40), ("blend the best five", 60)]
)
@pytest.mark.parametrize("unseen", [0, 7])
def test_the_bar_against_its_plain_twin(kind, trials, unseen):
    returns = Trials(np.random.default_rng(0), 1250, edge=2.5).run(STEERED[kind], trials)
    guard = fc.gate(returns, LENIENT, search="steered", unseen_trials=unseen).search.guard
    orders = np.arange(trials), np.argsort(oracle.moments(returns)[0], kind="stable")
    expected = np.max([oracle.steered_bars(returns, order, 0.05, unseen) for order in orders], axis=0)
    # The core approximates the chi-squared quantile.
    np.testing.assert_allclose(guard.bar, expected[list(guard.held)], rtol=2e-3)


def test_a_bar_that_nothing_can_reach_is_stored():
    returns = skilled(60, 80)
    result = fc.gate(returns, LENIENT, search="steered", unseen_trials=1)
    assert result.criteria["min_steered_t"].limit == np.inf
    assert fc.GateResult.from_json(result.to_json()).criteria == result.criteria


def test_steering_is_seen_among_thousands_of_trials():
    for kind in ("genetic, long or short", "hill climb, long or short", "blend the best fifth"):
        returns = Trials(np.random.default_rng(1), 500, edge=1).run(STEERED[kind], 2500)
        assert fc.gate(fc.Panel(returns, risk_free=0), LENIENT).search.treated_as == "steered"


def test_a_dense_grid_sorted_by_its_results_is_not_taken_for_probes():
    moves = np.random.default_rng(0).normal(0.002, 0.01, 1000)
    grid = crossovers(moves, [(fast, slow) for fast in range(2, 30) for slow in range(50, 250)])
    assert fc.gate(grid[:, np.argsort(grid.mean(axis=0))], LENIENT).search.guard.probing_from is None


def test_the_same_bits_on_any_threads_and_vector_level(monkeypatch):
    sweeps = [searched("genetic, long or short", 1200, 400, edge=2), searched("let the best vote")]
    expected = [fc.gate(returns, LENIENT, threads=1).to_json() for returns in sweeps]
    for level in ("baseline", "avx2"):
        monkeypatch.setenv("FLUKECHECK_SIMD", level)
        assert [fc.gate(np.ascontiguousarray(returns), LENIENT, threads=3).to_json() for returns in sweeps] == expected


def test_a_steered_pass_from_before_the_guard_is_put_down_to_the_method():
    record = json.loads((DATA / "steered-format-1.json").read_text())
    assert fc.GateResult.from_json(json.dumps(record)).passed
    verification = fc.verify(record, portable_blend())
    assert (bool(verification), verification.data_matches, verification.method_changed) == (False, True, True)
    assert "passed: recorded True, recomputed False." in verification.differences
    record["pbo"]["probability_of_loss"] = 0.5
    assert not fc.verify(record, portable_blend()).method_changed


def test_in_a_batch():
    returns = searched("add what helps")
    sweeps = {
        "plain": returns,
        "declared": fc.Sweep(returns, search="fixed"),
        "split": fc.Sweep(returns, searched_until=900),
    }
    table = fc.gate_many(sweeps).to_pandas()
    assert table["search"].tolist() == ["steered", "fixed", "holdout"]
    assert table["passed"].tolist()[:2] == [False, True]
