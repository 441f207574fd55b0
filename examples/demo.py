"""Gates 100 long-or-flat crossover rules on the S&P 500, against cash and against holding the index.

python examples/demo.py [FOLDER], where FOLDER (build/demo by default) gets a report and a record of each verdict.
"""

import sys
from pathlib import Path

import flukecheck as fc
from real_sweeps import crossover, prices

folder = Path(sys.argv[1] if len(sys.argv) > 1 else "build/demo")
folder.mkdir(parents=True, exist_ok=True)
sweep = crossover()
questions = {
    "cash": ("Does any rule beat cash, taken here to earn nothing?", fc.Panel(sweep, risk_free=0)),
    "index": ("Does any rule beat holding the index?", fc.Panel(sweep, benchmark=prices().pct_change())),
}
for name, (question, panel) in questions.items():
    result = fc.gate(panel)
    result.to_json(folder / f"against_{name}.json")
    result.to_html(report := folder / f"against_{name}.html")
    print(f"{question}\n{'=' * len(question)}\n{result}\n\nThe report is in {report}.\n")
