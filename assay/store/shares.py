"""Which teams may read another team's run. They call it TEAM/RUN, and no team's name has a slash."""

from collections.abc import Sequence

from sqlalchemy import Connection

from assay.store.database import execute, scalar


def shared_name(team: str, name: str) -> str:
    return f"{team}/{name}"


def run_id(connection: Connection, reader: str, shared_as: str) -> int | None:
    team, _, name = shared_as.partition("/")
    if not name or "\0" in reader + shared_as:
        return None
    statement = """SELECT id FROM runs JOIN shares ON run_id = id
                   WHERE team = :team AND name = :name AND reader = :reader"""
    found: int | None = scalar(connection, statement, team=team, name=name, reader=reader)
    return found


def readable(connection: Connection, team: str, before: int | None, limit: int) -> Sequence[int]:
    """The ids of the team's own runs and of those shared with it, newest first."""
    statement = """SELECT id FROM runs WHERE id < :before
                     AND (team = :team OR id IN (SELECT run_id FROM shares WHERE reader = :team))
                   ORDER BY id DESC LIMIT :limit"""
    return execute(connection, statement, team=team, before=before or 1 << 62, limit=limit).scalars().all()


def readers(connection: Connection, run_id: int) -> list[str]:
    return sorted(execute(connection, "SELECT reader FROM shares WHERE run_id = :run", run=run_id).scalars())
