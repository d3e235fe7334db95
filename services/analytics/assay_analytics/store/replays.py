"""Asks the relay to send events again."""

from sqlalchemy import Connection

from assay.store import cursors
from assay.store.database import execute

_CHOSEN = "(team = :team OR :all_teams) AND (name = :name OR :all_runs)"
# A request that the relay has not yet taken up is widened, and not replaced.
_REQUEST = """
    INSERT INTO replays AS old (run_id, number, sequence, stored) VALUES (:run, :taken + 1, :sequence, :stored)
    ON CONFLICT (run_id) DO UPDATE SET number = old.number + 1, stored = :stored,
      sequence = CASE WHEN old.number > :taken AND old.sequence < :sequence THEN old.sequence ELSE :sequence END"""


def republish(connection: Connection, team: str | None, name: str, since: float) -> int:
    """Rewind a run, a team's runs or with no team everybody's. Return how many events that covers at most."""
    chosen = {"team": team or "", "all_teams": team is None, "name": name, "all_runs": not name, "since": since}
    statement = f"""SELECT run_id, stored, replays FROM outboxes JOIN runs ON id = run_id
                    WHERE changed >= :since AND {_CHOSEN} ORDER BY run_id"""
    covered = 0
    for run_id, stored, taken in execute(connection, statement, **chosen).all():
        sequence = cursors.last_before(connection, run_id, stored, since)
        execute(connection, _REQUEST, run=run_id, sequence=sequence, stored=stored, taken=taken)
        covered += stored - sequence
    for table in ("deleted_runs", "team_events"):
        statement = f"UPDATE {table} SET replays = replays + 1 WHERE reader = team AND created >= :since AND {_CHOSEN}"
        covered += execute(connection, statement, **chosen).rowcount
    return covered
