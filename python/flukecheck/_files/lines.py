"""Bytes as UTF-8 lines, and the separator between their fields."""

import csv
import re
from collections.abc import Iterator
from itertools import islice
from mmap import mmap

import numpy as np

from .._errors import EvidenceError

Text = bytes | mmap

_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252", "latin_1"]
_SEPARATORS = "\t;,| "
_FILLED = re.compile(rb"[^\s,;|\x1a]")
_HEAD_BYTES = 1 << 16
_SAMPLE_LINES = 6
_FOOTER_LINES = 6


def as_utf8(data: Text) -> Text:
    """The text in UTF-8, with lines that end in LF or CRLF."""
    if np.frombuffer(data, np.uint8).max(initial=0) > 127 or b"\0" in data[:_HEAD_BYTES]:
        from charset_normalizer import from_bytes

        # A table is nearly all digits, which look like noise to the measure that is meant for prose.
        decoded = from_bytes(bytes(data), cp_isolation=_ENCODINGS, threshold=1.0).best()
        if decoded is None or "\0" in str(decoded):
            raise EvidenceError("unreadable_file", "The file is not text. Save it as CSV, Parquet, Arrow, xlsx or npy.")
        data = str(decoded).removeprefix("\ufeff").encode()
    return re.sub(rb"\r+\n?", b"\n", data) if re.search(rb"\r[^\n]", data[:_HEAD_BYTES]) else data


def each_line(data: Text) -> Iterator[str]:
    return (line[0].decode() for line in re.finditer(rb".*\n|.+", data))


def _filled_lines_backwards(data: Text) -> Iterator[tuple[int, int]]:
    stop = len(data)
    while stop > 0:
        start = data.rfind(b"\n", 0, stop) + 1
        if _FILLED.search(data, start, stop):
            yield start, stop
        stop = start - 1


def split_off_sample(data: Text) -> tuple[Text, list[str]]:
    """The data without its trailing blank rows, and a few lines that are clear of both header and footer."""
    spans = list(islice(_filled_lines_backwards(data), 2 * (_SAMPLE_LINES + _FOOTER_LINES)))
    if not spans:
        raise EvidenceError("empty_file", "The file is empty. Check the step that wrote it.")
    end = spans[0][1] + 1
    spans = spans[_FOOTER_LINES:][:_SAMPLE_LINES] if len(spans) > 3 * _SAMPLE_LINES else spans[:4]
    return data[:end] if end < len(data) else data, [data[start:stop].decode() for start, stop in reversed(spans)]


def sniff_separator(sample: list[str]) -> str:
    lines = [line.strip("\r ") for line in sample]
    # One column of decimal commas, such as -0,0125, would pass for two columns of whole numbers.
    if all(re.fullmatch(r"-?\d+(,\d+)?(E-\d+)? ?%?", line) for line in lines) and any(
        re.search(r"^-0,|,0\d|^0,\d{3}", line) for line in lines
    ):
        return ";"
    sniffer = csv.Sniffer()
    sniffer.preferred = list(_SEPARATORS)
    try:
        return sniffer.sniff(lines[len(lines) // 2][:1000], _SEPARATORS).delimiter
    except csv.Error:
        # A single column has no separator to find.
        return ","


def single_spaced(data: Text) -> bytes:
    """Columns lined up with runs of spaces, as a table is printed, with one space between fields."""
    return re.sub(rb"(?m)^ +| +(?= |\r?$)", b"", data)
