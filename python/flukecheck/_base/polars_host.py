"""Work that needs polars, in a forked process.

A fork copies polars' thread pool but not its threads, so polars hangs in a child whose parent had used it. Such a child
hands the work to a fresh interpreter, which it starts once and which ends with it.
"""

import os
import pickle
import sys
from collections.abc import Callable
from typing import Any, TypeVar

T = TypeVar("T")

# The interpreters that are waiting for work, or `None` where polars is safe to use.
_idle_helpers: list[Any] | None = None


def _after_fork() -> None:
    global _idle_helpers
    _idle_helpers = [] if "polars" in sys.modules else None


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)


def with_working_polars(function: Callable[..., T], *arguments: object) -> T:
    if _idle_helpers is None:
        return function(*arguments)
    import subprocess

    # Neither multiprocessing nor loky may start a process from a pool's worker.
    script = (
        f"import sys; sys.path[:] = {list(map(str, sys.path))!r}; from flukecheck._files.fork import serve; serve()"
    )
    try:
        helper = _idle_helpers.pop()
    except IndexError:
        helper = subprocess.Popen([sys.executable, "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    pickle.dump((os.getcwd(), function, arguments), helper.stdin, pickle.HIGHEST_PROTOCOL)
    helper.stdin.flush()
    answer: T | Exception = pickle.load(helper.stdout)
    _idle_helpers.append(helper)
    if isinstance(answer, Exception):
        raise answer
    return answer


def serve() -> None:
    import signal

    signal.signal(signal.SIGINT, signal.SIG_DFL)
    while sys.stdin.buffer.peek():  # type: ignore[union-attr]
        folder, function, arguments = pickle.load(sys.stdin.buffer)
        try:
            os.chdir(folder)
            answer = function(*arguments)
        except Exception as error:
            answer = error
        pickle.dump(answer, sys.stdout.buffer, pickle.HIGHEST_PROTOCOL)
        sys.stdout.buffer.flush()
