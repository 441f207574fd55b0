"""An xarray object as a pandas one, by its labels and whatever the order of its dimensions."""

from typing import Any

from .._base.errors import ErrorCode, EvidenceError
from .._base.names import listing
from .dates import names_time
from .wide_table import check_size


def as_pandas(source: Any) -> Any:
    """Time runs down the rows, and every other dimension is a level of the candidates' names."""
    array = source.to_dataarray("candidate") if hasattr(source, "data_vars") else source
    dimensions = list(array.dims)
    in_time = [it for it in dimensions if array[it].dtype.kind == "M"] or list(filter(names_time, dimensions))
    if len(source.dims) == 1:
        in_time = list(source.dims)
    elif dimensions == ["dim_0", "dim_1"] and not in_time:
        in_time = dimensions[:1]
    if len(in_time) != 1:
        raise EvidenceError(
            ErrorCode.UNSUPPORTED_INPUT,
            f"It is unclear which dimension of this xarray is time: it has {listing(dimensions) or 'none'}. Give one "
            "of them dates, or name it time.",
        )
    periods = array.sizes[in_time[0]]
    check_size(periods, array.size // max(periods, 1))
    others = [it for it in dimensions if it not in in_time]
    ordered = array.transpose(*in_time, *others)
    return (ordered.stack({"all levels": others}) if len(others) > 1 else ordered).to_pandas()
