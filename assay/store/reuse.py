"""Finds replies that one run paid for and another can take."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import Connection

from assay.store.database import sql

_BY_REQUEST = sql(
    """SELECT request, (SELECT name FROM runs WHERE id = run_id), created, run_id, slot FROM replies
       WHERE request IN :requests""",
    "requests",
)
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
    for source, by_slot in group_by_run(candidates).items():
        span = {"low": min(by_slot), "high": max(by_slot), "slots": list(by_slot)}
        held.update(by_slot[slot] for slot in connection.scalars(_TAKEN, {"run": run_id, "source": source, **span}))
    return held


def summary(connection: Connection, run_id: int) -> list[Reused]:
    statement = sql("""
        SELECT model, served, coalesce((SELECT name FROM runs WHERE id = source_run), '(no longer here)'), count(*),
               min(created)
        FROM reuses WHERE run_id = :run GROUP BY source_run, model, served ORDER BY source_run DESC, model, served""")
    return [Reused(*row) for row in connection.execute(statement, {"run": run_id})]


def group_by_run(candidates: Sequence[Found]) -> dict[int, dict[int, Found]]:
    by_run: dict[int, dict[int, Found]] = defaultdict(dict)
    for found in candidates:
        by_run[found.run_id][found.slot] = found
    return by_run
