"""The table of CSCV splits."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import _core
from .._base.arrays import Flags, Floats, Integers, read_only
from .._base.exports import public
from .._base.page import Page, Table
from .._base.tabular import Columns, Tabular
from .._base.text import number

_COLUMNS = (
    "in_sample_blocks",
    "winner",
    "oos_best",
    "in_sample",
    "out_of_sample",
    "degradation",
    "oos_rank",
    "logit",
    "below_threshold",
)


@public
@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Cases(Tabular):
    """A row for each split, in lexicographic order. A column is an attribute, or `cases["name"]`.

    Attributes:
        winner: The column number of the best candidate in sample.
        in_sample: Its score there.
        out_of_sample: Its score on the other blocks.
        oos_rank: Its rank there: 1 is the worst, and ties share the middle rank.
    """

    winner: Integers
    in_sample: Floats
    out_of_sample: Floats
    oos_rank: Floats
    _blocks: int
    _ranked_candidates: int
    _threshold: float

    @cached_property
    def in_sample_blocks(self) -> NDArray[np.int8]:
        """Splits by S/2: the blocks, counted from 0, on which the winner was chosen."""
        return _core.in_sample_blocks(self._blocks).reshape(len(self), -1)

    @property
    def oos_best(self) -> Integers:
        """The column number of the best candidate out of sample, which is the winner of the mirrored split."""
        return self.winner[::-1]

    @cached_property
    def degradation(self) -> Floats:
        """out_of_sample − in_sample."""
        return read_only(self.out_of_sample - self.in_sample)

    @cached_property
    def logit(self) -> Floats:
        """ln(ω / (1 − ω)), where ω = oos_rank / (N + 1)."""
        return _core.logits(self.oos_rank, self._ranked_candidates)

    @cached_property
    def below_threshold(self) -> Flags:
        """Whether the split counts as overfit."""
        return read_only(self.logit <= self._threshold)

    def __len__(self) -> int:
        return len(self.winner)

    def __getitem__(self, column: str) -> NDArray[Any]:
        if column not in _COLUMNS:
            raise KeyError(column)
        values: NDArray[Any] = getattr(self, column)
        return values

    def _index(self) -> tuple[str, None]:
        return "split", None

    def _columns(self) -> Columns:
        return {column: self[column] for column in _COLUMNS}

    def _page(self) -> Page:
        shown = range(min(len(self), 5))
        rows = [[str(split), *(number(float(self[column][split])) for column in _COLUMNS[1:-1])] for split in shown]
        heading = f"The first {len(shown)} of {len(self):,} splits:"
        return Page([[heading, Table([["split", *_COLUMNS[1:-1]], *rows])]])
