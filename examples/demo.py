"""Runs the tutorial, and prints its story as it goes.

python examples/demo.py [FOLDER], where FOLDER (build/demo by default) gets the records and the report.
"""

import contextlib
import re
import shutil
import sys
import tempfile
from pathlib import Path

page = (Path(__file__).resolve().parents[1] / "docs" / "tutorial.md").read_text(encoding="utf-8")
story = page[page.index("\n## ") : page.rindex("\n## ")]
folder, namespace = Path(sys.argv[1] if len(sys.argv) > 1 else "build/demo"), {}
folder.mkdir(parents=True, exist_ok=True)
# A fresh folder, since a ledger from an earlier run has spent its holdout.
with tempfile.TemporaryDirectory() as scratch:
    with contextlib.chdir(scratch):
        for prose, language, code in re.findall(r"(.*?)(?:^```(\w+)\n(.*?)^```$|\Z)", story, re.MULTILINE | re.DOTALL):
            if prose.strip():
                print(f"\n{prose.strip()}\n")
            if language == "python":
                exec(code, namespace)
    namespace["ledger"].close()
    for path in Path(scratch).iterdir():
        shutil.copy(path, folder)
print(f"The records and the report are in {folder}.")
