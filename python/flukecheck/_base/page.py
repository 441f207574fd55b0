"""A page of paragraphs and tables, as text for a terminal and as HTML for a notebook."""

from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

from .names import printable
from .text import shortened

WIDTH = 110
_BULLET = "  - "
# These read on a light theme and on a dark one.
_ANSWERS = {"PASS": "#388e3c", "FAIL": "#e53935"}


class Paragraph(NamedTuple):
    """Text that is wrapped. A plain string on a page is a line that is not."""

    text: str


class Item(NamedTuple):
    """One of a list."""

    text: str


class Table(NamedTuple):
    """A header and its rows, with `text_columns` to the left and the others to the right."""

    rows: Sequence[Sequence[str]]
    text_columns: Sequence[int] = (0,)


type Block = str | Paragraph | Item | Table


class Page:
    """Sections of blocks, and then the notes. Whatever is empty is left out."""

    def __init__(self, sections: Iterable[Iterable[Block]], notes: Sequence[str] = ()) -> None:
        listed = titled("Notes:", map(Item, notes))
        self.sections = [kept for blocks in (*sections, listed) if (kept := _with_content(blocks))]

    def __str__(self) -> str:
        return "\n\n".join("\n".join(line for block in blocks for line in _lines(block)) for blocks in self.sections)

    def html(self) -> str:
        """Names are escaped, and those classes keep their dollar signs from being read as mathematics."""
        sections = "".join(f'<div style="margin-bottom:1em">{_html(blocks)}</div>' for blocks in self.sections)
        for answer, colour in _ANSWERS.items():
            opening = f'<div style="margin-bottom:1em"><div>{answer}:'
            if sections.startswith(opening):
                marked = f'<div style="font-weight:bold"><span style="color:{colour}">{answer}</span>:'
                sections = sections.replace(f"<div>{answer}:", marked, 1)
        return f'<div class="tex2jax_ignore mathjax_ignore" style="max-width:60em">{sections}</div>'


def titled(title: str, blocks: Iterable[Block]) -> list[Block]:
    """Nothing, if there is nothing to put under the title."""
    return [title, *kept] if title and (kept := _with_content(blocks)) else []


def _with_content(blocks: Iterable[Block]) -> list[Block]:
    return [it for it in blocks if (it if isinstance(it, str) else it[0])]


def _lines(block: Block) -> list[str]:
    import textwrap

    if isinstance(block, str):
        return [block]
    if isinstance(block, Table):
        rows = [[shortened(row[0]), *row[1:]] for row in block.rows]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        formats = [f"{'<' if at in block.text_columns else '>'}{width}" for at, width in enumerate(widths)]
        return ["".join(f"  {cell:{it}}" for cell, it in zip(row, formats, strict=True)).rstrip() for row in rows]
    first = _BULLET if isinstance(block, Item) else ""
    return textwrap.wrap(
        printable(block.text), WIDTH, initial_indent=first, subsequent_indent=" " * len(first), break_on_hyphens=False
    )


def _html(blocks: list[Block]) -> str:
    runs = ((kind, "".join(map(_element, run))) for kind, run in groupby(blocks, type))
    return "".join(f'<ul style="margin:0">{run}</ul>' if kind is Item else run for kind, run in runs)


def _element(block: Block) -> str:
    from html import escape

    if not isinstance(block, Table):
        tag = "li" if isinstance(block, Item) else "div"
        return f"<{tag}>{escape(printable(block if isinstance(block, str) else block.text))}</{tag}>"

    def row(cells: Sequence[str], tag: str) -> str:
        sides = ("left" if at in block.text_columns else "right" for at in range(len(cells)))
        each = (f'<{tag} style="text-align:{side}">{escape(it)}</{tag}>' for side, it in zip(sides, cells, strict=True))
        return f"<tr>{''.join(each)}</tr>"

    body = "".join(row(cells, "td") for cells in block.rows[1:])
    return f'<table style="margin:0.3em 0"><thead>{row(block.rows[0], "th")}</thead><tbody>{body}</tbody></table>'
