"""Writes a file whole or not at all."""

import os
from pathlib import Path


def write_whole(path: str | os.PathLike[str], content: bytes) -> None:
    """A failure leaves whatever was at `path` before."""
    target = Path(path)
    if target.exists() and not target.is_file():
        # A pipe or a device cannot be replaced.
        target.write_bytes(content)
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
