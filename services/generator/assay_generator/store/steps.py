"""The calls of answers that take several. They are kept until the answer is stored."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import Connection

from assay.models.faults import Withdrawn
from assay.store import runs, spending, tables
from assay.store.database import execute, frequent
from assay.store.spending import Account, Charge
from assay.v1.domain_pb2 import Reply
from assay.v1.work_pb2 import AnswerRef, MeterReading

_MARK = """UPDATE dispatches SET worker = coalesce(:worker, worker), meter = coalesce(:meter, meter)
           WHERE run_id = :run AND slot = :slot AND holder = :holder AND result IS NULL"""
_FROM = "DELETE FROM steps WHERE run_id = :run AND slot = :slot AND number >= :number"


class Step(NamedTuple):
    request: bytes
    reply: Reply


def load(connection: Connection, answer: AnswerRef) -> list[Step]:
    rows = tables.select(connection, "steps", "request, body", "number", run_id=answer.run_id, slot=answer.slot)
    return [Step(bytes(request), Reply.FromString(body)) for request, body in rows]


def save(
    connection: Connection,
    answer: AnswerRef,
    number: int,
    step: Step | None,
    charge: tuple[Account, Charge],
    meter: MeterReading | None,
    holder: str,
) -> None:
    """Charge a call, and store its step in place of any from there on.

    Raises `Withdrawn` if the query has passed to another worker. The planner then charges for the meter.
    """
    run, slot = answer.run_id, answer.slot
    runs.hold_still(connection, run)
    # Every writer locks the spending before the queries.
    spending.add(connection, spending.Table.GENERATOR, run, [charge])
    mark = {"worker": meter and meter.worker, "meter": meter and meter.meter}
    if not execute(connection, _MARK, run=run, slot=slot, holder=holder, **mark).rowcount:
        raise Withdrawn
    if step:
        execute(connection, _FROM, run=run, slot=slot, number=number)
        body = step.reply.SerializeToString()
        tables.insert(connection, "steps", run_id=run, slot=slot, number=number, request=step.request, body=body)


def clear(connection: Connection, run_id: int, slots: Sequence[int]) -> None:
    if slots:
        frequent(connection, "DELETE FROM steps WHERE run_id = :run AND slot IN :slots", run=run_id, slots=slots)
