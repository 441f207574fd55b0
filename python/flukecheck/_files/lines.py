"""Bytes as UTF-8 lines, and the separator between their fields."""

import csv
import re
from collections.abc import Iterator
from itertools import islice
from json import detect_encoding
from mmap import mmap

import numpy as np

from .._base.errors import ErrorCode, EvidenceError
from .cells import is_number
from .layout import sample_of

Text = bytes | mmap

_SEPARATORS = "\t;,| "
_FILLED = re.compile(rb"[^\s,;|\x1a]")
_DECIMAL_COMMA = re.compile(r"-?\d+,\d+([eE]-\d+)? ?%?")
_HEAD_BYTES = 1 << 16
# The sniffer is slow on a long line, and the start of one is enough.
_SNIFFED_LETTERS = 1000


def as_utf8(data: Text) -> Text:
    """The text in UTF-8, with lines that end in LF or CRLF."""
    if np.frombuffer(data, np.uint8).max(initial=0) > 127 or b"\0" in data[:_HEAD_BYTES]:
        from bs4.dammit import UnicodeDammit

        # The first of these that fits is taken. Other code pages garble only names.
        text = UnicodeDammit(
            bytes(data), user_encodings=[detect_encoding(data[:4]), "cp1252", "latin-1"]
        ).unicode_markup
        if text is None or "\0" in text:
            message = "The file is not text. Save it as CSV, Parquet, Arrow, xlsx or npy."
            raise EvidenceError(ErrorCode.UNREADABLE_FILE, message)
        data = text.encode()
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
    end = next(_filled_lines_backwards(data), (0, 0))[1] + 1
    sample = [data[start:stop].decode() for start, stop in sample_of(_filled_lines_backwards(data))]
    return data[:end] if end < len(data) else data, sample


def sniff_separator(data: Text, sample: list[str]) -> str:
    lines = [line.strip("\r ")[:_SNIFFED_LETTERS] for line in sample]
    with_commas = [line.strip() for line in (*islice(each_line(data), 4), *sample) if "," in line]
    decimals = [line for line in with_commas if _DECIMAL_COMMA.fullmatch(line)]
    # Nobody writes a whole number as -0 or 05, whatever the header holds.
    if all(line in decimals for line in lines if "," in line) and re.search(r"-0,|,0\d", " ".join(decimals)):
        return ";"
    if with_commas and decimals == with_commas:
        # Nor does anybody count rows from 0 twice.
        if sum(line.startswith("0,") for line in set(with_commas)) > 1:
            return ";"
        raise EvidenceError(
            ErrorCode.AMBIGUOUS_NUMBERS,
            f"A line such as {with_commas[0]} is one number with a decimal comma, or two whole numbers. "
            "Pass separator=';' for the first or separator=',' for the second (--separator).",
        )
    # One that sets no number apart is only part of a name.
    possible = [
        it for it in _SEPARATORS if any(is_number(cell.strip(' "')) for line in lines for cell in line.split(it))
    ]
    sniffer = csv.Sniffer()
    sniffer.preferred = list(_SEPARATORS)
    try:
        return sniffer.sniff(lines[len(lines) // 2], "".join(possible) or _SEPARATORS).delimiter
    except csv.Error:
        # A single column has no separator to find.
        return ","


def single_spaced(data: Text) -> bytes:
    """Columns lined up with runs of spaces, as a table is printed, with one space between fields."""
    return re.sub(rb"(?m)^ +| +(?= |\r?$)", b"", data)
