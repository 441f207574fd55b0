"""`flukecheck ledger`, by which any language or engine can keep the books."""

import json
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

import click

from .._base.names import joined_text
from .._base.text import number
from .._record.json_values import as_json as json_value
from .._record.json_values import json_text
from .._tables.source_table import SourceTable
from .._verdict.policy import Policy
from .._verdict.search import Declared
from .gate import deliver
from .options import Command, date_or_row, input_options, json_option, output_options, threads_option
from .output import check_outputs, nothing_stale, show

if TYPE_CHECKING:
    from .._ledger.ledger import Ledger

_EXAMPLES = """\b
Examples:
  flukecheck ledger add research.db run.csv --param fast=10 --searched-until 2019-12-31 --risk-free 0
  flukecheck ledger add research.db --param fast=0 --failed "no trades"
  flukecheck ledger gate research.db
  flukecheck ledger confirm research.db --record verdict.json
  flukecheck ledger verify research.db verdict.json
"""
_KEPT = (
    "equity",
    "risk_free",
    "annual_risk_free",
    "benchmark",
    "factors",
    "risk_free_column",
    "benchmark_column",
    "periods_per_year",
    "check_levels",
)
_OF_THE_FILE = ("columns", "exclude", "day_first", "sheet", "separator", "decimal", "header_rows")
_OUT = click.Path(path_type=Path)
_place = click.argument("place", metavar="LEDGER")


@click.group("ledger", epilog=_EXAMPLES, short_help="Keep every trial, and a sealed holdout.")
def ledger_commands() -> None:
    """Keep every trial of a piece of research, and a sealed holdout. LEDGER is an SQLite file or a PostgreSQL URL."""


def _opened(place: str, create: bool = False, **options: Any) -> Ledger:
    from .._ledger.ledger import Ledger

    return Ledger(place, create=create, **options)


def _parameter(text: str) -> tuple[str, Any]:
    name, is_pair, value = text.partition("=")
    if not (name and is_pair):
        raise click.BadParameter("Write it as NAME=VALUE.")
    try:
        return name, json.loads(value)
    except ValueError:
        return name, value


@ledger_commands.command("add", short_help="Add a trial.")
@_place
@click.argument("files", nargs=-1, metavar="[FILE]...")
@click.option(
    "--param", "params", multiple=True, type=_parameter, metavar="NAME=VALUE", help="A parameter. Repeatable."
)
@click.option("--failed", metavar="REASON", help="Count a trial that gave no returns.")
@click.option("--pruned", is_flag=True, help="The trial was stopped early.")
@click.option("--searched-until", type=date_or_row, metavar="DATE|ROW", help="Seal the later rows.")
@json_option
@partial(input_options, names=_KEPT + _OF_THE_FILE)
def add_command(
    place: str,
    files: tuple[str, ...],
    params: tuple[tuple[str, Any], ...],
    failed: str | None,
    pruned: bool,
    searched_until: str | int | None,
    as_json: bool,
    reading: dict[str, Any],
) -> None:
    """Adds each column of each FILE as a trial, making the ledger if need be. - is standard input.

    The split, the rate, the benchmark and the like are given once, and kept. After a holdout has been opened, a later
    --searched-until starts a new one.
    """
    from .._ledger.trials import without_cells
    from .._load import table_from

    if failed is not None and files:
        raise click.UsageError("A trial that failed has no file.")
    with without_cells():
        tables = [
            table_from(path, **{name: it for name, it in reading.items() if name in _OF_THE_FILE}) for path in files
        ]
    ledger = _opened(
        place, True, searched_until=searched_until, **{name: it for name, it in reading.items() if name in _KEPT}
    )

    def tell_of(trial: Any) -> None:
        outcome = trial.status if trial.sharpe != trial.sharpe else f"per-period Sharpe ratio {number(trial.sharpe)}"
        text = f"Trial {trial.number}{', which was already there' * trial.is_repeat}: {outcome}."
        click.echo(json.dumps(json_value(asdict(trial))) if as_json else text)

    if failed is not None:
        tell_of(ledger.add_failed(dict(params), failed))
    for table in tables:
        for at, name in enumerate(table.names):
            own = dict(params) | ({"column": joined_text(name)} if len(table.names) > 1 else {})
            tell_of(
                ledger.add(SourceTable.dated(table.values[:, at : at + 1], (name,), table.times), own, pruned=pruned)
            )


@ledger_commands.command("show", short_help="Say what a ledger holds.")
@_place
@json_option
def show_command(place: str, as_json: bool) -> None:
    """Says what LEDGER holds, from its searched rows alone. With --json, it lists every trial."""
    ledger = _opened(place)
    if as_json:
        trials = [json_value(asdict(it)) for it in ledger.trials()]
        click.echo(json_text({"searched_until": ledger.searched_until, "trials": trials}), nl=False)
    else:
        show(ledger)


def _verdict_options(command: Command) -> Command:
    for option in (
        output_options,
        click.option("--report", type=_OUT, metavar="OUT", help="Write an HTML report."),
        click.option("--record", type=_OUT, metavar="OUT", help="Write the audit record."),
        click.option(
            "--exclude", type=int, multiple=True, metavar="N", help="Leave out this trial, which still counts."
        ),
        click.option("--candidate", metavar="N", help="Judge this trial."),
        click.option("--policy", "policy_path", metavar="FILE", help="The criteria and settings, in TOML."),
        _place,
    ):
        command = option(command)
    return command


def _judge(
    method: str,
    place: str,
    policy_path: str | None,
    record: Path | None,
    report: Path | None,
    table: Path | None,
    as_json: bool,
    **judging: Any,
) -> int:
    check_outputs([record, report, table], [place, policy_path])
    with nothing_stale([record, report, table]):
        policy = Policy() if policy_path is None else Policy.from_toml(policy_path)
        return deliver(getattr(_opened(place), method)(policy, **judging), record, report, table, as_json)


@ledger_commands.command("gate", short_help="Judge the searched rows.")
@_verdict_options
@click.option("--unseen-trials", default=0, metavar="N", help="Trials that were run and are not in the ledger.")
@click.option("--search", type=click.Choice(get_args(Declared)), help="Declare how the trials were chosen.")
def gate_command(**options: Any) -> int:
    """A verdict on the searched rows of every trial. Exit status: 0 pass, 1 fail, 2 cannot evaluate."""
    return _judge("gate", **options)


@ledger_commands.command("confirm", short_help="Open the holdout, once.")
@_verdict_options
@click.option("--shortlist", default=1, metavar="N", help="Take the best N on the searched rows.")
@click.option("--shortlisted", multiple=True, metavar="N", help="Or shortlist this trial. Repeatable.")
def confirm_command(shortlist: int, shortlisted: tuple[str, ...], **options: Any) -> int:
    """Opens the holdout, once, and keeps the verdict. Exit status: 0 pass, 1 fail, 2 cannot evaluate."""
    if shortlisted and shortlist != 1:
        raise click.UsageError("Give --shortlist or --shortlisted, not both.")
    return _judge("confirm", shortlist=list(shortlisted) or shortlist, **options)


@ledger_commands.command("verify", short_help="Is the chain whole?")
@_place
@click.argument("record", required=False, type=_OUT)
@json_option
@threads_option
def verify_command(place: str, record: Path | None, as_json: bool, threads: int | None) -> int:
    """Checks the chain and, given a RECORD, that the ledger as it then stood gives that verdict.

    Exit status: 0 whole or reproduced, 1 broken or different, 2 unreadable.
    """
    verification = _opened(place).verify(record, threads=threads)
    if as_json:
        click.echo(json_text(asdict(verification)), nl=False)
    else:
        show(verification)
    return 0 if verification else 1
