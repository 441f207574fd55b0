"""What a ledger holds. The bodies and the links are part of its format, and must not change."""

from typing import Any, Literal, NamedTuple

from msgspec import Struct, json

from .._core import digest_of_bytes


class Body(Struct, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    pass


class Options(Body):
    """The first entry: the options of `Panel` that are not series."""

    values: dict[str, Any]


class Split(Body):
    """The start of a holdout."""

    searched_until: str | int
    trials_before: int = 0


class Dates(Body):
    """Its numbers are nanoseconds on the local clock and then, with a zone, in UTC."""

    has_zone: bool = False
    whole_periods: bool = False


class Series(Body):
    """A rate, a benchmark or factors, period by period. A later one for the same option extends it."""

    option: str
    names: list[str]
    dates: str | None = None


class Returns(Body):
    """A trial, with its returns unless it has a `reason`. A later one with the same number extends it."""

    number: int
    params: str
    status: Literal["complete", "pruned", "failed"] = "complete"
    reason: str | None = None
    dates: str | None = None
    sharpe: float | None = None
    search: Literal["fixed", "steered"] | None = None
    study: str | None = None
    ranges: dict[str, str] = {}


class Opening(Body):
    """The one look at a holdout, with its record or its refusal. `last_seen` is a date or a row."""

    request: str
    last_seen: str | int
    record: str | None = None
    refusal: str | None = None


KINDS: dict[type[Body], str] = {
    kind: kind.__name__.lower() for kind in (Options, Split, Dates, Series, Returns, Opening)
}
# These are few, and every writer must know them.
SETTINGS = tuple(KINDS[kind] for kind in (Options, Split, Series, Opening))
_DECODERS = {name: json.Decoder(kind) for kind, name in KINDS.items()}


class Entry(NamedTuple):
    """A row of the table. `lookup` finds it again, and `link` is the digest of it and of all before it."""

    place: int
    kind: str
    lookup: str
    link: str
    body: str
    numbers: bytes

    @property
    def content(self) -> Any:
        return _DECODERS[self.kind].decode(self.body)

    def link_after(self, link_before: str) -> str:
        parts = link_before, str(self.place), self.kind, self.lookup, digest_of_bytes(self.numbers), self.body
        return digest_of_bytes("\n".join(parts).encode())


class Head(NamedTuple):
    """How many entries, trials and settings there are, and the last link."""

    entries: int = 0
    trials: int = 0
    settings: int = 0
    link: str = ""

    def followed_by(self, entry: Entry, content: object) -> Head:
        is_new_trial = isinstance(content, Returns) and content.number == self.trials
        return Head(self.entries + 1, self.trials + is_new_trial, self.settings + (entry.kind in SETTINGS), entry.link)
