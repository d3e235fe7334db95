"""Connections and transactions."""

import asyncio
import os
import re
import sqlite3
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, TypeVar, cast

import orjson
import structlog
from sqlalchemy import (
    URL,
    Connection,
    CursorResult,
    Engine,
    Row,
    TextClause,
    bindparam,
    create_engine,
    event,
    make_url,
    text,
)
from sqlalchemy.exc import ArgumentError, DatabaseError, DataError, IntegrityError, InterfaceError

from assay.errors import DatabaseFailedError, InputError
from assay.private import make_file, restrict
from assay.store.failures import DatabaseBusyError, DatabaseFullError, StatementCancelledError, failure_of
from assay.store.migrations import REVISIONS, migrate, revision_of

P = ParamSpec("P")
T = TypeVar("T")
AnyRow = Row[*tuple[Any, ...]]
Rows = CursorResult[*tuple[Any, ...]]

log = structlog.get_logger()

# A bitmap scan loses the key's order, so each page would read and sort all the rest of its run.
_BEGIN_READING = """SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY;
                    SET LOCAL enable_bitmapscan = off; SET LOCAL jit = off"""
_LISTS = re.compile(r"\bIN :(\w+)")
_ROOM_SECONDS = 0.25
_MOST_CANCELLED = 5
_LOCK_SECONDS = 30
_SILENT_WRITER_SECONDS = 60


@lru_cache(maxsize=512)
def sql(statement: str) -> TextClause:
    """A parameter after IN takes several values, as in `slot IN :slots`."""
    return text(statement).bindparams(*(bindparam(name, expanding=True) for name in _LISTS.findall(statement)))


def execute(connection: Connection, statement: str, /, **values: object) -> Rows:
    return connection.execute(sql(statement), values)


def scalar(connection: Connection, statement: str, /, **values: object) -> Any:
    return connection.scalar(sql(statement), values)


def frequent(connection: Connection, statement: str, /, **values: object) -> Sequence[Sequence[Any]]:
    """The rows, if any, of a statement that runs for every few answers. Its lists hold whole numbers.

    It goes straight to SQLite, where SQLAlchemy would cost the most.
    """
    if connection.dialect.name != "sqlite":
        result = execute(connection, statement, **values)
        return result.all() if result.returns_rows else []
    statement, lists = _with_json_lists(statement)
    values |= {name: orjson.dumps(values[name]).decode() for name in lists}
    return _driver(connection).execute(statement, values).fetchall()


@lru_cache(maxsize=512)
def _with_json_lists(statement: str) -> tuple[str, list[str]]:
    return _LISTS.sub(r"IN (SELECT value FROM json_each(:\1))", statement), _LISTS.findall(statement)


def _driver(connection: Connection) -> sqlite3.Connection:
    return cast(sqlite3.Connection, connection.connection.driver_connection)


def inserting(table: str, columns: str, key: str = "", **instead: str) -> str:
    """For `insert_many`. A row replaces one with the same `key`, but for the columns that have SQL in `instead`."""
    names = re.findall(r"\w+", columns)
    changes = {name: f"excluded.{name}" for name in names if name not in key.split(", ")} | instead
    replacing = f"ON CONFLICT ({key}) DO UPDATE SET {', '.join(map(' = '.join, changes.items()))}" if key else ""
    return f"INSERT INTO {table} ({columns}) VALUES ({', '.join('?' * len(names))}) {replacing}"


def insert_many(connection: Connection, statement: str, rows: Sequence[tuple[object, ...]]) -> None:
    """`statement` has a `?` for each value. Binding by name would cost more than SQLite's own work."""
    if connection.dialect.name == "sqlite":
        _driver(connection).executemany(statement, rows)
    elif rows:
        from assay.store.bulk_insert import insert_rows  # An embedded run need not import psycopg.

        insert_rows(connection, statement, rows)


class Database:
    """An open database, migrated to the current schema."""

    def __init__(self, address: str) -> None:
        url = _parse(address)
        self.local = url.get_backend_name() == "sqlite"
        self.name = url.database if self.local else url.set(query={}).render_as_string(hide_password=True)
        self._engine = _sqlite(url) if self.local else _postgresql(url)
        self._wanting_room: set[object] = set()
        self._waits_for_room = True
        if self._first_look() != REVISIONS[-1]:
            with self.writing() as connection:
                migrate(connection, self.name or "")

    def _first_look(self) -> str | None:
        # Of several processes that open a new SQLite file at once, all but one are refused without a wait.
        for _ in range(49 if self.local else 0):
            with suppress(DatabaseBusyError), self.reading() as connection:
                return revision_of(connection)
            time.sleep(0.05)
        with self.reading() as connection:
            return revision_of(connection)

    @property
    def full(self) -> bool:
        """Whether a write of this process is waiting for room on the disk."""
        return bool(self._wanting_room)

    def stop_waiting_for_room(self) -> None:
        """From now on, a write that finds no room raises `DatabaseFullError`."""
        self._waits_for_room = False

    def try_writing(self) -> None:
        """Raise what a write would raise now. It changes nothing, and does not wait for SQLite's lock."""
        with self._transaction(None) as connection:
            if not self.local:
                connection.execute(text("UPDATE alembic_version SET version_num = version_num"))
                return
            _driver(connection).execute("PRAGMA busy_timeout = 0")
            try:
                # SQLite would skip an UPDATE that changes nothing.
                _driver(connection).execute("PRAGMA user_version = 0")
            finally:
                _driver(connection).execute(f"PRAGMA busy_timeout = {_LOCK_SECONDS * 1000}")

    def close(self) -> None:
        self._engine.dispose()

    def reading(self) -> AbstractContextManager[Connection]:
        """A transaction that sees one moment of the database."""
        return self._transaction("BEGIN" if self.local else _BEGIN_READING)

    def writing(self) -> AbstractContextManager[Connection]:
        # Taking SQLite's write lock at once makes a writer wait its turn rather than fail halfway.
        return self._transaction("BEGIN IMMEDIATE" if self.local else None)

    async def read(self, work: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        return await self._persist(self.reading, lambda connection: work(connection, *args, **kwargs))

    async def write(self, work: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Commit `work`, waiting out any outage or full disk. It may therefore run twice."""
        return await self._persist(self._writing_briefly, lambda connection: work(connection, *args, **kwargs))

    def _writing_briefly(self) -> AbstractContextManager[Connection]:
        """A worker that the network cuts off would keep its locks, and so stop its run, for two hours."""
        limit = f"SET LOCAL idle_in_transaction_session_timeout = '{_SILENT_WRITER_SECONDS}s'"
        return self.writing() if self.local else self._transaction(limit)

    async def _persist(
        self, transaction: Callable[[], AbstractContextManager[Connection]], work: Callable[[Connection], T]
    ) -> T:
        def attempt() -> T:
            with transaction() as connection:
                return work(connection)

        delay, cancelled, wait = 0.05, 0, object()
        try:
            while True:
                try:
                    # SQLite gives up the GIL at every row, so in a thread it would queue behind the event
                    # loop for far longer than its short transactions take.
                    return attempt() if self.local else await asyncio.to_thread(attempt)
                except DatabaseFullError as error:
                    if not self._waits_for_room:
                        raise
                    if not self.full:
                        log.warning("waiting for room", cause=str(error))
                    self._wanting_room.add(wait)
                    delay = _ROOM_SECONDS
                except DatabaseBusyError as error:
                    cancelled += isinstance(error, StatementCancelledError)
                    if cancelled == _MOST_CANCELLED:
                        raise DatabaseFailedError(str(error), "it keeps cancelling a statement") from None
                    log.warning("waiting for the database", cause=str(error))
                await asyncio.sleep(delay)
                delay = min(2 * delay, 2.0)
        finally:
            self._wanting_room.discard(wait)

    @contextmanager
    def _transaction(self, opening: str | None) -> Iterator[Connection]:
        try:
            with self._engine.begin() as connection:
                if opening:
                    (_driver(connection).execute if self.local else connection.exec_driver_sql)(opening)
                yield connection
        except (IntegrityError, DataError):
            raise
        except (DatabaseError, InterfaceError) as error:
            raise failure_of(error.orig, self.name or "") from None
        except sqlite3.DatabaseError as error:
            if type(error) not in (sqlite3.OperationalError, sqlite3.DatabaseError):
                raise
            raise failure_of(error, self.name or "") from None


def _parse(address: str) -> URL:
    try:
        url = make_url(address)
    except (ArgumentError, ValueError):
        url = URL.create("unreadable")
    if url.get_backend_name() in ("postgresql", "postgres"):
        return url.set(drivername="postgresql+psycopg")
    if url.get_backend_name() == "sqlite" and url.database not in (None, "", ":memory:"):
        return url
    raise InputError("ASSAY_DATABASE_URL must be postgresql://USER:PASSWORD@HOST/NAME or sqlite:///FILE.")


def _postgresql(url: URL) -> Engine:
    # Plans cached while a new run's tables look empty would scan them whole once they are large.
    options = {"connect_timeout": 5, "prepare_threshold": None}
    # Or a statement would wait two hours for a server that has vanished.
    options |= {"keepalives_idle": 30, "keepalives_interval": 10, "keepalives_count": 3}
    # Without the ping, a connection from before a restart would fail a user's call, however long after.
    return create_engine(
        url, connect_args=options, max_overflow=20, pool_timeout=None, pool_pre_ping=True, hide_parameters=True
    )


def _sqlite(url: URL) -> Engine:
    file = Path(os.path.realpath(url.database or ""))
    try:
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        make_file(file)
    except OSError as error:
        raise InputError(f"{file.parent}: {error.strerror}. Set ASSAY_HOME to a folder that you can write.") from None
    # SQLite gives new ones the database's mode.
    for suffix in ("-wal", "-shm", "-journal"):
        restrict(Path(f"{file}{suffix}"))
    options = {"isolation_level": None, "timeout": _LOCK_SECONDS, "check_same_thread": False}
    # A connection forgets its cached pages whenever another writes, so the same one should do the work.
    engine = create_engine(url, connect_args=options, max_overflow=-1, pool_use_lifo=True, hide_parameters=True)

    @event.listens_for(engine, "connect")
    def prepare(connection: sqlite3.Connection, _: Any) -> None:
        # With a write-ahead log, NORMAL loses nothing when the process dies, and only the last moments
        # when the power fails. A long log saves copying the same index pages again and again.
        for pragma in ("journal_mode=WAL", "synchronous=NORMAL", "cache_size=-16000", "wal_autocheckpoint=10000"):
            connection.execute(f"PRAGMA {pragma}")

    return engine
