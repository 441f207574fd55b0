"""Gzip and zip, within a limit that a small file cannot get round."""

import io
import zipfile
from typing import IO

from .._base.errors import ErrorCode, EvidenceError
from .._base.names import listing

MAX_UNPACKED_BYTES = 1_000_000_000
_PIECE_BYTES = 1 << 26
# A file's first part may be packed more tightly than its rest, but not by this much.
_MAX_FORECAST_BYTES = 2 * MAX_UNPACKED_BYTES
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}


def _too_large() -> EvidenceError:
    return EvidenceError(
        ErrorCode.LIMIT_EXCEEDED,
        f"The file unpacks to more than the limit of {MAX_UNPACKED_BYTES // 10**9} GB. Unpack it yourself, or save it "
        "as Parquet.",
    )


def gunzipped(packed: bytes) -> bytes:
    import gzip

    # A gzip ends with its size, but only of its last member, and less any multiple of 4 GiB.
    claimed = int.from_bytes(packed[-4:], "little")
    source, unpacked = io.BytesIO(packed), io.BytesIO()
    with gzip.GzipFile(fileobj=source) as file:
        while unpacked.write(file.read(_PIECE_BYTES)):
            forecast = unpacked.tell() * len(packed) / source.tell()
            is_credible = unpacked.tell() <= claimed <= MAX_UNPACKED_BYTES
            if forecast > (_MAX_FORECAST_BYTES if is_credible else MAX_UNPACKED_BYTES):
                raise _too_large()
    return unpacked.getvalue()


def opened_zip(file: IO[bytes]) -> zipfile.ZipFile:
    archive = zipfile.ZipFile(file)
    if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
        raise _too_large()
    return archive


def unzipped(file: IO[bytes]) -> bytes | None:
    """The one file in an archive, or `None` if the archive is a workbook."""
    archive = opened_zip(file)
    if _WORKBOOK_PARTS.intersection(archive.namelist()):
        return None
    names = [name for name in archive.namelist() if not name.startswith(("__MACOSX/", ".")) and name[-1] != "/"]
    if len(names) != 1:
        message = f"The archive holds {len(names):,} files ({listing(names)}). Unpack it, and give the one to read."
        raise EvidenceError(ErrorCode.UNREADABLE_FILE, message)
    return archive.read(names[0])
