"""The labels that people store for a run. Those that came with its replies stay with the replies."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from sqlalchemy import Connection

from assay.store.database import execute, insert_many, inserting
from assay.store.lookups import of_item
from assay.v1.domain_pb2 import Verdict
from assay_analytics.store import run_writes

_STORED = f"SELECT slot, label, item_version = {of_item('version', 'l.slot')} FROM labels l WHERE run_id = :run"


class Stored(NamedTuple):
    by_slot: dict[int, str]
    lapsed: int
    """How many more were given before their item was corrected."""


class Given(NamedTuple):
    item_version: int
    label: str
    by_criterion: Verdict | None = None
    author: str = ""
    grounds: str | None = None
    """Of a lapsed one. See `follow_key`."""


def put(connection: Connection, run_id: int, by_slot: Mapping[int, Given]) -> None:
    """An empty label removes the old one."""
    kept = [
        (run_id, slot, version, label, marked and marked.SerializeToString(), author, grounds)
        for slot, (version, label, marked, author, grounds) in by_slot.items()
        if label
    ]
    columns = "run_id, slot, item_version, label, by_criterion, author, grounds"
    insert_many(connection, inserting("labels", columns, "run_id, slot"), kept)
    removed = [(run_id, slot) for slot, given in by_slot.items() if not given.label]
    insert_many(connection, "DELETE FROM labels WHERE run_id = ? AND slot = ?", removed)
    run_writes.note_label_change(connection, run_id)


def follow_key(connection: Connection, run_id: int, slots: Sequence[int], old: str, new: str) -> None:
    """For an item that has just got its next version. Labels count again if they were given by its new key."""
    version, which = of_item("version", "labels.slot"), "run_id = :run AND slot IN :slots"
    lapse = f"UPDATE labels SET grounds = :grounds WHERE {which} AND item_version = {version} - 1"
    revive = f"UPDATE labels SET item_version = {version}, grounds = NULL WHERE {which} AND grounds = :grounds"
    for statement, grounds in ((lapse, old), (revive, new)):
        execute(connection, statement, run=run_id, slots=list(slots), grounds=grounds)


def stored(connection: Connection, run_id: int) -> Stored:
    rows = execute(connection, _STORED, run=run_id).all()
    by_slot = {slot: label for slot, label, current in rows if current}
    return Stored(by_slot, len(rows) - len(by_slot))


def authors(connection: Connection, run_id: int, slots: Sequence[int]) -> dict[int, str]:
    statement = f"""SELECT slot, author FROM labels l WHERE run_id = :run AND slot IN :slots
                    AND item_version = {of_item("version", "l.slot")}"""
    return dict(execute(connection, statement, run=run_id, slots=list(slots)).all())


def by_criterion(connection: Connection, run_id: int) -> dict[int, Verdict]:
    """Those of the stored labels that say which criteria are met."""
    statement = f"""SELECT slot, by_criterion FROM labels l WHERE run_id = :run AND by_criterion IS NOT NULL
                    AND item_version = {of_item("version", "l.slot")}"""
    return {slot: Verdict.FromString(body) for slot, body in execute(connection, statement, run=run_id)}
