"""What a verdict took, or was told, of how its trials were chosen."""

from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from typing import Literal

from .. import _core
from .._base.arrays import Floats
from .._base.exports import public
from .._statistics.annual import Annual
from .._statistics.result import NOT_STORED

Declared = Literal["fixed", "steered"]
Treatment = Literal["unexamined", "fixed", "steered", "holdout", "rerun"]


@public
@dataclass(frozen=True, kw_only=True, eq=False)
class Guard:
    """The signs of steering that were seen, and the candidates that were held to a bar. All are column numbers.

    Attributes:
        following_from: The trial from which later ones stay near the earlier ones that did well.
        probing_from: The trial from which they differ by a hair, as when an optimiser measures a gradient.
        blends: The candidates that are blends of weaker trials.
        held: The candidates that met every other criterion and must also reach a bar.
        t_statistic: For each of `held`, its plain t-statistic or, if lower, that of the family-wise test.
        bar: For each of `held`, the most that luck could give however the trials were chosen.
    """

    following_from: int | None
    probing_from: int | None
    blends: tuple[int, ...]
    held: tuple[int, ...]
    t_statistic: Floats
    bar: Floats


@public
@dataclass(frozen=True, kw_only=True, eq=False)
class Holdout:
    """The split of a verdict that judged only a shortlist, on only the rows that the search never saw.

    Attributes:
        searched_until: The last date or row that the search saw, as it was given.
        shortlist: As it was given: how many of the best to take, or their names.
        searched_rows: The number of rows up to the split.
        trials: The number of candidates in the whole sweep.
        columns: For each of the verdict's candidates, its column in the whole sweep.
        sharpe_before: Its Sharpe ratio on the searched rows, per period.
        sharpe_after: Its Sharpe ratio on the later rows, which is the one judged.
    """

    searched_until: str | int
    shortlist: int | tuple[Hashable, ...]
    searched_rows: int
    trials: int
    columns: tuple[int, ...]
    sharpe_before: Floats
    sharpe_after: Floats
    periods_per_year: float | None = field(metadata=NOT_STORED)

    annual_sharpe_before = Annual[Floats]()
    annual_sharpe_after = Annual[Floats]()


@public
@dataclass(frozen=True, kw_only=True, eq=False)
class Reruns:
    """What the same search found on null prices.

    Attributes:
        requested: The reruns asked for. Fewer are made once a pass is impossible.
        null_winners: For rerun 1, 2, …, its best per-period Sharpe ratio. It is NaN for a rerun that raised an error,
            which counts as at least as good as any candidate.
        errors: The number of each such rerun, and the type of its error.
        p_value: For each candidate, (1 + the null winners at least as good) / (1 + the reruns made).
        prices_digest: The BLAKE3 digest of the real prices.
        first_error: The first error's message. A record leaves it out, since it may hold a path or a secret.
    """

    requested: int
    null_winners: Floats
    errors: tuple[tuple[int, str], ...]
    p_value: Floats
    prices_digest: str
    periods_per_year: float | None = field(metadata=NOT_STORED)
    first_error: str | None = field(default=None, metadata=NOT_STORED)

    annual_null_winners = Annual[Floats]()


@public
@dataclass(frozen=True, kw_only=True, eq=False)
class Search:
    """How the trials were taken to have been chosen.

    Attributes:
        treated_as: "fixed" or "steered", as declared or as the guard found; "holdout" or "rerun", which hold for any
            search; or "unexamined", when no candidate met the other criteria or the record is from version 0.1.0.
        declared: What was given as `search=`.
        guard: What the guard found, if it ran.
        is_order_known: False when the columns are in the order of their files' names.
    """

    treated_as: Treatment = "unexamined"
    declared: Declared | None = None
    guard: Guard | None = None
    holdout: Holdout | None = None
    reruns: Reruns | None = None
    is_order_known: bool = True


def search_for_core(search: Search) -> bool | list[float] | None:
    """The null winners, or whether the rows to be judged steered the trials, or `None` if that is unknown."""
    if search.reruns is not None:
        return list(search.reruns.null_winners)
    if search.holdout is not None:
        return False
    return None if search.declared is None else search.declared == "steered"


def examined(search: Search, found: _core.Steering | None) -> Search:
    """`search`, with what the guard found and what the verdict therefore took it to be."""
    if found is not None:
        guard = Guard(
            following_from=found.following_from,
            probing_from=found.probing_from,
            blends=tuple(found.blends),
            held=tuple(found.held),
            t_statistic=found.t_statistic,
            bar=found.bar,
        )
        search = replace(search, guard=guard)
    return replace(search, treated_as=treatment_of(search))


def treatment_of(search: Search) -> Treatment:
    if search.holdout is not None:
        return "holdout"
    if search.reruns is not None:
        return "rerun"
    if (guard := search.guard) is None:
        return search.declared or "unexamined"
    return "steered" if guard.held or guard.following_from is not None or guard.probing_from is not None else "fixed"
