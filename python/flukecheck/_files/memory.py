"""Room for a table, asked for beforehand: polars ends the process when it cannot get memory."""

import numpy as np

# polars holds the file's pages and its columns, and the panel a copy of those.
_COPIES = 3
# Any process has room for this much.
SMALL_BYTES = 1 << 27


def need_room(table_bytes: int) -> None:
    """Raises `MemoryError` if the system would refuse the memory. None of it is touched."""
    if table_bytes > SMALL_BYTES:
        np.empty(_COPIES * table_bytes, np.uint8)
