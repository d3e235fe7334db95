"""Queries on their way.

A message on the bus only points at a row here, and a worker claims the row before it calls a model. So a
query may be sent or delivered any number of times, and is still paid for once.
"""

import time
from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from sqlalchemy import Connection

from assay.store import runs
from assay.store.database import execute, frequent, insert_many
from assay.store.dispatches import ABANDONED, OVERDUE, in_hand
from assay.store.leases import next_due
from assay.store.lookups import of_reply


class Result(StrEnum):
    REPLIED = "replied"
    FAILED = "failed"
    PAUSED = "paused"
    """The endpoint cannot be used, and `problem` says why."""
    RETURNED = "returned"
    """Not asked: the worker gave it back, or was not heard from."""


class Finished(NamedTuple):
    slot: int
    result: str
    problem: str | None = None


_OPEN = "INSERT INTO dispatches (run_id, slot, due) VALUES (?, ?, ?) ON CONFLICT DO NOTHING"
_CLAIM = f"""
    UPDATE dispatches SET holder = :holder, due = :due
    WHERE run_id = :run AND slot IN :slots AND result IS NULL AND (holder IS NULL OR due < :now)
      AND EXISTS (SELECT 1 FROM runs WHERE id = :run AND {runs.EPOCH} = :epoch AND NOT cancelled)
      AND {of_reply("failed", "dispatches.slot")} IS NOT FALSE
    RETURNING slot"""
_FINISH = """
    UPDATE dispatches SET result = :result, problem = :problem
    WHERE run_id = :run AND slot IN :slots
      AND (:replied OR (coalesce(holder, :holder) = :holder AND coalesce(result, 'returned') = 'returned'))"""


def exchange(connection: Connection, run_id: int, closed: Sequence[int], opened: Sequence[int]) -> None:
    if closed:
        frequent(connection, "DELETE FROM dispatches WHERE run_id = :run AND slot IN :slots", run=run_id, slots=closed)
    if opened:
        due = next_due()
        insert_many(connection, _OPEN, [(run_id, slot, due) for slot in opened])


def claim(connection: Connection, run_id: int, epoch: int, slots: Sequence[int], holder: str) -> set[int]:
    """The slots that `holder` may now ask: still wanted, still unanswered, and in nobody else's hands."""
    runs.hold_still(connection, run_id)
    lease = {"holder": holder, "now": time.time(), "due": next_due()}
    return {slot for (slot,) in frequent(connection, _CLAIM, run=run_id, epoch=epoch, slots=slots, **lease)}


def renew(connection: Connection, run_id: int, slots: Sequence[int], holder: str) -> None:
    statement = "UPDATE dispatches SET due = :due WHERE run_id = :run AND slot IN :slots AND holder = :holder"
    execute(connection, statement, run=run_id, slots=slots, holder=holder, due=next_due())


def finish(connection: Connection, run_id: int, results: Sequence[Finished], holder: str) -> None:
    """A success always counts. Anything else leaves alone a query that has since passed to another worker."""
    alike: dict[tuple[str, str | None], list[int]] = {}
    for slot, result, problem in results:
        alike.setdefault((result, problem), []).append(slot)
    for (result, problem), slots in alike.items():
        # PostgreSQL refuses a NUL, and a provider's message may hold anything.
        how = {"result": str(result), "problem": problem and problem.replace("\0", "")}
        frequent(connection, _FINISH, run=run_id, slots=slots, holder=holder, replied=result == Result.REPLIED, **how)


def still_held(connection: Connection, run_id: int, holder: str) -> set[int]:
    """The slots for which the planner has not given `holder` up."""
    statement = "SELECT slot FROM dispatches WHERE run_id = :run AND holder = :holder AND result IS NULL"
    return set(execute(connection, statement, run=run_id, holder=holder).scalars())


def finished(connection: Connection, run_id: int) -> list[Finished]:
    statement = "SELECT slot, result, problem FROM dispatches WHERE run_id = :run AND result IS NOT NULL"
    return [Finished(*row) for row in frequent(connection, statement, run=run_id)]


def return_overdue(connection: Connection, run_id: int, *, unclaimed_too: bool) -> None:
    statement = f"""UPDATE dispatches SET result = 'returned', problem = :problem WHERE run_id = :run AND result IS NULL
                      AND (due < :now OR (:unclaimed AND holder IS NULL) OR {ABANDONED})"""
    execute(connection, statement, run=run_id, now=time.time(), unclaimed=unclaimed_too, problem=OVERDUE)


def take_over(connection: Connection, run_id: int) -> list[int]:
    """Forget what an earlier planner left, except the calls that are still in hand."""
    # Locks the rows, so that no claim slips in between the look and the deletion.
    execute(connection, "UPDATE dispatches SET due = due WHERE run_id = :run", run=run_id)
    kept = in_hand(connection, run_id)
    statement = "DELETE FROM dispatches WHERE run_id = :run AND slot NOT IN :slots"
    execute(connection, statement, run=run_id, slots=kept or [-1])
    return kept
