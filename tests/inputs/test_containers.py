"""Every container gives the bits of the float64 array, or a refusal."""

import json
import pickle
import subprocess
import sys
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from flukecheck import Panel
from flukecheck._load import load_panel
from flukecheck._panel.panel import evidence_of
from input_helpers import CLEAN, assert_clean, dated, noise, refused

VALUES = np.ascontiguousarray(CLEAN.to_numpy())
FLAT = CLEAN.reset_index()

UNDATED = {
    "rows first": VALUES,
    "columns first": np.asfortranarray(VALUES),
    "every other column": np.repeat(VALUES, 2, axis=1)[:, ::2],
    "every other row": np.repeat(VALUES, 2, axis=0)[::2],
    "negative strides": VALUES[::-1, ::-1].copy()[::-1, ::-1],
    "big-endian": VALUES.astype(">f8"),
    "unaligned": np.frombuffer(b"\0" + VALUES.tobytes(), offset=1).reshape(VALUES.shape),
    "objects": VALUES.astype(object),
    "nothing masked": np.ma.array(VALUES),
    "lists": VALUES.tolist(),
    "decimals": [[Decimal(repr(cell)) for cell in row] for row in VALUES.tolist()],
    "pandas, numbered rows": CLEAN.set_axis(np.arange(131) * 2),
    "dict of lists": CLEAN.to_dict("list"),
}
DATED = {
    "pandas": CLEAN,
    "pandas, date column": FLAT,
    "pandas, date column in the middle": FLAT.iloc[:, [1, 2, 0, 3, 4, 5, 6]],
    "pandas, dates as index and column": FLAT.set_index("date", drop=False),
    "pandas, text dates": CLEAN.set_axis(CLEAN.index.strftime("%Y-%m-%d")),
    "pandas, date objects": CLEAN.set_axis(CLEAN.index.date),
    "pandas, dates as numbers": CLEAN.set_axis(CLEAN.index.strftime("%Y%m%d").astype(int)),
    "pandas, periods": CLEAN.to_period("D"),
    "pandas, zoned": CLEAN.tz_localize("America/New_York"),
    "pandas, nullable": CLEAN.astype("Float64"),
    "pandas, one object column": CLEAN.astype({"ma_5_200": object}),
    "pandas, Arrow types": FLAT.convert_dtypes(dtype_backend="pyarrow"),
    "pandas, Arrow dates": FLAT.astype({"date": "date32[pyarrow]"}),
    "polars": pl.from_pandas(FLAT),
    "polars, Date": pl.from_pandas(FLAT).cast({"date": pl.Date}),
    "polars, zoned": pl.from_pandas(CLEAN.tz_localize("Asia/Tokyo").reset_index()),
    "Arrow table": pa.table(CLEAN),
    "Arrow batch": pa.RecordBatch.from_pandas(FLAT),
    "dict of series": dict(CLEAN),
    "dict of polars series": pl.from_pandas(FLAT).to_dict(),
    "records": CLEAN.to_records(),
}


@pytest.mark.parametrize("name", UNDATED)
def test_undated_containers(name):
    panel = Panel(UNDATED[name])
    assert_clean(panel, with_dates=False)
    assert panel.notes == ()


@pytest.mark.parametrize("name", DATED)
def test_dated_containers(name):
    panel = Panel(DATED[name])
    assert_clean(panel)
    assert (panel.candidates, panel.notes, panel.periods_per_year) == (tuple(CLEAN), (), 252)


@pytest.mark.parametrize("wrap", [np.asarray, pd.DataFrame, pl.DataFrame])
@pytest.mark.parametrize("dtype", [np.float32, np.int32, np.int64])
def test_narrow_types_are_widened_exactly(wrap, dtype):
    narrow = (noise() * 1e4).astype(dtype)
    np.testing.assert_array_equal(Panel(wrap(narrow)).values, narrow.astype(np.float64), strict=True)


@pytest.mark.parametrize("wrap", [np.array, list, pd.Series, pl.Series, pa.array, lambda x: pa.chunked_array([x])])
def test_a_series_is_one_candidate(wrap):
    panel = Panel(wrap(VALUES[:, 0]))
    assert panel.candidates == (0,)
    np.testing.assert_array_equal(panel.values, VALUES[:, :1])


@pytest.mark.parametrize("order", "CF")
def test_float64_is_not_copied(order):
    values = np.array(noise(), order=order)
    values[:5, 1] = np.nan
    frame = pd.DataFrame(values, pd.bdate_range("2020-01-01", periods=120), copy=False)
    with_date_column = pd.DataFrame(values, copy=False)
    with_date_column.insert(0, "date", frame.index)
    for source in (values, values[5:, 1:3], frame, with_date_column):
        assert np.shares_memory(Panel(source).values, values)
    assert values.flags.writeable


def test_names_are_plain_python():
    columns = pd.MultiIndex.from_product([np.array([5, 10]), np.array([0.1, 0.2])])
    names = Panel(pd.DataFrame(noise(), columns=columns)).candidates
    assert json.dumps(names) == "[[5, 0.1], [5, 0.2], [10, 0.1], [10, 0.2]]"
    assert {type(level) for name in names for level in name} == {int, float}


def test_a_dict_of_series_is_lined_up_by_date():
    frame = dated(noise())
    panel = Panel({"a": frame.a, ("b", 1): frame.b.iloc[:2:-1]})
    assert panel.candidates == ("a", ("b", 1))
    np.testing.assert_array_equal(panel.values, frame.iloc[3:, :2])


@pytest.mark.parametrize(
    ("source", "code"),
    [
        (None, "unsupported_input"),
        ("sweep.csv", "unsupported_input"),
        (pl.from_pandas(FLAT).lazy(), "unsupported_input"),
        ([CLEAN[name] for name in CLEAN], "unsupported_input"),
        (np.zeros((5, 5, 5)), "bad_shape"),
        ([[0.1, 0.2], [0.1]], "bad_shape"),
        ({"a": [0.1] * 5, "b": [0.1] * 6}, "bad_shape"),
        ({"sweep": CLEAN}, "bad_shape"),
        ({"a": CLEAN.ma_5_50, "b": [0.1] * 6}, "misaligned"),
        ({}, "no_candidates"),
        (FLAT[["date"]], "no_candidates"),
        ([], "too_few_rows"),
        (VALUES[:3], "too_few_rows"),
        (CLEAN.iloc[:0], "too_few_rows"),
        (VALUES > 0, "not_numeric"),
        (CLEAN > 0, "not_numeric"),
        (VALUES.astype(complex), "not_numeric"),
        (VALUES.astype(str), "not_numeric"),
        (CLEAN.assign(ticker="SPY"), "not_numeric"),
        (pl.DataFrame({"a": [[0.1, 0.2]] * 5}), "not_numeric"),
        (FLAT.drop(columns="date").T, "not_numeric"),
        (CLEAN.T, "transposed"),
        (CLEAN.T.set_axis(CLEAN.index.strftime("%d/%m/%Y"), axis=1).reset_index(drop=True), "transposed"),
        (pl.from_pandas(CLEAN.T.reset_index()), "transposed"),
        (CLEAN.set_axis(list("abcdea"), axis=1), "repeated_names"),
        (CLEAN.set_axis([1, "1", 2, 3, 4, 5], axis=1), "repeated_names"),
        (pa.table([VALUES[:, 0], VALUES[:, 1]], names=["a", "a"]), "repeated_names"),
        (CLEAN.assign(exit=CLEAN.index + pd.Timedelta(days=1)), "several_date_columns"),
        (CLEAN.set_axis(np.datetime64("2300-01-01") + np.arange(131).astype("m8[D]")), "bad_date"),
    ],
)
def test_refusals(source, code):
    with refused(code):
        Panel(source)


def test_text_and_masked_cells_are_pointed_out():
    rows = VALUES.tolist()
    rows[7][2] = "oops"
    with refused("not_numeric", "oops", candidate=2, row=7):
        Panel(rows)
    masked = np.ma.array(VALUES, copy=True)
    masked[0, 3] = np.ma.masked
    for source in (masked, list(masked), dict(enumerate(masked.T))):
        with refused("masked", candidate=3, row=0):
            Panel(source)


@pytest.mark.parametrize("dtype", [np.float64, np.float32, np.int8])
def test_too_many_cells_is_refused_before_any_copy(dtype):
    with refused("too_many_cells", "2,000,000,000"):
        Panel(np.broadcast_to(dtype(1), (1_000_000, 1_000_000)))


def test_a_panel_is_immutable_and_picklable():
    panel = Panel(CLEAN, benchmark=CLEAN.ma_5_50)
    copy = evidence_of(pickle.loads(pickle.dumps(panel)))[0]
    assert repr(copy) == repr(panel)
    assert "131 periods × 6 candidates, 2023-01-02 to 2023-07-03" in repr(copy)
    for field in ("values", "dates", "evaluated", "baseline", "benchmark"):
        np.testing.assert_array_equal(getattr(copy, field), getattr(panel, field))
        assert not getattr(copy, field).flags.writeable
    with pytest.raises(AttributeError):
        panel.strict = True


@pytest.mark.parametrize("edit", [lambda x: x.cumsum(0, out=x), lambda x: x.sort(0), lambda x: x.put(5, np.nan)])
def test_an_array_changed_after_its_checks_is_refused(edit):
    values = noise()
    panel = Panel(values)
    assert evidence_of(panel)[0] is panel
    edit(values)
    with refused("changed_data"):
        evidence_of(panel)


def test_options_rebuild_the_panel():
    equity = (1 + CLEAN).cumprod()
    panel = Panel.from_equity(equity, start=CLEAN.index[9], end=np.datetime64("2023-06"), risk_free=np.float32(1e-4))
    again = load_panel(equity, **json.loads(json.dumps(panel.options)))
    np.testing.assert_array_equal(again.values, panel.values)
    assert (again.options, again.notes) == (panel.options, panel.notes)
    assert load_panel(panel, **panel.options) is panel
    with refused("invalid_parameter", "start"):
        load_panel(panel, start="2023-03-01")
    with refused("invalid_parameter", "already a Panel"):
        Panel(panel)


@pytest.mark.parametrize(
    "options",
    [
        {"periods_per_year": 0},
        {"periods_per_year": "daily"},
        {"risk_free": np.nan},
        {"risk_free": True},
        {"benchmark": 0.001},
        {"strict": "no"},
        {"start": 1.5},
        {"start": 10},
        {"start": "01/02/2023"},
        {"end": "2023-02-30"},
        {"riskfree": 0},
    ],
)
def test_bad_options(options):
    with refused("invalid_parameter", next(iter(options))):
        load_panel(CLEAN, **options)


def test_arrays_and_pandas_do_not_load_other_frame_libraries():
    script = """
import sys, numpy
from flukecheck._load import load_panel
values = numpy.random.default_rng(0).normal(size=(50, 3))
load_panel(values)
assert not {"polars", "pandas", "dateutil"} & set(sys.modules)
import pandas
load_panel(pandas.DataFrame(values, pandas.date_range("2020", periods=50)))
assert "polars" not in sys.modules
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
