"""Measures the gate's false passes and power, and writes them into docs/calibration.md.

python benches/calibrate.py [--resume]

Each cell's counts go to docs/calibration.csv as it finishes. With --resume, the cells already there are kept.
"""

import csv
import sys
from multiprocessing import Pool
from pathlib import Path

from calibration_cells import COUNTS, Cell, cells, measure

DOCS = Path(__file__).parents[1] / "docs"


def _measured(cell: Cell) -> list[object]:
    return [*cell, *measure(cell).values()]


def main() -> None:
    table = DOCS / "calibration.csv"
    if "--resume" not in sys.argv or not table.exists():
        table.write_text(",".join((*Cell._fields, *COUNTS)) + "\n")
    done = {tuple(row[: len(Cell._fields)]) for row in csv.reader(table.read_text().splitlines())}
    wanted = [cell for cell in cells() if tuple(map(str, cell)) not in done]
    with Pool() as pool, table.open("a", buffering=1) as file:
        for number, row in enumerate(pool.imap(_measured, wanted), 1):
            csv.writer(file, lineterminator="\n").writerow(row)
            print(f"\r{number} of {len(wanted)} cells", end="", file=sys.stderr)

    from calibration_page import publish

    publish(table, DOCS / "calibration.md")


if __name__ == "__main__":
    main()
