"""One sweep from the files of its runs."""

from collections.abc import Hashable, Iterator

from .._base.errors import ErrorCode, EvidenceError
from .._base.names import counted, label, name_text
from .._files.folders import Files
from .._files.many import each_table
from .._files.reading import Reading
from .._tables.join import joined_table
from .._tables.selection import Selection
from .._tables.source_table import SourceTable, wide_table
from .._tables.wide_table import WideTable
from .intake import baseline_columns, left_out_note, taken_in
from .options import Options

ORDER_NOTE = "File names do not show the order of the trials, so the gate could not look for that sign of steering."


def wanted(options: Options) -> Selection:
    """The columns of a sweep's file whose cells must be numbers."""
    columns, exclude = options.selection
    baselines = tuple(baseline_columns(options).values())
    return Selection(None if columns is None else columns + baselines, tuple(set(exclude) - set(baselines)))


def _chosen(files: Files, options: Options) -> tuple[dict[str, str], Options]:
    """The path of each name that is kept, and the options without the names of files."""
    paths, (columns, exclude) = files.by_name(), options.selection
    picked, left_out = ({name_text(it) for it in names} & paths.keys() for names in (columns or (), exclude))
    of_columns = [tuple(it for it in names if name_text(it) not in paths) for names in (columns or (), exclude)]
    kept = {name: path for name, path in paths.items() if name in (picked or paths) and name not in left_out}
    return kept, options._replace(selection=Selection(of_columns[0] or None, of_columns[1]))


def _each_run(
    paths: list[str], reading: Reading, options: Options
) -> Iterator[tuple[WideTable, Options] | EvidenceError]:
    for table in each_table(paths, reading._replace(wanted=wanted(options))):
        try:
            yield table if isinstance(table, EvidenceError) else taken_in(table, options, is_long_table=None)
        except EvidenceError as error:
            yield error


def series_counts(files: Files, reading: Reading, options: Options) -> Iterator[tuple[str, int]]:
    """For each file that can be read, the number of candidates in it."""
    paths, options = _chosen(files, options)
    runs = zip(paths.values(), _each_run(list(paths.values()), reading, options), strict=True)
    return ((path, len(run[0].names)) for path, run in runs if not isinstance(run, EvidenceError))


def joined_runs(files: Files, reading: Reading, options: Options) -> tuple[WideTable, Options]:
    """A file of one series gives a candidate with its name. A file that cannot be read is refused: it was a trial."""
    paths, of_each = _chosen(files, options)
    runs: dict[str, tuple[WideTable, Options]] = {}
    for name, run in zip(paths, _each_run(list(paths.values()), reading, of_each), strict=True):
        if isinstance(run, EvidenceError) or not run[0].names:
            error = (
                run if isinstance(run, EvidenceError) else EvidenceError(ErrorCode.NO_CANDIDATES, "It has no returns.")
            )
            remedy = (
                f"If that run failed, leave out {label(name)} with exclude= (--exclude) and add 1 to unseen_trials=."
            )
            raise error.reworded(f"In {label(name)}:", remedy)
        runs[name] = run
    tables = {name: _named(table, name) for name, (table, _) in runs.items()}
    joined = joined_table(tables, prefixed=False)

    excluded: tuple[Hashable, ...] = (
        *(it for it in files.by_name() if it not in paths),
        *dict.fromkeys(it for table, _ in runs.values() for it in table.excluded),
    )
    own_notes = dict.fromkeys(
        note for table, _ in runs.values() for note in table.notes if note != left_out_note(table.excluded)
    )
    notes = (
        f"Joined {counted(len(runs), 'file')} into one sweep. {ORDER_NOTE}",
        *files.notes,
        *own_notes,
        *joined.notes[:1],
    )
    joined = joined._replace(notes=notes + (left_out_note(excluded),) * bool(excluded), excluded=excluded)
    if "risk_free" in baseline_columns(options):
        options = options._replace(risk_free=max(runs.values(), key=lambda run: len(run[0].values))[1].risk_free)
    if "benchmark" in baseline_columns(options):
        each = {
            own: wide_table(runs[name][1].benchmark)._replace(names=(own,))
            for name, table in tables.items()
            for own in table.names
        }
        benchmarks = joined_table(each, prefixed=False)
        options = options._replace(benchmark=SourceTable.dated(benchmarks.values, benchmarks.names, benchmarks.times))
        options = options._replace(is_benchmark_picked=True)
    return joined, options


def _named(table: WideTable, file_name: str) -> WideTable:
    levels = [(file_name, *it) if isinstance(it, tuple) else (file_name, it) for it in table.names]
    return WideTable(table.values, (file_name,) if len(levels) == 1 else tuple(levels), table.times)
