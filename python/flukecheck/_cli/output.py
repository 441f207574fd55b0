"""What the commands print and write."""

import io
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import click

from .._base.names import label
from .._base.tabular import Tabular
from .._base.writing import is_stream, write_whole

TABLE_SUFFIXES = (".csv", ".parquet")
_COLOURS = {
    "PASS": "green",
    "REPRODUCED": "green",
    "WHOLE": "green",
    "BROKEN": "red",
    "FAIL": "red",
    "DIFFERENT": "red",
    "METHOD CHANGED": "yellow",
}


def show(result: object) -> None:
    """Prints with the verdict in colour, which click keeps only on a terminal."""
    text = str(result)
    if not os.environ.get("NO_COLOR"):
        text = re.sub(
            f"^({'|'.join(_COLOURS)})(?=:)", lambda word: click.style(word[0], _COLOURS[word[0]], bold=True), text
        )
    click.echo(text)


def tell(message: str) -> None:
    """A remark on standard error, whose loss must not lose the verdict."""
    with suppress(OSError):
        click.echo(f"flukecheck: {message}", err=True)


def _identity(path: str | Path) -> object:
    """The same for two names of one file, however the file system treats links and case."""
    try:
        status = os.stat(path)
    except OSError, ValueError:
        return os.path.realpath(path).casefold()
    return status.st_dev, status.st_ino


def check_outputs(outputs: Iterable[Path | None], inputs: Iterable[object]) -> None:
    """Refuses, before any work, to write where nothing can be written or where something would be lost."""
    taken = {_identity(path) for path in inputs if isinstance(path, str | Path)}
    for path in filter(None, outputs):
        if _identity(path) in taken:
            raise click.UsageError(f"{label(str(path))} is also an input or another output. Choose another name.")
        if not path.parent.is_dir():
            raise click.UsageError(f"The folder {label(str(path.parent))} does not exist.")
        taken.add(_identity(path))


def set_aside(path: Path) -> None:
    """Renames what an earlier run left where this one has nothing to write, so that it cannot pass for this run's."""
    if path.is_file() and not is_stream(path):
        stale = path.with_name(f"{path.name}.stale")
        with suppress(OSError):
            path.replace(stale)
            tell(f"{label(str(path))} was from an earlier run, and is now {label(stale.name)}.")


@contextmanager
def nothing_stale(outputs: Iterable[Path | None]) -> Iterator[None]:
    """If the run ends with no result, sets aside each output that it did not write."""
    before = {path: _identity(path) for path in filter(None, outputs)}
    try:
        yield
    except BaseException:
        for path in (path for path, identity in before.items() if _identity(path) == identity):
            set_aside(path)
        raise


def write_table(result: Tabular, path: Path) -> None:
    frame, content = result.to_polars(), io.BytesIO()
    import polars as pl

    if path.suffix.lower() == ".parquet":
        frame.write_parquet(content)
    else:
        # A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first.
        frame = frame.with_columns(pl.col(pl.String).str.replace(r"^(\s*[=+\-@]|[\t\r])", "'${1}"))
        lists = [name for name, kind in frame.schema.items() if kind == pl.Array]
        frame.with_columns(pl.col(lists).cast(pl.List(pl.String)).list.join(" ")).write_csv(content)
    write_whole(path, content.getvalue())
