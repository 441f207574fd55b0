"""What every result shares: read-only arrays, frames, and display in a terminal and a notebook."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from .arrays import Words, read_only
from .names import joined_text
from .page import Page
from .polars_host import load_polars

if TYPE_CHECKING:
    import pandas as pd
    import polars as pl

type Columns = dict[str, NDArray[Any]]


class Tabular(ABC):
    """A result that has rows."""

    @abstractmethod
    def _columns(self) -> Columns: ...

    @abstractmethod
    def _index(self) -> tuple[str, Sequence[Hashable] | None]:
        """What a row is, and the rows' names, or `None` if they are numbered."""

    @abstractmethod
    def _page(self) -> Page: ...

    def __repr__(self) -> str:
        return str(self._page())

    def _repr_html_(self) -> str:
        return self._page().html()

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update({name: read_only(it) if isinstance(it, np.ndarray) else it for name, it in state.items()})

    # Quoted, since `inspect.signature` evaluates annotations, and neither library is imported yet.
    def to_pandas(self) -> "pd.DataFrame":  # noqa: UP037
        """The table, indexed by the rows' names. A value that was not evaluated is NaN."""
        import pandas as pd

        title, names = self._index()
        columns = {name: _cells(values) if values.ndim > 1 else values for name, values in self._columns().items()}
        frame = pd.DataFrame(columns, index=None if names is None else pd.Index(list(names)))
        return frame.rename_axis(title) if frame.index.nlevels == 1 else frame

    def to_polars(self) -> "pl.DataFrame":  # noqa: UP037
        """The table, with the rows' names as text in its first column. A value that was not evaluated is null."""
        load_polars()
        import polars as pl

        title, names = self._index()
        columns = [
            pl.Series(name, values.tolist(), pl.String)
            if values.dtype == object
            else pl.Series(name, values, nan_to_null=True)
            for name, values in self._columns().items()
        ]
        if names is not None:
            columns.insert(0, pl.Series(title, [_encodable(joined_text(name)) for name in names], pl.String))
        return pl.DataFrame(columns)


def _cells(rows: NDArray[Any]) -> Words:
    """Each row as one tuple, as a pandas column needs."""
    fields = np.dtype([("", rows.dtype)] * rows.shape[1])
    records = np.ascontiguousarray(rows).view(fields).ravel()
    # In pieces, so that Ctrl-C is heard.
    return np.concatenate([piece.astype(object) for piece in np.array_split(records, len(records) // 50_000 + 1)])


def _encodable(text: str) -> str:
    """A file name that is not UTF-8 holds surrogates."""
    return text.encode(errors="backslashreplace").decode()
