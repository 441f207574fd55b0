"""However the returns come in, they are scanned once."""

import flukecheck as fc
import numpy as np
import pytest
from flukecheck import _core
from flukecheck._panel import baseline
from input_helpers import CLEAN
from sweeps import CLEAN_CSV

LATE = CLEAN.mask(np.arange(131)[:, None] < np.arange(6)).assign(empty=np.nan)
RECORD = fc.gate(fc.Panel(CLEAN, risk_free=1e-4)).to_json()
CALLS = {
    "an array": lambda: fc.gate(CLEAN.to_numpy()),
    "a warm-up": lambda: fc.gate(LATE),
    "a panel with a baseline": lambda: fc.Panel(LATE, benchmark=CLEAN.ma_5_50 / 2 + CLEAN.ma_5_100),
    "lives and factors": lambda: fc.Panel(LATE.iloc[:, :-1], ragged=True, factors=CLEAN.ma_5_50.shift(-1).fillna(0)),
    "a file with a rate": lambda: fc.gate(fc.read_panel(CLEAN_CSV, risk_free=1e-4)),
    "equity, used twice": lambda: list(map(fc.pbo, [fc.Panel.from_equity((1 + CLEAN).cumprod())] * 2)),
    "a batch": lambda: fc.gate_many({"a": fc.Sweep(CLEAN, risk_free=1e-4)})["a"].clears,
    "verify, of a file": lambda: fc.verify(RECORD, CLEAN_CSV),
    "verify, of a frame": lambda: fc.verify(RECORD, CLEAN),
}


@pytest.mark.parametrize("name", CALLS)
def test_the_returns_are_scanned_once(name, monkeypatch):
    scans = []
    monkeypatch.setattr(baseline, "Scan", lambda *arguments: scans.append(1) or _core.Scan(*arguments))
    CALLS[name]()
    assert len(scans) == 1
