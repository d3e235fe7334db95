"""The answers drawn at random for people to label, in the order in which to label them."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import Connection

from assay.store.database import sql
from assay.store.lookups import AMONG, spans
from assay_analytics.store import run_writes

_SLOTS_LOOKED_UP = 1000
_REPLIED = sql(f"SELECT slot FROM replies WHERE run_id = :run AND {AMONG} AND NOT failed", "slots")


class Draw(NamedTuple):
    slots: list[int]
    seed: int


def load(connection: Connection, run_id: int) -> Draw:
    statement = sql("SELECT slot, seed FROM draws WHERE run_id = :run ORDER BY position")
    rows = connection.execute(statement, {"run": run_id}).all()
    return Draw([row.slot for row in rows], rows[0].seed if rows else 0)


def extend(connection: Connection, run_id: int, draw: Draw, slots: Sequence[int]) -> None:
    rows = [
        {"run": run_id, "position": position, "slot": slot, "seed": draw.seed}
        for position, slot in enumerate(slots, len(draw.slots))
    ]
    if rows:
        statement = sql("INSERT INTO draws (run_id, position, slot, seed) VALUES (:run, :position, :slot, :seed)")
        connection.execute(statement, rows)
        run_writes.note_label_change(connection, run_id)


def replied(connection: Connection, run_id: int, slots: Sequence[int]) -> set[int]:
    """Those of the slots that are in the population."""
    if len(slots) > _SLOTS_LOOKED_UP:
        return set(population(connection, run_id)).intersection(slots)
    found = (connection.scalars(_REPLIED, {"run": run_id, **span}) for span in spans(connection, slots))
    return {slot for some in found for slot in some}


def population(connection: Connection, run_id: int) -> Sequence[int]:
    """The slots, in order, of the answers that have a reply to label."""
    statement = sql("SELECT slot FROM replies WHERE run_id = :run AND NOT failed ORDER BY slot")
    return connection.scalars(statement, {"run": run_id}).all()
