"""A look at a database that neither creates nor migrates it."""

import os
import sqlite3
from dataclasses import dataclass
from pathlib import Path

from sqlalchemy import URL, Connection, create_engine, text
from sqlalchemy.exc import DBAPIError

from assay.errors import UnavailableError
from assay.store.database import _parse, _postgresql
from assay.store.migrations import revision_of

_DENIED_TABLE = """
    SELECT min(relname::text) FROM pg_class
    WHERE relkind IN ('r', 'p') AND pg_table_is_visible(oid) AND relname IN ('runs', 'replies', 'verdicts')
      AND NOT (has_table_privilege(oid, 'INSERT') AND has_table_privilege(oid, 'UPDATE'))"""


@dataclass(frozen=True)
class DatabaseState:
    name: str
    revision: str | None
    """None before the first migration."""
    unwritable: str
    """Why it cannot be written, if so."""


def inspect_database(address: str) -> DatabaseState:
    url = _parse(address)
    return _inspect_file(Path(url.database or "")) if url.get_backend_name() == "sqlite" else _inspect_server(url)


def why_not_writable(folder: Path) -> str:
    """What would stop files from being made in the folder, which need not exist yet."""
    nearest = next(one for one in (folder, *folder.absolute().parents) if os.path.lexists(one))
    if not nearest.is_dir():
        return f"{nearest} is not a folder"
    return "" if os.access(nearest, os.W_OK | os.X_OK) else f"{nearest} is not writable"


def _inspect_file(file: Path) -> DatabaseState:
    unwritable = why_not_writable(file.parent)
    if not os.path.lexists(file):
        return DatabaseState(str(file), None, unwritable)
    if not os.access(file, os.W_OK):
        unwritable = f"{file} is not writable"
    # `rw` never creates the file, and unlike `ro` it leaves no write-ahead log behind.
    uri = f"{file.absolute().as_uri()}?mode=rw"
    engine = create_engine("sqlite://", creator=lambda: sqlite3.connect(uri, uri=True, timeout=3))
    try:
        with engine.connect() as connection:
            return DatabaseState(str(file), revision_of(connection), unwritable)
    except DBAPIError as error:
        raise _unusable(str(file), error, "Check its permissions, restore it, or set ASSAY_HOME elsewhere") from None
    finally:
        engine.dispose()


def _inspect_server(url: URL) -> DatabaseState:
    name = url.set(drivername="postgresql", query={}).render_as_string(hide_password=True)
    engine = _postgresql(url)
    try:
        with engine.connect() as connection:
            connection.execute(text("SET LOCAL statement_timeout = '3s'"))
            revision = revision_of(connection)
            return DatabaseState(name, revision, _why_denied(connection, migrated=revision is not None))
    except DBAPIError as error:
        raise _unusable(name, error, "Start the server, or correct ASSAY_DATABASE_URL") from None
    finally:
        engine.dispose()


def _why_denied(connection: Connection, *, migrated: bool) -> str:
    if connection.scalar(text("SHOW transaction_read_only")) == "on":
        return "The connection is read-only"
    if not migrated and not connection.scalar(text("SELECT has_schema_privilege(current_schema(), 'CREATE')")):
        return "This user may not create tables"
    table = connection.scalar(text(_DENIED_TABLE))
    return f"This user may not write the table {table}" if table else ""


def _unusable(name: str, error: DBAPIError, advice: str) -> UnavailableError:
    cause = str(error.orig).strip().partition("\n")[0]
    return UnavailableError(f"The database {name} cannot be used: {cause}. {advice}.")
