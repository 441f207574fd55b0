"""HTML in which text is escaped unless it is already marked as markup."""

from collections.abc import Iterable, Sequence
from html import escape

from .._names import printable


class Markup(str):
    """Text that is already HTML."""


def tag(name: str, *children: str, **attributes: str) -> Markup:
    """`kind=` sets the class."""
    listed = "".join(f' {"class" if key == "kind" else key}="{escape(value)}"' for key, value in attributes.items())
    inside = "".join(child if isinstance(child, Markup) else escape(printable(child)) for child in children)
    return Markup(f"<{name}{listed}>" if name == "img" else f"<{name}{listed}>{inside}</{name}>")


def bullets(items: Iterable[str]) -> Markup:
    return tag("ul", *(tag("li", item) for item in items))


def table(header: Sequence[str], rows: Iterable[Sequence[str]], kind: str) -> Markup:
    head = [tag("thead", tag("tr", *(tag("th", title, scope="col") for title in header)))] if header else []
    body = (tag("tr", tag("th", first, scope="row"), *(tag("td", cell) for cell in rest)) for first, *rest in rows)
    return tag("div", tag("table", *head, tag("tbody", *body), kind=kind), kind="scroll")
