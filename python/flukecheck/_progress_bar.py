"""A progress bar on standard error."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.progress import Progress


@contextmanager
def progress_bar() -> Iterator[Callable[[str, float], None]]:
    """Yields a listener. Nothing is loaded or drawn until it is first called, so short work shows no bar."""
    with ExitStack() as stack:

        @cache
        def started() -> "Progress":
            from rich.console import Console
            from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeElapsedColumn

            columns = "{task.description}", BarColumn(), TaskProgressColumn(), TimeElapsedColumn()
            bar = Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
            bar.add_task("", total=1.0)
            return stack.enter_context(bar)

        def draw(stage: str, share_done: float) -> None:
            bar = started()
            # A bar that reaches its total stops its clock, and another stage may follow.
            bar.update(bar.task_ids[0], description=stage, completed=min(share_done, 0.994))

        yield draw
