"""Brings a database to the current schema, with Alembic."""

from pathlib import Path

from sqlalchemy import Connection, inspect, text

from assay.errors import UnavailableError

_FOLDER = Path(__file__).parent
REVISIONS = sorted(path.name[1:5] for path in (_FOLDER / "versions").glob("v[0-9]*.py"))
SQLITE_SCHEMA = _FOLDER / "sqlite.sql"
"""What the migrations make of an empty SQLite file. `python -m scripts.schema` renews it."""
_ADVISORY_LOCK = 0x61737361


def migrate(connection: Connection, name: str) -> None:
    """`connection` is in a writing transaction, and `name` is the database's."""
    if connection.dialect.name != "sqlite":
        connection.execute(text("SELECT pg_advisory_xact_lock(:key)"), {"key": _ADVISORY_LOCK})
    elif revision_of(connection) is None:
        for statement in SQLITE_SCHEMA.read_text(encoding="utf-8").split(";\n"):
            connection.exec_driver_sql(statement)
    if (revision := revision_of(connection)) not in (None, *REVISIONS):
        raise UnavailableError(f"The database {name} was written by a newer Assay. Upgrade Assay.")
    if revision != REVISIONS[-1]:
        run_migrations(connection)


def run_migrations(connection: Connection) -> None:
    # Alembic is slow to import, and nearly every start does without it.
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(_FOLDER).replace("%", "%%"))
    command.upgrade(config, "head")


def revision_of(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    revision: str | None = connection.scalar(text("SELECT version_num FROM alembic_version"))
    return revision
