"""How a candidate did against each criterion. The table of criteria is the core's."""

from dataclasses import dataclass
from typing import SupportsIndex, overload

from .. import _core
from .._base.exports import public

RULES = {rule.key: rule for rule in _core.rules()}


@public
@dataclass(frozen=True)
class Criterion:
    """One limit, by its key, and how the candidate did. `value` is `None` if it was not tested."""

    name: str
    value: float | None
    limit: float
    passed: bool

    def __bool__(self) -> bool:
        return self.passed


class Criteria(tuple[Criterion, ...]):
    """The criteria that were switched on. One can also be taken by name: `criteria["min_dsr"]`."""

    def __bool__(self) -> bool:
        return all(self)

    @overload
    def __getitem__(self, key: SupportsIndex | str) -> Criterion: ...
    @overload
    def __getitem__(self, key: slice) -> tuple[Criterion, ...]: ...
    def __getitem__(self, key: SupportsIndex | str | slice) -> Criterion | tuple[Criterion, ...]:
        return {it.name: it for it in self}[key] if isinstance(key, str) else super().__getitem__(key)
