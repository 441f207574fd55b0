"""The periods of pandas, which a file holds as counts from 1970."""

import re

import numpy as np

from .._base.arrays import Floats
from .._base.errors import ErrorCode, EvidenceError
from .._base.names import label
from .times import Times, in_nanoseconds

_UNITS = {"M": "M", "D": "D", "h": "h", "H": "h", "min": "m", "T": "m", "s": "s", "S": "s"}
_MONTHS_IN = {"Q": 3, "Y": 12, "A": 12}
_LAST_MONTHS = ("JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC")
_LAST_DAYS = ("SUN", "MON", "TUE", "WED", "THU", "FRI", "SAT")
# The first day of week 0, for weeks that end on a Sunday.
_FIRST_WEEK = np.datetime64("1969-12-22")


def times_from_ordinals(ordinals: Floats, frequency: str) -> Times:
    """The start of each period. `frequency` is pandas' name for it, such as W-FRI."""
    kind, _, last = re.sub(r"^\d+", "", frequency).partition("-")
    counts = np.nan_to_num(ordinals).astype(np.int64)
    if kind in _UNITS:
        starts = counts.astype(f"datetime64[{_UNITS[kind]}]")
    elif kind in _MONTHS_IN and last in _LAST_MONTHS:
        starts = (_MONTHS_IN[kind] * counts + _LAST_MONTHS.index(last) - 11).astype("datetime64[M]")
    elif kind == "W" and last in _LAST_DAYS:
        starts = _FIRST_WEEK + (7 * counts + _LAST_DAYS.index(last)).astype("timedelta64[D]")
    elif kind == "B":
        starts = np.busday_offset(np.array("1970-01-01", "datetime64[D]"), counts)
    else:
        message = f"The dates are periods of {label(frequency)}, which is not read. Save them with to_timestamp()."
        raise EvidenceError(ErrorCode.BAD_DATE, message)
    return Times(np.where(np.isnan(ordinals), np.datetime64("NaT", "ns"), in_nanoseconds(starts)), whole_periods=True)
