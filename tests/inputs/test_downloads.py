"""Tables as data libraries, brokers and engines hand them out."""

import gzip
import io
import re
import zipfile

import flukecheck as fc
import numpy as np
import openpyxl
import pandas as pd
import pytest
import xarray
from flukecheck import Panel, read_panel
from input_helpers import CLEAN, DOWNLOADS, SAMPLES, assert_clean, assert_same, dated, noise, refused
from numpy.testing import assert_allclose, assert_array_equal

BARS = pd.read_csv(DOWNLOADS / "bars_volume.csv", index_col="Date", parse_dates=True)
OHLCV = ["Open", "High", "Low", "Close", "Volume"]


def from_text(text, **options):
    return read_panel(io.BytesIO(text.encode()), **options)


@pytest.mark.parametrize(
    ("bars", "kept"),
    [
        (BARS, ["Adj Close"]),
        (BARS[OHLCV].assign(Dividends=0.0, **{"Stock Splits": 0.0}), ["Close"]),
        (BARS[["Close", "Volume"]].rename(columns=str.lower), ["close"]),
        (BARS[OHLCV].set_axis(list("ohlcv"), axis=1), ["c"]),
        (BARS[OHLCV].set_axis(["<OPEN>", "<HIGH>", "<LOW>", "<CLOSE>", "<VOL>"], axis=1), ["<CLOSE>"]),
        (BARS[OHLCV].rename(columns={"Close": "Close/Last"}), ["Close/Last"]),
        (BARS[OHLCV].rename(columns={"Close": "Price", "Volume": "Vol."}).assign(**{"Change %": -1.0}), ["Price"]),
        (BARS.rename(columns={"Adj Close": "Adjusted"}).add_prefix("SPY."), ["SPY.Adjusted"]),
        (pd.concat([BARS[OHLCV].rename(columns=str.lower), BARS[OHLCV].add_prefix("adj")], axis=1), ["adjClose"]),
        (pd.concat({"SPY": BARS, "LOW": BARS}, axis=1).swaplevel(axis=1), [("Adj Close", "SPY"), ("Adj Close", "LOW")]),
        (BARS.assign(strategy=BARS.Low), ["Adj Close", "strategy"]),
    ],
)
def test_price_bars_are_one_series(bars, kept):
    panel = Panel.from_equity(bars)
    assert_same(panel, Panel.from_equity(bars[kept]))
    assert "price bars" in panel.notes[0]


def test_candidates_named_like_fields_are_all_kept():
    equity = (1 + dated(noise())).cumprod().set_axis(["low_vol", "high_vol", "at_open", "at_close"], axis=1)
    assert len(Panel.from_equity(equity).candidates) == 4


def test_bars_in_files_and_as_a_benchmark():
    assert not fc.gate(read_panel(DOWNLOADS / "bars_volume.csv", equity=True))
    long = pd.concat({"SPY": BARS, "QQQ": BARS}, names=["ticker"]).reset_index()
    assert from_text(long.to_csv(index=False), equity=True).candidates == ("SPY", "QQQ")
    several = pd.concat({"SPY": BARS, "QQQ": BARS**2}, axis=1)
    against_one = read_panel(DOWNLOADS / "daily_sweep.csv", benchmark=several, benchmark_column="SPY")
    assert_allclose(against_one.benchmark, BARS["Adj Close"].pct_change()[1:])
    for sweep, equity in (("daily_equity.csv", True), ("daily_sweep.csv", False)):
        panel = read_panel(DOWNLOADS / sweep, equity=equity, benchmark=DOWNLOADS / "bars_volume.csv")
        assert_allclose(panel.benchmark, BARS["Adj Close"].pct_change()[1:])


def test_a_marker_is_a_missing_value():
    blank, marked = read_panel(DOWNLOADS / "sentinel_as_blank.csv"), read_panel(DOWNLOADS / "sentinel.csv")
    assert_same(marked, blank)
    assert "-99.99" in marked.notes[0]
    frame = pd.read_csv(DOWNLOADS / "sentinel.csv", index_col=0)
    assert_array_equal(Panel(frame / 100).values, blank.values / 100)
    assert_array_equal(Panel(frame.replace(-99.99, -999)).values, blank.values)
    with refused("missing_baseline"):
        Panel(frame.Wool, benchmark=frame.Tin)


def test_a_loss_in_money_is_no_marker():
    money = 1e4 * noise()
    money[0, 0] = -99.99
    assert_array_equal(Panel(money).values, money)


def test_only_the_first_table_is_read(tmp_path):
    text = (DOWNLOADS / "two_blocks.csv").read_text()
    first = text[: text.index(" Yearly")]
    book = openpyxl.Workbook()
    for line in text.splitlines():
        book.active.append([float(it) if re.fullmatch(r"[\s\d.-]+", it) else it for it in line.split(",")])
    book.save(tmp_path / "blocks.xlsx")
    for panel in (
        from_text(text),
        from_text(first + "A notice\n"),
        from_text(first + first),
        read_panel(tmp_path / "blocks.xlsx"),
    ):
        assert_same(panel, from_text(first))
        assert "first table" in panel.notes[0]


def test_a_table_that_goes_on_after_a_title_is_never_cut():
    with pytest.raises(fc.EvidenceError):
        from_text(CLEAN[:60].to_csv() + "\nPage 2\n" + CLEAN[60:].to_csv())


def test_years_by_months():
    table = pd.read_csv(DOWNLOADS / "year_by_month.csv", index_col="Year")
    months = table.drop(columns="YTD").to_numpy().ravel()[:56]
    full_names = table.set_axis([*pd.date_range("2020", periods=12, freq="MS").strftime("%B"), "Year total"], axis=1)
    for panel in (read_panel(DOWNLOADS / "year_by_month.csv"), Panel(full_names[::-1])):
        assert_array_equal(panel.values[:, 0], months)
        assert_array_equal(panel.dates, pd.date_range("2018", periods=56, freq="MS"))


def test_tables_whose_rows_are_not_periods():
    with refused("not_periods", "list of trades", "--trades --prices"):
        read_panel(DOWNLOADS / "trade_list.csv")
    with refused("not_periods", "list of trades"):
        Panel(pd.DataFrame(noise(), columns=["EntryPrice", "ExitPrice", "PnL", "ReturnPct"]))
    for options in ({}, {"columns": "sharpe"}):
        with refused("not_periods", "row for each trial"):
            read_panel(DOWNLOADS / "grid_summary.csv", **options)
    assert Panel(pd.DataFrame(noise(), columns=["sharpe", "sortino", "entry_20_exit_10", "calmar"])).evaluated.all()


def test_every_broken_candidate_is_named_with_a_remedy_that_works():
    frame = dated(noise(120, 8))
    frame.iloc[100:, 1] = frame.iloc[90:, 2] = frame.iloc[110:, 3] = np.nan
    with refused("ends_early", "3 candidates", "b, c, d", "end='2020-05-05'", "adding 3 to unseen_trials"):
        Panel(frame)
    assert len(Panel(frame, end="2020-05-05").values) == 90
    frame.iloc[5, 6] = np.nan
    with refused("gap", "4 candidates", "b, c, d, g", candidate="g", row=5):
        Panel(frame)


def test_odd_headers():
    assert read_panel(DOWNLOADS / "yyyymm_header.csv").dates[0] == np.datetime64("1985-01")
    assert read_panel(DOWNLOADS / "name_like_zlib.csv").candidates == ("x^2", "x^3")


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return io.BytesIO(content.getvalue())


def test_archives():
    text = (SAMPLES / "clean.csv").read_bytes()
    assert_clean(read_panel(zipped({"sweep.CSV": text, "__MACOSX/._sweep.CSV": b"\0"})))
    with refused("unreadable_file", "a.csv, b.csv"):
        read_panel(zipped({"a.csv": text, "b.csv": text}))
    with refused("unreadable_file", "within archives"):
        read_panel(io.BytesIO(gzip.compress(gzip.compress(gzip.compress(text)))))


def workbook(tmp_path, rows, epoch=None):
    book = openpyxl.Workbook()
    book.epoch = epoch or book.epoch
    for row in rows:
        book.active.append(row)
    book.save(tmp_path / "book.xlsx")
    return tmp_path / "book.xlsx"


def test_formulas_with_no_saved_values(tmp_path):
    path = workbook(tmp_path, [["a", "b", "both"], *([a, b, "=A2+B2"] for a, b in noise(40, 2).tolist())])
    with refused("unreadable_file", "formulas", "C41"):
        read_panel(path)
    assert read_panel(path, exclude="both").candidates == ("a", "b")


@pytest.mark.parametrize("origin", ["1899-12-30", "1904-01-01"])
def test_serial_dates_count_from_the_workbooks_own_day(tmp_path, origin):
    serials = (CLEAN.index - pd.Timestamp(origin)).days
    path = workbook(
        tmp_path, [["date", "a"], *zip(serials, CLEAN.ma_5_50, strict=True)], pd.Timestamp(origin).to_pydatetime()
    )
    assert_array_equal(read_panel(path).dates, CLEAN.index)


def test_xarray_is_read_by_its_labels():
    array = xarray.DataArray(CLEAN, dims=["when", "rule"])
    for source in (array, array.T, array.to_dataset("rule")):
        assert_clean(Panel(source))
        assert Panel(source).candidates == tuple(CLEAN)
    assert_array_equal(Panel(array.sel(rule="ma_5_50")).values[:, 0], CLEAN.ma_5_50)
    grid = xarray.DataArray(noise().T.reshape(2, 2, -1), {"fast": [5, 10], "slow": [50, 99]}, ["fast", "slow", "time"])
    assert Panel(grid).candidates == ((5, 50), (5, 99), (10, 50), (10, 99))
    assert_array_equal(Panel(grid).values, noise())
    with refused("unsupported_input", "which dimension"):
        Panel(xarray.DataArray(noise(), dims=["x", "y"]))


def test_nullable_floats():
    frame = dated(noise()).astype("Float64")
    frame.iloc[0, 0] = pd.NA
    assert_array_equal(Panel(frame).values, noise()[1:])
