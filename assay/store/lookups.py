"""Ways to reach rows by their whole key, whatever the query planner believes.

PostgreSQL's statistics have never seen a new run, so it expects one row of it. It then makes a join by
reading the whole run once for each row, and finds a list of slots by reading the whole run too. A
subquery for one value leaves it no such choice.
"""

from collections.abc import Iterable, Sequence
from typing import Any

from sqlalchemy import Connection

from assay.domain.ids import MAX_ITEMS, REPEAT_BITS
from assay.store.database import frequent


def item_number(slot: str) -> str:
    """The SQL twin of `ids.item_of`."""
    return f"(({slot} >> {REPEAT_BITS}) & {MAX_ITEMS - 1})"


def of_item(column: str, slot: str) -> str:
    return f"(SELECT i.{column} FROM items i WHERE i.run_id = :run AND i.number = {item_number(slot)})"


def of_reply(column: str, slot: str) -> str:
    return f"(SELECT p.{column} FROM replies p WHERE p.run_id = :run AND p.slot = {slot})"


def of_verdict(column: str, sequence: str) -> str:
    return f"(SELECT w.{column} FROM verdicts w WHERE w.run_id = :run AND w.sequence = {sequence})"


def is_current(row: str) -> str:
    """Whether a row of `scores` or `verdicts` rests on the stored item and the stored reply."""
    item, reply = of_item("version", f"{row}.slot"), of_reply("version", f"{row}.slot")
    return f"{row}.item_version = {item} AND {row}.reply_version = {reply}"


def among(connection: Connection, table: str, key: str = "slot", where: str = "run_id = :run") -> str:
    """The rows of `table` that meet `where`, and whose `key` is in the list `:keys`, which has none twice."""
    rows = f"SELECT * FROM {table} WHERE {where} AND {key}"
    if connection.dialect.name == "sqlite":
        return f"({rows} IN :keys)"
    # Without OFFSET, PostgreSQL would turn the lookups back into a join.
    return f"(SELECT one.* FROM unnest(CAST(:keys AS bigint[])) wanted, LATERAL ({rows} = wanted OFFSET 0) one)"


def scores_among(connection: Connection) -> str:
    return among(connection, "scores", where="run_id = :run AND grading = :grading")


def look_up(connection: Connection, statement: str, keys: Iterable[int], **values: object) -> Sequence[Sequence[Any]]:
    """The rows of a statement that uses `among`."""
    return frequent(connection, statement, keys=sorted(set(keys)), **values)


def aggregate(
    connection: Connection, columns: str, table: str, where: str, slots: range | list[int], **values: object
) -> Sequence[Any]:
    """One row of aggregates, over the rows in those slots."""
    if isinstance(slots, range):
        statement = f"SELECT {columns} FROM {table} WHERE {where} AND slot >= :start AND slot < :end"
        return frequent(connection, statement, start=slots.start, end=slots.stop, **values)[0]
    return look_up(connection, f"SELECT {columns} FROM {among(connection, table, where=where)} t", slots, **values)[0]


def concatenation(connection: Connection) -> str:
    return "group_concat" if connection.dialect.name == "sqlite" else "string_agg"
