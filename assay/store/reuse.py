"""Replies that one run paid for and another takes."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from sqlalchemy import Connection

from assay.domain.ids import model_of
from assay.store import figures, replies
from assay.store.database import insert_many, sql
from assay.store.spending import served_name

_BY_REQUEST = sql(
    """SELECT request, (SELECT name FROM runs WHERE id = run_id), created, run_id, slot FROM replies
       WHERE request IN :requests""",
    "requests",
)
_NOTE = """INSERT INTO reuses (run_id, source_run, source_slot, model, served, created) VALUES (?, ?, ?, ?, ?, ?)
           ON CONFLICT DO NOTHING"""
_TAKEN = sql(
    """SELECT source_slot FROM reuses WHERE run_id = :run AND source_run = :source
         AND source_slot BETWEEN :low AND :high AND source_slot IN :slots""",
    "slots",
)
_REQUESTS_AT_ONCE = 4096


class Found(NamedTuple):
    """A successful reply, in the run that paid for it."""

    run: str
    created: float
    run_id: int
    slot: int


class Reused(NamedTuple):
    """What a run took for one of its models from one other run."""

    model: int
    served: str
    run: str
    replies: int
    oldest: float


def stored(connection: Connection, request_ids: Sequence[bytes]) -> dict[bytes, list[Found]]:
    """Every reply that was paid for to each request, the newest run's first."""
    found = defaultdict(list)
    distinct = list(set(request_ids))
    for start in range(0, len(distinct), _REQUESTS_AT_ONCE):
        for request, *where in connection.execute(
            _BY_REQUEST, {"requests": distinct[start : start + _REQUESTS_AT_ONCE]}
        ).all():
            if where[0] is not None:  # A deleted run's rows outlast it for a while.
                found[request].append(Found(*where))
    return {request: sorted(some, key=lambda one: (-one.run_id, one.slot)) for request, some in found.items()}


def taken(connection: Connection, run_id: int, candidates: Sequence[Found]) -> set[Found]:
    """Those of which the run already holds a copy."""
    held: set[Found] = set()
    for source, by_slot in _by_run(candidates).items():
        span = {"low": min(by_slot), "high": max(by_slot), "slots": list(by_slot)}
        held.update(by_slot[slot] for slot in connection.scalars(_TAKEN, {"run": run_id, "source": source, **span}))
    return held


def copy(connection: Connection, run_id: int, chosen: Mapping[int, Found]) -> bool:
    """Store a copy in each slot, or none if an original has been deleted meanwhile.

    A copy is free, and its figures remain those of the call that was paid for.
    """
    originals = {
        source: replies.load(connection, source, list(by_slot))
        for source, by_slot in _by_run(list(chosen.values())).items()
    }
    if any(found.slot not in originals[found.run_id] for found in chosen.values()):
        return False
    copies, notes = [], []
    for slot, found in chosen.items():
        reply = originals[found.run_id][found.slot]
        packed = figures.of_reply(slot, reply, replies.origin_of(found.run_id, found.slot))
        reply.reused_from = found.run
        if reply.HasField("cost"):
            reply.cost = 0.0
        copies.append((slot, reply, packed))
        notes.append((run_id, found.run_id, found.slot, model_of(slot), served_name(reply), found.created))
    replies.collect_packed(connection, run_id, copies)
    insert_many(connection, _NOTE, notes)
    return True


def summary(connection: Connection, run_id: int) -> list[Reused]:
    statement = sql("""
        SELECT model, served, coalesce((SELECT name FROM runs WHERE id = source_run), '(no longer here)'), count(*),
               min(created)
        FROM reuses WHERE run_id = :run GROUP BY source_run, model, served ORDER BY source_run DESC, model, served""")
    return [Reused(*row) for row in connection.execute(statement, {"run": run_id})]


def _by_run(candidates: Sequence[Found]) -> dict[int, dict[int, Found]]:
    by_run: dict[int, dict[int, Found]] = defaultdict(dict)
    for found in candidates:
        by_run[found.run_id][found.slot] = found
    return by_run
