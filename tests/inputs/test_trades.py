"""Lists of trades, marked to market."""

import subprocess
import sys

import flukecheck as fc
import numpy as np
import pandas as pd
import polars as pl
import pytest
import take_profits
from arch.data import sp500
from backtesting import Backtest, Strategy
from input_helpers import refused
from numpy.testing import assert_allclose
from scipy.stats import binom

BARS = sp500.load()[-700:]
CASH = 1e6


class Pyramid(Strategy):
    """Long and short, with several trades open at once, stops, targets and part closes."""

    every = 7

    def init(self):
        pass

    def next(self):
        price, bar = self.data.Close[-1], len(self.data)
        if bar % self.every == 0 and bar < 660:
            side = 1 if bar % 3 else -1
            (self.buy if side > 0 else self.sell)(
                size=20 + bar % 9, tp=price * (1 + side * 0.02), sl=price * (1 - side * 0.05)
            )
        if bar % 50 == 0 or bar == 690:
            self.position.close(1 if bar == 690 else 0.5)


def run(every=7, commission=0.001, **settings):
    return Backtest(BARS, Pyramid, cash=CASH, commission=commission, hedging=True, **settings).run(every=every)


@pytest.mark.parametrize("settings", [{}, {"commission": 0}, {"spread": 0.001}, {"trade_on_close": True}])
def test_against_the_engines_own_equity_curve(settings, tmp_path):
    stats = run(**settings)
    equity, trades = stats["_equity_curve"]["Equity"], stats["_trades"]
    trades.to_csv(tmp_path / "trades.csv")
    BARS.to_csv(tmp_path / "bars.csv")
    for given in (
        (trades, BARS),
        ([trades], BARS["Close"].to_numpy()),
        (tmp_path / "trades.csv", tmp_path / "bars.csv"),
        (pl.from_pandas(trades.drop(columns=["Tag"])), BARS["Close"]),
    ):
        marked = CASH + fc.Panel.from_trades(*given).values[:, 0].cumsum()
        assert_allclose(marked[-1], equity.iloc[-1], rtol=1e-12)
        if "trade_on_close" not in settings:
            assert_allclose(marked, equity[1:], rtol=1e-12)
            assert_allclose(
                fc.Panel.from_trades(*given, capital=CASH).values[:, 0], equity.pct_change()[1:], atol=1e-12
            )


def as_tradingview(trades, layout, point_value=1):
    rows = []
    for number, it in enumerate(trades.itertuples(), 1):
        side, size = "long" if it.Size > 0 else "short", abs(it.Size) / point_value
        for kind, time, price in (("Entry", it.EntryTime, it.EntryPrice), ("Exit", it.ExitTime, it.ExitPrice)):
            signal = number if number % 2 else "TP"
            rows.append(
                [
                    number,
                    f"{kind} {side}",
                    f"{time:%Y-%m-%d} 15:30",
                    signal,
                    price,
                    size,
                    size * price,
                    it.PnL,
                    100 * it.ReturnPct,
                ]
            )
    return pd.DataFrame(rows[::-1], columns=layout.split(","))


NEW = "Trade #,Type,Date and time,Signal,Price USD,Position size (qty),Position size (value),Net P&L USD,Net P&L %"
OLD = "Trade #,Type,Date/Time,Signal,Price USDT,Contracts,Run-up USDT,Profit USDT,Profit %"


@pytest.mark.parametrize("layout", [NEW, OLD])
@pytest.mark.parametrize("form", ["csv", "xlsx"])
def test_tradingviews_layouts(layout, form, tmp_path):
    trades, path = run()["_trades"], tmp_path / f"list.{form}"
    expected = fc.Panel.from_trades(trades, BARS).values
    for point_value in (1, 50):
        exported = as_tradingview(trades, layout, point_value)
        (exported.to_csv if form == "csv" else exported.to_excel)(path, index=False)
        # Its fees show only in the profit, so they are split evenly between the two fills.
        assert_allclose(
            fc.Panel.from_trades(path, BARS, point_value=point_value).values.cumsum(), expected.cumsum(), atol=10
        )
    with refused("bad_trades", "point_value="):
        fc.Panel.from_trades(path, BARS)


@pytest.mark.parametrize("ending", ["2,Exit long,Open,Open,—,1,0,0,0", "2,Exit long,,Open,,1,,,", ""])
def test_a_trade_that_is_still_open_shows_its_loss(ending, tmp_path):
    closes = pd.Series([100, 101, 103, 102, 99, 95.0], pd.bdate_range("2024-01-01", periods=6))
    rows = [NEW, "1,Entry long,2024-01-02 10:00,a,100.5,2,201,5,2.5", "1,Exit long,2024-01-03 10:00,b,103,2,206,5,2.5"]
    (path := tmp_path / "list.csv").write_text(
        "\n".join([*rows, "2,Entry long,2024-01-04 10:00,a,102,1,102,0,0", ending])
    )
    assert fc.Panel.from_trades(path, closes).values[:, 0].tolist() == [1, 4, 0, -3, -4]


def test_several_assets_and_candidates_in_one_list():
    days = pd.bdate_range("2024-01-01", periods=6)
    closes = pd.DataFrame({"A": [10, 11, 12, 11, 10, 12.0], "B": [np.nan, 50, 48, 47, 49, 50]}, days)
    trades = pd.DataFrame(
        [
            ["x", "A", "buy", 2, days[1], days[3], 11, 11.5, 0.0],
            ["x", "B", "sell", 1, days[2], days[4], 49, 48, 0.0],
            ["y", "A", "short", 1, days[4], days[4], 10.5, 10.5, 0.2],
        ],
        columns=["strategy", "symbol", "side", "qty", "entry_time", "exit_time", "entry_price", "exit_price", "fee"],
    )
    panel = fc.Panel.from_trades(trades, closes)
    assert panel.candidates == ("x", "y")
    assert_allclose(panel.values.T, [[0, 3, 0, -1, 0], [0, 0, 0, -0.2, 0]], atol=1e-12)


def test_what_cannot_be_marked_is_refused():
    trades = run()["_trades"]
    for code, words, given in (
        ("not_periods", "hides the losses", (trades,)),
        ("bad_trades", "outside the prices", (trades, BARS[:300])),
        ("bad_trades", "prices that the backtest traded", (trades, 0.9 * BARS)),
        ("bad_trades", "no exit price", (trades.drop(columns="ExitPrice"), BARS)),
        ("bad_trades", "neither a side nor a size", (trades.drop(columns="Size"), BARS)),
        ("bad_trades", "price is missing", (trades, BARS["Close"].mask(np.arange(700) == 100))),
        ("bad_trades", "no symbol", (trades, BARS[["Open", "Close"]])),
    ):
        with refused(code, words):
            fc.Panel.from_trades(*given)
    with refused("not_periods", "from_trades"):
        fc.Panel(trades)
    with refused("invalid_parameter", "capital"):
        fc.Panel.from_trades(trades, BARS, annual_risk_free=0.02)


def test_returns_on_capital_are_fractions_however_wild():
    days = pd.bdate_range("2020-01-01", periods=400)
    closes = pd.Series(100 * np.exp(np.random.default_rng(0).normal(0, 0.2, 400).cumsum()), days, name="Close")
    trade = {"EntryTime": days[0], "ExitTime": days[-1], "EntryPrice": closes.iloc[0], "ExitPrice": closes.iloc[-1]}
    trades, factor = pd.DataFrame([trade | {"Size": 1}]), BARS["Close"].pct_change()[-400:].set_axis(days)
    marked = fc.gate(fc.Panel.from_trades(trades, closes.to_frame(), capital=closes.iloc[0], factors=factor))
    assert marked.ordinary_interest == pytest.approx(0.06 / marked.periods_per_year)


def test_a_folder_of_lists_on_the_command_line(tmp_path):
    (lists := tmp_path / "lists").mkdir()
    for every in (5, 7, 11, 9999):
        run(every)["_trades"].to_csv(lists / f"every{every}.csv")
    BARS.to_csv(lists / "bars.csv")

    def command(line):
        return subprocess.run(
            [sys.executable, "-m", "flukecheck", *line.split()], cwd=tmp_path, capture_output=True, text=True
        )

    judged = command("gate lists --trades --prices lists/bars.csv --capital 1e6 --record verdict.json")
    assert (judged.returncode, "none of 4 candidates" in judged.stdout) == (1, True), judged.stderr
    assert command("verify verdict.json lists --prices lists/bars.csv").returncode == 0
    assert "needs the prices" in command("gate lists/every5.csv --trades").stderr


@pytest.mark.parametrize("lists_the_open_trade", [True, False])
def test_taking_profits_on_a_random_walk_is_no_edge(lists_the_open_trade):
    counts = take_profits.measure(np.random.default_rng(0), 200, (3, 6, 12), 3, lists_the_open_trade)
    assert counts["marked"] <= binom.ppf(0.99, 200, 0.05) < counts["booked"]
    assert bool(counts["refused"]) != lists_the_open_trade
