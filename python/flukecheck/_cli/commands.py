"""The command group: the gate, a command for each diagnostic, and `verify`."""

import inspect
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from .._core import VERSION
from .._load import read_panel
from .._record.json_values import as_json as as_json_values
from .._record.json_values import json_text, json_values
from .._statistics.clusters import cluster_trials
from .._statistics.comparison import compare
from .._statistics.confidence_set import confidence_set
from .._statistics.dsr import deflated_sharpe
from .._statistics.expected import expected_sharpe
from .._statistics.familywise import familywise_test
from .._statistics.haircut import haircut_sharpe
from .._statistics.min_trl import min_track_record
from .._statistics.pbo import pbo
from .._statistics.result import Result
from .gate import gate_command
from .ledger import ledger_commands
from .options import input_files, input_options, json_option, output_options, threads_option
from .output import check_outputs, nothing_stale, show, write_table

_EXAMPLES = """\b
Examples:
  flukecheck gate sweep.csv --record verdict.json
  flukecheck verify verdict.json sweep.csv
  flukecheck pbo sweep.parquet --metric sharpe --json
"""

# For each parameter of a diagnostic, its type and its help. The defaults are the functions' own.
_PARAMETERS: dict[str, tuple[Any, str]] = {
    "effective_trials": (float, "Declare the independent trials, instead of clustering."),
    "distance_threshold": (float, "Cluster while every pair is within this 1 - correlation."),
    "confidence": (float, "The confidence that the answer is given with."),
    "error_model": (click.Choice(["iid", "robust"]), "robust allows for serial correlation."),
    "reference_sharpe": (float, "The Sharpe ratio to beat, per period and not per year."),
    "annual_reference_sharpe": (float, "Or the annual Sharpe ratio to beat."),
    "blocks": (int, "An even number of blocks, at most 24."),
    "metric": (click.Choice(["mean", "sharpe"]), "What the candidates are ranked by."),
    "threshold": (float, "The logit at or below which a split is overfit."),
    "resamples": (int, "The bootstrap's resamples."),
    "seed": (int, "The bootstrap's seed."),
    "block_length": (int, "The bootstrap's block length, in periods. By default it is chosen from the returns."),
    "method": (click.Choice(["bonferroni", "holm", "sidak", "bh", "by"]), "How the p-values are adjusted."),
    "unseen_trials": (int, "Trials that were run and are not in the file."),
}


@click.group(epilog=_EXAMPLES, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(VERSION, message="flukecheck %(version)s")
def commands() -> None:
    """Is the best backtest of a sweep more than luck?

    A sweep is a CSV, TSV, Parquet, Arrow, xlsx or npy file with a row for each period and a column of returns for every
    candidate that was tried. Exit status: 0 pass, 1 fail, 2 cannot evaluate. A diagnostic that ran exits 0.
    """


def _add_diagnostic(name: str, diagnostic: Callable[..., Result], question: str, example: str) -> None:
    @output_options
    @input_options
    def run(
        sweep: tuple[str, ...], as_json: bool, table: Path | None, reading: dict[str, Any], **parameters: Any
    ) -> None:
        check_outputs([table], [*sweep, *input_files(reading)])
        with nothing_stale([table]):
            result = diagnostic(read_panel(sweep[0] if len(sweep) == 1 else list(sweep), **reading), **parameters)
            if table is not None:
                write_table(result, table)
        if as_json:
            click.echo(json_text(json_values(result) | as_json_values(result._derived())), nl=False)
        else:
            show(result)

    for key, parameter in reversed(list(inspect.signature(diagnostic).parameters.items())):
        if key in _PARAMETERS:
            kind, text = _PARAMETERS[key]
            run = click.option(
                f"--{key.replace('_', '-')}", type=kind, default=parameter.default, show_default=True, help=text
            )(run)
    epilog = f"\b\nExample:\n  flukecheck {name} sweep.csv {example}"
    commands.command(name, help=question, short_help=question, epilog=epilog)(
        click.argument("sweep", nargs=-1, required=True)(run)
    )


commands.add_command(gate_command)
commands.add_command(ledger_commands)
_add_diagnostic(
    "dsr",
    deflated_sharpe,
    "Does each Sharpe ratio beat the best of this many trials?",
    "--effective-trials 20",
)
_add_diagnostic(
    "min-track-record",
    min_track_record,
    "How long a record does each candidate need?",
    "--confidence 0.99",
)
_add_diagnostic("pbo", pbo, "How often does the in-sample winner disappoint?", "--metric sharpe --table splits.csv")
_add_diagnostic("clusters", cluster_trials, "How many different ideas does the sweep hold?", "--distance-threshold 0.3")
_add_diagnostic("familywise", familywise_test, "Is any t-statistic beyond the best of luck?", "--resamples 9999 --json")
_add_diagnostic("haircut", haircut_sharpe, "What is left of each Sharpe ratio after many tests?", "--method bh")
_add_diagnostic("expected-sharpe", expected_sharpe, "What should one expect from picking the best?", "--json")
_add_diagnostic("compare", compare, "Do two Sharpe ratios differ?", "--column ma_5_50 --column ma_10_100")
_add_diagnostic("confidence-set", confidence_set, "Which candidates could be the best?", "--table set.csv")


@commands.command(
    "verify",
    short_help="Does this data give this record's verdict?",
    epilog="\b\nExample:\n  flukecheck verify verdict.json sweep.csv --benchmark index.csv",
)
@click.argument("record", type=click.Path(path_type=Path))
@click.argument("sweep", nargs=-1, required=True)
@json_option
@threads_option
@input_options
def verify_command(
    record: Path, sweep: tuple[str, ...], as_json: bool, threads: int | None, reading: dict[str, Any]
) -> int:
    """Computes RECORD's verdict again from SWEEP, and compares.

    The record supplies the policy and the options, but for files of rates, benchmarks or factors: give those again.

    Exit status: 0 reproduced, 1 different, 2 unreadable or a newer format.
    """
    from .._verify import verify

    verification = verify(record, sweep[0] if len(sweep) == 1 else list(sweep), threads=threads, **reading)
    if as_json:
        click.echo(json_text(asdict(verification)), nl=False)
    else:
        show(verification)
    return 0 if verification.reproduced else 1
