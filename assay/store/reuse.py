"""Finds replies that one run paid for and another can take."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import Connection

from assay.store.database import execute, inserting
from assay.store.lookups import among, look_up

_BY_REQUEST = """SELECT request, (SELECT name FROM runs WHERE id = run_id), created, run_id, slot FROM replies
                 WHERE request IN :requests"""
NOTE = inserting("reuses", "run_id, source_run, source_slot, model, served, created") + "ON CONFLICT DO NOTHING"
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
        for request, *where in execute(connection, _BY_REQUEST, requests=distinct[start : start + _REQUESTS_AT_ONCE]):
            if where[0] is not None:  # A deleted run's rows outlast it for a while.
                found[request].append(Found(*where))
    return {request: sorted(some, key=lambda one: (-one.run_id, one.slot)) for request, some in found.items()}


def taken(connection: Connection, run_id: int, candidates: Sequence[Found]) -> set[Found]:
    """Those of which the run already holds a copy."""
    copies = among(connection, "reuses", "source_slot", "run_id = :run AND source_run = :source")
    return {
        by_slot[slot]
        for source, by_slot in group_by_run(candidates).items()
        for (slot,) in look_up(connection, f"SELECT source_slot FROM {copies} r", by_slot, run=run_id, source=source)
    }


def summary(connection: Connection, run_id: int) -> list[Reused]:
    statement = """
        SELECT model, served, coalesce((SELECT name FROM runs WHERE id = source_run), '(no longer here)'), count(*),
               min(created)
        FROM reuses WHERE run_id = :run GROUP BY source_run, model, served ORDER BY source_run DESC, model, served"""
    return [Reused(*row) for row in execute(connection, statement, run=run_id)]


def group_by_run(candidates: Sequence[Found]) -> dict[int, dict[int, Found]]:
    by_run: dict[int, dict[int, Found]] = defaultdict(dict)
    for found in candidates:
        by_run[found.run_id][found.slot] = found
    return by_run
