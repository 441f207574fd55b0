"""Writes a file whole or not at all."""

import os
import re
from pathlib import Path


def is_stream(path: Path) -> bool:
    """Whether it is a pipe, a device or an open descriptor such as /dev/stdout, which cannot be replaced."""
    names_a_descriptor = re.fullmatch(r"/dev/(std(out|err)|fd/\d+)|/proc/[^/]+/fd/\d+", os.path.abspath(path))
    return bool(names_a_descriptor) or (path.exists() and not path.is_file())


def write_whole(path: str | os.PathLike[str], content: bytes) -> None:
    """A failure leaves whatever was at `path` before."""
    target = Path(path)
    if is_stream(target):
        # Appending keeps what a log already holds.
        with target.open("ab") as file:
            file.write(content)
        return
    target = target.resolve()
    partial = target.with_name(f".flukecheck-{os.urandom(8).hex()}.partial")
    try:
        with partial.open("xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            partial.chmod(target.stat().st_mode)
        partial.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, os.fspath(path)) from error
    finally:
        partial.unlink(missing_ok=True)
