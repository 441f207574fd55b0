"""Work that needs polars, run so that polars can neither hang nor end the process.

A fork copies polars' thread pool but not its threads, so polars hangs in a child whose parent had used it. Such a child
hands the work to a fresh interpreter, which it starts once and which ends with it. So does a thread that outlives the
main one, since polars can no longer be imported then.
"""

import os
import pickle
import sys
import threading
import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any

from .. import _forks
from .errors import ErrorCode, EvidenceError

# All threads share the warning filters, so only one at a time may change them.
_LOADING = threading.Lock()


def with_working_polars[T](function: Callable[..., T], *arguments: object) -> T:
    idle: list[Any] | None = _forks.idle_helpers
    if idle is None and "polars" not in sys.modules and not threading.main_thread().is_alive():
        idle = _forks.idle_helpers = []
    if idle is None:
        return _here(function, *arguments)
    request = pickle.dumps((os.getcwd(), function, arguments), pickle.HIGHEST_PROTOCOL)
    # One that has waited may have been killed meanwhile, which says nothing of this work.
    for is_new in (False, True):
        with suppress(IndexError, OSError, EOFError, pickle.UnpicklingError):
            helper = _new_helper() if is_new else idle.pop()
            helper.stdin.write(request)
            helper.stdin.flush()
            answer: T | Exception = pickle.load(helper.stdout)
            idle.append(helper)
            break
    else:
        message = "The process that reads tables for this one died, perhaps for want of memory."
        raise EvidenceError(ErrorCode.WORKER_FAILED, message)
    if isinstance(answer, Exception):
        raise answer
    return answer


@cache
def load_polars() -> None:
    """Before the first use. polars only warns that it is about to crash on an older processor."""
    with _LOADING, warnings.catch_warnings():
        warnings.filterwarnings("error", "Missing required CPU features")
        try:
            import polars  # noqa: F401
        except RuntimeWarning:
            message = 'This processor is too old for the usual build of polars. Run: pip install "polars[rtcompat]"'
            raise EvidenceError(ErrorCode.UNSUPPORTED_PROCESSOR, message) from None


def _here[T](function: Callable[..., T], *arguments: object) -> T:
    load_polars()
    from polars.exceptions import PanicException

    # Otherwise it panics at a zone that is a fixed offset, such as +05:30.
    os.environ.setdefault("POLARS_IGNORE_TIMEZONE_PARSE_ERROR", "1")
    try:
        return function(*arguments)
    except PanicException as panic:
        # It is no Exception, so it would pass through every handler and end a batch.
        raise ValueError(f"polars could not take the table: {panic}") from None


def _new_helper() -> Any:
    # Neither multiprocessing nor loky may start a process from a pool's worker.
    import subprocess

    script = f"import sys; sys.path[:] = {list(map(str, sys.path))!r}; from {__name__} import serve; serve()"
    return subprocess.Popen([sys.executable, "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE)


def serve() -> None:
    import signal

    signal.signal(signal.SIGINT, signal.SIG_DFL)
    while sys.stdin.buffer.peek():  # type: ignore[union-attr]
        folder, function, arguments = pickle.load(sys.stdin.buffer)
        try:
            os.chdir(folder)
            answer = _here(function, *arguments)
        except Exception as error:
            answer = error
        pickle.dump(answer, sys.stdout.buffer, pickle.HIGHEST_PROTOCOL)
        sys.stdout.buffer.flush()
