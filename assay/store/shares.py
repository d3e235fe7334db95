"""Which teams may read another team's run. They call it TEAM/RUN, and no team's name has a slash."""

from collections.abc import Sequence

from sqlalchemy import Connection

from assay.store.database import AnyRow, execute, scalar

SUITE, BOARD = "suite:", "board:"
GRANTS = """(SELECT run_id, reader FROM shares
             UNION ALL SELECT id, reader FROM suite_shares JOIN runs USING (team, suite)) grants"""
"""SQL for a table of who may read which run, with a row for each share that says so."""


def shared_name(team: str, name: str) -> str:
    return f"{team}/{name}"


def run_id(connection: Connection, reader: str, shared_as: str) -> int | None:
    team, _, name = shared_as.partition("/")
    if not name or "\0" in reader + shared_as:
        return None
    statement = f"""SELECT id FROM runs JOIN {GRANTS} ON run_id = id
                   WHERE team = :team AND name = :name AND reader = :reader"""
    found: int | None = scalar(connection, statement, team=team, name=name, reader=reader)
    return found


def readable(connection: Connection, team: str, before: int | None, limit: int) -> Sequence[int]:
    """The ids of the team's own runs and of those shared with it, newest first."""
    statement = f"""SELECT id FROM runs WHERE id < :before
                     AND (team = :team OR id IN (SELECT run_id FROM {GRANTS} WHERE reader = :team))
                   ORDER BY id DESC LIMIT :limit"""
    return execute(connection, statement, team=team, before=before or 1 << 62, limit=limit).scalars().all()


def readers(connection: Connection, run_id: int) -> list[str]:
    statement = f"SELECT DISTINCT reader FROM {GRANTS} WHERE run_id = :run"
    return sorted(execute(connection, statement, run=run_id).scalars())


def is_reserved(connection: Connection, reader: str, name: str) -> bool:
    """Whether the name could be that of the next run of a suite that is shared with the reader."""
    team, slash, _ = name.partition("/")
    statement = "SELECT 1 FROM suite_shares WHERE team = :team AND reader = :reader"
    return bool(slash and scalar(connection, statement, team=team, reader=reader))


def named_like(connection: Connection, reader: str, team: str) -> str | None:
    """The start, TEAM/, of the name of any run of the reader's own that would pass for one of that team's."""
    start = shared_name(team, "")
    statement = f"SELECT 1 FROM runs WHERE team = :reader AND substr(name, 1, {len(start)}) = :start"
    return f"{start}…" if scalar(connection, statement, reader=reader, start=start) else None


def given(connection: Connection, team: str) -> Sequence[AnyRow]:
    """The name, reader and suite of each of the team's shares, in order. A single run's has no suite."""
    statement = """SELECT name, reader, '' AS suite FROM shares JOIN runs ON id = run_id WHERE team = :team
                   UNION ALL SELECT name, reader, suite FROM suite_shares WHERE team = :team ORDER BY 1, 2, 3"""
    return execute(connection, statement, team=team).all()


def received(connection: Connection, reader: str) -> Sequence[AnyRow]:
    """The team, suite and layout of each suite of each share that the reader has."""
    statement = "SELECT team, suite, layout FROM suite_shares WHERE reader = :reader ORDER BY team, name, suite"
    return execute(connection, statement, reader=reader).all()


def boards(connection: Connection) -> Sequence[AnyRow]:
    """The team, name, reader and layout of every share of a board."""
    statement = "SELECT DISTINCT team, name, reader, layout FROM suite_shares WHERE length(layout) > 0"
    return execute(connection, statement).all()
