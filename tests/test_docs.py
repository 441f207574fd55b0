"""The examples in the README, the docs and examples/ run, and print what the pages say that they print."""

import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path
from types import ModuleType

import flukecheck as fc
import pytest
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
    shutil.copytree(CLEAN_CSV.parent, "tests/data/samples")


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


def test_the_demo(monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["demo.py"])
    runpy.run_path(ROOT / "examples" / "demo.py")
    assert re.findall("^(PASS|FAIL)", capsys.readouterr().out, re.MULTILINE) == ["PASS", "FAIL"]
    assert Path("build/demo/against_cash.html").exists()


def test_a_users_script_passes_strict_mypy():
    script = ROOT / "examples" / "typed_use.py"
    runpy.run_path(script)
    check = [sys.executable, "-m", "mypy", "--strict", "--cache-dir", ROOT / ".mypy_cache" / "user", script]
    checked = subprocess.run(check, capture_output=True, text=True)
    assert checked.returncode == 0, checked.stdout
