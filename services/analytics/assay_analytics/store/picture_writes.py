"""Gives pictures to runs, and deletes those that no run holds.

SQLite has one writer at a time. In PostgreSQL a submission locks the pictures that it takes, and a sweep skips those.
"""

from collections.abc import Callable, Iterable

from sqlalchemy import Connection

from assay.store import tables
from assay.store.database import Database, execute, scalar

_UNUSED = "FROM pictures WHERE NOT EXISTS (SELECT 1 FROM run_pictures held WHERE held.digest = pictures.digest)"
_AT_ONCE = 100


def hold(connection: Connection, run_id: int, digests: Iterable[str], read: Callable[[str], bytes]) -> None:
    keep = f"SELECT 1 FROM pictures WHERE digest = :digest {_locking(connection, 'FOR KEY SHARE')}"
    # In order, so that two submissions cannot each wait for a picture that the other has just stored.
    for digest in sorted(digests):
        while not tables.insert(connection, "pictures", digest=digest, data=read(digest)):
            if scalar(connection, keep, digest=digest):  # Or else a sweep has taken it since.
                break
        tables.insert(connection, "run_pictures", run_id=run_id, digest=digest)


def release(connection: Connection, run_id: int, digests: Iterable[str]) -> None:
    for digest in digests:
        tables.delete(connection, "run_pictures", run_id=run_id, digest=digest)


def sweep(database: Database) -> None:
    with database.reading() as connection:
        unused = execute(connection, f"SELECT digest {_UNUSED}").scalars().all()
    for start in range(0, len(unused), _AT_ONCE):
        with database.writing() as connection:
            delete_unused(connection, unused[start : start + _AT_ONCE])


def delete_unused(connection: Connection, digests: Iterable[str]) -> None:
    # Two statements, since only one that begins after the locking sees every run that has taken them meanwhile.
    lock = f"SELECT digest FROM pictures WHERE digest IN :digests {_locking(connection, 'FOR UPDATE SKIP LOCKED')}"
    if locked := execute(connection, lock, digests=list(digests)).scalars().all():
        execute(connection, f"DELETE {_UNUSED} AND digest IN :digests", digests=locked)


def _locking(connection: Connection, clause: str) -> str:
    return "" if connection.dialect.name == "sqlite" else clause
