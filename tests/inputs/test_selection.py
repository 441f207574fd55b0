"""Columns that are picked, left out or named as a baseline."""

import json

import flukecheck as fc
import numpy as np
import pandas as pd
import polars as pl
import pytest
from flukecheck import Panel, read_panel
from input_helpers import DOWNLOADS, assert_same, dated, noise, refused
from numpy.testing import assert_allclose, assert_array_equal

FRAME = dated(noise()).rename_axis("date")
LOG = FRAME.assign(RF=1e-4, index=noise(120, 1, seed=3), remark="[]", lots=["3", "x", *["4"] * 118])
LONG = FRAME.melt(var_name="rule", value_name="return", ignore_index=False).reset_index()


@pytest.fixture(params=["pandas", "polars", "csv", "xlsx", "parquet"])
def make(request, tmp_path):
    kind, path = request.param, tmp_path / f"log.{request.param}"
    if kind in ("pandas", "polars"):
        return lambda **options: Panel(LOG if kind == "pandas" else pl.from_pandas(LOG.reset_index()), **options)
    getattr(LOG, "to_excel" if kind == "xlsx" else f"to_{kind}")(path)
    return lambda **options: read_panel(path, **options)


def test_picking_and_leaving_out(make):
    with refused("not_numeric", "columns=", "--column", "--exclude"):
        make()
    for options in ({"columns": list("dcba")}, {"exclude": ["RF", "index", "remark", "lots"]}):
        panel = make(**options)
        assert_allclose(panel.values, FRAME, rtol=1e-14)
        assert_array_equal(panel.dates, FRAME.index)
        assert set(panel.excluded) == {"RF", "index", "remark", "lots"}
        assert "unseen_trials" in panel.notes[0]
    with refused("unknown_column", "turnover", "a, b, c"):
        make(exclude=["turnover", "lots"])


def test_a_baseline_among_the_columns(make):
    panel = make(columns="a", risk_free_column="RF", benchmark_column="index")
    assert (panel.candidates, set(panel.risk_free)) == (("a",), {1e-4})
    assert_allclose(panel.benchmark, LOG["index"], rtol=1e-14)
    assert "RF" not in panel.excluded


def test_a_column_of_the_series_own_file():
    path = DOWNLOADS / "factors_with_rf.csv"
    rate = pd.read_csv(path).RF
    with refused("bad_shape", "risk_free_column="):
        read_panel(DOWNLOADS / "returns_percent.csv", risk_free=path)
    assert_array_equal(
        read_panel(DOWNLOADS / "returns_percent.csv", risk_free=path, risk_free_column="RF").risk_free, rate
    )
    with refused("cash_like", "--risk-free-column", candidate="RF"):
        fc.gate(read_panel(path, risk_free=0))
    assert read_panel(path, risk_free_column="RF").candidates == ("Wool", "Salt", "Tin")


def test_a_benchmark_among_equity_curves():
    panel = Panel.from_equity((1 + FRAME).cumprod(), benchmark_column="d")
    assert_allclose(panel.benchmark, FRAME.d[1:])


def test_arrays_and_names_of_several_levels():
    assert Panel(noise(), exclude=[0, 2]).candidates == (1, 3)
    frame = FRAME.set_axis(pd.MultiIndex.from_product([["ret", "cost"], [5, 10]]), axis=1)
    for exclude in ("cost", [("cost", 5), "cost,10"]):
        assert Panel(frame, exclude=exclude).candidates == (("ret", 5), ("ret", 10))
    assert Panel(frame, columns=("ret", 5)).candidates == (("ret", 5),)
    assert Panel(FRAME, columns=("a", "c")).candidates == ("a", "c")
    assert Panel.join({"x": FRAME, "y": FRAME}, columns="y").candidates[0] == ("y", "a")


def test_in_a_long_table_a_name_is_of_a_column_or_a_candidate():
    rows = LONG.assign(gross=LONG["return"] + 0.001, RF=1e-4)
    with refused("unclear_columns", "return, gross"):
        Panel.from_long(rows)
    panel = Panel.from_long(rows, exclude=["gross", "b"], risk_free_column="RF", benchmark_column="d")
    assert_same(panel, Panel(FRAME[["a", "c"]]))
    assert_array_equal(panel.benchmark, FRAME.d)


def test_parameters_and_weights_are_no_rivals_of_the_return():
    rows = LONG.assign(
        threshold=LONG.rule.map({"a": -0.5, "b": 0.5, "c": 1.5, "d": 2.5}), weight=np.linspace(0, 1, 480)
    )
    assert_same(Panel.from_long(rows), Panel(FRAME))


def test_the_record_holds_the_choice_and_verify_makes_it_again():
    options = {"columns": ["a", "b"], "annual_risk_free": 0.02, "benchmark_column": "index"}
    record = json.loads(fc.gate(Panel(LOG, **options)).to_json())
    assert record["excluded"] == ["c", "d", "RF", "remark", "lots"]
    assert options.items() <= record["panel_options"].items()
    assert fc.verify(record, LOG)
    assert fc.verify(record, Panel(LOG, **options))
    assert not fc.verify(record | {"excluded": []}, LOG)


def test_an_engines_log():
    with refused("unclear_columns", "--column"):
        read_panel(DOWNLOADS / "engine_log.csv", value_column="returns")
    assert read_panel(DOWNLOADS / "engine_log.csv", columns="returns").values[0] == 0.01083
    assert read_panel(DOWNLOADS / "equity_with_drawdown.csv", equity=True, columns="Equity").candidates == ("Equity",)
