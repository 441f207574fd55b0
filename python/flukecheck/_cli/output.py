"""What the commands print and write."""

import io
import os
import re
from collections.abc import Iterable
from pathlib import Path

import click

from .._base.names import label
from .._base.tabular import Tabular
from .._base.writing import write_whole

TABLE_SUFFIXES = (".csv", ".parquet")
_COLOURS = {"PASS": "green", "REPRODUCED": "green", "FAIL": "red", "DIFFERENT": "red", "METHOD CHANGED": "yellow"}


def show(result: object) -> None:
    """Prints with the verdict in colour, which click keeps only on a terminal."""
    text = str(result)
    if not os.environ.get("NO_COLOR"):
        text = re.sub(
            f"^({'|'.join(_COLOURS)})(?=:)", lambda word: click.style(word[0], _COLOURS[word[0]], bold=True), text
        )
    click.echo(text)


def check_outputs(outputs: Iterable[Path | None], inputs: Iterable[object]) -> None:
    """Refuses, before any work, to write where nothing can be written or where something would be lost."""
    taken = {os.path.realpath(path) for path in inputs if isinstance(path, str | Path)}
    for path in filter(None, outputs):
        if os.path.realpath(path) in taken:
            raise click.UsageError(f"{label(str(path))} is also an input or another output. Choose another name.")
        if not path.parent.is_dir():
            raise click.UsageError(f"The folder {label(str(path.parent))} does not exist.")
        taken.add(os.path.realpath(path))


def write_table(result: Tabular, path: Path) -> None:
    import polars as pl

    frame, content = result.to_polars(), io.BytesIO()
    if path.suffix.lower() == ".parquet":
        frame.write_parquet(content)
    else:
        # A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first.
        frame = frame.with_columns(pl.col(pl.String).str.replace(r"^(\s*[=+\-@]|[\t\r])", "'${1}"))
        lists = [name for name, kind in frame.schema.items() if kind == pl.Array]
        frame.with_columns(pl.col(lists).cast(pl.List(pl.String)).list.join(" ")).write_csv(content)
    write_whole(path, content.getvalue())
