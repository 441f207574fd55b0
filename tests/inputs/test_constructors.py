"""`Panel.from_equity`, `Panel.from_long` and `Panel.join`."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from flukecheck import Panel
from flukecheck._load import load_panel
from input_helpers import CLEAN, assert_clean, dated, noise, refused

EQUITY = 100 * (1 + dated(noise())).cumprod()
LONG = CLEAN.reset_index().melt("date", var_name="candidate", value_name="return")


def test_equity_becomes_returns_in_time_order():
    panel = Panel.from_equity(EQUITY.iloc[::-1], strict=True)
    np.testing.assert_array_equal(panel.values, EQUITY.pct_change().iloc[1:])
    np.testing.assert_array_equal(panel.dates, EQUITY.index[1:])


def test_the_first_return_of_a_window_uses_the_level_before_it():
    panel = Panel.from_equity(EQUITY, start="2020-02-03")
    np.testing.assert_array_equal(panel.values, EQUITY.pct_change()["2020-02-03":])


def test_the_benchmark_of_equity_curves_may_be_prices_or_returns():
    prices = 3000 * (1 + dated(noise(seed=1)).a).cumprod()
    for benchmark in (prices, prices.to_numpy(), prices.pct_change(), prices.pct_change().to_numpy()[1:]):
        np.testing.assert_array_equal(Panel.from_equity(EQUITY, benchmark=benchmark).benchmark, prices.pct_change()[1:])


def test_what_is_not_equity():
    with refused("not_equity", "drop --equity"):
        Panel.from_equity(CLEAN)
    with refused("not_equity", row=0):
        Panel.from_equity(np.vstack([np.zeros(4), EQUITY]))
    for counter in (np.arange(120), np.arange(120) + 45_000):
        with refused("not_returns", candidate="row"):
            Panel.from_equity(EQUITY.assign(row=counter))
    ruined = EQUITY.copy()
    ruined.iloc[50:, 1] = 0
    with refused("ends_early", candidate="b"):
        Panel.from_equity(ruined)


@pytest.mark.parametrize(
    "rows",
    [
        LONG,
        LONG.sort_values("date", ascending=False, kind="stable"),
        LONG.set_axis(["when", "who", "what"], axis=1).iloc[:, ::-1],
        LONG.astype({"candidate": "category"}),
        LONG.assign(turnover=0.5),
        CLEAN.stack(),
        pl.from_pandas(LONG),
        LONG.to_numpy().tolist(),
    ],
)
def test_long_tables(rows):
    for panel in (Panel.from_long(rows), load_panel(rows)):
        assert_clean(panel)
        assert (panel.candidates, panel.notes) == (tuple(CLEAN), ())


def test_long_tables_keyed_by_parameters_or_by_period_number():
    parameters = LONG.candidate.str.split("_", expand=True)
    rows = LONG.assign(fast=parameters[1].astype(int), slow=parameters[2].astype(int)).drop(columns="candidate")
    assert Panel.from_long(rows).candidates[:2] == ((5, 50), (5, 100))
    assert Panel.from_long(rows, candidate=["slow", "fast"]).candidates[0] == (50, 5)
    assert_clean(Panel.from_long(LONG.assign(date=LONG.date.rank(method="dense"))), with_dates=False)


def test_doubtful_long_columns_must_be_named():
    rows = LONG.rename(columns={"return": "net"}).assign(gross=lambda rows: rows.net + 0.001)
    with refused("unclear_columns", "net, gross", "value="):
        Panel.from_long(rows)
    with refused("unclear_columns", "nett"):
        Panel.from_long(rows, value="nett")
    assert_clean(load_panel(rows, **Panel.from_long(rows, value="net").options))


def test_faults_in_long_tables():
    with refused("repeated_dates", candidate="ma_5_100", row=786):
        Panel.from_long(pd.concat([LONG, LONG.iloc[[140]]]))
    with refused("gap", "2023-01-13", candidate="ma_5_100"):
        Panel.from_long(LONG.drop(140))
    with refused("missing_name", row=140):
        Panel.from_long(LONG.assign(candidate=LONG.candidate.where(LONG.index != 140)))
    with refused("not_numeric", "Panel.from_long"):
        Panel(LONG)
    with refused("too_many_cells"):
        Panel.from_long({"period": np.arange(50_000), "id": np.arange(50_000), "return": noise(50_000, 1)[:, 0]})


def test_join_names_each_candidate_by_its_sweep():
    left, right = CLEAN.iloc[:, :2], CLEAN.iloc[:, 2:]
    panel = Panel.join({"first": Panel(left), "second": right.iloc[::-1].tz_localize("Asia/Tokyo")})
    assert_clean(panel)
    assert panel.candidates[1:3] == (("first", "ma_5_100"), ("second", "ma_5_200"))
    assert Panel.join([left, right]).candidates == tuple(CLEAN)
    assert Panel.join([left.to_numpy(), right.to_numpy()]).candidates[1:3] == ((0, 1), (1, 0))


def test_join_judges_missing_dates_like_any_missing_value():
    left, right = CLEAN.iloc[:, :2], CLEAN.iloc[:, 2:]
    assert len(Panel.join([left, right.iloc[10:]]).values) == 121
    for short, code in ((right[50:], "long_warm_up"), (right[:-1], "ends_early"), (right.drop(right.index[9]), "gap")):
        with refused(code):
            Panel.join([left, short])
    for unlike in ([left, right.to_numpy()], [left.to_numpy(), right.to_numpy()[1:]]):
        with refused("misaligned"):
            Panel.join(unlike)


def test_join_does_not_lose_a_baseline():
    sweeps = [Panel(CLEAN.iloc[:, :2], risk_free=1e-4), CLEAN.iloc[:, 2:]]
    with refused("invalid_parameter", "risk_free"):
        Panel.join(sweeps)
    assert Panel.join(sweeps, risk_free=1e-4).risk_free == 1e-4
