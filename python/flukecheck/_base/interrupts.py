"""Ctrl-C around an executor. If it is raised just as a lock is taken, the lock stays held and the workers hang."""

import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType


@contextmanager
def ctrl_c_held() -> Iterator[None]:
    """Puts off a Ctrl-C until the block ends. A second one is not put off, in case the block never does."""
    usual, process = signal.getsignal(signal.SIGINT), os.getpid()
    if not callable(usual) or threading.current_thread() is not threading.main_thread():
        yield
        return
    held: list[FrameType | None] = []

    def hold(number: int, frame: FrameType | None) -> None:
        # A worker that is forked meanwhile keeps this handler.
        if held or os.getpid() != process:
            usual(number, frame)
        held.append(frame)

    try:
        signal.signal(signal.SIGINT, hold)
        yield
    finally:
        signal.signal(signal.SIGINT, usual)
        if held:
            usual(signal.SIGINT, held[0])
