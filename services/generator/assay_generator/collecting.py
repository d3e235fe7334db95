"""Stores what became of queries, together with what they cost."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sqlalchemy import Connection

from assay.completions import is_billed
from assay.ids import model_of, repeat_of, request_id
from assay.store import dispatches, replies, runs, spending
from assay.store.dispatches import Finished
from assay.store.spending import Account, Charge, Payee, served_name
from assay.v1.domain_pb2 import Reply
from assay.v1.work_pb2 import QueryPlanned

BYTES_PER_TOKEN = 3
"""Of UTF-8, where a reply has no usage. English and Chinese both tend to take fewer tokens than this gives."""


class Asked(NamedTuple):
    query: QueryPlanned
    finished: Finished
    reply: Reply | None = None


def store_asked(connection: Connection, run_id: int, batch: Sequence[Asked], holder: str) -> None:
    runs.hold_still(connection, run_id)
    if not runs.exists(connection, run_id):  # Deleted while this worker was taken for dead.
        return
    first_epochs = runs.first_epochs(connection, run_id)
    results, collected, requests, charges = [], [], {}, []
    for query, finished, reply in batch:
        answer, slot = query.answer, finished.slot
        model = model_of(slot)
        if reply is not None:
            account = Account(Payee.MODEL.value, model, answer.item_type, served_name(reply))
            charges.append((account, _charge(query, reply)))
        # While a run has no reply, its items and settings can be replaced under a worker that was taken for dead.
        if answer.epoch < first_epochs[model]:
            continue
        results.append(finished)
        if reply is not None:
            collected.append((slot, reply))
            requests[slot] = request_id(answer.team, query.endpoint, query.messages, repeat_of(slot))
    replies.collect(connection, run_id, collected, requests)
    spending.add(connection, run_id, charges)
    dispatches.finish(connection, run_id, results, holder)


def _charge(query: QueryPlanned, reply: Reply) -> Charge:
    prompt, completion = reply.prompt_tokens, reply.completion_tokens
    # Some gateways report 0 for what they do not count.
    estimated = is_billed(reply) and not (prompt and (completion or not (reply.text or reply.reasoning)))
    if estimated:
        prompt = prompt or _tokens([query.endpoint.system_prompt, *(message.content for message in query.messages)])
        completion = completion or _tokens([reply.text, reply.reasoning])
    return Charge(1, int(bool(prompt or completion)), int(estimated), prompt, completion, reply.cost)


def _tokens(texts: Iterable[str]) -> int:
    return -(-sum(len(text.encode()) for text in texts) // BYTES_PER_TOKEN)
