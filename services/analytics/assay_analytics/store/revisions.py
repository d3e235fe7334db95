"""One answer's verdicts, and when a grading had its latest."""

from collections.abc import Sequence

from sqlalchemy import Connection

from assay.domain.ids import MAX_REPEATS, slot_of
from assay.errors import NotFoundError
from assay.messages import msg
from assay.store import tables
from assay.store.database import AnyRow, execute, scalar
from assay.store.lookups import is_current, of_verdict
from assay.store.runs import Run


def find_slot(connection: Connection, run: Run, model: str, item_id: str, repeat: int) -> int:
    numbers = {each.name: each.number for each in run.models}
    if model not in numbers:
        raise NotFoundError(
            msg('The run "{run}" has no model "{model}". `assay status` lists its models.', run=run.name, model=model)
        )
    item = _item_number(connection, run, item_id)
    if repeat >= MAX_REPEATS:
        raise NotFoundError(msg("There is no repeat {repeat}. Repeats count from 0.", repeat=repeat))
    return slot_of(numbers[model], item, repeat)


def slots_of_item(connection: Connection, run: Run, item_id: str) -> list[int]:
    """Those that have a reply or a failed call."""
    item = _item_number(connection, run, item_id)
    statement = "SELECT slot FROM replies WHERE run_id = :run AND slot >= :start AND slot < :end ORDER BY slot"
    starts = (slot_of(model.number, item) for model in run.models)
    ranges = ({"run": run.id, "start": start, "end": start + MAX_REPEATS} for start in starts)
    return [slot for one in ranges for slot in execute(connection, statement, **one).scalars()]


def _item_number(connection: Connection, run: Run, item_id: str) -> int:
    statement = "SELECT number FROM items WHERE run_id = :run AND item_id = :id"
    item = None if "\0" in item_id else scalar(connection, statement, run=run.id, id=item_id)
    if item is None:
        raise NotFoundError(
            msg(
                'The run "{run}" has no item "{item_id}". Use the item_id that `assay export` gives.',
                run=run.name,
                item_id=item_id,
            )
        )
    return int(item)


def current(connection: Connection, run_id: int, grading: int, slot: int) -> AnyRow | None:
    """The versions, the reply's length and the verdict that count now."""
    statement = f"""
        SELECT item_version, reply_version, reply_length, {of_verdict("body", "s.sequence")} AS body FROM scores s
        WHERE run_id = :run AND grading = :grading AND slot = :slot AND {is_current("s")}"""
    return execute(connection, statement, run=run_id, grading=grading, slot=slot).first()


def history(connection: Connection, run_id: int, grading: int, slot: int) -> Sequence[AnyRow]:
    key = {"run_id": run_id, "grading": grading, "slot": slot}
    return tables.select(connection, "verdicts", "revision, created, body", "revision", **key).all()


def latest_time(connection: Connection, run_id: int, grading: int) -> float | None:
    statement = """SELECT created FROM verdicts WHERE run_id = :run AND grading = :grading
                   ORDER BY sequence DESC LIMIT 1"""
    created: float | None = scalar(connection, statement, run=run_id, grading=grading)
    return created
