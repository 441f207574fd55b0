"""The samples, and each kind of file."""

import gzip
import io
import json
import pickle
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest
from flukecheck import Panel, read_panel
from flukecheck._load import load_panel
from input_helpers import CLEAN, SAMPLES, assert_clean, dated, noise, refused

CSV = (SAMPLES / "clean.csv").read_bytes()
FLAT = CLEAN.reset_index()
TWO_LEVELS = CLEAN.set_axis(pd.MultiIndex.from_product([[5, 10], [50, 100, 200]], names=["fast", "slow"]), axis=1)


@pytest.mark.parametrize("name", sorted({path.name for path in SAMPLES.iterdir()} - {"equity.csv"}))
def test_every_sample_holds_the_clean_numbers(name):
    assert_clean(read_panel(SAMPLES / name), with_dates=name != "no_dates.csv")


def test_the_equity_sample_needs_its_option():
    with refused("not_returns", "--equity"):
        read_panel(SAMPLES / "equity.csv")
    np.testing.assert_allclose(read_panel(SAMPLES / "equity.csv", equity=True).values, CLEAN, rtol=0, atol=1e-15)


WRITERS = {
    "gzip": lambda file: file.write(gzip.compress(CSV)),
    "pandas Parquet": CLEAN.to_parquet,
    "pandas Parquet, unnamed index": CLEAN.rename_axis(None).to_parquet,
    "pandas Parquet, numbered rows": FLAT.set_axis(pd.Index(np.arange(131) ** 2, name="step")).to_parquet,
    "pandas Parquet, zoned": CLEAN.tz_localize("Europe/Paris").to_parquet,
    "pandas Parquet, periods": CLEAN.to_period("D").to_parquet,
    "long Parquet": CLEAN.stack().to_frame("return").to_parquet,
    "polars Parquet": pl.from_pandas(FLAT).write_parquet,
    "Feather": CLEAN.to_feather,
    "Arrow stream": pl.from_pandas(FLAT).write_ipc_stream,
    "xlsx": CLEAN.to_excel,
    "xlsx, with margins": lambda file: FLAT.to_excel(file, startrow=3, startcol=2),
    "npy records": lambda file: np.save(file, CLEAN.to_records()),
}


@pytest.mark.parametrize("kind", WRITERS)
def test_the_format_is_told_from_the_contents(kind, tmp_path):
    file = io.BytesIO()
    WRITERS[kind](file)
    path = tmp_path / "sweep [1].dat"
    path.write_bytes(file.getvalue())
    for source in (path, io.BytesIO(file.getvalue())):
        panel = read_panel(source)
        assert_clean(panel)
        assert (panel.candidates, panel.notes) == (tuple(CLEAN), ())


@pytest.mark.parametrize("write", ["to_csv", "to_parquet", "to_feather", "to_excel"])
def test_names_of_several_levels(write):
    file = io.BytesIO()
    getattr(TWO_LEVELS, write)(file)
    panel = read_panel(io.BytesIO(file.getvalue()))
    assert_clean(panel)
    assert panel.candidates == tuple((str(fast), str(slow)) for fast, slow in TWO_LEVELS)


def test_npy_and_standard_input(tmp_path, monkeypatch):
    np.save(tmp_path / "sweep.npy", CLEAN.to_numpy())
    assert_clean(read_panel(str(tmp_path / "sweep.npy")), with_dates=False)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(CSV)))
    assert_clean(read_panel("-"))


@pytest.mark.parametrize(("before", "after"), [("", ""), ("Title\n\n", ""), ("é\n", "\n,,\n")])
def test_a_large_text_file_keeps_every_bit(before, after, tmp_path):
    values, path = noise(2000, 200), tmp_path / "large.csv"
    path.write_text(before + pl.DataFrame(values).write_csv() + after, encoding="utf-8")
    np.testing.assert_array_equal(read_panel(path).values, values)


def test_a_workbook_keeps_every_bit_beside_text():
    frame, file = dated(noise().round(14)), io.BytesIO()
    frame.iloc[:3, 0] = np.nan
    frame.to_excel(file, na_rep="NA")
    np.testing.assert_array_equal(read_panel(io.BytesIO(file.getvalue())).values, frame.iloc[3:])


def test_sheets(tmp_path):
    path = tmp_path / "book.xlsx"
    with pd.ExcelWriter(path) as book:
        pd.DataFrame({"About": ["A sweep"]}).to_excel(book, sheet_name="notes", index=False)
        CLEAN.to_excel(book, sheet_name="net")
    assert_clean(read_panel(path))
    with pd.ExcelWriter(path, mode="a") as book:
        (CLEAN + 0.001).to_excel(book, sheet_name="gross")
    with refused("ambiguous_sheet", "net, gross", "--sheet"):
        read_panel(path)
    with refused("invalid_parameter", "nett"):
        read_panel(path, sheet="nett")
    assert_clean(load_panel(path, **json.loads(json.dumps(read_panel(path, sheet="net").options))))


def test_baselines_may_be_files(tmp_path):
    index = pd.Series(noise(131, 1)[:, 0], CLEAN.index, name="index")
    index.iloc[::-1].to_csv(tmp_path / "index.csv")
    (0 * index + 1e-4).to_csv(tmp_path / "cash.csv")
    panel = read_panel(SAMPLES / "clean.csv", benchmark=tmp_path / "index.csv", risk_free=str(tmp_path / "cash.csv"))
    np.testing.assert_array_equal(panel.benchmark, index)
    np.testing.assert_array_equal(panel.risk_free, np.full(131, 1e-4))
    with refused("unreadable_file", "In benchmark", "absent.csv"):
        read_panel(SAMPLES / "clean.csv", benchmark=tmp_path / "absent.csv")


@pytest.mark.parametrize("with_dates", [True, False])
def test_notes_are_the_same_from_a_frame_and_its_file(with_dates):
    frame = dated(noise()).assign(c=0.0, d=np.nan).shift()
    frame.iloc[:9, 0] = np.nan
    frame = frame if with_dates else frame.reset_index(drop=True)
    from_file = read_panel(io.BytesIO(frame.to_csv(index=with_dates).encode()))
    assert from_file.notes == Panel(frame).notes
    assert len(from_file.notes) == 4


def test_files_that_cannot_be_read(tmp_path):
    parquet, workbook = ((SAMPLES / name).read_bytes() for name in ("pandas.parquet", "title_above_header.xlsx"))
    objects = io.BytesIO()
    np.save(objects, np.array([{}]), allow_pickle=True)
    damaged = [parquet[:-99], workbook[:-99], gzip.compress(CSV)[:-99], objects.getvalue(), pickle.dumps(CLEAN)]
    for content in (*damaged, np.random.default_rng(0).bytes(5000), CLEAN.to_json(date_format="iso").encode()):
        with refused("unreadable_file"):
            read_panel(io.BytesIO(content))
    for path in (tmp_path, tmp_path / "absent.csv"):
        with refused("unreadable_file", path.name):
            read_panel(path)
    with refused("empty_file"):
        read_panel(io.BytesIO(b"\n"))
    with refused("invalid_parameter"):
        read_panel(CLEAN)


def test_a_vast_array_file_is_refused_unread(tmp_path):
    np.lib.format.open_memmap(tmp_path / "sparse.npy", "w+", np.int8, (50_000, 50_000))
    with refused("too_many_cells"):
        read_panel(tmp_path / "sparse.npy")
