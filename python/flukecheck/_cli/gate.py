"""`flukecheck gate`, on one sweep or many."""

import json
import os
from contextlib import closing
from pathlib import Path
from typing import Any, get_args

import click

from .._base.errors import ErrorCode, EvidenceError
from .._base.names import label
from .._files.folders import Files, files_in, names_many
from .._gate import GateResult, gate
from .._load import load_panel, series_in_each
from .._verdict.policy import Policy
from .._verdict.search import Declared
from .options import date_or_row, input_files, input_options, output_options
from .output import check_outputs, nothing_stale, set_aside, show, tell, write_table
from .status import CANNOT_EVALUATE

_EXAMPLES = """\b
Examples:
  flukecheck gate sweep.csv
  flukecheck gate sweep.csv --benchmark index.csv --record verdict.json --report verdict.html
  flukecheck gate equity.xlsx --equity --annual-risk-free 2% --candidate ma_5_50 --unseen-trials 40
  flukecheck gate engine_log.csv --column returns --benchmark-column index_return
  flukecheck gate optuna_trials.parquet --searched-until 2019-12-31 --shortlist 3
  flukecheck gate runs/ --equity --column Equity
  flukecheck gate trade_lists/ --trades --prices bars.csv --capital 10000
  flukecheck gate tonight/ --policy gate.toml --record records/ --table summary.csv
"""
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
@click.option("--join", is_flag=True, help="Judge all the files as one sweep.")
@click.option("--separately", is_flag=True, help="Judge each file as a whole sweep of its own.")
@output_options
@input_options
def gate_command(
    sweeps: tuple[str, ...],
    policy_path: str | None,
    shortlisted: tuple[str, ...],
    record: Path | None,
    report: Path | None,
    join: bool,
    separately: bool,
    as_json: bool,
    table: Path | None,
    threads: int | None,
    reading: dict[str, Any],
    **judging: Any,
) -> int:
    """Is the best backtest of a sweep more than luck?

    SWEEP has a row for each period and a column of returns for every candidate, in the order tried.
    - is standard input. Several files, or a folder, are one sweep if each holds one series,
    and are each judged alone if each holds several.

    Exit status: 0 pass, 1 fail, 2 cannot evaluate. For many sweeps, the worst of them.
    """
    if shortlisted and judging["shortlist"] != 1:
        raise click.UsageError("Give --shortlist or --shortlisted, not both.")
    judging["shortlist"] = list(shortlisted) or judging["shortlist"]
    if join and separately:
        raise click.UsageError("Give --join or --separately, not both.")
    other_inputs = [policy_path, *input_files(reading)]
    files = files_in(sweeps, other_inputs) if len(sweeps) > 1 or names_many(sweeps[0]) else None
    paths = list(sweeps) if files is None else files.paths
    check_outputs([record, report, table], [*paths, *other_inputs])
    with nothing_stale([record, report, table]):
        is_alone = files is not None and len(paths) == 1 and not os.path.isdir(sweeps[0])
        is_batch = files is not None and not join and (separately or (not is_alone and _are_separate(files, reading)))
    if is_batch and report is not None:
        raise click.UsageError("--report takes one sweep at a time.")
    for note in files.notes if files is not None and is_batch else ():
        tell(note)
    records = _record_paths(paths, record) if is_batch and record is not None else {}
    with nothing_stale([record, report, table, *records.values()]):
        policy = Policy() if policy_path is None else Policy.from_toml(policy_path)
        if is_batch:
            return _gate_many(paths, policy, judging | reading, threads, records, table, as_json)
        source = paths[0] if files is None or is_alone else files
        result = gate(load_panel(source, threads, **reading), policy, **judging, threads=threads)
        return deliver(result, record, report, table, as_json)


def deliver(result: GateResult, record: Path | None, report: Path | None, table: Path | None, as_json: bool) -> int:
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


def _are_separate(files: Files, reading: dict[str, Any]) -> bool:
    """Files of one series each are the runs of one sweep, and judging each as the only trial would let luck pass."""
    if reading.get("trades") or reading.get("prices"):
        return False
    examples: dict[bool, str] = {}
    for path, count in series_in_each(files, **reading):
        examples.setdefault(count > 1, path)
        if len(examples) == 2:
            raise click.UsageError(
                f"{label(examples[False])} holds one series, and {label(examples[True])} holds several. Give --join to "
                "judge them all as one sweep, or --separately if each file holds all the trials of a sweep of its own."
            )
    return False not in examples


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
