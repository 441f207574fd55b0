"""Measures the gate's false passes and power, and writes them into docs/calibration.md.

python benches/calibrate.py [sweeps | searches | panels | expected | equal ...] [--resume]

Each cell's counts go to a CSV file in docs/ as it finishes. With --resume, the cells already there are kept.
"""

import argparse
import csv
import sys
from importlib import import_module
from multiprocessing import Pool
from pathlib import Path

DOCS = Path(__file__).parents[1] / "docs"
# For each part: its file of counts, the module of its cells, and the module that publishes them.
PARTS = {
    "sweeps": ("calibration.csv", "calibration_cells", "calibration_page"),
    "searches": ("calibration-searches.csv", "search_cells", "search_page"),
    "panels": ("calibration-panels.csv", "panel_cells", "panel_page"),
    "expected": ("calibration-expected.csv", "expected_cells", "expected_page"),
    "equal": ("calibration-equal.csv", "equal_cells", "equal_page"),
}


def _measured(cell: tuple[object, ...]) -> list[object]:
    return [*cell, *sys.modules[type(cell).__module__].measure(cell).values()]


def calibrate(part: str, resume: bool) -> None:
    file_name, cells_module, page_module = PARTS[part]
    table, study = DOCS / file_name, import_module(cells_module)
    if not resume or not table.exists():
        table.write_text(",".join((*study.Cell._fields, *study.COUNTS)) + "\n")
    done = {tuple(row[: len(study.Cell._fields)]) for row in csv.reader(table.read_text().splitlines())}
    wanted = [cell for cell in study.cells() if tuple(map(str, cell)) not in done]
    with Pool() as pool, table.open("a", buffering=1) as file:
        for number, row in enumerate(pool.imap(_measured, wanted), 1):
            csv.writer(file, lineterminator="\n").writerow(row)
            print(f"\r{part}: {number} of {len(wanted)} cells", end="", file=sys.stderr)
    import_module(page_module).publish(table, DOCS / "calibration.md")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=PARTS, metavar="PART", help=f"any of {', '.join(PARTS)}")
    parser.add_argument("--resume", action="store_true")
    arguments = parser.parse_args()
    for name in arguments.parts:
        calibrate(name, arguments.resume)
