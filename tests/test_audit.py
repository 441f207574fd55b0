"""Records: what they hold, how they are written, and what `verify` makes of them."""

import json
import os
from functools import reduce
from importlib.resources import files

import flukecheck as fc
import jsonschema
import msgspec
import numpy as np
import pandas as pd
import pytest
from flukecheck._core import digest_of_bytes
from flukecheck._record import format_2
from pinned import portable
from sweeps import CLEAN_CSV, DATA, noise, refused, unchecked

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
        (one_bit_changed, {}, "returns differs, for (ma, 20)."),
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
        record | change
        for change in ({"passed": "false"}, {"clears": [True]}, {"subject": 99}, {"policy": {}}, {"approved": True})
    ]
    for broken in damaged:
        with refused("unreadable_record"):
            fc.verify(broken, sweep())
    with refused("newer_format"):
        fc.verify(record | {"format_version": 3}, sweep())


def edited(record, path, value):
    *parents, last = path.split(".")
    reduce(lambda part, key: part[int(key) if key.isdecimal() else key], parents, record)[
        int(last) if last.isdecimal() else last
    ] = value
    return record


@pytest.mark.parametrize("stored", [lambda: (FORMAT_1 / "record.json").read_text(), lambda: full_result().to_json()])
@pytest.mark.parametrize(
    ("path", "value"),
    [
        ("passed", True),
        ("clears.0", True),
        ("clears.3", True),
        ("subject", 3),
        ("candidate", None),
        ("criteria.0.passed", True),
        ("criteria.0.value", 0.99),
        ("criteria.1.name", "min_luck"),
        ("criteria", []),
        ("policy.min_dsr", 0.6),
        ("policy.min_active_periods", 30),
        ("policy.seed", 1),
        ("deflated_sharpe.dsr.3", 0.99),
        ("deflated_sharpe.sharpe.0", 3.0),
        ("unseen_trials", 0),
        ("candidates.0", "another"),
        ("measured_against", "benchmark"),
        ("evidence.dates", None),
        ("missing", {"pbo": "It was not wanted."}),
        ("familywise_test", None),
        ("panel_options.periods_per_year", 12),
    ],
)
def test_a_record_that_contradicts_itself_neither_loads_nor_verifies(stored, path, value):
    record = edited(json.loads(stored()), path, value)
    with refused("unreadable_record", "contradicts itself"):
        fc.GateResult.from_json(json.dumps(record))
    verification = fc.verify(record, sweep())
    assert not verification
    assert not verification.method_changed


@pytest.mark.parametrize("option", ["risk_free", "benchmark", "path", "source", "threads"])
def test_a_record_cannot_name_a_file(option, tmp_path):
    (sweep().iloc[:, 0] * 0 + 0.0001).rename("rate").to_csv(path := tmp_path / "rate.csv")
    record = edited(json.loads(full_result().to_json()), f"panel_options.{option}", str(path))
    with refused("unreadable_record", option):
        fc.verify(record, sweep())


@pytest.mark.parametrize(
    ("option", "value"),
    [("start", "2019"), ("end", "2030"), ("strict", True), ("check_levels", False), ("equity", True), ("sheet", "net")],
)
def test_every_option_is_compared_with_a_panels(option, value):
    panel, record = fc.Panel(sweep(), risk_free=0.0001, start="2020-01-06"), json.loads(full_result().to_json())
    assert fc.verify(record, panel)
    assert f"panel_options.{option}" in str(fc.verify(edited(record, f"panel_options.{option}", value), panel))


def test_another_copy_of_a_file_may_be_laid_out_differently(tmp_path):
    record = fc.gate(fc.read_panel(CLEAN_CSV, separator=",")).to_json()
    (copy := tmp_path / "copy.csv").write_text(CLEAN_CSV.read_text().replace(",", "|"))
    assert fc.verify(record, copy, separator="|")


@pytest.mark.parametrize("periods", [5, 128, 2049, 5000])
def test_a_candidates_digest_is_of_its_own_returns_alone(periods):
    returns, lenient = noise(periods, 19), fc.Policy(max_familywise_p=None, min_active_periods=None, blocks=2)
    returns[1, 9] = -0.0
    expected = tuple(digest_of_bytes((series + 0.0).astype("<f8").tobytes()) for series in returns.T)
    for given in (returns, np.asfortranarray(returns)):
        evidence = fc.gate(unchecked(given, risk_free=1e-5), lenient).evidence
        assert evidence.each_candidate == expected
        assert evidence.values == digest_of_bytes(bytes.fromhex("".join(expected)))


def test_the_published_schema_is_the_formats():
    """After a change to the format, write it again with `make schema`."""
    assert msgspec.json.schema(format_2.Record) == SCHEMA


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


@pytest.mark.parametrize("seed", [2**53 - 1, 2**53 + 1, 2**64 - 1])
def test_no_reader_of_json_rounds_a_seed(seed):
    text = fc.gate(sweep(), fc.Policy(seed=seed)).to_json()
    through_doubles = json.loads(text, parse_int=lambda digits: int(float(digits)))
    assert fc.GateResult.from_json(json.dumps(through_doubles)).policy.seed == seed
    assert fc.verify(through_doubles, sweep())


@pytest.mark.parametrize("name", ["compounded", "refused"])
def test_a_first_release_record_of_what_is_now_judged_otherwise(name):
    frame = sweep()
    if name == "refused":
        frame["cost", ""] = frame.iloc[:, 0].abs()
        verification = fc.verify(DATA / "refused-format-1.json", frame)
    else:
        verification = fc.verify(
            DATA / "compounded-format-1.json", frame.drop(frame.index[9]), benchmark=frame.iloc[:, 1] / 2
        )
    assert (bool(verification), verification.data_matches, verification.method_changed) == (False, True, True)
