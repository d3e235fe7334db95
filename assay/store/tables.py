"""Statements on the rows that have given values, with each column named once. Names are never a user's."""

from collections.abc import Iterable, Mapping

from sqlalchemy import Connection

from assay.store.database import Rows, execute

Values = Mapping[str, object]


def select(connection: Connection, table: str, columns: str = "*", order: str = "", **key: object) -> Rows:
    return execute(connection, f"SELECT {columns} FROM {table} WHERE {_is(key)} {order and 'ORDER BY'} {order}", **key)


def insert(connection: Connection, table: str, **row: object) -> bool:
    """False if its key is taken, and then nothing changes."""
    return execute(connection, f"{_into(table, row)} ON CONFLICT DO NOTHING", **row).rowcount == 1


def upsert(connection: Connection, table: str, key: Values, if_new: Values | None = None, **values: object) -> None:
    row = {**key, **(if_new or {}), **values}
    statement = f"{_into(table, row)} ON CONFLICT ({', '.join(key)}) DO UPDATE SET {_is(values, ', ')}"
    execute(connection, statement, **row)


def update(connection: Connection, table: str, key: Values, **values: object) -> int:
    statement = f"UPDATE {table} SET {_is(values, ', ', 'new_')} WHERE {_is(key)}"
    return execute(connection, statement, **key, **{f"new_{name}": value for name, value in values.items()}).rowcount


def delete(connection: Connection, table: str, **key: object) -> int:
    return execute(connection, f"DELETE FROM {table} WHERE {_is(key)}", **key).rowcount


def _is(columns: Iterable[str], joint: str = " AND ", prefix: str = "") -> str:
    return joint.join(f"{name} = :{prefix}{name}" for name in columns)


def _into(table: str, row: Values) -> str:
    return f"INSERT INTO {table} ({', '.join(row)}) VALUES (:{', :'.join(row)})"
