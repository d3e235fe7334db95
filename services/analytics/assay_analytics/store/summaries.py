"""Stored summaries of the runs that belong to a suite. One counts only while its stamp is its run's."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import Connection

from assay.domain.ids import MODEL_SHIFT
from assay.store.database import execute, insert_many, inserting
from assay.store.runs import EPOCH

# Items, points, models and given replies change only with a submission. Overrides are verdicts.
_STAMP = f"""{EPOCH}, runs.submitted, runs.primary_grading,
    (SELECT times FROM reply_changes c WHERE c.run_id = runs.id),
    (SELECT max(sequence) FROM verdicts v WHERE v.run_id = runs.id),
    (SELECT number || stop FROM rounds r WHERE r.run_id = runs.id ORDER BY number DESC LIMIT 1)"""
_PUT = inserting("summaries", "run_id, stamp, head, scores", "run_id")


class Stored(NamedTuple):
    run_id: int
    stamp: str
    head: bytes
    """Empty where the run has no summary, or has changed since."""
    scores: bytes


def of_suites(connection: Connection, team: str, suites: Sequence[str], version: str) -> list[Stored]:
    return _select(connection, version, "team = :team AND suite IN :suites", team=team, suites=list(suites))


def of_run(connection: Connection, run_id: int, version: str) -> list[Stored]:
    return _select(connection, version, "id = :run AND suite <> ''", run=run_id)


def stamps(connection: Connection, team: str, suites: Sequence[str]) -> list[tuple[object, ...]]:
    """Of each run in the suites, without reading a summary."""
    statement = f"SELECT id, {_STAMP} FROM runs WHERE team = :team AND suite IN :suites ORDER BY id"
    return list(map(tuple, execute(connection, statement, team=team, suites=list(suites))))


def _select(connection: Connection, version: str, which: str, **values: object) -> list[Stored]:
    statement = f"""SELECT id, stamp, head, scores, {_STAMP} FROM runs LEFT JOIN summaries ON summaries.run_id = id
                    WHERE {which} ORDER BY id"""
    rows = []
    for run_id, stamp, head, scores, *state in execute(connection, statement, **values).all():
        now = f"{version} {state}"
        rows.append(Stored(run_id, now, head, scores) if stamp == now else Stored(run_id, now, b"", b""))
    return rows


def put(connection: Connection, rows: Sequence[Stored]) -> None:
    insert_many(connection, _PUT, [tuple(row) for row in rows])
    gone = "DELETE FROM summaries WHERE run_id IN :runs AND NOT EXISTS (SELECT 1 FROM runs WHERE id = run_id)"
    execute(connection, gone, runs=[row.run_id for row in rows])


def suites_of(connection: Connection, team: str) -> list[str]:
    statement = "SELECT DISTINCT suite FROM runs WHERE team = :team AND suite <> ''"
    return sorted(execute(connection, statement, team=team).scalars())


def sharing_key(connection: Connection, run_id: int, item: int) -> list[str]:
    """The other runs of the suite that have the item, with the same key."""
    statement = """
        SELECT DISTINCT other.name FROM runs own
        JOIN runs other ON other.team = own.team AND other.suite = own.suite AND other.id <> own.id
        JOIN items mine ON mine.run_id = own.id AND mine.number = :item
        JOIN items theirs ON theirs.run_id = other.id AND theirs.item_id = mine.item_id
        WHERE own.id = :run AND own.suite <> ''
          AND theirs.content_digest = mine.content_digest AND theirs.key_digest = mine.key_digest"""
    return sorted(execute(connection, statement, run=run_id, item=item).scalars())


def first_verdicts(connection: Connection, run_id: int) -> dict[int, float]:
    """When each model had its first. Resuming, judging again and restoring all leave that as it is."""
    statement = f"SELECT slot >> {MODEL_SHIFT}, min(created) FROM verdicts WHERE run_id = :run GROUP BY 1"
    return dict(execute(connection, statement, run=run_id).all())


def contents(connection: Connection, run_id: int) -> set[int]:
    return set(execute(connection, "SELECT content_digest FROM items WHERE run_id = :run", run=run_id).scalars())
