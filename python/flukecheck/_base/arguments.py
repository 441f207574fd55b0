"""Checks that arguments are of the right kind. The core checks their ranges."""

from collections.abc import Hashable, Mapping, Sequence
from numbers import Rational
from sys import float_info
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .errors import ErrorCode, EvidenceError
from .names import columns_of, label

if TYPE_CHECKING:
    from concurrent.futures import Executor

PathSharpes = Mapping[Any, ArrayLike]


def invalid(name: str, value: object, wanted: str) -> EvidenceError:
    return EvidenceError(ErrorCode.INVALID_PARAMETER, f"{name} must be {wanted}, not {label(repr(value))[:80]}.")


def as_count(name: str, value: object, bits: int = 53) -> int:
    if isinstance(value, int | np.integer) and not isinstance(value, bool) and 0 <= int(value) < 2**bits:
        return int(value)
    raise invalid(name, value, f"a whole number from 0 to 2**{bits} - 1")


def as_optional_count(name: str, value: object) -> int | None:
    return None if value is None else as_count(name, value)


def as_number(name: str, value: object) -> float:
    if isinstance(value, float | np.floating):
        return float(value)
    if isinstance(value, Rational) and not isinstance(value, bool) and abs(int(value.numerator)) < float_info.max:
        return float(value)
    raise invalid(name, value, "a number")


def as_optional_number(name: str, value: object) -> float | None:
    return None if value is None else as_number(name, value)


def as_flag(name: str, given: object) -> bool:
    if not isinstance(given, bool | np.bool_):
        raise invalid(name, given, "True or False")
    return bool(given)


def as_word(name: str, value: object) -> str:
    if isinstance(value, str) and value.isprintable():
        return str(value)
    raise invalid(name, value, "a name in quotes")


def as_executor(executor: Executor | None) -> Executor | None:
    from concurrent.futures import Executor

    if executor is not None and not isinstance(executor, Executor):
        raise invalid("executor", executor, "a concurrent.futures.Executor, such as Dask's client.get_executor()")
    return executor


def as_floats(name: str, value: object, kinds: str = "fiu") -> NDArray[np.float64]:
    """`value` as an array of floats. A masked cell becomes NaN, so that it is refused and not read."""
    try:
        array = np.asarray(value)
    except ValueError, TypeError:
        array = None
    if array is None or array.dtype.kind not in kinds:
        raise invalid(name, value, "a number or an array of numbers")
    floats = array.astype(np.float64, copy=False)
    mask = getattr(value, "_mask", None) if isinstance(value, np.ndarray) else None
    return floats if mask is None else np.where(mask, np.nan, floats)


def paths_by_column(path_sharpes: PathSharpes | None, candidates: Sequence[Hashable]) -> list[tuple[int, list[float]]]:
    if path_sharpes is None:
        return []
    if not isinstance(path_sharpes, Mapping):
        raise invalid("path_sharpes", path_sharpes, "a mapping from a candidate's name to its paths' Sharpe ratios")
    columns = columns_of(list(path_sharpes), candidates)
    sharpes = [as_floats("path_sharpes", values) for values in path_sharpes.values()]
    if len(set(columns)) < len(columns) or any(values.ndim != 1 for values in sharpes):
        raise invalid("path_sharpes", path_sharpes, "one flat list of Sharpe ratios for each candidate")
    return sorted((column, values.tolist()) for column, values in zip(columns, sharpes, strict=True))


def as_bootstrap_settings(
    confidence: float, resamples: int, seed: int, block_length: int | None
) -> tuple[float, int, int, int | None]:
    return (
        as_number("confidence", confidence),
        as_count("resamples", resamples),
        as_count("seed", seed, bits=64),
        as_optional_count("block_length", block_length),
    )
