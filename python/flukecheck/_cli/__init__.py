"""The command line."""

import io
import os
import sys
from contextlib import nullcontext, suppress
from typing import NoReturn

from .._base.errors import EvidenceError
from .._base.names import printable
from .._base.progress import progress
from .status import CANNOT_EVALUATE, INTERRUPTED, PIPE_CLOSED


def main() -> NoReturn:
    if sys.stderr is None:
        sys.stderr = open(os.devnull, "w")  # noqa: SIM115
    # A name that the terminal's encoding lacks is spelt out, so that it cannot lose the verdict.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        status = _run(sys.argv[1:])
        if sys.stdout is None:
            raise OSError("Standard output is closed")
        sys.stdout.flush()
    except KeyboardInterrupt:
        status = _complain("Interrupted.", INTERRUPTED)
    except EvidenceError as error:
        status = _complain(f"{error} [{error.code}]")
    except OSError as error:
        _discard(1)
        place = f"{error.filename}: " if error.filename else ""
        status = PIPE_CLOSED if isinstance(error, BrokenPipeError) else _complain(f"{place}{error.strerror or error}.")
    except ImportError as error:
        status = _complain(str(error))
    except MemoryError:
        status = _complain("This needs more memory than the process can get. [out_of_memory]")
    except BaseException as error:
        status = _complain(f"Internal error, and no verdict. {type(error).__name__}: {error}")
    try:
        sys.stderr.flush()
    except OSError:
        _discard(2)
    sys.exit(status)


def _discard(descriptor: int) -> None:
    """What is still buffered would fail again at exit, and change the status."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)


def _run(arguments: list[str]) -> int:
    """Parses and runs without click's own `main`, which exits as 1 on Ctrl-C or a closed pipe."""
    import click

    from .commands import commands

    try:
        with (
            progress() if sys.stderr.isatty() else nullcontext(),
            commands.make_context("flukecheck", arguments) as context,
        ):
            return int(commands.invoke(context) or 0)
    except click.exceptions.Exit as finished:
        return finished.exit_code
    except click.ClickException as error:
        error.show()
        return CANNOT_EVALUATE


def _complain(message: str, status: int = CANNOT_EVALUATE) -> int:
    with suppress(OSError):
        print(f"flukecheck: {printable(message)}", file=sys.stderr)
    return status
