"""The digest of the evidence. What is hashed, and how, is part of the record's format and must not change."""

import json

import numpy as np

from .._core import Survey, digest_of_bytes
from .._names import name_text
from .._panel import Panel
from .._results.table import Floats
from .._results.verdict import EvidenceDigest


def digest_of(panel: Panel, survey: Survey) -> EvidenceDigest:
    def of_series(series: float | Floats | None) -> str | None:
        # A rate counts as the series that repeats it, and adding 0 makes one zero of two.
        return (
            None if series is None else digest_of_bytes((np.zeros(len(panel.values)) + series).astype("<f8").tobytes())
        )

    parts = (
        survey.digest(),
        digest_of_bytes(json.dumps(list(map(name_text, panel.candidates)), separators=(",", ":")).encode()),
        None if panel.dates is None else digest_of_bytes(panel.dates.astype("<M8[ns]").tobytes()),
        of_series(panel.risk_free),
        of_series(panel.benchmark),
    )
    return EvidenceDigest(digest_of_bytes(",".join(part or "" for part in parts).encode()), *parts)
