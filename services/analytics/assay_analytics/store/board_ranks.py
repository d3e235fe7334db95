"""The ranks that each reader of a board was last told of, and what they rest on."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import orjson
from sqlalchemy import Connection

from assay.store import tables
from assay.store.database import execute
from assay.store.plans import UNFINISHED
from assay.store.runs import SUBMISSION

Standings = Mapping[str, Sequence[Any]]
"""Each ranked model's rank and score."""
Basis = dict[str, object]
"""Changes when ranks may have."""


class Audience(NamedTuple):
    team: str
    board: str
    reader: str


class Told(NamedTuple):
    basis: Basis
    standings: Standings


def load(connection: Connection, audience: Audience) -> Told | None:
    row = tables.select(connection, "board_ranks", "basis, body", **audience._asdict()).first()
    return None if row is None else Told(orjson.loads(row.basis), orjson.loads(row.body))


def put(connection: Connection, audience: Audience, told: Told) -> None:
    basis, body = orjson.dumps(told.basis).decode(), orjson.dumps(told.standings)
    tables.upsert(connection, "board_ranks", audience._asdict(), basis=basis, body=body)


def teams_with(connection: Connection, board: str, suites: Sequence[str]) -> Sequence[str]:
    """Those with a run on the board, or that have had one."""
    statement = "SELECT team FROM runs WHERE suite IN :suites UNION SELECT team FROM board_ranks WHERE board = :board"
    return execute(connection, statement, board=board, suites=list(suites)).scalars().all()


def basis_of(connection: Connection, team: str, suites: Sequence[str], last: Basis) -> Basis:
    """A run under way stays as it was in `last`, or each re-judging would take its models off the board and back."""
    statement = f"""SELECT id, {UNFINISHED}, overrides, suite, {SUBMISSION}, promotion
                    FROM runs JOIN outboxes ON outboxes.run_id = id WHERE team = :team AND suite IN :suites"""
    basis: Basis = {}
    for run_id, unfinished, overrides, *ended in execute(connection, statement, team=team, suites=list(suites)):
        if mark := last.get(str(run_id)) if unfinished else ended:
            basis[str(run_id)] = mark
        if overrides:
            basis[f"{run_id} overrides"] = overrides
    return basis
