"""The database: SQLite or PostgreSQL, to which entries are only ever added."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec
import sqlalchemy as sql
from sqlalchemy.exc import SQLAlchemyError

from .._base.errors import ErrorCode, EvidenceError
from .._base.names import label
from . import schema
from .entries import KINDS, SETTINGS, Body, Entry, Head
from .schema import ENTRIES, HEAD

# How long a writer waits its turn for an SQLite file.
_PATIENCE_SECONDS = 600
_ENTRIES_AT_ONCE = 32
# What each takes before it makes or migrates the tables, when there is no head to queue on yet.
_LOCKS = {"sqlite": "BEGIN IMMEDIATE", "postgresql": "SELECT pg_advisory_xact_lock(hashtext('flukecheck'))"}

_QUEUE = HEAD.update().values(version=HEAD.c.version)
_MOVE_HEAD, _INSERT = HEAD.update(), ENTRIES.insert()
_LAST_PLACE = sql.select(sql.func.max(ENTRIES.c.place)).scalar_subquery()
_HEAD = sql.select(*(HEAD.c[name] for name in Head._fields), _LAST_PLACE)
_LOOK_UP = ENTRIES.select().where(ENTRIES.c.lookup == sql.bindparam("wanted"))
_IN_ORDER = ENTRIES.select().where(ENTRIES.c.place < sql.bindparam("count")).order_by(ENTRIES.c.place)
_SETTINGS = ENTRIES.select().where(ENTRIES.c.kind.in_(SETTINGS))


def damaged(cause: str) -> EvidenceError:
    return EvidenceError(ErrorCode.DAMAGED_LEDGER, f"The ledger has been changed: {cause}. Restore it from a copy.")


class Reader:
    """One connection."""

    def __init__(self, connection: sql.Connection) -> None:
        self._connection = connection
        heads = connection.execute(_HEAD).all()
        if len(heads) != 1:
            raise damaged("its head is missing")
        *counts, last_place = heads[0]
        self.head, self.is_cut = Head(*counts), heads[0].entries != (0 if last_place is None else last_place + 1)

    def look_up(self, lookup: str) -> list[Entry]:
        return sorted(map(Entry._make, self._connection.execute(_LOOK_UP, {"wanted": lookup})))

    def settings(self) -> list[Entry]:
        return sorted(
            it for it in map(Entry._make, self._connection.execute(_SETTINGS)) if it.place < self.head.entries
        )

    def first_with_numbers(self, kind: str) -> Entry | None:
        has_numbers = sql.func.length(ENTRIES.c.numbers) > 0
        found = self._connection.execute(
            ENTRIES.select().where(ENTRIES.c.kind == kind, has_numbers).order_by(ENTRIES.c.place).limit(1)
        )
        return next(map(Entry._make, found.all()), None)

    def in_order(self, count: int) -> Iterator[Entry]:
        in_batches = {"yield_per": _ENTRIES_AT_ONCE}
        with self._connection.execute(_IN_ORDER, {"count": count}, execution_options=in_batches) as rows:
            yield from map(Entry._make, rows)


class Writer(Reader):
    """A transaction that has the ledger to itself."""

    def append(self, content: Body, lookup: str = "", numbers: bytes = b"") -> None:
        entry = Entry(
            self.head.entries, KINDS[type(content)], lookup, "", msgspec.json.encode(content).decode(), numbers
        )
        entry = entry._replace(link=entry.link_after(self.head.link))
        self._connection.execute(_INSERT, entry._asdict())
        self.head = self.head.followed_by(entry, content)


class Store:
    """It can be pickled, and used after a fork and from any thread."""

    def __init__(self, place: str | os.PathLike[str], may_create: bool) -> None:
        self._url, self._connected = _url_of(place), (0, None)
        is_file = self._url.get_backend_name() == "sqlite"
        where = f"{self._url.host or ''}{f':{self._url.port}' * bool(self._url.port)}/{self._url.database or ''}"
        self.name = label(self._url.database if is_file else f"postgresql://{where}")
        absent = EvidenceError(ErrorCode.UNREADABLE_LEDGER, f"There is no ledger at {self.name}.")
        if is_file and not may_create and not Path(self._url.database or "").exists():
            raise absent
        with self._connection() as connection:
            version = _version(connection)
            if version is None and not may_create:
                raise absent
            if version != schema.newest_version():
                connection.rollback()
                _bring_up_to_date(connection)

    _connected: tuple[int, sql.Engine | None]

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_connected": (0, None)}

    def _engine(self) -> sql.Engine:
        process, engine = self._connected
        if engine is None or process != os.getpid():
            if engine is not None:
                # The parent's connections are its own.
                engine.dispose(close=False)
            engine = _new_engine(self._url)
            self._connected = os.getpid(), engine
        return engine

    def close(self) -> None:
        self._engine().dispose()

    @contextmanager
    def _connection(self) -> Iterator[sql.Connection]:
        try:
            with self._engine().connect() as connection:
                yield connection
            return
        except SQLAlchemyError as error:
            cause = str(getattr(error, "orig", None) or type(error).__name__).partition("\n")[0]
        except msgspec.DecodeError:
            raise damaged("an entry cannot be read") from None
        # Raised out here, it does not carry the driver's exception, which holds the password.
        for secret in filter(None, (self._url.password, *self._url.normalized_query.get("password", ()))):
            cause = cause.replace(secret, "***")
        message = f"Cannot use the ledger at {self.name}: {label(cause).rstrip('.')}. What it held before is unharmed."
        raise EvidenceError(ErrorCode.UNREADABLE_LEDGER, message)

    @contextmanager
    def reading(self) -> Iterator[Reader]:
        with self._connection() as connection:
            yield Reader(connection)

    @contextmanager
    def writing(self) -> Iterator[Writer]:
        """All that is appended is on the disk when this ends, or none of it."""
        with self._connection() as connection:
            connection.execute(_QUEUE)
            writer = Writer(connection)
            if writer.is_cut:
                raise damaged("its last entry is not the one that its head names")
            before = writer.head
            yield writer
            if writer.head != before:
                connection.execute(_MOVE_HEAD, writer.head._asdict())
                connection.commit()


def _url_of(place: str | os.PathLike[str]) -> sql.URL:
    if not isinstance(place, str | os.PathLike):
        raise EvidenceError(ErrorCode.INVALID_PARAMETER, "A ledger needs the path of a file, or a PostgreSQL URL.")
    if "://" not in (text := os.fspath(place)):
        return sql.URL.create("sqlite", database=os.path.abspath(os.path.expanduser(text)))
    try:
        url = sql.make_url(text)
    except SQLAlchemyError, ValueError:
        url = sql.URL.create("unknown")
    if url.get_backend_name() == "sqlite" and url.database not in (None, "", ":memory:"):
        return _url_of(url.database or "")
    # A password with a bare @ would end up in the host's name, and so in messages.
    if url.get_backend_name() not in ("postgres", "postgresql") or "@" in f"{url.host}{url.database}":
        raise EvidenceError(
            ErrorCode.INVALID_PARAMETER,
            "A ledger's URL must look like postgresql://user:password@host/database, with any @ or / in the password "
            "written as %40 or %2F.",
        )
    return url if "+" in url.drivername else url.set(drivername="postgresql+psycopg")


def _new_engine(url: sql.URL) -> sql.Engine:
    if url.get_backend_name() == "sqlite":
        return sql.create_engine(
            url, hide_parameters=True, max_overflow=-1, connect_args={"timeout": _PATIENCE_SECONDS}
        )
    try:
        return sql.create_engine(url, hide_parameters=True, max_overflow=-1, pool_pre_ping=True)
    except ImportError as error:
        raise ImportError('A ledger in PostgreSQL needs its driver: install the "postgres" extra.') from error


def _version(connection: sql.Connection) -> int | None:
    if not sql.inspect(connection).has_table(HEAD.name):
        return None
    version: int | None = connection.scalar(sql.select(HEAD.c.version))
    if version is not None and version > schema.newest_version():
        message = f"The ledger has version {version}, and this release reads up to {schema.newest_version()}."
        raise EvidenceError(ErrorCode.NEWER_FORMAT, f"{message} Upgrade flukecheck.")
    return version or schema.newest_version()


def _bring_up_to_date(connection: sql.Connection) -> None:
    connection.exec_driver_sql(_LOCKS[connection.dialect.name])
    if (version := _version(connection)) is None:
        schema.TABLES.create_all(connection)
        connection.execute(HEAD.insert(), Head()._asdict() | {"version": schema.newest_version()})
    else:
        for migrate in schema.MIGRATIONS[version - 1 :]:
            migrate(connection)
        connection.execute(HEAD.update().values(version=schema.newest_version()))
    connection.commit()
