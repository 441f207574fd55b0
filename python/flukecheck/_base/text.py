"""Numbers, tables and paragraphs as text."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from .names import printable

WIDTH = 110
_NAME_WIDTH = 48
_DIGITS_OF_A_DOUBLE = 17


def number(value: float | None, digits: int = 3) -> str:
    """At least `digits` significant digits, with no exponent at ordinary sizes."""
    if value is None or math.isnan(value):
        return "-"
    if math.isinf(value) or not (value == 0 or 1e-4 <= abs(value) < 1e9):
        return f"{value:.{digits - 2}e}"
    if value == round(value) or abs(value) >= 10 ** (digits - 1):
        return f"{value:,.0f}"
    return f"{value:#.{digits}g}".rstrip(".")


def number_against_limit(value: float | None, limit: float | None) -> str:
    """`value` with enough digits to show which side of `limit` it is on."""
    if value is None or limit is None or not math.isfinite(value):
        return number(value)
    for digits in range(3, _DIGITS_OF_A_DOUBLE):
        text = number(value, digits)
        if np.sign(float(text.replace(",", "")) - limit) == np.sign(value - limit):
            return text
    return number(value, _DIGITS_OF_A_DOUBLE)


def periods_text(needed: float) -> str:
    return "never" if needed == math.inf else number(float(np.ceil(needed)))


def yes_or_no(flag: object) -> str:
    return "yes" if flag else "no"


def shortened(name: str, width: int = _NAME_WIDTH) -> str:
    """Keeps both ends, since names in a sweep tend to differ at the end."""
    kept = (width - 3) // 2
    return name if len(name) <= width else f"{name[:kept]}...{name[-kept:]}"


def grid(rows: Sequence[Sequence[str]], text_columns: Sequence[int] = (0,)) -> list[str]:
    """Indented lines with `text_columns` to the left and the others to the right."""
    rows = [[shortened(row[0]), *row[1:]] for row in rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    sides = ["<" if column in text_columns else ">" for column in range(len(widths))]
    return [
        "".join(f"  {cell:{side}{width}}" for cell, side, width in zip(row, sides, widths, strict=True)).rstrip()
        for row in rows
    ]


def wrapped(text: str, bullet: str = "") -> list[str]:
    import textwrap

    indent = " " * len(bullet)
    return textwrap.wrap(
        printable(text), WIDTH, initial_indent=bullet, subsequent_indent=indent, break_on_hyphens=False
    )


def page(sections: Iterable[Sequence[str]], notes: Sequence[str] = ()) -> str:
    """Sections of lines, a blank line apart, and then the notes."""
    listed = ["Notes:", *(line for note in notes for line in wrapped(note, "  - "))] if notes else []
    return "\n\n".join("\n".join(lines) for lines in (*sections, listed) if lines)
