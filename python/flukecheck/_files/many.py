"""The table in each of many files."""

from collections.abc import Iterator

from .._base.errors import EvidenceError
from .._base.polars_host import with_working_polars
from .._base.progress import report
from .._tables.source_table import SourceTable
from .formats import read_source_table
from .reading import Reading

_FILES_PER_REPORT = 1000


def each_table(paths: list[str], reading: Reading) -> Iterator[SourceTable | EvidenceError]:
    for first in range(0, len(paths), _FILES_PER_REPORT):
        report("Reading the files", first / len(paths))
        some = paths[first : first + _FILES_PER_REPORT]
        alike = with_working_polars(_read_alike, some, reading)
        for path in some:
            try:
                yield alike.get(path) or read_source_table(path, reading)
            except EvidenceError as error:
                yield error


def _read_alike(paths: list[str], reading: Reading) -> dict[str, SourceTable]:
    from .alike import read_alike

    return read_alike(paths, reading)
