"""Named subscriptions, and the cursors that they have acknowledged."""

from collections.abc import Mapping, Sequence
from secrets import randbits
from typing import NamedTuple

from sqlalchemy import Connection

from assay.errors import NotFoundError
from assay.store import cursors, shares, tables
from assay.store.database import execute, insert_many, inserting, scalar
from assay.store.outbox import Cursor
from assay.v1.subscriptions_pb2 import EventFilter
from assay_analytics.store import team_events
from assay_analytics.store.team_events import STREAM

_READABLE = f"(team = :team OR id IN (SELECT run_id FROM {shares.GRANTS} WHERE reader = :team))"
_NAMED = "CASE WHEN team = :team THEN name ELSE team || '/' || name END IN :names"
# CROSS JOIN keeps SQLite to this order, in which a poll reads only the outboxes that have just changed.
_HEADS = f"""
    SELECT id AS run, stored, promotion, changed, FALSE AS deleted FROM outboxes CROSS JOIN runs
    WHERE id = run_id AND changed >= :since AND {_READABLE} AND {{named}}
    UNION ALL SELECT run, sequence, 0, created, TRUE FROM deleted_runs
    WHERE reader = :team AND created >= :since AND {{named}}
    UNION ALL SELECT {STREAM}, max(sequence), 0, max(created), FALSE FROM team_events
    WHERE reader = :team AND created >= :since AND {{named}} GROUP BY reader"""
_CAN_READ = f"SELECT 1 FROM runs WHERE id = :run AND {_READABLE}"
_KEEP = f"""{inserting("cursors", "generation, run, promotion, sequence, owed, repaid", "generation, run")}
    WHERE (cursors.promotion, cursors.sequence, cursors.owed, cursors.repaid)
        < (excluded.promotion, excluded.sequence, excluded.owed, excluded.repaid)"""


class Subscription(NamedTuple):
    team: str
    name: str
    generation: int
    filter: EventFilter


class Head(NamedTuple):
    """The end of a run's sequence, or of the team's own."""

    run: int
    stored: int
    promotion: int
    changed: float
    deleted: bool


def heads(connection: Connection, team: str, names: Sequence[str], since: float = 0) -> list[Head]:
    """Of the runs that the team can read or could until they were deleted, those with an event since then."""
    statement = _HEADS.format(named=_NAMED if names else "TRUE")
    return sorted(Head(*row) for row in execute(connection, statement, team=team, since=since, names=list(names)))


def can_read(connection: Connection, team: str, run_id: int) -> bool:
    return scalar(connection, _CAN_READ, team=team, run=run_id) is not None


def cursors_at(connection: Connection, team: str, names: Sequence[str], time: float) -> dict[int, Cursor]:
    """Where a reader stands that has had every event from before `time`."""
    found = {}
    for head in heads(connection, team, names):
        if head.changed < time:
            found[head.run] = Cursor(head.promotion, head.stored)
        elif head.run == STREAM:
            found[STREAM] = Cursor(sequence=team_events.last(connection, team, time))
        elif not head.deleted and (sequence := cursors.last_before(connection, head.run, head.stored, time)):
            found[head.run] = cursors.at_sequence(sequence, head.promotion)
    return found


def of_team(connection: Connection, team: str) -> list[Subscription]:
    rows = tables.select(connection, "subscriptions", order="name", team=team)
    return [Subscription(team, row.name, row.generation, EventFilter.FromString(row.filter)) for row in rows]


def find(connection: Connection, team: str, name: str) -> Subscription:
    return _one(connection, "SELECT generation, filter FROM subscriptions WHERE {}", team, name)


def lock(connection: Connection, team: str, name: str) -> Subscription:
    statement = "UPDATE subscriptions SET generation = generation WHERE {} RETURNING generation, filter"
    return _one(connection, statement, team, name)


def _one(connection: Connection, statement: str, team: str, name: str) -> Subscription:
    keyed = statement.format("team = :team AND name = :name")
    row = None if "\0" in name else execute(connection, keyed, team=team, name=name).first()
    if row is None:
        raise NotFoundError(f'There is no subscription named "{name}". `assay subscriptions list` shows them.')
    return Subscription(team, name, row.generation, EventFilter.FromString(row.filter))


def create(connection: Connection, team: str, name: str, wanted: EventFilter) -> bool:
    """Make it unless it exists, and say whether it is new."""
    row = {"team": team, "name": name, "generation": randbits(59), "filter": wanted.SerializeToString()}
    return tables.insert(connection, "subscriptions", **row)


def move(connection: Connection, locked: Subscription, to: Mapping[int, Cursor]) -> Subscription:
    tables.delete(connection, "cursors", generation=locked.generation)
    moved = locked._replace(generation=randbits(59))
    tables.update(connection, "subscriptions", {"team": moved.team, "name": moved.name}, generation=moved.generation)
    keep(connection, moved, to)
    return moved


def delete(connection: Connection, locked: Subscription) -> None:
    tables.delete(connection, "cursors", generation=locked.generation)
    tables.delete(connection, "subscriptions", team=locked.team, name=locked.name)


def keep(connection: Connection, locked: Subscription, reached: Mapping[int, Cursor]) -> None:
    """A cursor only moves forward, whichever of several readers reports last."""
    insert_many(connection, _KEEP, [(locked.generation, run, *cursor) for run, cursor in reached.items()])


def keep_team_events(connection: Connection, locked: Subscription, reached: Cursor) -> None:
    """The reader has dropped the runs that these revoke, so one that is shared again starts over."""
    known = tables.select(connection, "cursors", "sequence", generation=locked.generation, run=STREAM).scalar()
    for run_id in team_events.revoked_runs(connection, locked.team, known or 0, reached.sequence):
        tables.delete(connection, "cursors", generation=locked.generation, run=run_id)
    keep(connection, locked, {STREAM: reached})


def acknowledged(connection: Connection, subscription: Subscription) -> dict[int, Cursor]:
    rows = tables.select(connection, "cursors", generation=subscription.generation)
    return {row.run: Cursor(row.promotion, row.sequence, row.owed, row.repaid) for row in rows}
