"""`gate_search`: the null prices, the p-value, errors and executors."""

import json
import multiprocessing
import signal
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import ExitStack
from itertools import count

import flukecheck as fc
import numpy as np
import optuna
import oracle
import pandas as pd
import polars as pl
import pytest
from arch.data import nasdaq, sp500
from distributed import Client
from markets import closes_of, fade_moves, garch, three_assets
from scipy.signal import lfilter
from sweeps import refused

BARS = sp500.load().iloc[-600:]
TWO = pd.concat({"LOW": BARS, "NDX": nasdaq.load().iloc[-600:]}, axis=1).swaplevel(axis=1).sort_index(axis=1)
OHLC = ["Open", "High", "Low", "Close"]
REVERTING = closes_of(lfilter([1], [1, 0.3], garch(np.random.default_rng(0), 900)))
STEADY = np.random.default_rng(0).normal(0, 0.01, 100)


def nulls_of(prices, reruns=19, **options):
    """What the search is given. Its real run does best, so that no rerun is spared."""
    seen = []

    def search(given):
        seen.append(given)
        return STEADY + 0.005 * (len(seen) == 1)

    fc.gate_search(search, prices, reruns=reruns, **options)
    return seen[1:]


def test_a_real_edge_passes_and_is_recorded():
    result = fc.gate_search(fade_moves, REVERTING)
    reruns = result.search.reruns
    assert (result.passed, result.search.treated_as, result.search.guard) == (True, "rerun", None)
    assert result.criteria["max_rerun_p"] == fc.Criterion("max_rerun_p", 0.01, 0.05, True)
    as_good = (reruns.null_winners[:, None] >= result.deflated_sharpe.sharpe).sum(axis=0)
    assert reruns.p_value.tolist() == ((1 + as_good) / 100).tolist()
    assert len(json.loads(result.to_json())["search"]["reruns"]["null_winners"]) == 99
    assert str(fc.GateResult.from_json(result.to_json())) == str(result)
    assert result.to_html().count("<img") == len({*fc.plot.__all__} - {"parameter_map"})

    verification = fc.verify(result.to_json(), fade_moves(REVERTING))
    assert verification
    assert "search.reruns.null_winners" in verification.not_recomputed
    assert "cannot be recomputed" in str(verification)


def test_each_null_winner_is_the_best_of_its_own_run():
    runs = []
    result = fc.gate_search(lambda it: runs.append(fade_moves(it)) or runs[-1], REVERTING, reruns=19, risk_free=1e-4)
    expected = [oracle.moments(returns - 1e-4)[0].max() for returns in runs[1:]]
    np.testing.assert_allclose(result.search.reruns.null_winners, expected)


def test_a_search_that_peeks_fails_and_the_reruns_stop():
    def peek(closes):
        moves = closes[1:] / closes[:-1] - 1
        return moves * np.where(np.arange(len(moves)) % 4, 1, np.sign(moves))

    result = fc.gate_search(peek, REVERTING)
    assert [it.name for it in result.criteria if not it.passed] == ["max_rerun_p"]
    assert (result.search.reruns.null_winners >= result.deflated_sharpe.sharpe[0]).sum() == 5
    assert len(result.search.reruns.null_winners) < 99


@pytest.mark.parametrize(
    "edit",
    [
        lambda it: it["null_winners"].__setitem__(0, 9.0),
        lambda it: it["null_winners"].__setitem__(0, None),
        lambda it: it.update(requested=999),
        lambda it: it.update(errors=[[1, "KeyError"]]),
    ],
)
def test_edited_reruns_contradict_the_record(edit):
    record = json.loads(fc.gate_search(fade_moves, REVERTING, reruns=19).to_json())
    edit(record["search"]["reruns"])
    with refused("unreadable_record", "contradicts"):
        fc.GateResult.from_json(json.dumps(record))
    assert not fc.verify(record, fade_moves(REVERTING))


@pytest.mark.parametrize(
    "prices",
    [
        BARS,
        BARS.reset_index(),
        BARS.rename(columns=str.lower)[["volume", "close"]],
        BARS.Close,
        TWO,
        TWO.Close,
        pl.from_pandas(BARS.reset_index()),
        pl.Series("close", BARS.Close),
        BARS.Close.to_numpy(),
        BARS[OHLC].to_numpy(),
    ],
    ids=lambda it: f"{type(it).__name__}{it.shape}",
)
def test_the_search_gets_its_own_type_back(prices):
    first, second, *_ = nulls_of(prices)
    assert (type(first), first.shape) == (type(prices), prices.shape)
    assert not np.array_equal(first, second)
    if isinstance(prices, pd.DataFrame):
        pd.testing.assert_frame_equal(first[:1], prices[:1])
        assert first.index.equals(prices.index)
    if isinstance(prices, pl.DataFrame):
        assert first.schema == prices.schema
        assert first["Date"].equals(prices["Date"])


@pytest.mark.parametrize(
    ("prices", "as_bars"),
    [
        (BARS, lambda it: [it[[*OHLC, "Volume"]].to_numpy()]),
        (BARS[[*OHLC, "Volume"]].set_axis(list("ohlcv"), axis=1), lambda it: [it.to_numpy()]),
        (BARS[[*OHLC, "Volume"]].to_numpy(), lambda it: [it]),
        (TWO, lambda it: [it.xs(name, axis=1, level=1)[[*OHLC, "Volume"]].to_numpy() for name in ("LOW", "NDX")]),
        (
            TWO.set_axis([f"{name}_{field}" for field, name in TWO], axis=1),
            lambda it: [it[[f"{name}_{field}" for field in [*OHLC, "Volume"]]].to_numpy() for name in ("LOW", "NDX")],
        ),
        (np.stack([BARS[[*OHLC, "Volume"]]] * 2, axis=1), lambda it: list(it.transpose(1, 0, 2))),
    ],
)
def test_null_bars_are_valid_bars(prices, as_bars):
    for null in nulls_of(prices):
        for bars, real in zip(as_bars(null), as_bars(prices), strict=True):
            opens, highs, lows, closes, volumes = bars.T
            assert (lows > 0).all()
            assert (lows <= np.minimum(opens, closes)).all()
            assert (highs >= np.maximum(opens, closes)).all()
            assert sorted(volumes) == sorted(real[:, 4])
            assert np.median(highs / lows - 1) == pytest.approx(np.median(real[:, 1] / real[:, 2] - 1), rel=0.5)


def test_null_prices_keep_all_but_direction():
    def facts(closes):
        moves = closes[1:] / closes[:-1] - 1
        clustering = np.mean([oracle.autocorrelation(np.abs(moves), lag) for lag in range(2, 21)])
        return moves.mean(axis=0), moves.std(axis=0), np.corrcoef(moves.T), clustering

    real = closes_of(lfilter([1], [1, 0.2], three_assets(np.random.default_rng(0), 3000), axis=0))
    nulls = nulls_of(real)
    (mean, spread, correlation, clustering), null = (
        facts(real),
        [np.array(it) for it in zip(*map(facts, nulls), strict=True)],
    )
    assert np.allclose(null[0], mean, rtol=1e-9, atol=0)
    assert np.allclose(null[1], spread, rtol=1e-9, atol=0)
    assert np.allclose(null[2].mean(axis=0), correlation, atol=0.05)
    assert clustering > 0.08
    # The swings of volatility are widened on purpose, since too few would favour the search.
    assert clustering <= null[3].mean() <= 1.6 * clustering
    assert abs(np.mean([oracle.autocorrelation(np.diff(np.log(it), axis=0), 1) for it in nulls])) < 0.02


@pytest.mark.parametrize(
    ("benchmark", "weights"),
    [
        (TWO.Close.pct_change().mean(axis=1), [0.5, 0.5]),
        (BARS.Close, [1, 0]),
        (BARS.Close.pct_change().to_numpy(), [1, 0]),
    ],
)
def test_a_benchmark_moves_with_the_null_prices(benchmark, weights):
    """The candidate is its benchmark and one fixed series, so a benchmark that moves along leaves only that."""
    extra = np.resize(STEADY, 600) / 3
    result = fc.gate_search(lambda it: it.Close.pct_change() @ weights + extra, TWO, reruns=99, benchmark=benchmark)
    np.testing.assert_allclose(result.search.reruns.null_winners, result.deflated_sharpe.sharpe[0], atol=1e-9)


def failing_on(numbers):
    calls = count()

    def search(closes):
        if next(calls) in numbers:
            raise KeyError("/home/secret")
        return fade_moves(closes)

    return search


def test_an_error_is_reported_by_number_and_counts_against_the_search():
    result = fc.gate_search(failing_on({3, 70}), REVERTING)
    assert result.search.reruns.errors == ((3, "KeyError"), (70, "KeyError"))
    assert result.criteria["max_rerun_p"].value == 0.03
    assert "rerun 3 (KeyError)" in " ".join(str(result).split())
    assert "secret" in str(result)
    assert "secret" not in result.to_json()
    assert fc.verify(result.to_json(), fade_moves(REVERTING))
    with refused("search_failed", "rerun 7, with KeyError"):
        fc.gate_search(failing_on(range(7, 99)), REVERTING)
    with refused("search_failed", "real prices"):
        fc.gate_search(failing_on({0}), REVERTING)


def test_a_search_that_changes_its_input_or_reuses_its_output_changes_nothing():
    output = np.empty_like(fade_moves(REVERTING))

    def careless(closes):
        output[:] = fade_moves(closes)
        closes[:] = 1
        return output

    assert fc.gate_search(careless, REVERTING).to_json() == fc.gate_search(fade_moves, REVERTING).to_json()


@pytest.mark.parametrize(
    ("prices", "options", "code"),
    [
        (REVERTING, {"reruns": 18}, "too_few_resamples"),
        (REVERTING, {"policy": fc.Policy(max_familywise_p=0.005)}, "too_few_resamples"),
        (REVERTING, {"reruns": 10**6}, "limit_exceeded"),
        (REVERTING, {"executor": 4}, "invalid_parameter"),
        (REVERTING, {"riskfree": 0}, "invalid_parameter"),
        (REVERTING, {"candidate": "best"}, "unknown_candidate"),
        (REVERTING, {"benchmark": STEADY}, "misaligned"),
        (np.diff(REVERTING), {}, "not_prices"),
        (BARS.assign(average=BARS.Close.rolling(5).mean()), {}, "not_prices"),
        (BARS[["Volume"]], {}, "not_prices"),
        (BARS[::-1], {}, "bad_date"),
        (REVERTING[:30], {}, "too_few_rows"),
        ("prices.csv", {}, "unsupported_input"),
    ],
)
def test_refusals(prices, options, code):
    with refused(code):
        fc.gate_search(fade_moves, prices, **options)


def test_a_search_may_not_keep_a_benchmark_of_its_own():
    with refused("invalid_parameter", "give benchmark= to gate_search"):
        fc.gate_search(lambda it: fc.Panel(fade_moves(it), benchmark=np.resize(STEADY, 798)), REVERTING)


@pytest.mark.parametrize(
    "executor",
    [
        lambda stack: ThreadPoolExecutor(3),
        lambda stack: ProcessPoolExecutor(2, multiprocessing.get_context("fork")),
        lambda stack: stack(
            Client(n_workers=2, threads_per_worker=1, dashboard_address=None, host="127.0.0.1")
        ).get_executor(),
    ],
    ids=["threads", "processes", "dask"],
)
def test_the_result_is_the_same_on_any_executor(executor):
    markets = REVERTING, closes_of(garch(np.random.default_rng(1), 900))
    with ExitStack() as stack:
        pool = stack.enter_context(executor(stack.enter_context))
        for prices in markets:
            assert (
                fc.gate_search(fade_moves, prices, executor=pool).to_json()
                == fc.gate_search(fade_moves, prices).to_json()
            )


def test_the_seed_chooses_the_null_prices():
    assert not np.array_equal(nulls_of(REVERTING)[0], nulls_of(REVERTING, policy=fc.Policy(seed=1))[0])


@pytest.mark.parametrize("workers", [None, 1])
def test_progress_and_ctrl_c(workers):
    signal.signal(signal.SIGINT, signal.default_int_handler)
    calls, shares = count(), []

    def search(closes):
        if next(calls) == 10:
            signal.raise_signal(signal.SIGINT)
        return fade_moves(closes)

    with (
        ThreadPoolExecutor(1) as pool,
        pytest.raises(KeyboardInterrupt),
        fc.progress(lambda _, share: shares.append(share)),
    ):
        fc.gate_search(search, REVERTING, reruns=9999, executor=workers and pool)
    assert next(calls) < 300
    assert shares
    assert max(shares) < 0.05


def test_an_optuna_study_on_real_prices():
    """Long or flat on a rising market beats cash, and so it does when there is nothing to predict."""
    optuna.logging.set_verbosity(optuna.logging.ERROR)

    def search(closes):
        trials = {}

        def objective(trial):
            fast, slow = (closes.ewm(span=trial.suggest_int(name, 2, 200)).mean() for name in ("fast", "slow"))
            trials[trial.number] = returns = (fast > slow).shift(fill_value=False) * closes.pct_change()
            return returns.mean() / (returns.std() + 1e-12)

        optuna.create_study(direction="maximize", sampler=optuna.samplers.TPESampler(seed=0)).optimize(objective, 25)
        return pd.DataFrame(trials)

    closes = sp500.load()["Adj Close"]["2009-03":"2017"]
    assert fc.familywise_test(search(closes)).significant.any()
    assert not fc.gate_search(search, closes).criteria["max_rerun_p"].passed
