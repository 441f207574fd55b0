"""A sweep whose runs each have a file."""

import subprocess
import sys

import flukecheck as fc
import numpy as np
import pandas as pd
import pytest
from input_helpers import refused
from sweeps import CLEAN_CSV, skilled

SWEEP = pd.DataFrame(skilled(), pd.bdate_range("2020-01-01", periods=250, name="date")).add_prefix("run")
WRITERS = {
    "csv": lambda series, path: series.to_csv(path),
    "one name.csv": lambda series, path: series.rename("return").to_csv(path),
    "crlf.csv": lambda series, path: series.to_csv(path, lineterminator="\r\n"),
    "european.csv": lambda series, path: series.to_csv(path, sep=";", decimal=",", date_format="%d.%m.%Y"),
    "newest first.csv": lambda series, path: series[::-1].to_csv(path),
    "csv.gz": lambda series, path: series.to_csv(path),
    "parquet": lambda series, path: series.to_frame("return").to_parquet(path),
    "named.parquet": lambda series, path: series.to_frame().to_parquet(path),
}


def written(folder, sweep=SWEEP, form="csv"):
    folder.mkdir(exist_ok=True)
    for name in sweep:
        WRITERS[form](sweep[name].dropna(), folder / f"{name}.{form.split('.', 1)[-1] if form != 'csv.gz' else form}")
    return folder


def gate(*arguments):
    done = subprocess.run(
        [sys.executable, "-m", "flukecheck", "gate", *map(str, arguments)], capture_output=True, text=True
    )
    return done.returncode, " ".join((done.stdout + done.stderr).split())


@pytest.mark.parametrize("form", WRITERS)
def test_a_folder_a_pattern_and_a_list_are_one_sweep_in_natural_order(tmp_path, form):
    late = SWEEP.mask(np.arange(250)[:, None] < 3 * (np.arange(12) % 5 == 4))
    written(tmp_path, late, form)
    (tmp_path / "notes.md").write_text("skipped")
    for source in (tmp_path, f"{tmp_path}/run*", sorted(tmp_path.glob("run*"))):
        assert fc.gate(fc.read_panel(source)).evidence == fc.gate(late).evidence


@pytest.mark.parametrize("form", ["one name.csv", "parquet"])
def test_a_file_with_other_dates_is_not_taken_for_its_neighbours(tmp_path, form):
    written(tmp_path, form=form)
    shifted = SWEEP.shift(1, freq="B")[["run7"]]
    written(tmp_path, shifted, form)
    expected = fc.Panel(SWEEP.drop(columns="run7").join(shifted, how="outer")[SWEEP.columns], ragged=True)
    np.testing.assert_array_equal(fc.read_panel(tmp_path, ragged=True).values, expected.values)


def test_a_run_that_cannot_be_read_is_refused_and_can_be_counted(tmp_path):
    path = written(tmp_path) / "run5.csv"
    path.write_text(path.read_text().replace("2020-03-02,", "2020-03-02,oops"))
    with refused("not_numeric", "In run5:", "add 1 to unseen_trials"):
        fc.read_panel(tmp_path)
    panel = fc.read_panel(tmp_path, exclude="run5")
    assert (len(panel.candidates), panel.excluded) == (11, ("run5",))
    assert gate(tmp_path)[0] == 2


def test_an_engines_folders_with_equity_and_a_benchmark_in_each_file(tmp_path):
    market = pd.Series(skilled(seed=5)[:, 1], SWEEP.index)
    for name in SWEEP:
        (tmp_path / name).mkdir()
        curves = {"equity": 100 * (1 + SWEEP[name]).cumprod(), "index": 50 * (1 + market).cumprod(), "cash": 1.0}
        pd.DataFrame(curves).to_csv(tmp_path / name / "log.csv")
    options = {"equity": True, "columns": "equity", "benchmark_column": "index"}
    result = fc.gate(fc.read_panel(pattern := f"{tmp_path}/*/log.csv", **options))
    assert result.candidates[10] == "run10/log"
    np.testing.assert_allclose(result.betas, fc.gate(fc.Panel(SWEEP[1:], benchmark=market)).betas)
    assert fc.verify(result.to_json(), pattern)


def test_the_command_takes_files_of_one_series_as_one_sweep(tmp_path):
    runs, record = written(tmp_path / "runs"), tmp_path / "verdict.json"
    status, text = gate(runs, "--record", record)
    assert (status, "1 of 12 candidates" in text, "could not look for trials that follow" in text) == (0, True, True)
    assert all(fc.verify(record, source) for source in (runs, SWEEP))
    assert gate(*runs.iterdir()) == (status, text)
    assert "12 sweeps" in gate(runs, "--separately")[1]
    SWEEP.add_prefix("other ").to_csv(runs / "wide.csv")
    status, text = gate(runs)
    assert (status, "--join" in text, "--separately" in text) == (2, True, True)
    assert "of 24 candidates" in gate(runs, "--join")[1]
    assert "2 sweeps" in gate(runs / "wide.csv", CLEAN_CSV)[1]
