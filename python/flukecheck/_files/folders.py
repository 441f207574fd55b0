"""The files that a folder, a pattern or a list names."""

import os
import re
from collections.abc import Iterable
from glob import glob
from typing import Any, NamedTuple

from .._base.errors import ErrorCode, EvidenceError
from .._base.names import counted, label, listing

_SUFFIXES = (
    ".csv",
    ".tsv",
    ".txt",
    ".gz",
    ".parquet",
    ".pq",
    ".arrow",
    ".feather",
    ".ipc",
    ".npy",
    ".zip",
    ".xlsx",
    ".xlsm",
    ".xlsb",
    ".xls",
    ".ods",
)
_ENDINGS = re.compile(f"(?:{'|'.join(map(re.escape, _SUFFIXES))})+$", re.IGNORECASE)


class Files(NamedTuple):
    """In the order given, with a note for each folder in which some were skipped."""

    paths: list[str]
    notes: tuple[str, ...]

    def by_name(self) -> dict[str, str]:
        """In natural order. A name is the path from the folder that all share, less its ending if they still differ."""
        paths = sorted(self.paths, key=lambda path: _natural(os.path.abspath(path)))
        whole = list(map(os.path.abspath, paths))
        shared = os.path.join(os.path.commonpath({os.path.dirname(path) for path in whole}), "")
        names = [path.removeprefix(shared).replace(os.sep, "/") for path in whole]
        stems = [_ENDINGS.sub("", name) for name in names]
        return dict(zip(stems if len(set(stems)) == len(stems) else names, paths, strict=True))


def names_many(source: Any) -> bool:
    """Whether it is a folder, a pattern that matches something, or a list of paths."""
    if isinstance(source, list | tuple) and not isinstance(source, Files):
        return bool(source) and all(isinstance(it, str | os.PathLike) for it in source)
    if not isinstance(source, str | os.PathLike):
        return False
    path = os.path.expanduser(source)
    return os.path.isdir(path) or (not os.path.lexists(path) and bool(glob(path, recursive=True)))


def files_in(source: Any, other_inputs: Iterable[object] = ()) -> Files:
    """A folder gives its tables, less hidden files, Excel's locks, subfolders and the `other_inputs`."""
    from pathlib import Path  # It is slow to load, and a gate of an array has no need of it.

    others = {os.path.realpath(path) for path in other_inputs if isinstance(path, str | os.PathLike)}
    paths, notes = [], []
    for given in map(os.path.expanduser, source if isinstance(source, list | tuple) else [source]):
        # The shell of Windows leaves a pattern as it is.
        matches = [] if os.path.lexists(given) else sorted(glob(given, recursive=True))
        for path in [it for it in matches if os.path.realpath(it) not in others] or [given]:
            if not os.path.isdir(path):
                paths.append(path)
                continue
            visible = [it for it in os.scandir(path) if not it.name.startswith((".", "~$")) and not it.is_dir()]
            visible = [it for it in visible if not others or os.path.realpath(it.path) not in others]
            # Opening a pipe would wait for ever. A link to nothing is kept, to be refused.
            found = {it.name for it in visible if _ENDINGS.search(it.name) and (it.is_file() or it.is_symlink())}
            if skipped := sorted(it.name for it in visible if it.name not in found):
                notes.append(f"Skipped {counted(len(skipped), 'file')} of other kinds: {listing(skipped)}.")
            if not found:
                message = f"The folder {label(path)} holds no file ending in {', '.join(_SUFFIXES)}."
                raise EvidenceError(ErrorCode.UNREADABLE_FILE, message)
            folder = str(Path(path))
            paths += [name if folder == "." else os.path.join(folder, name) for name in sorted(found)]
    return Files(list({os.path.abspath(path): path for path in paths}.values()), tuple(notes))


def _natural(path: str) -> tuple[list[str | int], str]:
    """So that run2 comes before run10."""
    parts = re.split(r"([0-9]+)", path.casefold())
    return [int(part) if at % 2 else part for at, part in enumerate(parts)], path
