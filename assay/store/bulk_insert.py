"""Inserts many rows into PostgreSQL with one statement. It would parse and plan a statement for each of them."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain
from operator import itemgetter
from typing import Any, cast

import psycopg
from sqlalchemy import Connection

_ROWS = 200
"""Even of the largest replies, these fit the gigabyte that a statement may have."""
_INSERT = re.compile(r"(\s*INSERT INTO [\w ]+\(([^)]*)\)\s+VALUES )\([?, ]+\)([^?]*)")
_KEY = re.compile(r"ON CONFLICT \(([^)]*)\) DO UPDATE")


def insert_rows(connection: Connection, statement: str, rows: Sequence[tuple[object, ...]]) -> None:
    """The same in effect as running `statement`, which has a `?` for each value, for each row in turn."""
    parts = _INSERT.fullmatch(statement)
    if not parts or _repeats_a_key(parts[2], parts[3], rows):
        connection.exec_driver_sql(statement.replace("?", "%s"), rows)
        return
    driver = cast(psycopg.Connection[Any], connection.connection.driver_connection)
    # An ordinary cursor would take longer to number the placeholders than the server takes to store the rows.
    driver.cursor_factory = psycopg.RawCursor
    try:
        for start in range(0, len(rows), _ROWS):
            some = rows[start : start + _ROWS]
            values = ",".join(_placeholders(len(some[0]))[: len(some)])
            connection.exec_driver_sql(f"{parts[1]}{values}{parts[3]}", tuple(chain.from_iterable(some)))
    finally:
        driver.cursor_factory = psycopg.Cursor


def _repeats_a_key(columns: str, on_conflict: str, rows: Sequence[tuple[object, ...]]) -> bool:
    """One statement cannot update a row twice."""
    if not (key := _KEY.search(on_conflict)):
        return False
    places = [re.findall(r"\w+", columns).index(name) for name in re.findall(r"\w+", key[1])]
    return len(set(map(itemgetter(*places), rows))) < len(rows)


@lru_cache
def _placeholders(width: int) -> list[str]:
    return [f"({','.join(f'${row * width + column + 1}' for column in range(width))})" for row in range(_ROWS)]
