"""The labels that people store for a run. Those that came with its replies stay with the replies."""

from collections.abc import Mapping
from typing import NamedTuple

from sqlalchemy import Connection

from assay.store.database import execute, insert_many, inserting
from assay.store.lookups import of_item
from assay_analytics.store import run_writes

_STORED = f"SELECT slot, label, item_version = {of_item('version', 'l.slot')} FROM labels l WHERE run_id = :run"


class Stored(NamedTuple):
    by_slot: dict[int, str]
    lapsed: int
    """How many more were given before their item was corrected."""


def put(connection: Connection, run_id: int, by_slot: Mapping[int, tuple[int, str]]) -> None:
    """Store each label with the version of the item that it rests on. An empty label removes the old one."""
    kept = [(run_id, slot, version, label) for slot, (version, label) in by_slot.items() if label]
    insert_many(connection, inserting("labels", "run_id, slot, item_version, label", "run_id, slot"), kept)
    removed = [(run_id, slot) for slot, (_, label) in by_slot.items() if not label]
    insert_many(connection, "DELETE FROM labels WHERE run_id = ? AND slot = ?", removed)
    run_writes.note_label_change(connection, run_id)


def stored(connection: Connection, run_id: int) -> Stored:
    rows = execute(connection, _STORED, run=run_id).all()
    by_slot = {slot: label for slot, label, current in rows if current}
    return Stored(by_slot, len(rows) - len(by_slot))
