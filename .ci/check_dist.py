"""Installs the wheel, the source distribution and a git URL into clean environments, and runs the gate in each.

python .ci/check_dist.py [PYTHON ...]

The first Python gets the oldest NumPy that is declared.
"""

import subprocess
import sys
import tempfile
import tomllib
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def check_contents(wheel: Path) -> None:
    names = zipfile.ZipFile(wheel).namelist()
    assert "abi3" in wheel.name
    for needed in (
        "__init__.pyi",
        "_core.pyi",
        "py.typed",
        "record.schema.json",
        "_report/page.html",
        "_report/style.css",
    ):
        assert f"flukecheck/{needed}" in names, needed
    assert not [name for name in names if "test" in name or name.endswith((".csv", ".pyc"))]


def check_install(python: str, requirements: list[str]) -> None:
    with tempfile.TemporaryDirectory() as folder:

        def run(program: str, *arguments: object) -> None:
            subprocess.run(
                [f"{folder}/bin/{program}", *map(str, arguments)], cwd=folder, check=True, stdout=subprocess.DEVNULL
            )

        subprocess.run([python, "-m", "venv", folder], check=True)
        run("pip", "install", *requirements)
        run("python", ROOT / "tests/pinned.py")
        for sample in ("clean.csv", "excel_european.csv", "pandas.parquet", "title_above_header.xlsx"):
            run("flukecheck", "gate", ROOT / "tests/data/samples" / sample, "--record", "record.json")
            run("flukecheck", "verify", "record.json", ROOT / "tests/data/samples" / sample)
    print("Works:", python, *requirements, flush=True)


if __name__ == "__main__":
    (wheel,), (source,) = (ROOT.glob(f"dist/*{suffix}") for suffix in (".whl", ".tar.gz"))
    check_contents(wheel)
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    oldest_numpy = [requirement.replace(">=", "==") for requirement in declared if requirement.startswith("numpy")]
    for number, python in enumerate(sys.argv[1:] or [sys.executable]):
        for package in (wheel, source, f"git+{ROOT.as_uri()}"):
            check_install(python, [str(package), *(oldest_numpy if number == 0 else [])])
