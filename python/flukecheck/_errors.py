"""The one exception that bad evidence or a bad argument raises."""

from collections.abc import Hashable


class EvidenceError(ValueError):
    """The evidence, or an argument, cannot support an answer.

    The message names the cause and the remedy.

    Attributes:
        code: A stable name for the kind of fault, for programs to branch on.
        candidate: The name of the candidate at fault, if there is one.
        row: The row at fault, counted from 0 in the input, if there is one.
    """

    def __init__(self, code: str, message: str, candidate: Hashable | None = None, row: int | None = None) -> None:
        super().__init__(code, message, candidate, row)
        self.code = code
        self.candidate = candidate
        self.row = row

    def __str__(self) -> str:
        return str(self.args[1])
