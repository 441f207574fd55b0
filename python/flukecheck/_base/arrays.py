"""The kinds of array that panels and results hold."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

type Floats = NDArray[np.float64]
type Flags = NDArray[np.bool_]
type Integers = NDArray[np.int64]
type Positions = NDArray[np.intp]
type Words = NDArray[np.object_]


def read_only(array: NDArray[Any]) -> NDArray[Any]:
    """A view, so that the caller's own array stays as it was."""
    if not array.flags.writeable:
        return array
    view = array.view()
    view.setflags(write=False)
    return view


def as_bytes(values: Floats) -> bytes:
    """Row by row, little-endian, with one zero and one NaN. Stored records and ledgers depend on these bytes."""
    canonical = np.add(values, 0.0, order="C")
    canonical[np.isnan(canonical)] = np.nan
    return canonical.astype("<f8", copy=False).tobytes()


def lived(values: Floats, column: int) -> Floats:
    """A column without the periods in which it has no value."""
    series: Floats = values[:, column][~np.isnan(values[:, column])]
    return series
