"""Bytes as UTF-8 lines, and the separator between their fields."""

import csv
import re
from collections.abc import Iterator
from itertools import islice
from mmap import mmap

import numpy as np

from .._errors import EvidenceError

Text = bytes | mmap

_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
_SEPARATORS = "\t;,| "
_FILLED = re.compile(rb"[^\s,;|\x1a]")
_DECIMAL_COMMA = re.compile(r"-?\d+,\d+([eE]-\d+)? ?%?")
_HEAD_BYTES = 1 << 16
_SAMPLE_LINES = 6
_FOOTER_LINES = 6


def as_utf8(data: Text) -> Text:
    """The text in UTF-8, with lines that end in LF or CRLF."""
    if np.frombuffer(data, np.uint8).max(initial=0) > 127 or b"\0" in data[:_HEAD_BYTES]:
        from chardet import detect

        # A few letters among digits are too little to tell other code pages apart, and only names depend on it.
        encoding = detect(bytes(data), max_bytes=len(data), include_encodings=_ENCODINGS)["encoding"]
        if encoding is None:
            raise EvidenceError("unreadable_file", "The file is not text. Save it as CSV, Parquet, Arrow, xlsx or npy.")
        data = str(data, encoding, "replace").encode()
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


def sniff_separator(data: Text, sample: list[str]) -> str:
    lines = [line.strip("\r ") for line in sample]
    with_commas = [line.strip() for line in (*islice(each_line(data), 4), *sample) if "," in line]
    if with_commas and all(map(_DECIMAL_COMMA.fullmatch, with_commas)):
        # Nobody writes a whole number as -0 or 05, nor counts rows from 0 twice.
        if sum(line.startswith("0,") for line in set(with_commas)) > 1 or re.search(r"-0,|,0\d", " ".join(with_commas)):
            return ";"
        raise EvidenceError(
            "ambiguous_numbers",
            f"A line such as {with_commas[0]} is one number with a decimal comma, or two whole numbers. "
            "Pass separator=';' for the first or separator=',' for the second (--separator).",
        )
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
