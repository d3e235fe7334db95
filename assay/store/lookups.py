"""Ways to reach rows by their whole key, whatever the query planner believes.

PostgreSQL's statistics have never seen a new run, so it expects one row of it. It then makes a join by
reading the whole run once for each row, and finds a list of slots by reading the whole run too. A
subquery for one value and a range of keys leave it no such choice.
"""

from collections.abc import Iterator, Sequence
from itertools import groupby

from sqlalchemy import Connection

from assay.domain.ids import MAX_ITEMS, REPEAT_BITS, model_of

AMONG = "slot BETWEEN :low AND :high AND slot IN :slots"
"""Takes its parameters from `spans`."""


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


def spans(connection: Connection, slots: Sequence[int]) -> Iterator[dict[str, object]]:
    """The slots by model, since those of one model on a page lie close together. For others, see `Scattered`."""
    split = connection.dialect.name != "sqlite"
    for _, group in groupby(sorted(slots), lambda slot: split and model_of(slot)):
        near = list(group)
        yield {"low": near[0], "high": near[-1], "slots": near}
