"""Stores what became of queries, together with what they cost."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import Connection

from assay.bus.metering import RunMeter
from assay.domain.conversations import takes_steps
from assay.domain.ids import model_of, repeat_of, request_id
from assay.models.meter import Meter
from assay.store import replies, runs, spending
from assay.store.spending import Account, Payee, charge_of, served_name
from assay.v1.domain_pb2 import Reply
from assay.v1.work_pb2 import QueryPlanned, Usage
from assay_generator.store import dispatching, steps
from assay_generator.store.dispatching import Finished, Result


class Asked(NamedTuple):
    query: QueryPlanned
    finished: Finished
    reply: Reply | None = None
    meter: Meter | None = None


def store_asked(connection: Connection, run_id: int, batch: Sequence[Asked], holder: str) -> None:
    runs.hold_still(connection, run_id)
    if not runs.exists(connection, run_id):  # Deleted while this worker was taken for dead.
        return
    first_epochs = runs.first_epochs(connection, run_id)
    results, collected, requests, charges, done = [], [], {}, [], []
    # The planner charges for a query that it has given up, unless a reply comes of it after all.
    unanswered = any(asked.reply is None and asked.meter and asked.meter.used.calls for asked in batch)
    held = dispatching.still_held(connection, run_id, holder) if unanswered else set()
    for query, finished, reply, meter in batch:
        answer, slot = query.answer, finished.slot
        model = model_of(slot)
        used = meter.used if meter else Usage()
        stepped = reply is not None and takes_steps(query.context)
        if reply is not None or (used.calls and slot in held):
            payee = Payee.USER if isinstance(meter, RunMeter) and meter.reading.of_user else Payee.MODEL
            account = Account(payee.value, model, answer.item_type, served_name(reply or Reply()))
            charge = charge_of(payee, used, answered=reply is not None)
            charges.append(
                (account, charge._replace(paid=int(finished.result is Result.REPLIED)) if stepped else charge)
            )
        # While a run has no reply, its items and settings can be replaced under a worker that was taken for dead.
        if answer.epoch < first_epochs[model]:
            continue
        results.append(finished)
        if stepped and finished.result is Result.REPLIED:
            done.append(slot)
        if reply is not None:
            collected.append((slot, reply))
            requests[slot] = request_id(answer.team, query.endpoint, query.messages[:], repeat_of(slot), query.context)
    replies.collect(connection, run_id, collected, requests)
    spending.add(connection, spending.Table.GENERATOR, run_id, charges)
    dispatching.finish(connection, run_id, results, holder)
    steps.clear(connection, run_id, done)
