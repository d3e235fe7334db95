"""A run's rows as the records of an archive, which know nothing of tables, slots or versions."""

import math
from collections.abc import Iterator
from heapq import merge

from sqlalchemy import Connection

from assay.domain.ids import item_of, model_of, repeat_of
from assay.store import figures, meters, overrides, spending
from assay.store.costs import Costs
from assay.store.database import AnyRow, execute
from assay.store.lookups import is_current, of_item, of_reply
from assay.store.pages import PAGE_ROWS, within_size
from assay.store.runs import Run
from assay.v1 import archive_pb2 as pb
from assay.v1.domain_pb2 import Reply, Verdict
from assay.v1.events_pb2 import Event
from assay.v1.work_pb2 import VerdictReached


def place_of(slot: int) -> pb.AnswerPlace:
    return pb.AnswerPlace(model=model_of(slot), item=item_of(slot), repeat=repeat_of(slot))


def replies(connection: Connection, run_id: int) -> Iterator[pb.ArchivedReply]:
    for slot, packed, body in _rows(connection, run_id, "replies", "slot", "figures, body"):
        known = figures.unpack_reply(packed)
        record = pb.ArchivedReply(answer=place_of(slot), reply=Reply.FromString(body), origin=known["origin"])
        if record.reply.reused_from and not math.isnan(known["cost"]):
            record.original_cost = known["cost"]
        yield record


def history(connection: Connection, run_id: int) -> Iterator[pb.ArchivedEvent]:
    return merge(_verdicts(connection, run_id), _endings(connection, run_id), key=lambda event: event.sequence)


def overridden(connection: Connection, run_id: int) -> Iterator[pb.ArchivedOverride]:
    columns = f"body, grounds, {of_item('version', 't.slot')}, {of_reply('version', 't.slot')}"
    for number, body, grounds, *versions in _rows(connection, run_id, "overrides", "number", columns):
        event = VerdictReached.FromString(body)
        basis, slot = event.basis, event.answer.slot
        outdated = [basis.item_version, basis.reply_version] != versions
        lapsed = grounds != overrides.grounds_of(connection, run_id, slot)
        yield pb.ArchivedOverride(
            verdict=pb.ArchivedVerdict(
                answer=place_of(slot), grading=basis.grading, verdict=event.verdict, outdated=outdated
            ),
            lapsed=lapsed,
            grounds=grounds if lapsed else "",
            pending=number > overrides.taken(connection, run_id),
        )


def labels(connection: Connection, run_id: int) -> Iterator[pb.ArchivedLabel]:
    columns = f"label, by_criterion, author, grounds, item_version = {of_item('version', 't.slot')}"
    for slot, label, body, author, grounds, current in _rows(connection, run_id, "labels", "slot", columns):
        marked = Verdict.FromString(body) if body else None
        yield pb.ArchivedLabel(
            answer=place_of(slot), label=label, lapsed=not current, by_criterion=marked, author=author, grounds=grounds
        )


def charges(connection: Connection, run: Run) -> Iterator[pb.ArchivedCharge]:
    stored = spending.load(connection, run.id)
    for account, charge in [*stored.items(), *Costs(run, stored).of_lost(meters.load(connection, run))]:
        yield pb.ArchivedCharge(**account._asdict(), **charge._asdict())


def _verdicts(connection: Connection, run_id: int) -> Iterator[pb.ArchivedEvent]:
    rows = _rows(connection, run_id, "verdicts", "sequence", f"grading, slot, created, body, {is_current('t')}")
    for sequence, grading, slot, created, body, current in rows:
        verdict = pb.ArchivedVerdict(
            answer=place_of(slot), grading=grading, verdict=Verdict.FromString(body), time=created, outdated=not current
        )
        yield pb.ArchivedEvent(sequence=sequence, verdict=verdict)


def _endings(connection: Connection, run_id: int) -> Iterator[pb.ArchivedEvent]:
    for sequence, body in _rows(connection, run_id, "notices", "sequence", "body"):
        event = Event.FromString(body)
        if event.HasField("model_totalled"):
            yield pb.ArchivedEvent(sequence=sequence, model_totalled=event.model_totalled)
        elif event.HasField("run_completed"):
            yield pb.ArchivedEvent(sequence=sequence, run_completed=event.run_completed)


def _rows(connection: Connection, run_id: int, table: str, key: str, columns: str) -> Iterator[AnyRow]:
    statement = f"""SELECT {key}, {columns} FROM {table} t WHERE run_id = :run AND {key} > :after
                    ORDER BY {key} LIMIT {PAGE_ROWS}"""
    after = -1
    while True:
        with execute(connection, statement, run=run_id, after=after) as result:
            rows, _ = within_size(result)
        if not rows:
            return
        yield from rows
        after = rows[-1][0]
