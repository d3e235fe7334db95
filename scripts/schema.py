"""Writes the schema with which a new SQLite file begins. Run it after adding a migration.

python -m scripts.schema
"""

import re
import sqlite3
from typing import cast

from sqlalchemy import Connection, create_engine

from assay.store.migrations import SQLITE_SCHEMA, run_migrations


def dump(connection: Connection) -> str:
    """Every table, index and row."""
    statements = cast(sqlite3.Connection, connection.connection.driver_connection).iterdump()
    lines = (re.sub(r"\s+", " ", one) for one in statements if one not in ("BEGIN TRANSACTION;", "COMMIT;"))
    return "\n".join(["-- Written by `python -m scripts.schema`.", *lines, ""])


def migrated() -> str:
    with create_engine("sqlite://").begin() as connection:
        run_migrations(connection)
        return dump(connection)


if __name__ == "__main__":
    SQLITE_SCHEMA.write_text(migrated(), encoding="utf-8")
