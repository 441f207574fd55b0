"""The holdout: a shortlist from the searched rows, judged on the later ones."""

import json

import flukecheck as fc
import numpy as np
import oracle
import pandas as pd
import pytest
from matplotlib.dates import date2num
from matplotlib.figure import Figure
from sweeps import noise, refused

DATES = pd.bdate_range("2019-01-01", periods=600)
SPLIT = "2020-07-13"


@pytest.fixture
def frame():
    """Three families. c0 and c3 are the best up to the split, and only c1 has an edge after it."""
    frame = pd.DataFrame(noise(600, 9), DATES).add_prefix("c")
    frame.iloc[:400] += np.array([5, 3, 1, 4.5, 0, 0, 0, 0, 0]) * 0.001
    frame.iloc[400:, 1] += 0.004
    return frame


def test_only_the_shortlists_later_rows_are_judged(frame):
    result = fc.gate(frame, searched_until=SPLIT, shortlist=2)
    alone = fc.gate(frame.iloc[400:, :2], search="fixed")
    assert (result.candidates, result.observations, result.search.treated_as) == (("c0", "c1"), 200, "holdout")
    assert result.to_pandas().drop(columns="sharpe_before").equals(alone.to_pandas())
    assert result.clears.tolist() == [False, True]
    holdout = result.search.holdout
    np.testing.assert_allclose(holdout.sharpe_before, oracle.moments(frame.to_numpy()[:400, :2])[0])
    np.testing.assert_allclose(holdout.sharpe_after, oracle.moments(frame.to_numpy()[400:, :2])[0])
    assert "Sharpe before" in str(result)


def test_later_rows_have_no_say_in_the_shortlist(frame):
    assert not fc.gate(frame, searched_until=SPLIT)
    frame.iloc[400:] = noise(200, 9, seed=5) + np.linspace(0, 0.01, 9)
    assert fc.gate(frame, searched_until=SPLIT).candidates == ("c0",)


@pytest.mark.parametrize(
    ("options", "shortlist", "passed"),
    [
        ({"candidate": "c1"}, ("c1",), True),
        ({"shortlist": ["c8", "c1"]}, ("c1", "c8"), True),
        ({"shortlist": np.array(["c8", "c1"]), "candidate": "c8"}, ("c1", "c8"), False),
        ({"shortlist": 50}, ("c0", "c1", "c2"), True),
        ({"shortlist": 2, "search": "steered", "path_sharpes": {"c1": [0.3, 0.31], "c7": [0, 1]}}, ("c0", "c1"), True),
    ],
)
def test_each_kind_of_shortlist_is_recorded_and_verifies(frame, options, shortlist, passed):
    result = fc.gate(fc.Panel(frame, risk_free=1e-5), searched_until=DATES[399], **options)
    assert (result.candidates, result.passed) == (shortlist, passed)
    assert str(fc.GateResult.from_json(result.to_json())) == str(result)
    assert fc.verify(result.to_json(), frame)
    frame.iloc[3, 5] += 1e-9
    assert "for c5" in str(fc.verify(result.to_json(), frame))


def test_a_moved_split_does_not_verify(frame):
    record = json.loads(fc.gate(frame, searched_until=SPLIT).to_json())
    record["search"]["holdout"]["searched_until"] = "2020-06"
    assert "observations" in str(fc.verify(record, frame))


def test_a_row_number_counts_in_the_input(frame):
    frame.iloc[:20, 4] = np.nan
    equity = (1 + frame.fillna(0)).cumprod().to_numpy()
    for returns in (frame, frame.to_numpy(), fc.Panel(frame.to_numpy(), start=50), fc.Panel.from_equity(equity)):
        assert fc.gate(returns, searched_until=399).observations == 200


def test_the_baseline_is_split_too(frame):
    index = frame.pop("c8") + 0.001
    result = fc.gate(fc.Panel(frame, benchmark=index), searched_until=SPLIT, candidate="c1")
    excess = (frame.c1 - index).to_numpy()[:, None]
    assert result.search.holdout.sharpe_before == pytest.approx(oracle.moments(excess[:400])[0])
    assert result.search.holdout.sharpe_after == pytest.approx(oracle.moments(excess[400:])[0])


@pytest.mark.parametrize(
    ("options", "code", "words"),
    [
        ({"searched_until": "2018-12-31"}, "invalid_parameter", "within the returns"),
        ({"searched_until": "2030"}, "invalid_parameter", "within the returns"),
        ({"searched_until": 599}, "invalid_parameter", "within the returns"),
        ({"searched_until": -5}, "invalid_parameter", "row number"),
        ({"searched_until": 2020}, "invalid_parameter", "a year or a row"),
        ({"searched_until": "13/07/2020"}, "invalid_parameter", "a date"),
        ({"searched_until": 0.7}, "invalid_parameter", "a date"),
        ({"searched_until": DATES[-30]}, "too_few_rows", "29 later periods.*Do not move the split"),
        ({"searched_until": DATES[1]}, "too_few_rows", "2 periods"),
        ({"searched_until": DATES[20]}, "too_few_active_periods", "shortlisted"),
        ({"shortlist": 3}, "invalid_parameter", "searched_until"),
        ({"searched_until": SPLIT, "shortlist": 0}, "invalid_parameter", "shortlist"),
        ({"searched_until": SPLIT, "shortlist": []}, "invalid_parameter", "shortlist"),
        ({"searched_until": SPLIT, "shortlist": "c1"}, "invalid_parameter", "shortlist"),
        ({"searched_until": SPLIT, "shortlist": 2, "candidate": "c1"}, "invalid_parameter", "shortlist"),
        ({"searched_until": SPLIT, "shortlist": ["c0"], "candidate": "c1"}, "unknown_candidate", "c1"),
    ],
)
def test_refusals(frame, options, code, words):
    with refused(code, words):
        fc.gate(frame, **options)


def test_a_winner_that_stops_trading_or_turns_to_cash_does_not_pass(frame):
    frame.iloc[400:, 0] = 0.0
    with refused("no_variation"):
        fc.gate(frame, searched_until=SPLIT)
    frame.iloc[400:, 0] = 2e-4 + 1e-3 * noise(200, 1)[:, 0]
    with refused("cash_like"):
        fc.gate(frame, searched_until=SPLIT)


def test_the_pictures_show_the_whole_sweep_and_the_split(frame):
    result = fc.gate(frame, searched_until=SPLIT, shortlist=["c1", "c2"])
    winner, split, _ = fc.plot.equity_curves(result, Figure().subplots()).lines
    np.testing.assert_allclose(winner.get_ydata(), frame.c1.cumsum())
    assert split.get_xdata()[0] == date2num(DATES[399])
    shown = fc.plot.correlations(result, Figure().subplots()).images[0].get_array()
    np.testing.assert_allclose(shown, frame.iloc[400:, 1:3].corr())
    assert "held out" in result.to_html()
