"""Brings a database to the current schema, with Alembic."""

import time
from pathlib import Path
from typing import TYPE_CHECKING

from sqlalchemy import Connection, inspect, text

from assay.errors import UnavailableError
from assay.store.failures import DatabaseBusyError

if TYPE_CHECKING:
    from assay.store.database import Database

_FOLDER = Path(__file__).parent
REVISIONS = sorted(path.name[1:5] for path in (_FOLDER / "versions").glob("v[0-9]*.py"))
_ADVISORY_LOCK = 0x61737361


def migrate(database: "Database") -> None:
    # Alembic is slow to import, and nearly every start finds nothing to do.
    if _first_look(database) == REVISIONS[-1]:
        return
    from alembic import command
    from alembic.config import Config

    with database.writing() as connection:
        if not database.local:
            connection.execute(text("SELECT pg_advisory_xact_lock(:key)"), {"key": _ADVISORY_LOCK})
        if _revision(connection) not in (None, *REVISIONS):
            raise UnavailableError(f"The database {database.name} was written by a newer Assay. Upgrade Assay.")
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(_FOLDER).replace("%", "%%"))
        command.upgrade(config, "head")


def _first_look(database: "Database") -> str | None:
    # Of several processes that open a new SQLite file at once, all but one are refused without a wait.
    tries = 50 if database.local else 1
    while True:
        try:
            with database.reading() as connection:
                return _revision(connection)
        except DatabaseBusyError:
            tries -= 1
            if not tries:
                raise
            time.sleep(0.05)


def _revision(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    revision: str | None = connection.scalar(text("SELECT version_num FROM alembic_version"))
    return revision
