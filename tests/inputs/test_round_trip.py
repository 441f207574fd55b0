"""Any table, written in any supported form, reads back with the same bits, names and dates."""

import gzip
import io
from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import pytest
from flukecheck import Panel, read_panel
from hypothesis import assume, given, settings
from hypothesis import strategies as st

# Each name starts with a letter that begins no number, date or missing value. The rest tries quoting and encoding.
NAMES = st.builds("{}{}x".format, st.sampled_from("kqzé"), st.text("ab_09 ,;.\"'%µ€(-", max_size=8))


@st.composite
def tables(draw):
    """Dated or not, short or long, in fractions or money, rounded or not, with flat stretches and a warm-up."""
    names = draw(st.lists(NAMES, min_size=1, max_size=15, unique=True))
    periods, rng = draw(st.integers(12, 60)), np.random.default_rng(draw(st.integers(0, 2**32)))
    values = rng.standard_t(4, (periods, len(names))) * draw(st.sampled_from([0.01, 0.01, 1, 3000]))
    # Spreadsheets keep 15 digits.
    values = np.char.mod(draw(st.sampled_from(["%.14e", "%.6f", "%.4f"])), values).astype(float)
    values[rng.random(values.shape) < draw(st.sampled_from([0, 0.2]))] = 0
    if len(names) > 1:
        values[: draw(st.integers(0, 2)), draw(st.integers(0, len(names) - 1))] = np.nan
    frequency = draw(st.sampled_from([None, "B", "D", "W", "ME", "h", "15min"]))
    if frequency is None:
        # Over a lone column, a comma in the name is ambiguous unless the numbers settle it.
        assume(len(names) > 1 or "," not in names[0])
        return pd.DataFrame(values, columns=names)
    start = pd.Timestamp("1985-01-01") + pd.Timedelta(days=draw(st.integers(0, 14_000)))
    return pd.DataFrame(values, pd.date_range(start, periods=periods, freq=frequency, name="date"), names)


def is_dated(table):
    return isinstance(table.index, pd.DatetimeIndex)


def as_text(table, encoding="utf-8", above="", **options):
    return (above + table.to_csv(index=is_dated(table), **options)).encode(encoding)


def written_by(write):
    def content(table):
        write(table, file := io.BytesIO())
        return file.getvalue()

    return content


def in_polars(table):
    return pl.from_pandas(table, include_index=is_dated(table))


def as_long(table):
    rows = table.rename_axis("date" if is_dated(table) else "period").reset_index()
    return rows.melt(rows.columns[0], var_name="strategy", value_name="return").to_csv(index=False).encode()


FORMS = {
    "csv": as_text,
    "row numbers": lambda table: table.to_csv().encode(),
    "tabs in utf-16": partial(as_text, sep="\t", encoding="utf-16"),
    "windows": partial(as_text, lineterminator="\r\n", encoding="cp1252", na_rep="#N/A"),
    "marked utf-8 under a title": partial(as_text, encoding="utf-8-sig", above="Sweep results\n\n"),
    "decimal commas": partial(as_text, sep=";", decimal=","),
    "all quoted": partial(as_text, quoting=1),
    "newest first": lambda table: as_text(table[::-1] if is_dated(table) else table),
    "gzipped": lambda table: gzip.compress(as_text(table)),
    "long": as_long,
    "polars csv": written_by(lambda table, file: in_polars(table).write_csv(file)),
    "pandas parquet": written_by(pd.DataFrame.to_parquet),
    "polars parquet": written_by(lambda table, file: in_polars(table).write_parquet(file)),
    "feather": written_by(pd.DataFrame.to_feather),
    "arrow stream": written_by(lambda table, file: in_polars(table).write_ipc_stream(file)),
    "workbook": written_by(pd.DataFrame.to_excel),
    "workbook with margins": written_by(partial(pd.DataFrame.to_excel, startrow=2, startcol=1, na_rep="NA")),
}


@pytest.mark.parametrize("form", FORMS)
@settings(max_examples=settings().max_examples // 2)
@given(tables())
def test_a_table_reads_back_the_same(form, table):
    read, expected = read_panel(io.BytesIO(FORMS[form](table)), check_levels=False), Panel(table, check_levels=False)
    assert read.candidates == tuple(table.columns)
    np.testing.assert_array_equal(read.values, table.to_numpy()[-len(expected.values) :], strict=True)
    np.testing.assert_array_equal(read.dates, expected.dates, strict=True)


@given(tables(), st.sampled_from("CF"))
def test_an_array_reads_back_the_same(table, order):
    values = np.asarray(table.dropna(), order=order)
    np.save(file := io.BytesIO(), values)
    np.testing.assert_array_equal(read_panel(io.BytesIO(file.getvalue()), check_levels=False).values, values)
