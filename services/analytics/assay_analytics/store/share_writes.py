"""Changes who may read runs, suites and boards, and tells those who no longer may."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from sqlalchemy import Connection

from assay.store import shares, tables
from assay.store.database import execute
from assay.v1.events_pb2 import ShareRevoked
from assay_analytics.store import team_events


@contextmanager
def announcing_losses(connection: Connection, team: str) -> Iterator[None]:
    """Each reader gets an event for each of the team's runs that it could read before the block, and cannot after."""

    def granted() -> set[tuple[str, int, str]]:
        statement = f"SELECT reader, id, name FROM runs JOIN {shares.GRANTS} ON run_id = id WHERE team = :team"
        return {(row.reader, row.id, row.name) for row in execute(connection, statement, team=team)}

    team_events.lock(connection)
    before = granted()
    yield
    for reader, run_id, name in sorted(before - granted()):
        team_events.append(connection, reader, ShareRevoked(team=team, run=name, run_id=run_id))


def share_run(connection: Connection, run_id: int, reader: str) -> None:
    tables.insert(connection, "shares", run_id=run_id, reader=reader)


def unshare_run(connection: Connection, run_id: int, reader: str) -> bool:
    return tables.delete(connection, "shares", run_id=run_id, reader=reader) == 1


def share_suites(
    connection: Connection, team: str, name: str, reader: str, suites: Sequence[str], layout: bytes
) -> None:
    """They replace those that the share had."""
    tables.delete(connection, "suite_shares", team=team, name=name, reader=reader)
    for suite in suites:
        tables.insert(connection, "suite_shares", team=team, name=name, reader=reader, suite=suite, layout=layout)


def unshare_suites(connection: Connection, team: str, name: str, reader: str) -> bool:
    if not tables.delete(connection, "suite_shares", team=team, name=name, reader=reader):
        return False
    if name.startswith(shares.BOARD):
        tables.delete(connection, "board_ranks", team=team, board=name.removeprefix(shares.BOARD), reader=reader)
    team_events.append(connection, reader, ShareRevoked(team=team, share=name))
    return True
