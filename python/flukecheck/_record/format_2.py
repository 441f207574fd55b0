"""Format 2, which this release writes. A field added to it has a default, so that earlier records still fit."""

from typing import Annotated, Literal

from msgspec import Meta

from . import format_1
from .format_1 import Count, Digest


class Evidence(format_1.Evidence):
    each_candidate: Annotated[list[Digest], Meta(min_length=1)]


class Record(format_1.Record):
    """A gate's verdict. Keys are the Python field names, and arrays hold a value for each candidate in input order."""

    format_version: Literal[2]
    evidence: Evidence
    method_revision: Count
