"""Opening a source, and telling its format from its first bytes."""

import io
import mmap
import sys
import threading
from os import PathLike
from pathlib import Path
from typing import IO

import numpy as np

from .._base.errors import ErrorCode, EvidenceError
from .._base.interrupts import ctrl_c_held
from .._base.names import label
from .._base.polars_host import with_working_polars
from .._base.progress import WAKE_SECONDS
from .._tables.containers import to_source_table
from .._tables.source_table import SourceTable
from .reading import Reading

Source = str | PathLike[str] | IO[bytes]

_MAGIC_BYTES = 8
_GZIP, _ZIP = b"\x1f\x8b", b"PK\x03\x04"
_MAX_WRAPPINGS = 2
# Past this size an array is mapped, so that one over the limit on cells is refused without being read.
_MAP_ARRAY_FROM_BYTES = 1 << 30
# Past this size, copying text into memory costs a good part of what parsing it does.
_MAP_TEXT_FROM_BYTES = 1 << 23
_PARSE_ASIDE_FROM_BYTES = 1 << 24
_FORMATS = "CSV, Parquet, Arrow, xlsx or npy"
_UNSUPPORTED = {
    b"\x80\x02": "a pickle",
    b"\x80\x03": "a pickle",
    b"\x80\x04": "a pickle",
    b"\x80\x05": "a pickle",
    b"\x89HDF": "an HDF5 file",
    b"BZh9": "compressed with bzip2",
    b"\xfd7zXZ": "compressed with xz",
    b"\x28\xb5\x2f\xfd": "compressed with zstd",
    b'{"': "JSON",
    b"[{": "JSON",
    b"[[": "JSON",
}


def is_file(source: object) -> bool:
    return isinstance(source, str | PathLike) or hasattr(type(source), "read") or hasattr(source, "readinto")


def read_source_table(source: Source, reading: Reading) -> SourceTable:
    name = label(str(source)) if isinstance(source, str | PathLike) else "the file"
    try:
        content = _content(source)
        size = content.stat().st_size if isinstance(content, Path) else len(content)
        # Only the main thread hears Ctrl-C, and no other may start a thread once that has ended.
        is_slow = size > _PARSE_ASIDE_FROM_BYTES and threading.current_thread() is threading.main_thread()
        return (_parse_aside if is_slow else _parse)(content, reading)
    except EvidenceError:
        raise
    except MemoryError:
        message = f"Reading {name} needs more memory than this process can get. Give it more, or use longer periods."
        raise EvidenceError(ErrorCode.OUT_OF_MEMORY, message) from None
    except OSError as error:
        raise EvidenceError(ErrorCode.UNREADABLE_FILE, f"Cannot read {name}: {error.strerror or error}.") from error
    # Each library has its own exceptions for a damaged file, and some have no common base.
    except Exception as error:
        cause = label(str(error).partition("\n")[0] or type(error).__name__)
        message = f"Cannot read {name}, which may be damaged or cut short: {cause}. Save it again as {_FORMATS}."
        raise EvidenceError(ErrorCode.UNREADABLE_FILE, message) from error


def _content(source: Source) -> Path | bytes:
    """The path of an ordinary file, which libraries read fastest themselves, or the bytes of a stream."""
    if source == "-":
        return sys.stdin.buffer.read()
    if isinstance(source, str | PathLike):
        path = Path(source).expanduser()
        return path if path.is_file() else path.read_bytes()
    data = source.read()
    return data.encode() if isinstance(data, str) else data


def _opened(content: Path | bytes) -> IO[bytes]:
    return content.open("rb", buffering=0) if isinstance(content, Path) else io.BytesIO(content)


def _parse_aside(content: Path | bytes, reading: Reading) -> SourceTable:
    """Parses on another thread, so that this one hears Ctrl-C while a library is busy with a large file."""
    from concurrent.futures import ThreadPoolExecutor, wait

    with ctrl_c_held():
        pool = ThreadPoolExecutor(1)
        parsing = pool.submit(_parse, content, reading)
        pool.shutdown(wait=False)
    while True:
        with ctrl_c_held():
            if wait([parsing], timeout=WAKE_SECONDS).done:
                return parsing.result()


def _parse(content: Path | bytes, reading: Reading, wrappings: int = 0) -> SourceTable:
    with _opened(content) as file:
        magic = file.read(_MAGIC_BYTES)
        file.seek(0)
        if magic.startswith((_GZIP, _ZIP)):
            from .unpacking import gunzipped, unzipped

            if (inner := gunzipped(file.read()) if magic.startswith(_GZIP) else unzipped(file)) is not None:
                if wrappings == _MAX_WRAPPINGS:
                    raise ValueError("it is an archive within archives")
                return _parse(inner, reading, wrappings + 1)
        if magic.startswith(b"\x93NUMPY"):
            if isinstance(content, Path) and content.stat().st_size > _MAP_ARRAY_FROM_BYTES:
                return to_source_table(np.load(content, mmap_mode="r"))
            return to_source_table(np.load(file, allow_pickle=False))
    for start, kind in _UNSUPPORTED.items():
        if magic.startswith(start):
            raise EvidenceError(
                ErrorCode.UNREADABLE_FILE, f"The file is {kind}, which is not read. Save it as {_FORMATS}."
            )
    return with_working_polars(_parse_table, content, magic, reading)


def _parse_table(content: Path | bytes, magic: bytes, reading: Reading) -> SourceTable:
    with _opened(content) as file:
        if magic.startswith(b"PAR1"):
            from .columnar import read_parquet

            return read_parquet(content, reading)
        if magic.startswith((b"ARROW1", b"\xff\xff\xff\xff")):
            from .columnar import read_arrow

            return read_arrow(file.read(), reading)
        if magic.startswith((_ZIP, b"\xd0\xcf\x11\xe0")):
            from .workbook import read_workbook

            return read_workbook(file.read(), reading)
        from .delimited import read_text

        if isinstance(content, Path) and content.stat().st_size > _MAP_TEXT_FROM_BYTES:
            return read_text(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ), reading, content)
        return read_text(file.read(), reading)
