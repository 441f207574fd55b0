"""Stored records under a later release, which is played by an edited copy of the package."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import flukecheck as fc
import pytest
from test_audit import FORMAT_1, full_result, sweep

SCRIPT = """
import json, sys, pandas, flukecheck as fc
data = pandas.read_pickle("sweep.pickle")
loaded, verification = fc.GateResult.from_json(sys.argv[1]), fc.verify(sys.argv[1], data)
fresh = json.loads(fc.gate(data).to_json())
print(json.dumps([bool(verification), str(verification), json.loads(loaded.to_json()), fresh]))
"""


@pytest.fixture(params=[1, 2])
def record(request):
    return json.loads((FORMAT_1 / "record.json").read_text() if request.param == 1 else full_result().to_json())


@pytest.fixture
def later_release(tmp_path):
    shutil.copytree(Path(fc.__file__).parent, tmp_path / "flukecheck")
    sweep().to_pickle(tmp_path / "sweep.pickle")

    def run(record, *edits):
        for name, old, new in edits:
            path = tmp_path / "flukecheck" / name
            assert old in path.read_text()
            path.write_text(path.read_text().replace(old, new, 1))
        return json.loads(subprocess.check_output([sys.executable, "-c", SCRIPT, json.dumps(record)], cwd=tmp_path))

    return run


def test_a_new_policy_key_and_result_field_leave_records_opening_and_reproducing(later_release, record):
    extended = (
        "class Policy(Policy):\n    min_sortino: float | None = None\n"
        "class Pbo(format_1.Pbo):\n    median_rank: float | None = None\n"
        "class Record(format_1.Record):\n    policy: Policy\n    pbo: Pbo | None\n"
    )
    reproduced, _, rewritten, fresh = later_release(
        record,
        ("_verdict/policy.py", "    seed: int = 0\n", "    seed: int = 0\n    min_sortino: float | None = None\n"),
        # In place of teaching the core the key, which would need a build.
        ("_verdict/policy.py", "**vars(policy)", '**{k: v for k, v in vars(policy).items() if k != "min_sortino"}'),
        ("_statistics/pbo.py", "    pbo: float\n", "    pbo: float\n    median_rank: float | None = None\n"),
        ("_statistics/pbo.py", "metric=metric,", "metric=metric, median_rank=float(np.median(found.oos_rank)),"),
        ("_record/format_2.py", "class Record(format_1.Record):\n", extended),
    )
    assert reproduced
    assert rewritten == record
    assert fresh["policy"]["min_sortino"] is None
    assert fresh["pbo"]["median_rank"] == 6


def test_a_changed_method_is_told_from_tampering(later_release, record):
    change = 'CHANGES.append(MethodChange("Ties now count as half.", ("pbo",), lambda verdict: True))'
    reproduced, text, rewritten, _ = later_release(
        record,
        ("_statistics/pbo.py", "=found.probability_of_loss", "=found.probability_of_loss + 0.25"),
        ("_verify.py", "_PARTS = {", f"from ._record.methods import *\n{change}\n_PARTS = {{"),
    )
    assert (reproduced, rewritten) == (False, record)
    assert text.startswith("METHOD CHANGED: the data matches")
    assert "pbo.probability_of_loss: recorded 0.0, recomputed 0.25" in text
    assert "Ties now count as half." in text

    record["familywise_test"]["critical_t"] = 1.0
    text = later_release(record)[1]
    assert text.startswith("DIFFERENT")
    assert "method" not in text.lower()
