"""The options that settle a file which could be read in more than one way."""

from collections.abc import Hashable
from typing import Any, NamedTuple

from .._base.arguments import as_flag, invalid
from .._tables.selection import EVERYTHING, Selection


class Reading(NamedTuple):
    """None leaves the matter to the file. `read_panel` describes each."""

    sheet: str | None = None
    separator: str | None = None
    decimal: str | None = None
    day_first: bool | None = None
    header_rows: int | None = None
    date_column: Hashable | None = None
    candidate_column: Hashable | list[Hashable] | None = None
    value_column: Hashable | None = None
    # No option of its own: it follows from those of the panel, and spares other columns from being parsed.
    wanted: Selection = EVERYTHING

    def given(self) -> dict[str, Any]:
        return {name: value for name in READING_OPTIONS if (value := getattr(self, name)) is not None}

    def checked(self) -> Reading:
        separator = "\t" if self.separator in ("tab", r"\t") else self.separator
        if separator is not None and not (isinstance(separator, str) and len(separator.encode()) == 1):
            raise invalid("separator", separator, "one ASCII character, or 'tab'")
        if self.decimal not in (None, ".", ","):
            raise invalid("decimal", self.decimal, "'.' or ','")
        if self.header_rows is not None and (type(self.header_rows) is not int or self.header_rows < 0):
            raise invalid("header_rows", self.header_rows, "a whole number from 0")
        day_first = None if self.day_first is None else as_flag("day_first", self.day_first)
        return self._replace(separator=separator, day_first=day_first)


READING_OPTIONS = Reading._fields[:-1]
