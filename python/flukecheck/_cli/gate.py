"""`flukecheck gate`, on one sweep or many."""

import json
import os
from contextlib import closing
from glob import glob
from pathlib import Path
from typing import Any, get_args

import click

from .._base.errors import ErrorCode, EvidenceError
from .._base.names import counted, label, listing
from .._base.writing import is_stream
from .._gate import GateResult, gate
from .._load import read_panel
from .._panel.options import SERIES_OPTIONS
from .._verdict.policy import Policy
from .._verdict.search import Declared
from .options import date_or_row, input_options, output_options
from .output import check_outputs, nothing_stale, set_aside, show, tell, write_table
from .status import CANNOT_EVALUATE

_EXAMPLES = """\b
Examples:
  flukecheck gate sweep.csv
  flukecheck gate sweep.csv --benchmark index.csv --record verdict.json --report verdict.html
  flukecheck gate equity.xlsx --equity --annual-risk-free 2% --candidate ma_5_50 --unseen-trials 40
  flukecheck gate engine_log.csv --column returns --benchmark-column index_return
  flukecheck gate optuna_trials.parquet --searched-until 2019-12-31 --shortlist 3
  flukecheck gate tonight/ --policy gate.toml --record records/ --table summary.csv
"""
_SUFFIXES = (
    ".csv",
    ".tsv",
    ".txt",
    ".gz",
    ".parquet",
    ".pq",
    ".arrow",
    ".feather",
    ".ipc",
    ".npy",
    ".zip",
    ".xlsx",
    ".xlsm",
    ".xlsb",
    ".xls",
    ".ods",
)
_OUT = click.Path(path_type=Path)


@click.command("gate", epilog=_EXAMPLES, short_help="Is the best backtest of a sweep more than luck?")
@click.argument("sweeps", nargs=-1, required=True, metavar="SWEEP...")
@click.option("--policy", "policy_path", metavar="FILE", help="The criteria and settings, in TOML.")
@click.option("--candidate", metavar="NAME", help="Judge this candidate, not whether any clears the gate.")
@click.option("--unseen-trials", default=0, metavar="N", help="Trials that were run and are not in the file.")
@click.option(
    "--search",
    type=click.Choice(get_args(Declared)),
    help="Declare whether the trials were settled before any result was seen. By default the gate looks for signs.",
)
@click.option(
    "--searched-until", type=date_or_row, metavar="DATE|ROW", help="Judge a shortlist on only the later periods."
)
@click.option("--shortlist", default=1, metavar="N", help="With --searched-until, take the best N.")
@click.option("--shortlisted", multiple=True, metavar="NAME", help="Or shortlist this candidate. Repeatable.")
@click.option("--record", type=_OUT, metavar="OUT", help="Write the audit record; for many sweeps, to this folder.")
@click.option("--report", type=_OUT, metavar="OUT", help="Write an HTML report on a single sweep.")
@output_options
@input_options
def gate_command(
    sweeps: tuple[str, ...],
    policy_path: str | None,
    shortlisted: tuple[str, ...],
    record: Path | None,
    report: Path | None,
    as_json: bool,
    table: Path | None,
    threads: int | None,
    reading: dict[str, Any],
    **judging: Any,
) -> int:
    """Is the best backtest of a sweep more than luck?

    SWEEP has a row for each period and a column of returns for every candidate, in the order tried.
    - is standard input. Several files, or a folder, are each judged alone.

    Exit status: 0 pass, 1 fail, 2 cannot evaluate. For many sweeps, the worst of them.
    """
    if shortlisted and judging["shortlist"] != 1:
        raise click.UsageError("Give --shortlist or --shortlisted, not both.")
    judging["shortlist"] = list(shortlisted) or judging["shortlist"]
    other_inputs = [policy_path, *map(reading.get, SERIES_OPTIONS)]
    # The shell of Windows leaves a pattern as it is.
    named = [path for it in sweeps for path in (not os.path.lexists(it) and sorted(glob(it))) or [it]]
    is_batch = len(named) > 1 or Path(named[0]).is_dir()
    if is_batch and report is not None:
        raise click.UsageError("--report takes one sweep at a time.")
    paths = _files_in(named, other_inputs) if is_batch else named
    records = _record_paths(paths, record) if is_batch and record is not None else {}
    check_outputs([record, report, table], [*paths, *other_inputs])
    with nothing_stale([record, report, table, *records.values()]):
        policy = Policy() if policy_path is None else Policy.from_toml(policy_path)
        if is_batch:
            return _gate_many(paths, policy, judging | reading, threads, records, table, as_json)
        result = gate(read_panel(paths[0], **reading), policy, **judging, threads=threads)
        # Files first: a verdict on the screen then means that they are there.
        if report is not None:
            result.to_html(report)
        if record is not None:
            result.to_json(record)
        if table is not None:
            write_table(result, table)
    if as_json:
        click.echo(result.to_json(), nl=False)
    else:
        show(result)
    return 0 if result.passed else 1


def _files_in(arguments: list[str], other_inputs: list[Any]) -> list[str]:
    """Each file that is named, and the sweeps in each folder, less hidden files, Excel's locks and the other inputs."""
    others = {Path(path).resolve() for path in other_inputs if isinstance(path, str | Path)}
    paths = []
    for argument in arguments:
        if not Path(argument).is_dir():
            paths.append(argument)
            continue
        visible = [path for path in sorted(Path(argument).iterdir()) if not path.name.startswith((".", "~$"))]
        visible = [path for path in visible if path.resolve() not in others]
        # Opening a pipe would wait for ever.
        found = {str(path): None for path in visible if path.suffix.lower() in _SUFFIXES and not is_stream(path)}
        if skipped := [path.name for path in visible if str(path) not in found and not path.is_dir()]:
            tell(f"Skipped {counted(len(skipped), 'file')} in {label(argument)}, of other kinds: {listing(skipped)}.")
        if not found:
            raise click.UsageError(f"The folder {label(argument)} holds no file ending in {', '.join(_SUFFIXES)}.")
        paths += found
    return list({os.path.abspath(path): path for path in paths}.values())


def _record_paths(paths: list[str], folder: Path) -> dict[str, Path]:
    records = {path: folder / f"{Path(path).name}.json" for path in paths}
    if len({record.name.casefold() for record in records.values()}) < len(records):
        raise click.UsageError("Two sweeps have the same file name, so their records would too. Gate them separately.")
    return records


def _gate_many(
    paths: list[str],
    policy: Policy,
    options: dict[str, Any],
    threads: int | None,
    records: dict[str, Path],
    table: Path | None,
    as_json: bool,
) -> int:
    from .._batch.result import BatchResult, NotEvaluated
    from .._batch.run import Sweep, as_gated

    for folder in {record.parent for record in records.values()}:
        folder.mkdir(exist_ok=True)
    outcomes = {}
    with closing(as_gated({path: Sweep(path, **options) for path in paths}, policy, None, threads)) as finished:
        for path, outcome in finished:
            if (record := records.get(str(path))) is not None and isinstance(outcome, GateResult):
                try:
                    outcome.to_json(record)
                except OSError as error:
                    outcome = NotEvaluated(
                        EvidenceError(ErrorCode.UNWRITABLE_RECORD, f"Cannot write its record: {error}")
                    )
            if record is not None and outcome.error is not None:
                set_aside(record)
            outcomes[path] = outcome
    batch = BatchResult({path: outcomes[path] for path in paths})
    if table is not None:
        write_table(batch, table)
    if as_json:
        for number, (path, outcome) in enumerate(batch.items()):
            if isinstance(outcome, GateResult):
                entry = outcome.to_json().rstrip()
            else:
                entry = json.dumps(
                    {"passed": False, "error": {"code": outcome.error.code, "message": str(outcome.error)}}
                )
            click.echo(f"{',' if number else '{'}\n{json.dumps(path)}: {entry}", nl=False)
        click.echo("\n}")
    else:
        show(batch.summary())
    if errors := sum(outcome.error is not None for outcome in batch.values()):
        tell(f"{errors:,} of {len(batch):,} sweeps could not be evaluated.")
        return CANNOT_EVALUATE
    return 0 if batch else 1
