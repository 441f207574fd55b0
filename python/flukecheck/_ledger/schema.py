"""The ledger's tables, their version, and the steps from each version to the next."""

from collections.abc import Callable

from sqlalchemy import BigInteger, Column, Connection, Integer, LargeBinary, MetaData, String, Table, Text

# Step n takes the tables from version n + 1 to the next. None may change an entry, since the chain covers them.
MIGRATIONS: list[Callable[[Connection], None]] = []

TABLES = MetaData()
ENTRIES = Table(
    "flukecheck_entries",
    TABLES,
    Column("place", BigInteger().with_variant(Integer, "sqlite"), primary_key=True, autoincrement=False),
    Column("kind", String(16), nullable=False, index=True),
    Column("lookup", String(64), nullable=False, index=True),
    Column("link", String(64), nullable=False),
    Column("body", Text, nullable=False),
    # Last, so that SQLite reads the others without it.
    Column("numbers", LargeBinary, nullable=False),
)
# One row. Writers queue on it, and it shows when the last entries have been cut off.
HEAD = Table(
    "flukecheck_head",
    TABLES,
    Column("version", Integer, nullable=False),
    Column("entries", BigInteger, nullable=False),
    Column("trials", BigInteger, nullable=False),
    Column("settings", BigInteger, nullable=False),
    Column("link", String(64), nullable=False),
)


def newest_version() -> int:
    return len(MIGRATIONS) + 1
