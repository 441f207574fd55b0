"""Order, windows, missing values, and candidates that are left out."""

from datetime import date

import numpy as np
import pandas as pd
import pytest
from flukecheck import Panel
from input_helpers import CLEAN, assert_clean, dated, noise, refused


def test_rows_are_put_in_time_order():
    panel = Panel(CLEAN.sample(frac=1, random_state=0), strict=True)
    assert_clean(panel)
    assert panel.notes == ("Rows were put in time order.",)


def test_the_hour_that_clocks_repeat_is_not_a_repeated_date():
    frame = dated(noise(), "30min", "2023-11-04", "America/New_York")
    np.testing.assert_array_equal(Panel(frame.iloc[::-1]).dates, frame.index.tz_convert(None))


@pytest.mark.parametrize(
    ("freq", "expected"),
    [("B", 252), ("D", 365), ("W", 52), ("ME", 12), ("BME", 12), ("QE", 4), ("YE", 1), ("h", 8760), ("bh", 2016)],
)
def test_periods_per_year(freq, expected):
    frame = dated(noise(200), freq)
    assert Panel(frame).periods_per_year == expected
    assert Panel(frame, periods_per_year=250).periods_per_year == 250
    assert Panel(frame.to_numpy()).periods_per_year is None


def test_a_first_row_that_is_missing_goes_and_one_of_zeros_stays():
    values = noise()
    values[0] = np.nan
    panel = Panel(dated(values), strict=True)
    np.testing.assert_array_equal(panel.values, values[1:])
    assert panel.notes == ("Dropped the first row, which has no values.",)
    values[0] = 0
    np.testing.assert_array_equal(Panel(values).values, values)


def test_empty_rows_go_only_if_they_have_no_date():
    values = noise()
    values[[30, 119]] = np.nan
    frame = dated(values)
    for source in (values, frame.set_axis(frame.index.where(frame.a.notna()))):
        panel = Panel(source, strict=True)
        np.testing.assert_array_equal(panel.values, frame.dropna())
        assert panel.notes == ("Dropped 2 empty rows.",)
    for source in (frame, values[:, 0]):
        with refused("gap", row=30):
            Panel(source)


def test_values_without_a_date_and_repeated_dates():
    with refused("missing_date", row=5):
        Panel(CLEAN.set_axis(CLEAN.index.where(np.arange(131) != 5)))
    with refused("repeated_dates", "2023-01-04", row=131):
        Panel(pd.concat([CLEAN, CLEAN.iloc[[2]]]))


def test_warm_up_is_cut_up_to_a_fifth_of_the_rows():
    frame = dated(noise(100))
    frame.iloc[:20, 1] = np.nan
    panel = Panel(frame)
    np.testing.assert_array_equal(panel.values, frame.iloc[20:])
    assert panel.notes == ("Cut 20 warm-up rows, so that every candidate starts at 2020-01-29.",)
    with refused("ragged_start", candidate="b"):
        Panel(frame, strict=True)
    frame.iloc[:21, 2] = np.nan
    with refused("long_warm_up", "for c to", "start='2020-01-30'", candidate="c"):
        Panel(frame)
    assert len(Panel(frame, start="2020-01-30", strict=True).values) == 79


def test_a_warm_up_that_all_share_hides_nothing():
    values = noise(100)
    values[:60] = np.nan
    assert len(Panel(dated(values)).values) == 40


def test_a_candidate_that_ends_early():
    values = noise()
    values[100:, 2] = np.nan
    with refused("ends_early", "end='99'", candidate=2, row=100):
        Panel(values)
    np.testing.assert_array_equal(Panel(values, end="99").values, values[:100])


@pytest.mark.parametrize(("cell", "code"), [(np.nan, "gap"), (np.inf, "infinite"), (-np.inf, "infinite")])
def test_a_bad_cell_is_placed_in_the_input(cell, code):
    frame = dated(noise()).iloc[::-1].copy()
    frame.iloc[10, 1] = cell
    with refused(code, str(frame.index[10].date()), candidate="b", row=10):
        Panel(frame)


@pytest.mark.parametrize(
    ("start", "end"),
    [
        ("2023-02", "2023-03"),
        ("2023-02-01", "2023-03-31"),
        (date(2023, 2, 1), np.datetime64("2023-03-31")),
        (pd.Timestamp("2023-02-01 16:00"), pd.Timestamp("2023-03-31 20:00", tz="UTC")),
    ],
)
def test_start_and_end_are_included(start, end):
    closes = CLEAN.shift(16, "h").tz_localize("America/New_York")
    np.testing.assert_array_equal(Panel(closes, start=start, end=end).values, CLEAN["2023-02":"2023-03"])


def test_windows_without_dates_and_without_rows():
    np.testing.assert_array_equal(Panel(noise(), start=10, end=19).values, noise()[10:20])
    with refused("invalid_parameter", "no dates"):
        Panel(noise(), start="2020-01-01")
    with refused("too_few_rows"):
        Panel(CLEAN, start="2024")


def cash_from_equity(rounded):
    equity = rounded(10_000 * np.cumprod(np.full(121, 1.0001)))
    return equity[1:] / equity[:-1] - 1


@pytest.mark.parametrize(
    ("column", "code"),
    [
        (np.nan, "empty_candidate"),
        (0.0, "constant_candidate"),
        (1e-4, "constant_candidate"),
        (cash_from_equity(np.float64), "constant_candidate"),
        (cash_from_equity(np.float32), "constant_candidate"),
        (cash_from_equity(lambda equity: equity.round(2)), "constant_candidate"),
    ],
)
def test_empty_and_constant_candidates_keep_their_column(column, code):
    frame = dated(noise()).assign(b=column)
    panel = Panel(frame)
    assert panel.evaluated.tolist() == [True, False, True, True]
    assert panel.notes[0].endswith("(still counted among the trials): b.")
    with refused(code, candidate="b"):
        Panel(frame, strict=True)


def test_nothing_to_evaluate():
    with refused("no_variation"):
        Panel(np.zeros((50, 3)))
    with refused("no_values"):
        Panel(np.full((50, 3), np.nan))


def test_duplicates_are_kept_and_noted():
    panel = Panel(dated(noise()).assign(d=lambda frame: frame.a), strict=True)
    assert panel.evaluated.all()
    assert panel.notes == ("Kept 1 exact duplicate: d = a.",)


def test_names_cannot_steer_a_terminal():
    panel = Panel({"a": noise()[:, 0], "\x1b[2J": np.zeros(120)})
    assert "\x1b" not in repr(panel)
