"""The pictures, and the page that holds them."""

import re
import sys

import flukecheck as fc
import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from sweeps import noise, refused, skilled

HOSTILE = r'"><script>alert(1)</script> $\frac$ 策略'


def axes():
    return Figure().subplots()


@pytest.fixture(scope="module")
def result():
    names = [HOSTILE, *map(str, range(11))]
    frame = pd.DataFrame(skilled(), pd.bdate_range("2020-01-01", periods=250), names).assign(idle=0.0)
    return fc.gate(fc.Panel(frame, risk_free=1e-4), path_sharpes={HOSTILE: [0.4, 0.5]})


def test_the_dsr_curve_passes_through_the_results_own_values(result):
    effective, raw = fc.plot.dsr_by_trials(result, axes()).lines[2:]
    deflated = result.deflated_sharpe
    assert deflated.error_source[0] == "paths"
    assert effective.get_xydata()[0] == pytest.approx([deflated.effective_trials, deflated.dsr[0]])
    assert raw.get_xydata()[0] == pytest.approx([13, deflated.dsr_all_trials[0]])


def test_the_histograms_count_what_they_say(result):
    assert sum(bar.get_height() for bar in fc.plot.sharpe_spread(result, axes()).patches) == 12
    overfitting = fc.pbo(noise())
    overfit, held = fc.plot.pbo_logits(overfitting, axes()).containers
    assert (sum(overfit.datavalues), sum(held.datavalues)) == pytest.approx(
        (12870 * overfitting.pbo, 12870 * (1 - overfitting.pbo))
    )
    assert fc.plot.luck(result, axes()).lines[0].get_xdata()[0] == result.familywise_test.critical_t


def test_the_pictures_of_the_returns(result):
    order = np.argsort(result.cluster_trials.labels[:12], kind="stable")
    assert np.allclose(fc.plot.correlations(result, axes()).images[0].get_array(), np.corrcoef(skilled()[:, order].T))
    assert np.allclose(fc.plot.equity_curves(result, axes()).lines[0].get_ydata(), np.cumsum(skilled()[:, 0] - 1e-4))


def test_a_picture_says_what_it_lacks(result):
    with refused("invalid_parameter"):
        fc.plot.luck(result.pbo, axes())
    with refused("not_kept"):
        fc.plot.degradation(result.without_data(), axes())
    with refused("not_computed"):
        fc.plot.correlations(fc.gate(noise()[:, 0]), axes())
    changed = fc.gate(returns := noise())
    returns[3, 3] += 0.01
    with refused("changed_data"):
        changed.to_html()


def test_the_page(result):
    page = result.to_html()
    assert page.count("<img") == len({*fc.plot.__all__} - {"reruns", "parameter_map"})
    assert "<script" not in page
    assert "&lt;script&gt;" in page
    assert all(link.startswith("data:") for link in re.findall(r'(?:src|href)="([^"]*)"', page))
    order = [
        "Pass",
        "<h2>Why",
        "<img",
        "<h2>Candidates",
        result.notes[0][:20],
        "min_dsr",
        result.evidence.digest,
        "does not prove",
    ]
    places = [page.index(part) for part in order]
    assert places == sorted(places)


def test_a_page_from_a_record_or_a_single_strategy(result):
    assert fc.GateResult.from_json(result.to_json()).to_html().count("<img") == 3
    assert fc.gate(noise()[:, 0]).to_html().count("<img") == 2
    assert fc.gate(np.tile(noise()[:, :1], 3)).to_html().count("<img") == 7


def test_a_huge_sweep_makes_a_small_page():
    assert len(fc.gate(noise(300, 10_000)).to_html().encode()) < 2_000_000


def test_without_matplotlib_the_remedy_is_named(monkeypatch):
    monkeypatch.delitem(sys.modules, fc.plot.__name__)
    monkeypatch.setitem(sys.modules, "matplotlib.axes", None)
    with pytest.raises(ImportError, match="pip install matplotlib"):
        __import__("flukecheck.plot")
