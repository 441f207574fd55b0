"""Candidate names: their text form, how they are shown and counted, and how one is looked up."""

from collections.abc import Hashable, Sequence

from .errors import ErrorCode, EvidenceError

NameText = str | tuple[str, ...]


def name_text(name: Hashable) -> NameText:
    """The name as a file would hold it, so that `(5, 50)` in a frame is `("5", "50")` in its CSV."""
    return tuple(map(str, name)) if isinstance(name, tuple) else str(name)


def printable(text: str) -> str:
    """`text` with control characters spelt out, so that it cannot steer a terminal."""
    if text.isprintable():
        return text
    return "".join(letter if letter.isprintable() else letter.encode("unicode_escape").decode() for letter in text)


def joined_text(name: Hashable) -> str:
    """The name as one string, with its levels in brackets."""
    text = name_text(name)
    return text if isinstance(text, str) else f"({', '.join(text)})"


def label(name: Hashable) -> str:
    """The name on one line, safe to print."""
    return printable(joined_text(name))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "s")


def listing(names: Sequence[Hashable], most: int = 5) -> str:
    """The first few names, and a count of the rest."""
    shown = ", ".join(label(name) for name in names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"


def spellings(names: Sequence[Hashable]) -> dict[Hashable, int]:
    """The position of each name, by its text, as it is printed, and with bare commas between its levels."""
    texts = [name_text(name) for name in names]
    found: dict[Hashable, int] = {}
    # Later spellings overwrite earlier ones, so the most exact match wins.
    for spelt in ([",".join(text) if isinstance(text, tuple) else text for text in texts], map(label, texts), texts):
        found.update(zip(spelt, range(len(texts)), strict=True))
    return found


def columns_of(wanted: Sequence[Hashable], candidates: Sequence[Hashable]) -> list[int]:
    """The column of each wanted name, in any of its spellings."""
    known = spellings(candidates) if wanted else {}
    for name in wanted:
        if name_text(name) not in known:
            raise EvidenceError(
                ErrorCode.UNKNOWN_CANDIDATE,
                f"No candidate is named {label(name)}. Give a name, not a position: {listing(candidates)}.",
            )
    return [known[name_text(name)] for name in wanted]


def refusal(code: str, message: str, column: int | None, candidates: Sequence[Hashable] | None) -> EvidenceError:
    """The error for a refusal by the core, which knows columns but not their names."""
    if column is None or candidates is None:
        return EvidenceError(ErrorCode(code), message)
    noun = "Candidate" if message.startswith("{candidate}") else "candidate"
    name = candidates[column]
    message = message.replace("{candidate}", f"{noun} {{name}}").replace("{name}", label(name))
    return EvidenceError(ErrorCode(code), message, name)
