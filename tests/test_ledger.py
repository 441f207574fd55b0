"""The ledger's books and its holdout."""

import json
import pickle
import re
import shutil
import subprocess
import sys
import traceback

import flukecheck as fc
import numpy as np
import optuna
import pandas as pd
import polars as pl
import pytest
from flukecheck._ledger import schema
from ledger_helpers import DAYS, SEARCHED, SPLIT, connected, series
from sweeps import DATA, refused


def filled(place, count=6, **options):
    """Trial 2 has an edge."""
    ledger = fc.Ledger(place, searched_until=SPLIT, **{"risk_free": 0} | options)
    for seed in range(count):
        ledger.add(series(seed, 0.003 * (seed == 2)), {"seed": seed})
    return ledger


def frame(count=6, periods=800):
    return pd.DataFrame({seed: series(seed, 0.003 * (seed == 2), periods) for seed in range(count)})


def test_it_keeps_what_it_was_given_and_gives_the_plain_verdicts(place):
    filled(place).add_failed({"seed": -1, "window": np.int64(3)}, "no data")
    ledger = pickle.loads(pickle.dumps(fc.Ledger(place)))
    searched, trials = frame()[:SEARCHED], ledger.trials()
    assert [it.number for it in trials] == list(range(len(ledger)))
    assert (trials[6].params, trials[6].status, trials[6].reason) == ({"seed": -1, "window": 3}, "failed", "no data")
    np.testing.assert_allclose([it.sharpe for it in trials[:6]], searched.mean() / searched.std())
    np.testing.assert_array_equal(ledger.panel().values, searched)

    result, plain = ledger.gate(), fc.gate(fc.Panel(searched, risk_free=0), unseen_trials=1)
    assert result.to_pandas().equals(plain.to_pandas())
    assert (result.deflated_sharpe.raw_trials, result.evidence) == (7, plain.evidence)
    assert "Trial 2 has seed=2" in " ".join(str(result).split())
    assert fc.verify(result.to_json(), ledger.panel())
    confirmed = ledger.confirm(shortlist=2)
    assert confirmed.to_pandas().equals(
        fc.gate(fc.Panel(frame(), risk_free=0), searched_until=SPLIT, shortlist=2).to_pandas()
    )
    ledger.add(series(77))
    assert all(ledger.verify(it.to_json()) for it in (result, confirmed))


def test_a_repeat_counts_once(place):
    ledger, returns = filled(place), series(1)
    forms = (returns, returns[::-1], pl.DataFrame({"date": returns.index.date, "r": returns.to_numpy()}), returns[:700])
    assert {(it.number, it.is_repeat) for it in (ledger.add(form, {"seed": np.int64(1)}) for form in forms)} == {
        (1, True)
    }
    assert [ledger.add_failed({"seed": 9}).number for _ in range(2)] == [6, 6]
    assert [ledger.add_failed().number for _ in range(2)] == [7, 8]
    changed_later = returns.where(returns.index <= SPLIT, 0.5 * returns)
    others = (returns, {"seed": "other"}), (2 * returns, {"seed": 1}), (changed_later, {"seed": 1})
    assert [ledger.add(*it).number for it in others] == [9, 10, 11]
    assert (len(ledger), bool(ledger.verify())) == (12, True)


def test_nothing_shows_a_sealed_row(place, tmp_path):
    """Two ledgers that differ only in their sealed rows say the same things, but for their digests."""

    def everything_said(place, sealed):
        ledger, said = fc.Ledger(place, searched_until=SPLIT), []
        own = frame().where(frame().index.to_series() <= SPLIT, frame() * sealed + sealed / 100, axis=0)
        said += [ledger.add(own[it], {"seed": it}) for it in own]
        spoilt = [own[0].mask(DAYS[:800] == DAYS[600 + sealed], it) for it in (np.nan, np.inf)]
        own[0].astype(str).mask(DAYS[:800] == DAYS[600], f"{sealed / 7}x").to_csv(text := tmp_path / "text.csv")
        calls = [
            lambda it=it: ledger.add(it)
            for it in (*spoilt, text, pd.read_csv(text, index_col=0), 100 * (1 + own[0]).cumprod())
        ]
        for call in (*calls, lambda: ledger.confirm(shortlist=[99]), lambda: ledger.confirm(shortlist=0)):
            with pytest.raises(fc.EvidenceError) as caught:
                call()
            said += ["".join(traceback.format_exception(caught.value)), caught.value.row]
        panel, result = ledger.panel(), ledger.gate()
        said += [
            ledger,
            ledger.trials(),
            panel,
            pickle.dumps(panel),
            panel.values.base.size,
            result,
            result.to_json(),
            ledger.verify(),
        ]
        return re.sub(r"[0-9a-f]{16,64}|Ledger at \S+", "", " ".join(" ".join(map(str, said)).split()))

    assert everything_said(place, 1) == everything_said(str(tmp_path / "other.db"), 3)


def test_a_made_up_record_cannot_read_the_holdout(place):
    ledger = filled(place)
    forged = json.loads(fc.gate(fc.Panel(frame(), risk_free=0), searched_until=SPLIT).to_json())
    forged["ledger"] = json.loads(ledger.gate().to_json())["ledger"]
    assert ledger.verify(forged).differences == ("The ledger has no such verdict on a holdout.",)


def test_a_holdout_is_opened_once(place):
    ledger = filled(place)
    record = ledger.confirm().to_json()
    ledger.add(series(50))
    for again in ({}, {"shortlist": [2]}, {"candidate": 2}):
        assert fc.Ledger(place).confirm(**again).to_json() == record
    for other in ({"shortlist": 2}, {"candidate": 1}, {"policy": fc.Policy(seed=1)}):
        with refused("holdout_spent"):
            ledger.confirm(**other)
    assert ledger.add(series(2, 0.003, 1000), {"seed": 2}).number == 2
    with refused("holdout_spent"):
        ledger.confirm()
    assert [it.to_json() for it in ledger.confirmations()] == [record]


def test_a_new_holdout_starts_after_what_was_seen(place):
    ledger, elsewhere = filled(place), fc.Ledger(place)
    for too_soon in (lambda: fc.Ledger(place, searched_until="2020-06"), ledger.start_holdout):
        with refused("invalid_parameter"):
            too_soon()
    assert ledger.confirm().ledger.earlier_holdouts == 0
    with refused("holdout_spent", "have been seen"):
        ledger.start_holdout("2020-06")
    ledger.start_holdout()
    assert len(fc.Ledger(place, searched_until=SPLIT).panel().values) == 800
    with refused("too_few_rows", "No trial has a row after"):
        ledger.confirm()
    longer = series(3, 0, 1000)
    assert elsewhere.add(longer, {"seed": 3}).sharpe == pytest.approx(longer[:800].mean() / longer[:800].std())
    with refused("too_few_rows", "Trial 2 has no row"):
        ledger.confirm(candidate=2)
    second = ledger.confirm()
    assert (second.candidates, second.observations, second.ledger.earlier_holdouts) == ((3,), 200, 1)
    assert "2 holdouts were opened before" in " ".join(str(ledger.gate()).split())
    assert all(ledger.verify(it.to_json()) for it in ledger.confirmations())


def test_a_refusal_that_rests_on_the_sealed_rows_spends_the_holdout(place):
    ledger = filled(place)
    ledger.add(series(9, 0.01).where(DAYS[:800] <= SPLIT, 0))
    with refused("no_variation", "the holdout is spent"):
        ledger.confirm()
    with refused("holdout_spent"):
        ledger.confirm(candidate=2)


def test_a_bad_series_leaves_it_whole(place):
    ledger, returns = filled(place), series(20)
    bad = {
        "gap": returns.mask(DAYS[:800] == DAYS[9]),
        "not_returns": 100 * (1 + returns).cumprod(),
        "bad_shape": frame(),
        "no_values": returns * np.nan,
        "repeated_dates": pd.concat([returns, returns]),
        "unsupported_input": object(),
    }
    for code, given in (*bad.items(), ("misaligned", returns.to_numpy()), ("misaligned", returns.drop(DAYS[9]))):
        with refused(code):
            ledger.add(given)
    assert (len(ledger), bool(ledger.verify())) == (6, True)


def test_flat_late_pruned_and_stray_trials_never_block_a_verdict(place):
    ledger = filled(place)
    assert np.isnan(ledger.add(0 * series(0)).sharpe)
    ledger.add(series(7)[20:])
    assert (len(ledger.panel().values), ledger.panel().ragged) == (SEARCHED - 20, False)
    ledger.add(series(8)[:100], pruned=True)
    ledger.add(series(9)[600:])
    stray = ledger.add(series(10).abs())
    with refused("cash_like"):
        ledger.confirm()
    result = ledger.gate(exclude=[stray.number])
    assert (result.subject, result.deflated_sharpe.raw_trials, result.lives[8]) == (2, 11, 100)
    assert ledger.verify(result.to_json())
    assert ledger.confirm(exclude=[stray.number]).candidates == (2,)


@pytest.mark.parametrize("is_dated", [True, False])
@pytest.mark.parametrize("option", ["benchmark", "factors", "risk_free"])
def test_series_are_kept_and_may_grow(place, option, is_dated):
    def given(values):
        return values if is_dated else values.to_numpy()

    beside = series(99, 0, 1000) if option != "risk_free" else series(99, 0, 1000).abs() / 100
    until = SPLIT if is_dated else SEARCHED - 1
    ledger = fc.Ledger(place, searched_until=until, **{option: given(beside[:700])})
    trials = [ledger.add(given(frame()[it])) for it in frame()]
    expected = fc.gate(fc.Panel(given(frame()[:SEARCHED]), **{option: given(beside[:SEARCHED])})).deflated_sharpe.sharpe
    assert fc.Ledger(place).gate().deflated_sharpe.sharpe.tolist() == expected.tolist() == [it.sharpe for it in trials]
    with refused("missing_baseline" if is_dated else "misaligned"):
        ledger.confirm()
    for other in ({option: given(2 * beside)}, {"periods_per_year": 12}):
        with refused("invalid_parameter", "cannot change"):
            fc.Ledger(place, **other)
    assert fc.Ledger(place, **{option: given(beside)}).confirm().observations == 800 - SEARCHED


def test_equity_and_no_holdout(place):
    ledger = fc.Ledger(place, equity=True)
    curves = 100 * (1 + frame(periods=1000)).cumprod()
    for periods in (600, 800):
        assert [ledger.add(curves[it][:periods]).number for it in curves] == list(range(6))
    assert ledger.gate().to_pandas().equals(fc.gate(fc.Panel.from_equity(curves[:800])).to_pandas())
    with refused("invalid_parameter", "no holdout"):
        ledger.confirm()
    with refused("holdout_spent"):
        ledger.start_holdout(SPLIT)
    ledger.start_holdout()
    assert ledger.add(curves[2]).number == 2
    assert ledger.confirm().observations == 200


TAMPERING = {
    "UPDATE flukecheck_entries SET body = replace(body, 'seed', 'feed') WHERE place = 5": "where trial 2 stood",
    "UPDATE flukecheck_entries SET numbers = substr(numbers, 9) WHERE place = 6": "where trial 3 stood",
    "UPDATE flukecheck_entries SET body = replace(body, '2019', '2020') WHERE place = 1": "entry 1",
    "DELETE FROM flukecheck_entries WHERE place = 4": "where trial 1 stood or just before it, has been removed",
    "DELETE FROM flukecheck_entries WHERE place >= 7": "ends after 4 trials",
    "UPDATE flukecheck_head SET trials = 3": "head says 3",
}


@pytest.mark.parametrize("statement", TAMPERING)
def test_tampering_shows(place, statement):
    filled(place)
    with connected(place) as run:
        run(statement)
    ledger = fc.Ledger(place)
    assert not (verification := ledger.verify())
    assert TAMPERING[statement] in " ".join(str(verification).split())
    for call in (ledger.gate, ledger.confirm, ledger.panel):
        with refused("damaged_ledger"):
            call()


def test_a_record_shows_a_ledger_cut_off_with_its_head(place):
    ledger = filled(place)
    record = ledger.gate().to_json()
    with connected(place) as run:
        run("DELETE FROM flukecheck_entries WHERE place = 8")
        run(
            "UPDATE flukecheck_head SET entries = 8, trials = 5, link = (SELECT link FROM flukecheck_entries WHERE "
            "place = 7)"
        )
    assert "cut off" in str(ledger.verify(record))
    ledger.add(series(44))
    assert not ledger.verify(record)


def test_a_record_cannot_hide_a_failed_trial(place):
    ledger = filled(place)
    ledger.add_failed()
    forged = json.loads(fc.gate(ledger.panel()).to_json()) | {"ledger": json.loads(ledger.gate().to_json())["ledger"]}
    assert ledger.verify(forged).differences == ("The record differs from the ledger in its trials.",)


@pytest.mark.parametrize("has_a_migration", [False, True])
def test_a_stored_ledger_of_version_1(tmp_path, monkeypatch, has_a_migration):
    place = shutil.copy(DATA / "ledger-1.db", tmp_path)
    if has_a_migration:
        monkeypatch.setattr(schema, "MIGRATIONS", [lambda it: it.exec_driver_sql("CREATE TABLE later (x INTEGER)")])
    ledger = fc.Ledger(place)
    assert [it.status for it in ledger.trials()] == ["complete"] * 3 + ["pruned", "failed"]
    (stored,) = ledger.confirmations()
    assert ledger.verify(stored.to_json()).data_matches
    assert ledger.verify()
    with connected(place) as run:
        assert run("SELECT version FROM flukecheck_head").scalar() == 1 + has_a_migration
        run("UPDATE flukecheck_head SET version = 99")
    with refused("newer_format"):
        fc.Ledger(place)


def backtest(trial):
    window = trial.suggest_int("window", 0, 11)
    if window == 0:
        raise ZeroDivisionError("a secret")
    if window == 1:
        raise optuna.TrialPruned
    return series(window, 0.003 * (window == 2))


@pytest.mark.parametrize(("sampler", "declared"), [("TPESampler", "steered"), ("RandomSampler", "fixed")])
def test_an_optuna_study_over_two_sittings(place, tmp_path, sampler, declared):
    optuna.logging.set_verbosity(optuna.logging.CRITICAL)
    fc.Ledger(place, searched_until=SPLIT)
    for seed, jobs in ((0, 1), (1, 4)):
        study = optuna.create_study(
            storage=f"sqlite:///{tmp_path}/study.db",
            study_name="one",
            direction="maximize",
            sampler=getattr(optuna.samplers, sampler)(seed=seed),
            load_if_exists=True,
        )
        ledger = fc.Ledger(place)
        objective = pickle.loads(pickle.dumps(ledger.objective(backtest)))
        study.optimize(objective, 20, n_jobs=jobs, catch=ZeroDivisionError)
        # Optuna drops the seed under threads, so the first sitting meets every window that is looked up below.
        while not {0, 1, 2} <= {it.params["window"] for it in study.trials}:
            study.optimize(objective, 1, catch=ZeroDivisionError)
    kept = {it.params["window"]: it for it in ledger.trials()}
    assert (len(ledger), set(kept)) == (len(kept), {it.params["window"] for it in study.trials})
    assert (kept[0].status, kept[0].reason, kept[1].status) == ("failed", "ZeroDivisionError", "pruned")
    assert (study.best_value, study.best_trial.user_attrs["ledger_number"]) == (kept[2].sharpe, kept[2].number)
    result = ledger.gate()
    assert (result.search.declared, result.unseen_trials, result.deflated_sharpe.raw_trials) == (declared, 2, len(kept))
    if declared == "steered":
        with refused("invalid_parameter", "not fixed"):
            ledger.gate(search="fixed")


@pytest.mark.parametrize("change", ["another study", "a narrower range", "a queued trial", "by hand"])
def test_a_blind_sampler_does_not_vouch_for_what_was_chosen_around_it(tmp_path, change):
    def new_study():
        return optuna.create_study(direction="maximize", sampler=optuna.samplers.RandomSampler(0))

    def over(most):
        return ledger.objective(lambda trial: series(int(1e6 * trial.suggest_float("x", 0, most))))

    ledger, study = fc.Ledger(tmp_path / "a.db"), new_study()
    study.optimize(over(1), 3)
    if change == "a queued trial":
        study.enqueue_trial({"x": 0.5})
    if change == "by hand":
        ledger.add(series(0))
    (new_study() if change == "another study" else study).optimize(over(0.5 if "range" in change else 1), 5)
    assert ledger.gate().search.declared is None


def test_passwords_stay_out_of_messages(tmp_path):
    places = [f"postgresql://quant:{it}@/research?host={tmp_path}" for it in ("hunter2", "hunter2@hunter2")]
    places += [f"postgresql://quant@/research?host={tmp_path}&password=hunter2", "mysql://quant:hunter2@/research"]
    for place in places:
        with pytest.raises(fc.EvidenceError) as caught:
            fc.Ledger(place)
        assert (caught.value.__context__, "hunter2" in str(caught.value)) == (None, False)


def test_the_command_line(place, tmp_path):
    def run(*arguments):
        command = [sys.executable, "-m", "flukecheck", "ledger", arguments[0], place, *arguments[1:]]
        done = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path)
        assert "hunter2" not in done.stdout + done.stderr
        return done.returncode, done.stdout + done.stderr

    frame().add_prefix("rule").to_csv(tmp_path / "sweep.csv")
    series(9).to_csv(tmp_path / "one.csv")
    assert (run("gate")[0], run("show")[1].count("There is no ledger")) == (2, 1)
    assert run("add", "sweep.csv", "--searched-until", SPLIT, "--risk-free", "0")[1].count("Trial") == 6
    assert json.loads(run("add", "one.csv", "--param", "fast=10", "--json")[1])["params"] == {"fast": 10}
    assert run("add", "--failed", "crashed", "--param", "kind=\x1b[2J") == (0, "Trial 7: failed.\n")
    assert "8 trials (7 complete, 1 failed)" in " ".join(run("show")[1].split())
    assert len(json.loads(run("show", "--json")[1])["trials"]) == 8
    assert (run("gate")[0], run("gate", "--candidate", "0")[0]) == (0, 1)
    assert (run("confirm", "--record", "verdict.json")[0], run("confirm", "--shortlisted", "0")[0]) == (0, 2)
    assert (run("verify")[1][:5], run("verify", "verdict.json")[1][:10]) == ("WHOLE", "REPRODUCED")


def test_only_a_ledger_loads_sqlalchemy():
    noise = "numpy.random.default_rng(0).normal(0, 0.01, (99, 3))"
    script = f"import sys, numpy, flukecheck._cli.commands; flukecheck.gate({noise}).to_json()"
    assert not subprocess.run([sys.executable, "-c", f"{script}; sys.exit('sqlalchemy' in sys.modules)"]).returncode
