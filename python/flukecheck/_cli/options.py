"""The options that the commands share."""

from collections.abc import Callable, Collection
from functools import wraps
from pathlib import Path
from typing import Any

import click

from .._panel.options import SERIES_OPTIONS
from .output import TABLE_SUFFIXES

Command = Callable[..., Any]


def _yearly_rate_or_path(text: str) -> float | str:
    try:
        return float(f"{text[:-1].strip()}e-2" if text.endswith("%") else text)
    except ValueError:
        return text


def _rate_or_path(text: str) -> float | str:
    rate = _yearly_rate_or_path(text)
    if text.endswith("%") and isinstance(rate, float):
        raise click.BadParameter(f"This is the return per period. For a yearly rate, give --annual-risk-free {text}.")
    return rate


def date_or_row(text: str) -> int | str:
    return int(text) if text.isdecimal() else text


def _separator(text: str) -> str:
    return "\t" if text in ("tab", "\\t") else text


def _table_path(text: str) -> Path:
    if Path(text).suffix.lower() not in TABLE_SUFFIXES:
        raise click.BadParameter(f"The name must end in {' or '.join(TABLE_SUFFIXES)}.")
    return Path(text)


# By the name of `read_panel`'s option: the flag, and click's settings for it.
_INPUT_OPTIONS: dict[str, tuple[str, dict[str, Any]]] = {
    "equity": ("--equity", {"is_flag": True, "help": "The file holds equity curves or prices, not returns."}),
    "trades": ("--trades", {"is_flag": True, "help": "The files are lists of trades, to be marked to --prices."}),
    "prices": ("--prices", {"metavar": "FILE", "help": "The closes or bars that the trades were made at."}),
    "capital": ("--capital", {"type": float, "help": "The equity before the first trade."}),
    "point_value": ("--point-value", {"type": float, "help": "What one unit of size gains on a rise of 1."}),
    "risk_free": (
        "--risk-free",
        {"type": _rate_or_path, "metavar": "FILE|NUMBER", "help": "The risk-free return per period."},
    ),
    "annual_risk_free": (
        "--annual-risk-free",
        {"type": _yearly_rate_or_path, "metavar": "FILE|NUMBER", "help": "Or a yearly rate, such as 0.02 or 2%."},
    ),
    "benchmark": ("--benchmark", {"metavar": "FILE", "help": "Returns to beat, with alpha."}),
    "factors": ("--factors", {"metavar": "FILE", "help": "Or excess returns whose fitted exposures are taken off."}),
    "risk_free_column": (
        "--risk-free-column",
        {"metavar": "NAME", "help": "The rate's column, in its own file or else in the sweep."},
    ),
    "benchmark_column": (
        "--benchmark-column",
        {"metavar": "NAME", "help": "The benchmark's column, in its own file or else in the sweep."},
    ),
    "columns": ("--column", {"multiple": True, "metavar": "NAME", "help": "Read only this column. Repeatable."}),
    "exclude": (
        "--exclude",
        {"multiple": True, "metavar": "NAME", "help": "Leave out this column, which is no trial. Repeatable."},
    ),
    "start": ("--start", {"type": date_or_row, "metavar": "DATE|ROW", "help": "The first period to keep."}),
    "end": ("--end", {"type": date_or_row, "metavar": "DATE|ROW", "help": "The last period to keep."}),
    "periods_per_year": (
        "--periods-per-year",
        {"type": float, "help": "For annual figures and rates, in place of what the dates imply."},
    ),
    "ragged": ("--ragged", {"is_flag": True, "help": "Judge each candidate over its own dates."}),
    "strict": ("--strict", {"is_flag": True, "help": "Refuse data that needs an adjustment."}),
    "check_levels": (
        "--check-levels/--no-check-levels",
        {"help": "Refuse (the default), or accept, columns that do not look like returns."},
    ),
    "day_first": ("--day-first/--no-day-first", {"help": "Whether 01/02/2024 is the first of February."}),
    "sheet": ("--sheet", {"metavar": "NAME", "help": "The sheet of a workbook."}),
    "separator": ("--separator", {"type": _separator, "metavar": "CHAR|tab", "help": "The character between fields."}),
    "decimal": ("--decimal", {"metavar": ".|,", "help": "The decimal mark."}),
    "header_rows": ("--header-rows", {"type": int, "help": "The rows, not blank, above the data."}),
    "date_column": ("--date-column", {"metavar": "NAME", "help": "In a long table, the column of dates."}),
    "candidate_column": (
        "--candidate-column",
        {
            "multiple": True,
            "metavar": "NAME",
            "help": "In a long table, a column that names the candidate. Repeatable.",
        },
    ),
    "value_column": ("--value-column", {"metavar": "NAME", "help": "In a long table, the column of returns."}),
}

json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
threads_option = click.option("--threads", type=int, help="By default, all cores. It never changes a result.")
_table_option = click.option(
    "--table", type=_table_path, metavar="OUT", help="Write the result's table, as .csv or .parquet."
)


def output_options(command: Command) -> Command:
    return json_option(_table_option(threads_option(command)))


def input_files(reading: dict[str, Any]) -> list[Any]:
    """The options that may name a file."""
    return list(map(reading.get, (*SERIES_OPTIONS, "prices")))


def input_options(command: Command, names: Collection[str] = _INPUT_OPTIONS) -> Command:
    """Adds the options of `read_panel`, and hands the command those that were given, as `reading`."""

    @wraps(command)
    def gather(**values: Any) -> Any:
        given = {name: value for name in names if (value := values.pop(name)) not in (None, ())}
        return command(
            **values, reading={name: list(it) if isinstance(it, tuple) else it for name, it in given.items()}
        )

    gathering: Command = gather
    for name, (flag, settings) in reversed([it for it in _INPUT_OPTIONS.items() if it[0] in names]):
        gathering = click.option(flag, name, default=None, **settings)(gathering)
    return gathering
