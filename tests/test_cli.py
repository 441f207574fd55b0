"""The command line, through its entry point."""

import json
import os
import pty
import subprocess
import sys

import flukecheck as fc
import numpy as np
import pandas as pd
import polars as pl
import pytest
from flukecheck._cli import main
from searches import STEERED, Trials
from sweeps import CLEAN_CSV, DATA, noise, skilled

COMMAND = [sys.executable, "-m", "flukecheck"]
DIAGNOSTICS = {
    "dsr --effective-trials 9 --error-model robust": lambda it: (
        fc.deflated_sharpe(it, effective_trials=9, error_model="robust").dsr
    ),
    "min-track-record --reference-sharpe 0.01": lambda it: fc.min_track_record(it, reference_sharpe=0.01).psr,
    "pbo --blocks 8 --metric sharpe": lambda it: fc.pbo(it, blocks=8, metric="sharpe").pbo,
    "clusters --distance-threshold 0.1": lambda it: fc.cluster_trials(it, distance_threshold=0.1).labels,
    "familywise --resamples 99 --seed 4": lambda it: fc.familywise_test(it, resamples=99, seed=4).p_value,
    "haircut --method by": lambda it: fc.haircut_sharpe(it, method="by").haircut,
}


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    dates = pd.bdate_range("2020-01-01", periods=250, name="date")
    pd.DataFrame(skilled(250, 4), dates, ["=SUM(A1)", "b", "c", "\x1b[2Jd"]).to_csv("edge.csv")
    pd.DataFrame(noise(), dates).add_prefix("n").to_csv("noise.csv")

    def run(line):
        monkeypatch.setattr(sys, "argv", ["flukecheck", *line.split()])
        with pytest.raises(SystemExit) as finished:
            main()
        return finished.value.code, *capsys.readouterr()

    return run


def test_pass_and_fail(run):
    assert run("gate edge.csv") == (0, f"{fc.gate(fc.read_panel('edge.csv'))}\n", "")
    assert run("gate noise.csv")[0] == run("gate edge.csv --candidate b")[0] == 1
    assert run("gate edge.csv --json")[1] == fc.gate(fc.read_panel("edge.csv")).to_json()
    assert run("--version")[:2] == (0, f"flukecheck {fc.__version__}\n")


@pytest.mark.parametrize(
    ("line", "field"), list(zip(DIAGNOSTICS, ["dsr", "psr", "pbo", "labels", "p_value", "haircut"], strict=True))
)
def test_a_diagnostic(run, line, field):
    status, printed, _ = run(f"{line} noise.csv --json --table out.csv")
    assert status == run(f"{line} noise.csv --table out.parquet")[0] == 0
    assert np.array_equal(json.loads(printed)[field], DIAGNOSTICS[line](fc.read_panel("noise.csv")))
    assert (
        pl.read_csv("out.csv").shape
        == pl.read_parquet("out.parquet").shape
        == (70 if field == "pbo" else 12, len(pl.read_csv("out.csv").columns))
    )
    assert "Example" in run(f"{line.split()[0]} --help")[1]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("gate absent.csv", "absent.csv"),
        (f"gate {DATA / 'samples' / 'equity.csv'}", "--equity"),
        ("gate edge.csv --candidate z", "No candidate"),
        ("gate edge.csv --unseen-trials -1", "unseen_trials"),
        ("gate edge.csv --risk-free 0.05", "annual"),
        ("gate edge.csv --policy absent.toml", "absent.toml"),
        ("gate edge.csv --record edge.csv", "also an input"),
        ("gate edge.csv --record absent/record.json", "does not exist"),
        ("gate edge.csv --record .", "directory"),
        ("gate edge.csv --table out.xlsx", ".parquet"),
        ("gate edge.csv --nonsense", "No such option"),
        ("pbo edge.csv --blocks 7", "even"),
        ("verify edge.csv edge.csv", "Cannot read the record"),
        ("", "Usage"),
    ],
)
def test_bad_input_is_one_message_and_status_2(run, line, cause):
    status, printed, complaint = run(line)
    assert (status, printed) == (2, "")
    assert cause in complaint
    assert "Traceback" not in complaint


@pytest.mark.parametrize(
    ("crash", "status"), [(RuntimeError, 2), (MemoryError, 2), (BaseException, 2), (KeyboardInterrupt, 130)]
)
def test_a_crash_is_no_verdict(run, monkeypatch, crash, status):
    def broken(*arguments, **options):
        raise crash

    monkeypatch.setattr("flukecheck._cli.gate.gate", broken)
    assert run("gate edge.csv")[:2] == (status, "")


@pytest.mark.parametrize(
    ("policy", "status", "said"),
    [
        ("\ufeffmin_dsr = false\r\nmax_pbo = 0.5", 0, "overfitting (PBO)"),
        ("min_dsr = 0.999999999999", 1, "NOT MET"),
        ("min_drs = 0.99", 2, "Did you mean min_dsr?"),
        ("[policy]\nmin_dsr = 0.99", 2, "unknown key"),
        ("min_dsr = true", 2, "min_dsr"),
        ("blocks = false", 2, "blocks"),
        ("min_dsr = 95%", 2, "line 1"),
    ],
)
def test_a_policy_file(run, tmp_path, policy, status, said):
    (tmp_path / "gate.toml").write_text(policy)
    found, printed, complaint = run("gate edge.csv --policy gate.toml")
    assert found == status
    assert said in printed + complaint


def test_a_name_cannot_become_a_formula(run):
    run("gate edge.csv --table out.csv")
    run("gate edge.csv --table out.parquet")
    assert pl.read_csv("out.csv")["candidate"][0] == "'=SUM(A1)"
    assert pl.read_parquet("out.parquet")["candidate"][0] == "=SUM(A1)"


def test_record_and_verify(run):
    pd.read_csv("noise.csv").iloc[:, :2].to_csv("index.csv", index=False)
    run("gate edge.csv --benchmark index.csv --start 2020-02-03 --unseen-trials 2 --record record.json")
    assert run("verify record.json edge.csv --benchmark index.csv")[0] == 0
    status, printed, _ = run("verify record.json edge.csv")
    assert status == 1
    assert "benchmark" in printed
    assert json.loads(run("verify record.json noise.csv --json")[1])["data_matches"] is False


def test_many_sweeps_exit_with_the_worst_status(run, tmp_path):
    assert run("gate . --record records")[0] == 1
    assert run("verify records/noise.csv.json noise.csv")[0] == 0
    (tmp_path / "broken.csv").write_text("a,b\n1,x\n")
    status, printed, _ = run("gate edge.csv broken.csv noise.csv --table summary.parquet")
    assert status == 2
    assert "1 passed, 1 failed, 1 not evaluated" in printed
    assert pl.read_parquet("summary.parquet")["verdict"].to_list() == ["pass", "error", "fail"]
    listed = json.loads(run("gate edge.csv broken.csv --json")[1])
    assert [entry["passed"] for entry in listed.values()] == [True, False]
    assert run("gate edge.csv ./edge.csv")[0] == 0


def test_standard_input_and_a_closed_pipe():
    piped = subprocess.run([*COMMAND, "gate", "-", "--json"], input=CLEAN_CSV.read_bytes(), capture_output=True)
    assert piped.stdout.decode() == fc.gate(fc.read_panel(CLEAN_CSV)).to_json()
    reader, writer = os.pipe()
    os.close(reader)
    closed = subprocess.run([*COMMAND, "gate", CLEAN_CSV], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (closed.returncode, closed.stderr) == (141, b"")


def test_a_terminal_gets_colour_and_progress(run, tmp_path):
    np.save("wide.npy", noise(250, 2000))
    (tmp_path / "slow.toml").write_text("blocks = 22")
    screen, terminal = pty.openpty()
    environment = {name: value for name, value in os.environ.items() if name != "NO_COLOR"} | {"TERM": "xterm"}
    process = subprocess.Popen(
        [*COMMAND, "gate", "wide.npy", "--policy", "slow.toml"], stdout=terminal, stderr=terminal, env=environment
    )
    shown = b""
    while b"strongest 5" not in shown and b"flukecheck:" not in shown:
        shown += os.read(screen, 65536)
    assert process.wait() == 1
    assert b"Cross-validating" in shown
    assert b"\x1b[31m\x1b[1mFAIL" in shown


def test_the_search_options(run):
    returns = Trials(np.random.default_rng(0), 1250).run(STEERED["add what helps"], 60)
    pd.DataFrame(returns, pd.bdate_range("2015", periods=1250, name="date")).add_prefix("t").to_csv("greedy.csv")
    assert (run("gate greedy.csv")[0], run("gate greedy.csv --search fixed")[0]) == (1, 0)
    for options, shortlist in (("--shortlist 2", 2), ("--shortlisted t3 --shortlisted t9", ["t3", "t9"])):
        printed = run(f"gate greedy.csv --searched-until 2018-06 {options} --json --record split.json")[1]
        assert printed == fc.gate(fc.read_panel("greedy.csv"), searched_until="2018-06", shortlist=shortlist).to_json()
        assert run("verify split.json greedy.csv")[0] == 0
    assert run("gate edge.csv noise.csv --searched-until 150")[1].count("holdout") == 2
    assert run("gate greedy.csv --shortlist 2")[0] == run("gate greedy.csv --searched-until 2018")[0] == 2
