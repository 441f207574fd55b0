"""The digest of the evidence. What is hashed, and how, is part of the record's format and must not change."""

import json
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from .._base.arrays import Floats, as_bytes
from .._base.names import name_text
from .._core import digest_of_bytes
from .._panel.panel import Panel

_DIGEST_BYTES = 32


@dataclass(frozen=True)
class EvidenceDigest:
    """BLAKE3 digests, in hexadecimal, of the evidence as a whole and of each part that it has."""

    digest: str
    values: str
    candidates: str
    dates: str | None
    risk_free: str | None
    benchmark: str | None
    algorithm: str = "blake3"
    factors: str | None = None
    # As bytes, since a batch holds these for millions of candidates.
    _each_candidate: bytes = field(default=b"", repr=False, metadata={"stored": False})

    @property
    def each_candidate(self) -> tuple[str, ...]:
        """The digest of each candidate's returns. A record of format 1 has none."""
        return tuple(self._each_candidate.hex(" ", _DIGEST_BYTES).split())


def digest_of(panel: Panel, each_candidate: bytes, other_series: Mapping[str, Floats] = {}) -> EvidenceDigest:
    """`other_series` stand in for the panel's own, by name."""

    def of_series(series: float | Floats | None) -> str | None:
        if series is None:
            return None
        # A rate counts as the series that repeats it.
        return digest_of_bytes(as_bytes(np.full(len(panel.values), series) if isinstance(series, float) else series))

    parts = (
        digest_of_bytes(each_candidate),
        digest_of_names(panel.candidates),
        None if panel.dates is None else digest_of_bytes(panel.dates.astype("<M8[ns]").tobytes()),
        of_series(other_series.get("risk_free", panel.risk_free)),
        of_series(other_series.get("benchmark", panel.benchmark)),
    )
    factors = of_series(panel.factors)
    whole = digest_of_parts(*parts, factors=factors)
    return EvidenceDigest(whole, *parts, factors=factors, _each_candidate=each_candidate)


def digest_of_names(names: Sequence[Hashable]) -> str:
    has_levels = any(issubclass(kind, tuple) for kind in set(map(type, names)))
    return digest_of_bytes(
        json.dumps(list(map(name_text if has_levels else str, names)), separators=(",", ":")).encode()
    )


def digest_of_parts(*parts: str | None, factors: str | None) -> str:
    return digest_of_bytes(",".join([*(part or "" for part in parts), *filter(None, [factors])]).encode())
