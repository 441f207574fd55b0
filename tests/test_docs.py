"""The examples in the README, the docs and examples/ run, and print what the pages say that they print."""

import multiprocessing
import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path
from types import ModuleType

import flukecheck as fc
import pytest
from headlines import headlines
from sweeps import CLEAN_CSV

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.fixture(autouse=True)
def beside_a_sweep(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "agg")
    shutil.copy(CLEAN_CSV, "sweep.csv")
    Path("tonight").mkdir()
    shutil.copy(CLEAN_CSV, "tonight")
    # As in a new program. backtesting.py must choose to fork, and hangs if an earlier test has settled on another way.
    multiprocessing.set_start_method(None, force=True)
    yield
    multiprocessing.set_start_method(None, force=True)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_page(page, capsys, monkeypatch):
    """Python blocks share one namespace. A `text` block is the output of the block before it."""
    # A real module, so that its classes can be sent to workers.
    monkeypatch.setitem(sys.modules, "page", ModuleType("page"))
    namespace, printed, text = vars(sys.modules["page"]), "", page.read_text(encoding="utf-8")
    for language, code in re.findall(r"^```(.*?)\n(.*?)^```$", text, re.MULTILINE | re.DOTALL):
        if language == "python":
            exec(code, namespace)
            printed = capsys.readouterr().out
        elif language == "toml":
            Path("gate.toml").write_text(code)
            fc.Policy.from_toml("gate.toml")
        elif language == "text":
            assert code == printed
        elif language == "console":
            for command in re.findall(r"^\$ flukecheck ([^#\n]*)", code, re.MULTILINE):
                run = subprocess.run([sys.executable, "-m", "flukecheck", *command.split()], capture_output=True)
                # Only a gate may fail, and it must then say so.
                says_it_failed = re.match("(ledger )?(gate|confirm)", command) and re.search(
                    rb'FAIL|"passed": false', run.stdout
                )
                assert run.returncode == (1 if says_it_failed else 0), command
    for link in re.findall(r"\]\((?!https?:)([^)#]+)", text):
        assert (page.parent / link).exists(), link


def test_the_api_page_names_everything_public():
    page = (ROOT / "docs" / "api.md").read_text(encoding="utf-8")
    assert [name for name in (*fc.__all__, *fc.formulas.__all__, *fc.plot.__all__) if name not in page] == []


def test_every_error_code_is_documented_and_known_to_python():
    documented = re.findall(
        r"`(\w+)`", " ".join(re.findall(r"^\| (`.*?) \|", (ROOT / "docs/errors.md").read_text(), re.M))
    )
    assert sorted(documented) == sorted(fc.ErrorCode)
    assert set(fc._core.ERROR_CODES) <= set(fc.ErrorCode)


def test_the_demo_tells_the_tutorials_story(monkeypatch, capsys):
    """What the page says of the Optuna study is checked here, since its digits depend on Optuna's version."""
    monkeypatch.setattr(sys, "argv", ["demo.py"])
    names = runpy.run_path(ROOT / "examples" / "demo.py")["namespace"]
    printed = capsys.readouterr().out
    assert re.findall("^(PASS|FAIL|REPRODUCED|DIFFERENT):", printed, re.MULTILINE) == [
        "PASS",
        *["FAIL"] * 3,
        "REPRODUCED",
        "DIFFERENT",
    ]
    assert "it passes: True. As it really was made: False." in printed
    assert "Search: steered." in printed
    holdout = names["confirmed"].search.holdout
    assert names["study"].best_value > 1
    assert holdout.sharpe_after[0] < holdout.sharpe_before[0] / 2
    assert Path("build/demo/grid.html").exists()


def test_the_readmes_figures_are_the_measured_ones():
    assert headlines() in (ROOT / "README.md").read_text(encoding="utf-8")


def test_a_users_script_passes_strict_mypy():
    script = ROOT / "examples" / "typed_use.py"
    runpy.run_path(script)
    check = [sys.executable, "-m", "mypy", "--strict", "--cache-dir", ROOT / ".mypy_cache" / "user", script]
    checked = subprocess.run(check, capture_output=True, text=True)
    assert checked.returncode == 0, checked.stdout
