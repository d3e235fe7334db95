"""Deleting a run: it goes at once, and its rows follow in short transactions."""

import time
from collections.abc import Sequence

from sqlalchemy import Connection, inspect

from assay.store import outbox, shares, tables
from assay.store.database import Database, execute, insert_many, inserting
from assay.store.runs import Run
from assay_analytics.store import picture_writes, team_events

ROWS_AT_ONCE = 5000

_WATCHED = ("plans", "shadows", "outboxes", "dispatches", "shares")
"""Services look in these for work, so they go with the run."""
_LAST = "gradings"
"""Every run has one, so it marks a deletion that was cut short."""
_DELETION = inserting("deleted_runs", "run, reader, team, name, sequence, created, replays")


def submitted_before(connection: Connection, moment: float, team: str | None) -> Sequence[tuple[str, str]]:
    """Teams and names, oldest first. None stands for every team."""
    statement = "SELECT team, name FROM runs WHERE submitted < :moment AND (team = :team OR :all) ORDER BY id"
    rows = execute(connection, statement, moment=moment, team=team or "", all=team is None)
    return [(row.team, row.name) for row in rows]


def remove(connection: Connection, run: Run) -> None:
    """The run must be locked. `sweep` takes the rest of its rows."""
    last_event = run.team, run.name, outbox.lock(connection, run.id).stored + 1, time.time()
    team_events.lock(connection)
    readers = {run.team, *shares.readers(connection, run.id)}
    insert_many(connection, _DELETION, [(run.id, reader, *last_event, 0) for reader in readers])
    for table in _WATCHED:
        tables.delete(connection, table, run_id=run.id)
    tables.delete(connection, "runs", id=run.id)


def sweep(database: Database) -> None:
    """Take the rows of every run that is gone, and the pictures that only those held."""
    with database.reading() as connection:
        statement = f"SELECT DISTINCT run_id FROM {_LAST} WHERE run_id NOT IN (SELECT id FROM runs)"
        gone = execute(connection, statement).scalars().all()
        keys = tables_of_runs(connection)
    for run_id in gone:
        for table in sorted(keys, key=lambda name: name == _LAST):
            _empty(database, table, keys[table], run_id)
    picture_writes.sweep(database)


def tables_of_runs(connection: Connection) -> dict[str, list[str]]:
    """Each table that has a `run_id`, with the rest of its primary key."""
    schema = inspect(connection)
    keys = schema.get_multi_pk_constraint()
    return {
        table[1]: [name for name in keys[table]["constrained_columns"] if name != "run_id"]
        for table, columns in schema.get_multi_columns().items()
        if any(column["name"] == "run_id" for column in columns)
    }


def _empty(database: Database, table: str, key: Sequence[str], run_id: int) -> None:
    columns = ", ".join(f'"{name}"' for name in key)
    low, high = (", ".join(f":{end}{place}" for place in range(len(key))) for end in ("low", "high"))
    rest, values = f'FROM "{table}" WHERE run_id = :run', {"run": run_id}
    remaining = rest
    while key:
        with database.reading() as connection:
            statement = f"SELECT {columns} {remaining} ORDER BY {columns} LIMIT 1 OFFSET {ROWS_AT_ONCE}"
            bound = execute(connection, statement, **values).first()
        if bound is None:
            break
        started = time.monotonic()
        values |= {f"high{place}": value for place, value in enumerate(bound)}
        with database.writing() as connection:
            execute(connection, f"DELETE {remaining} AND ({columns}) < ({high})", **values)
        # PostgreSQL would otherwise walk over the dead rows again each time.
        values |= {f"low{place}": value for place, value in enumerate(bound)}
        remaining = f"{rest} AND ({columns}) >= ({low})"
        if database.local:
            # SQLite's other writers poll for the lock, and do not queue.
            time.sleep(time.monotonic() - started)
    with database.writing() as connection:
        execute(connection, f"DELETE {rest}", **values)
