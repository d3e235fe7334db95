"""The answers drawn at random for people to label, in the order in which to label them."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import Connection

from assay.store import tables
from assay.store.database import execute, insert_many, inserting
from assay_analytics.store import run_writes


class Draw(NamedTuple):
    slots: list[int]
    seed: int


def load(connection: Connection, run_id: int) -> Draw:
    rows = tables.select(connection, "draws", "slot, seed", "position", run_id=run_id).all()
    return Draw([row.slot for row in rows], rows[0].seed if rows else 0)


def extend(connection: Connection, run_id: int, draw: Draw, slots: Sequence[int]) -> None:
    if rows := [(run_id, position, slot, draw.seed) for position, slot in enumerate(slots, len(draw.slots))]:
        insert_many(connection, inserting("draws", "run_id, position, slot, seed"), rows)
        run_writes.note_label_change(connection, run_id)


def population(connection: Connection, run_id: int) -> Sequence[int]:
    """The slots, in order, of the answers that have a reply to label."""
    statement = "SELECT slot FROM replies WHERE run_id = :run AND NOT failed ORDER BY slot"
    return execute(connection, statement, run=run_id).scalars().all()
