"""Records: what they hold, how they are written, and what `verify` makes of them."""

import json
import os
from importlib.resources import files

import flukecheck as fc
import jsonschema
import numpy as np
import pandas as pd
import pytest
from pinned import portable
from sweeps import CLEAN_CSV, DATA, refused

SCHEMA = json.loads(files("flukecheck").joinpath("record.schema.json").read_text())
DATES = pd.bdate_range("2020-01-01", periods=300)
FORMAT_1 = DATA / "format-1"


def sweep():
    names = pd.MultiIndex.from_product([["ma", "</script>é"], [5, 10, 20]])
    frame = pd.DataFrame(portable(300, 6), DATES, names)
    frame["idle", 0] = 0.0
    return frame


def full_result():
    panel = fc.Panel(sweep(), risk_free=0.0001, start="2020-01-06")
    policy = fc.Policy.from_toml(FORMAT_1 / "policy.toml")
    return fc.gate(panel, policy, candidate=("ma", 10), unseen_trials=3, path_sharpes={("ma", 5): [0.1, -0.3]})


RESULTS = {
    "full": full_result,
    "single": lambda: fc.gate(portable(60, 1)),
    "short": lambda: fc.gate(portable(12, 3), fc.Policy(max_familywise_p=None, min_active_periods=None)),
}


@pytest.mark.parametrize("name", RESULTS)
def test_a_record_is_standard_json_that_loads_whole(name):
    result = RESULTS[name]()
    record = result.to_json()
    jsonschema.validate(json.loads(record, parse_constant=pytest.fail), SCHEMA)
    loaded = fc.GateResult.from_json(record)
    assert (loaded.to_json(), str(loaded), loaded.policy, bool(loaded)) == (
        record,
        str(result),
        result.policy,
        result.passed,
    )
    assert loaded.to_polars().equals(result.to_polars())
    assert "in_sample" not in record


def test_the_first_format_still_opens_and_verifies():
    stored = (FORMAT_1 / "record.json").read_text()
    jsonschema.validate(json.loads(stored), SCHEMA)
    assert json.loads(fc.GateResult.from_json(FORMAT_1 / "record.json").to_json()) == json.loads(stored)
    assert fc.verify(stored, sweep())
    assert fc.Policy.from_toml(FORMAT_1 / "policy.toml") == fc.GateResult.from_json(stored).policy


@pytest.mark.parametrize(
    "name", ["newest_first.csv", "long.csv", "pandas.parquet", "r_write_csv.csv", "excel_percent.csv"]
)
def test_the_digest_is_the_same_whatever_the_file(name):
    record = fc.gate(fc.read_panel(CLEAN_CSV)).to_json()
    assert fc.verify(record, DATA / "samples" / name)


def one_bit_changed(frame):
    frame.iloc[100, 2] = np.nextafter(frame.iloc[100, 2], 1)
    return frame


@pytest.mark.parametrize(
    ("change", "options", "part"),
    [
        (one_bit_changed, {}, "returns"),
        (lambda frame: frame.rename(columns={"ma": "mb"}), {}, "names"),
        (lambda frame: frame.set_axis(DATES[:-1].append(DATES[-1:] + pd.Timedelta(days=3))), {}, "dates"),
        (lambda frame: frame, {"risk_free": 0.0002}, "risk-free"),
        (lambda frame: frame, {"benchmark": pd.Series(portable(300, 1)[:, 0], DATES)}, "benchmark"),
    ],
)
def test_changed_data_is_named(change, options, part):
    verification = fc.verify(full_result().to_json(), change(sweep()), **options)
    assert (verification.reproduced, verification.data_matches) == (False, False)
    assert part in verification.differences[-1]


@pytest.mark.parametrize(
    ("edit", "field"),
    [
        (lambda record: record.update(passed=True), "passed"),
        (lambda record: record["deflated_sharpe"]["dsr"].__setitem__(2, 0.5), "deflated_sharpe.dsr[2]"),
        (lambda record: record["policy"].update(seed=1), "familywise_test.seed"),
        (lambda record: record["evidence"].update(digest="0" * 64), "evidence.digest"),
        (lambda record: record.update(approved=True), "approved"),
        (lambda record: record.update(unseen_trials=10**6), "refuses"),
    ],
)
def test_a_changed_result_is_named(edit, field):
    record = json.loads(full_result().to_json())
    edit(record)
    verification = fc.verify(record, sweep())
    assert (bool(verification), verification.data_matches) == (False, True)
    assert field in str(verification)


def test_another_package_version_is_no_difference():
    verification = fc.verify(json.loads(full_result().to_json()) | {"package_version": "0.0.1"}, sweep())
    assert verification
    assert "0.0.1" in verification.remarks[0]


def test_a_damaged_record_is_unreadable():
    text = full_result().to_json()
    record = json.loads(text)
    damaged = [text[:500], "{}", b"[]", b"\xff", text.replace('"passed": false', '"passed": true, "passed": false', 1)]
    damaged += [{name: record[name] for name in record if name != gone} for gone in record]
    damaged += [
        record | change for change in ({"passed": "false"}, {"clears": [True]}, {"subject": 99}, {"policy": {}})
    ]
    for broken in damaged:
        with refused("unreadable_record"):
            fc.verify(broken, sweep())
    with refused("newer_format"):
        fc.verify(record | {"format_version": 2}, sweep())


def test_the_digest_is_taken_with_the_verdict():
    returns = portable(60, 5)
    result = fc.gate(returns)
    returns[0, 0] += 0.01
    assert result.to_json() == fc.gate(portable(60, 5)).to_json()
    assert not fc.verify(result.to_json(), returns)


def test_a_failed_write_leaves_the_old_file(tmp_path, monkeypatch):
    def disk_full(descriptor):
        raise OSError(28, "No space left on device")

    path = tmp_path / "record.json"
    before = RESULTS["single"]().to_json(path)
    monkeypatch.setattr(os, "fsync", disk_full)
    with pytest.raises(OSError, match="No space"):
        full_result().to_json(path)
    assert (path.read_text(), list(tmp_path.iterdir())) == (before, [path])
