"""`Ledger`: every trial of a piece of research, with a sealed holdout."""

import os
from collections.abc import Callable, Collection, Hashable, Mapping
from typing import Any, Self

from .._base.arguments import as_count, as_flag, invalid
from .._base.errors import ErrorCode, EvidenceError
from .._base.exports import public
from .._base.names import printable
from .._gate import GateResult
from .._panel.options import Bound
from .._panel.panel import Panel
from .._record.reading import Source
from .._verdict.holdout import Shortlist
from .._verdict.policy import DEFAULT_POLICY, Policy
from .._verdict.search import Declared
from .._verify import Verification
from .audit import verified
from .book import Book, checked_entries, read_book
from .entries import Opening, Returns, Split
from .keeper import Keeper
from .objective import Objective
from .settings import asked_for, read_settings, settle
from .splits import as_split, next_split
from .store import Store
from .summary import summary
from .trials import Trial, params_text, trial_of
from .verdicts import holdout_verdict, searched_verdict


@public
class Ledger:
    """Keeps every trial's returns, parameters and order, so that a verdict can count them all.

    The rows after `searched_until` are the holdout: the search never sees them, so a winner that does well there too
    owes nothing to the search.

    Entries are only ever added, each is on the disk once its call returns, and any number of threads and processes may
    add at once. Nothing that a ledger returns or prints shows the rows after `searched_until`, until `confirm`.

    Args:
        place: The path of an SQLite file, or a PostgreSQL URL. The ledger is made if it is not there.
        searched_until: The last date that the search may see or, for trials with no dates, the last row from 0.
        create: With False, a ledger that is not there is an error.
        options: `risk_free`, `annual_risk_free`, `benchmark`, `factors`, their columns, `periods_per_year` and
            `check_levels`, as for `Panel`, and `equity` if trials are given as equity curves. They are kept, so a
            ledger is later opened by its place alone. Give a series again to add its later dates.

    Examples:
        >>> import flukecheck as fc, numpy as np
        >>> returns = np.random.default_rng(0).normal(0, 0.01, (1260, 50))
        >>> returns[:, 7] += 0.002
        >>> with fc.Ledger("research.db", searched_until=799) as ledger:
        ...     trials = [ledger.add(returns[:, rule], {"rule": rule}) for rule in range(10)]
        ...     result = ledger.confirm()
        >>> result.passed, result.candidates
        (True, (7,))
    """

    def __init__(
        self, place: str | os.PathLike[str], *, searched_until: Bound = None, create: bool = True, **options: Any
    ) -> None:
        until, (scalars, series) = as_split(searched_until), asked_for(options)
        self._store = Store(place, as_flag("create", create))
        with self._store.reading() as reader:
            settings, is_new = read_settings(reader), not reader.head.entries
        # Opening one as it is writes nothing, so an auditor needs no right to write.
        if is_new or scalars or series or until is not None:
            with self._store.writing() as writer:
                is_new, held = not writer.head.entries, read_settings(writer)
                settle(writer, scalars, series)
                if until is not None and until not in held.splits:
                    if not is_new and held.opening is None:
                        message = (
                            f"This ledger is split at {held.searched_until or 'no date'}. Open it with its place alone"
                        )
                        raise EvidenceError(
                            ErrorCode.INVALID_PARAMETER, f"{message}, or move the split on with start_holdout."
                        )
                    writer.append(Split(searched_until=until) if is_new else next_split(writer, until))
                settings = read_settings(writer)
        self._keeper = Keeper(self._store, settings)

    def add(self, returns: object, params: Mapping[Any, Any] | None = None, *, pruned: bool = False) -> Trial:
        """Adds one series of returns, over all its dates, the sealed ones included.

        The same parameters with the same returns are a repeat, and count once. If the series has gained later dates,
        they are added to that trial. A trial that was `pruned` has only the returns up to where it was stopped.
        """
        if returns is None:
            raise invalid("returns", None, "a series; a trial with none goes to add_failed")
        content = Returns(
            number=0, params=params_text(params), status="pruned" if as_flag("pruned", pruned) else "complete"
        )
        return self._keeper.keep(content, returns)

    def add_failed(self, params: Mapping[Any, Any] | None = None, reason: str = "") -> Trial:
        """Counts a trial that gave no returns."""
        return self._keeper.keep(
            Returns(number=0, params=params_text(params), status="failed", reason=printable(str(reason))), None
        )

    def objective(self, backtest: Callable[[Any], object]) -> Callable[[Any], float]:
        """For `study.optimize`. `backtest(trial)` gives returns, and Optuna gets their searched rows' Sharpe ratio.

        Trials that fail or are pruned are counted, and the sampler tells the ledger whether the search was steered.
        """
        if not callable(backtest):
            raise invalid("backtest", backtest, "a function from an Optuna trial to its returns")
        return Objective(backtest, self._keeper.keep)

    def _book(self, exclude: Collection[int] = (), is_sealed: bool = True) -> Book:
        if isinstance(exclude, str) or not isinstance(exclude, Collection):
            raise invalid("exclude", exclude, "a list of trial numbers")
        with self._store.reading() as reader:
            return read_book(reader, {as_count("exclude", number) for number in exclude}, is_sealed)

    def trials(self) -> list[Trial]:
        """Every trial, in order."""
        return list(map(trial_of, self._book().trials))

    def panel(self, *, exclude: Collection[int] = (), threads: int | None = None) -> Panel:
        """The searched rows of every trial that has returns, in order, named by number."""
        return self._book(exclude).panel(threads)

    def gate(
        self,
        policy: Policy = DEFAULT_POLICY,
        *,
        candidate: Hashable | None = None,
        unseen_trials: int = 0,
        search: Declared | None = None,
        exclude: Collection[int] = (),
        threads: int | None = None,
    ) -> GateResult:
        """A verdict on the searched rows, with arguments as for `gate`. It never opens the holdout.

        Trials with no returns count as unseen, and so do those whose numbers are in `exclude`.
        """
        return searched_verdict(
            self._book(exclude), policy, candidate, as_count("unseen_trials", unseen_trials), search, threads
        )

    def confirm(
        self,
        policy: Policy = DEFAULT_POLICY,
        *,
        shortlist: Shortlist = 1,
        candidate: Hashable | None = None,
        exclude: Collection[int] = (),
        threads: int | None = None,
    ) -> GateResult:
        """Opens the holdout, once, and keeps the verdict. `shortlist` is a count of the best, or a list of numbers.

        Asked again for the same candidates, rows and policy, it gives the stored record. Anything else is refused.
        """
        return holdout_verdict(self._store, self._book(exclude, is_sealed=False), policy, shortlist, candidate, threads)

    def confirmations(self) -> list[GateResult]:
        """The verdict on each holdout that has been opened."""
        with self._store.reading() as reader:
            records = [it.record for _, it in checked_entries(reader) if isinstance(it, Opening)]
        return [GateResult.from_json(record) for record in records if record is not None]

    def start_holdout(self, searched_until: Bound = None) -> None:
        """Seals the rows after `searched_until`, which by default is the last row that has been seen."""
        until = as_split(searched_until)
        with self._store.writing() as writer:
            writer.append(next_split(writer, until))

    @property
    def searched_until(self) -> str | int | None:
        """The last date or row that is open to the search."""
        with self._store.reading() as reader:
            return read_settings(reader).searched_until

    def verify(self, record: Source | None = None, *, threads: int | None = None) -> Verification:
        """Whether the chain is whole and, given a verdict's `record`, whether the ledger as it then stood gives it."""
        return verified(self._store, record, threads)

    def close(self) -> None:
        """Lets go of its connections. It opens new ones if it is used again."""
        self._store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __len__(self) -> int:
        with self._store.reading() as reader:
            return reader.head.trials

    def __repr__(self) -> str:
        return f"Ledger at {self._store.name}"

    def __str__(self) -> str:
        return summary(self._store.name, self._book())
