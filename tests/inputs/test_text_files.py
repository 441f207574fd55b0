"""Text as people save or type it gives the clean numbers, or a refusal that names the cause."""

import csv
import io
import re

import numpy as np
import pandas as pd
import pytest
from flukecheck import Panel, read_panel
from input_helpers import CLEAN, SAMPLES, assert_clean, dated, noise, refused

TEXT = (SAMPLES / "clean.csv").read_text()
HEADER, BODY = TEXT.split("\n", 1)
FLAT = CLEAN.reset_index()
BARE = FLAT.drop(columns="date")
GRID = pd.MultiIndex.from_product([[5, 10], [50, 100, 200]])
FRACTIONAL_GRID = pd.MultiIndex.from_product([[-0.5, 0.5], [0.02, 0.04, 0.08]], names=["entry", "stop"])


def read(text, encoding="utf-8", **options):
    return read_panel(io.BytesIO(text.encode(encoding)), **options)


def with_dates(style):
    return CLEAN.to_csv(date_format=style)


def with_stamps(name, stamps):
    return CLEAN.set_axis(pd.Index(stamps, name=name)).to_csv()


def saved_by_numpy(**options):
    text = io.StringIO()
    np.savetxt(text, CLEAN.to_numpy(), **options)
    return text.getvalue()


DATED = {
    "CRLF": TEXT.replace("\n", "\r\n"),
    "CR": TEXT.replace("\n", "\r"),
    "CR CRLF": TEXT.replace("\n", "\r\r\n"),
    "no last line end": TEXT.rstrip(),
    "blank lines": "\n" + TEXT.replace("\n2023-02", "\n  \n\n,,,,,,\n2023-02") + ",,,,,,\n" * 40,
    "tabs": CLEAN.to_csv(sep="\t"),
    "tabs and decimal commas": CLEAN.to_csv(sep="\t", decimal=","),
    "bars": CLEAN.to_csv(sep="|"),
    "semicolons and decimal points": CLEAN.to_csv(sep=";"),
    "quoted decimal commas": CLEAN.to_csv(decimal=","),
    "spaces after commas": TEXT.replace(",", ", "),
    "spaces round commas": TEXT.replace(",", " , "),
    "all quoted": CLEAN.to_csv(quoting=csv.QUOTE_ALL),
    "all quoted, with spaces": CLEAN.to_csv(quoting=csv.QUOTE_ALL).replace(",", ", "),
    "printed frame": CLEAN.rename_axis(None).to_string(),
    "printed frame, named index": CLEAN.to_string(),
    "trailing commas": TEXT.replace("\n", ",\n"),
    "trailing commas in the rows only": HEADER + "\n" + BODY.replace("\n", ",\n"),
    "trailing comma in the header only": HEADER + ",\n" + BODY,
    "no header": BODY,
    "title and no header": "My sweep\n\n" + BODY,
    "title": "My sweep, as of 2023-07-03\n\n" + TEXT,
    "title that is a date": "2023-07-03\n" + TEXT,
    "a name on two lines": TEXT.replace("ma_5_50", '"ma\n5_50"'),
    "date and time apart": TEXT.replace("date,", "date,time,", 1).replace(
        BODY, re.sub(r"(?m)^([^,]+),", r"\1,00:00,", BODY)
    ),
    "export details": "sep=,\n# made by hand\nExported,2023-07-04\nRows,131,,,,,\n" + TEXT,
    "units": HEADER + "\n,%,%,%,%,%,%\n" + BODY,
    "no cell above the dates": TEXT.removeprefix("date,"),
    "dates last": FLAT.iloc[:, [1, 2, 3, 4, 5, 6, 0]].to_csv(index=False),
    "saved twice by pandas": pd.read_csv(io.StringIO(FLAT.to_csv()), dtype=str).to_csv(),
    "levels without names": CLEAN.set_axis(GRID, axis=1).rename_axis(None).to_csv(),
    "levels of fractions": CLEAN.set_axis(FRACTIONAL_GRID, axis=1).rename_axis(None).to_csv(),
    "levels, dates as a column": CLEAN.set_axis(GRID, axis=1).reset_index().to_csv(),
    "fractions as names": CLEAN.set_axis(np.linspace(-1, 1, 6), axis=1).rename_axis(None).to_csv(),
    "true minus signs": re.sub(",-", ",−", TEXT),
    "brackets": re.sub(r",-([\d.]+)", r",(\1)", TEXT),
    "trailing minus signs": re.sub(r",-([\d.]+)", r",\1-", TEXT),
    "plus signs and no zeros": TEXT.replace(",0.", ",+."),
    "per cent, European": CLEAN.map(lambda cell: f"{100 * cell:.4f}\u00a0%".replace(".", ",")).to_csv(sep=";"),
    "per cent with exponents": CLEAN.map(lambda cell: f"{100 * cell:.6E}%").to_csv(),
    "Unix seconds": with_stamps("timestamp", CLEAN.index.as_unit("s").asi8),
    "Unix milliseconds": with_stamps("open_time", CLEAN.index.as_unit("ms").asi8),
    "spreadsheet serials": with_stamps("Date", (CLEAN.index - pd.Timestamp("1899-12-30")).days),
    "unnamed yyyymmdd": with_stamps(None, CLEAN.index.strftime("%Y%m%d")),
    "offsets that change": CLEAN.tz_localize("America/New_York").to_csv(),
    **{
        style: with_dates(style)
        for style in (
            "%Y%m%d",
            "%Y/%m/%d",
            "%Y.%m.%d",
            "%d/%m/%Y",
            "%m/%d/%Y",
            "%d-%m-%Y %H:%M",
            "%m/%d/%y",
            "%d.%m.%y",
            "%m/%d/%Y %I:%M:%S %p",
            "%d-%b-%y",
            "%d%b%Y",
            "%b %d, %Y",
            "%A, %d %B %Y",
            "%Y-%m-%dT%H:%M:%S.%fZ",
            "%Y-%m-%d %H:%M:%S UTC",
        )
    },
}
UNDATED = {
    "no header": BARE.to_csv(index=False, header=False),
    "row numbers": BARE.to_csv(),
    "row numbers and no header": BARE.to_csv(header=False),
    "row numbers as R writes them": BARE.to_csv(sep=" ", index_label=False),
    "numbered columns": pd.DataFrame(CLEAN.to_numpy()).to_csv(index=False),
    "numbered rows and columns": pd.DataFrame(CLEAN.to_numpy()).to_csv(),
    "windows as names": BARE.set_axis([5, 10, 20, 50, 100, 200], axis=1).to_csv(index=False),
    "levels": BARE.set_axis(GRID, axis=1).to_csv(index=False),
    "levels, the first constant": BARE.set_axis(pd.MultiIndex.from_product([[20], range(6)]), axis=1).to_csv(
        index=False
    ),
    "levels and row numbers": BARE.set_axis(GRID, axis=1).to_csv(),
    "named levels and row numbers": BARE.set_axis(FRACTIONAL_GRID, axis=1).to_csv(),
    "title": "Sweep\n2023\n\n" + BARE.to_csv(index=False),
    "European": BARE.to_csv(index=False, sep=";", decimal=","),
    "savetxt": saved_by_numpy(),
    "savetxt with a header": saved_by_numpy(delimiter=",", header="a,b,c,d,e,f"),
}


@pytest.mark.parametrize("name", DATED)
def test_dated_spellings(name):
    panel = read(DATED[name])
    assert_clean(panel)
    assert panel.notes == ()


@pytest.mark.parametrize("name", UNDATED)
def test_undated_spellings(name):
    assert_clean(read(UNDATED[name]), with_dates=False)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
@pytest.mark.parametrize("word", ["año_€", "µ", "×", "ÿ"])
def test_encodings(encoding, word):
    panel = read(TEXT.replace("ma_", word), encoding)
    assert_clean(panel)
    assert panel.candidates[0] == f"{word}5_50"


def test_a_lone_column_of_decimal_commas_under_a_name_with_a_comma():
    panel = read(CLEAN.ma_5_50.rename("ma 5,50").to_csv(sep=";", decimal=",", index=False))
    assert panel.candidates == ("ma 5,50",)
    np.testing.assert_array_equal(panel.values[:, 0], CLEAN.ma_5_50)


def test_a_separator_inside_the_names_of_a_long_table():
    rows = CLEAN.add_suffix(";net").melt(ignore_index=False, var_name="strategy", value_name="return")
    assert_clean(read(rows.to_csv()))


@pytest.mark.parametrize("missing", ["", "NA", "N/A", "#N/A", "nan", "NaN", "null", "None", "-", "."])
def test_spellings_of_a_missing_value(missing):
    frame = CLEAN.copy()
    frame.iloc[:3, 2] = np.nan
    np.testing.assert_array_equal(read(frame.to_csv(na_rep=missing)).values, CLEAN.iloc[3:])
    frame.iloc[50, 4] = np.nan
    with refused("gap", candidate="ma_10_100"):
        read(frame.to_csv(na_rep=missing))


def test_rows_that_stop_short():
    frame = CLEAN.copy()
    frame.iloc[:3, 2:] = np.nan
    np.testing.assert_array_equal(read(re.sub(",+\n", "\n", frame.to_csv())).values, CLEAN.iloc[3:])
    with refused("ends_early"):
        read(TEXT[:-20])


@pytest.mark.parametrize(
    "options",
    [{}, {"header": False}, {"decimal": ",", "sep": ";"}, {"decimal": ",", "sep": ";", "header": False}],
)
def test_a_single_column(options):
    np.testing.assert_array_equal(read(CLEAN.ma_5_50.to_csv(index=False, **options)).values, CLEAN[["ma_5_50"]])


@pytest.mark.parametrize("header", [True, False])
@pytest.mark.parametrize("first", ["0", "0.0"])
def test_a_first_row_of_zeros_is_data(header, first):
    text = "a,b,c,d,e,f\n" * header + ",".join([first] * 6) + "\n" + UNDATED["no header"]
    np.testing.assert_array_equal(read(text).values[1:], CLEAN)


@pytest.mark.parametrize("header", [True, False, list("abcd")])
def test_whole_ticks(header):
    ticks = np.random.default_rng(0).integers(-9, 10, (50, 4))
    np.testing.assert_array_equal(read(pd.DataFrame(ticks).to_csv(index=False, header=header)).values, ticks)


@pytest.mark.parametrize(("marks", "separator"), [(",.", ","), (".,", ";"), ("\u202f,", ";"), ("'.", ";")])
def test_money(marks, separator):
    profits = dated(np.round(noise() * 3e5, 2))
    written = profits.map(lambda cell: f"${cell:,.2f}".translate(str.maketrans(",.", marks)))
    np.testing.assert_array_equal(read(written.to_csv(sep=separator)).values, profits)


def test_intraday_times_are_the_same_from_a_frame_and_its_file():
    frame = dated(noise(), "30min", "2023-11-04", "America/New_York")
    np.testing.assert_array_equal(read(frame.to_csv()).dates, Panel(frame).dates)


@pytest.mark.parametrize("style", ["%Y-%m", "%Y%m", "%b %Y", "%m/%Y"])
def test_months(style):
    frame = dated(noise(), "MS").rename_axis("month")
    np.testing.assert_array_equal(read(frame.to_csv(date_format=style)).dates, frame.index)


def test_day_or_month_first_is_never_guessed():
    frame = dated(noise(), "MS")
    text = frame.to_csv(date_format="%d/%m/%Y")
    with refused("ambiguous_dates", "01/01/2020", "--day-first"):
        read(text)
    np.testing.assert_array_equal(read(text, day_first=True).dates, frame.index)
    with refused("bad_date", "13/01/2023"):
        read(with_dates("%d/%m/%Y"), day_first=False)


def test_a_thousands_mark_or_a_decimal_mark_is_never_guessed():
    profits = dated(np.round(noise() * 1e5))
    text = profits.map("{:,.0f}".format).to_csv(sep=";")
    for written, decimal in ((text, "."), (text.replace(",", "."), ",")):
        with refused("ambiguous_numbers", "--decimal"):
            read(written)
        np.testing.assert_array_equal(read(written, decimal=decimal).values, profits)


@pytest.mark.parametrize("names", [[0.1, 0.2, 0.3, 0.4, 0.5, 0.6], [-1.5, -1.0, -0.5, 0.5, 1.0, 1.5], [0]])
def test_numbers_that_may_be_names_are_never_guessed(names):
    text = BARE.iloc[:, : len(names)].set_axis(names, axis=1).to_csv(index=False)
    with refused("ambiguous_header", "--header-rows"):
        read(text)
    assert read(text, header_rows=1).candidates == tuple(map(str, names))
    assert len(read(text, header_rows=0).values) == 132


@pytest.mark.parametrize(
    ("text", "code", "words"),
    [
        (TEXT.replace("0.020123", "about 0.02"), "not_numeric", "Line 2, column ma_5_50: 'about 0.02'"),
        (BARE.to_csv(index=False).replace("0.020123", "#DIV/0!"), "not_numeric", "Line 2"),
        (UNDATED["no header"].replace("0.020123", "#DIV/0!"), "not_numeric", "Line 1"),
        (TEXT.replace("0.032047", "inf"), "infinite", "2023-01-05"),
        (TEXT.replace("0.032047", "3.2%"), "ambiguous_numbers", "% sign"),
        (TEXT.replace("0.032047", "0,032047"), "ragged_rows", "Line 5"),
        (TEXT.replace("0.020123", "0,020123"), "ragged_rows", "Line 2"),
        (TEXT.replace("0.", "0,"), "ragged_rows", "header"),
        (TEXT.replace("ma_5_50", "ma(5,50)"), "ragged_rows", "header"),
        (TEXT.replace("ma_5_100", ""), "unnamed_column", "-0.023965"),
        (TEXT.replace("ma_5_100", "ma_5_50"), "repeated_names", "ma_5_50"),
        (TEXT + "Total,1,1,1,1,1,1\n", "bad_date", "Total"),
        (TEXT + ",1,1,1,1,1,1\n", "missing_date", "total"),
        (TEXT.replace("2023-01-02", ""), "missing_date", "Row 0"),
        (TEXT.replace("2023-01-02", "2023-01-0x"), "bad_date", "2023-01-0x"),
        (TEXT.replace("2023-01-02", "Jan 2nd 23?"), "bad_date", "Jan 2nd"),
        (TEXT.replace("2023-02-28", "2023-02-30"), "bad_date", "2023-02-30"),
        (TEXT.replace("2023-01-03", "2023-01-02"), "repeated_dates", "2023-01-02"),
        (with_dates("%d %b"), "not_numeric", "02 Jan"),
        (with_dates("%b-%d"), "bad_date", "Jan-02"),
        (with_dates("%y/%m/%d"), "ambiguous_dates", "year"),
        (with_dates("%d/%m/%Y").replace("16/01", "01/16"), "ambiguous_dates", "01/16/2023"),
        (CLEAN.T.to_csv(), "transposed", "2023-07-03"),
        (FLAT.rename_axis("row").to_csv(), "not_returns", "row counter"),
        (CLEAN.assign(note="checked").to_csv(), "not_numeric", "checked"),
        (
            "year,month,return\n" + "".join(f"{2000 + n // 12},{n % 12 + 1},0.0{n}\n" for n in range(48)),
            "unclear_columns",
            "year",
        ),
        (TEXT.replace("0.032047", '"0.032047'), "ragged_rows", "Line 5"),
        ("5,10\n-8,-27\n12,-6\n-8,9\n-1,11\n5,2\n", "ambiguous_header", "5, 10"),
        ("return\n1,25\n-2,5\n3,75\n-1,5\n2,25\n", "ambiguous_numbers", "--separator"),
        (with_stamps("date", (CLEAN.index - pd.Timestamp("1970")).days), "not_returns", "a date"),
        (HEADER, "no_values", "No rows"),
    ],
    ids=lambda value: value[:20],
)
def test_refusals_name_the_cause(text, code, words):
    with refused(code, words):
        read(text)
