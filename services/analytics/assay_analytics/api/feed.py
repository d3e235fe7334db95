"""One stream's walk through the events of a team's runs."""

import math
import time
from collections.abc import Iterator, Mapping

from sqlalchemy import Connection

from assay.errors import InputError
from assay.store import cursors, deleted_runs
from assay.store.cursors import Step
from assay.store.database import Database
from assay.store.events import Wanted
from assay.store.outbox import Cursor
from assay.v1.subscriptions_pb2 import SubscribeResponse
from assay_analytics.store import subscriptions, team_events
from assay_analytics.store.subscriptions import Subscription
from assay_analytics.store.team_events import STREAM

RECENT_SECONDS = 5.0
"""A poll looks only at runs with an event this recent, and this often at all of them.

The second finds what the first cannot: a new share, a slow commit, an event from a machine whose clock is behind.
"""


class Feed:
    """It runs ahead of the acknowledgements, which only say where the next stream begins."""

    def __init__(self, database: Database, subscription: Subscription, start: Mapping[int, Cursor]) -> None:
        self._database, self._subscription, self._cursors = database, subscription, dict(start)
        chosen = subscription.filter
        self._wanted = Wanted(not chosen.all_gradings, chosen.models, chosen.themes, chosen.types)
        self._looked_at_all = -math.inf
        self.behind: dict[int, None] = {}

    def look(self) -> None:
        """Find the runs that have news."""
        since = time.time() - RECENT_SECONDS
        if time.monotonic() - self._looked_at_all >= RECENT_SECONDS:
            since, self._looked_at_all = 0, time.monotonic()
        with self._database.reading() as connection:
            self._keep_up(connection)
            heads = subscriptions.heads(connection, self._subscription.team, self._subscription.filter.runs, since)
        # A deletion comes before the end of the share under which it happened.
        heads.sort(key=lambda head: not head.deleted)
        self.behind |= {head.run: None for head in heads if self._cursors.get(head.run, Cursor()).lag(head.stored)}

    def batches(self) -> Iterator[SubscribeResponse]:
        """One of each run that is behind, so that a large run holds up no other."""
        for waiting in list(self.behind):
            with self._database.reading() as connection:
                if not self._keep_up(connection):
                    return
                run_id = STREAM if self._revocation_waits(connection, waiting) else waiting
                step = self._step(connection, run_id)
            if step is None or not step.more:
                self.behind.pop(run_id, None)
            if step is not None and step.cursor != self._cursors.get(run_id):
                self._cursors[run_id] = step.cursor
                receipt = ".".join(map(str, (self._subscription.generation, run_id, *step.cursor)))
                yield SubscribeResponse(events=step.events, receipt=receipt if self._subscription.name else "")

    def _revocation_waits(self, connection: Connection, run_id: int) -> bool:
        """Sent after the events of a run that is shared again, it would take those back too."""
        sent = self._cursors.get(STREAM, Cursor()).sequence
        return run_id in team_events.revoked_runs(connection, self._subscription.team, sent, 1 << 62)

    def _team_step(self, connection: Connection, cursor: Cursor) -> Step:
        team, chosen = self._subscription.team, self._subscription.filter
        found, until = team_events.after(connection, team, cursor.sequence)
        found = [event for event in found if team_events.passes(event, chosen.runs, chosen.models)]
        for event in found:
            if run_id := event.share_revoked.run_id:
                self._cursors.pop(run_id, None)
                self.behind[run_id] = None
        self.behind[STREAM] = None
        return Step(found, Cursor(sequence=until), more=until < team_events.last(connection, team))

    def _step(self, connection: Connection, run_id: int) -> Step | None:
        team, cursor = self._subscription.team, self._cursors.get(run_id, Cursor())
        if run_id == STREAM:
            return self._team_step(connection, cursor)
        if subscriptions.can_read(connection, team, run_id):
            return cursors.step(connection, run_id, cursor, self._wanted, repay=self._wanted.primary_only)
        if (deletion := deleted_runs.find(connection, run_id, team)) is None:
            return None
        last = deletion.run_deleted.sequence
        return Step([deletion], Cursor(last, last), more=False)

    def _keep_up(self, connection: Connection) -> bool:
        """Start over if another reader has moved the subscription, and then return False."""
        own = self._subscription
        stored = subscriptions.find(connection, own.team, own.name) if own.name else own
        if stored.generation == own.generation:
            return True
        if stored.filter != own.filter:
            raise InputError(f'The subscription "{own.name}" was deleted and made again with another filter.')
        self._subscription, self._cursors = stored, subscriptions.acknowledged(connection, stored)
        heads = subscriptions.heads(connection, own.team, own.filter.runs)
        self.behind = {head.run: None for head in heads if self._cursors.get(head.run, Cursor()).lag(head.stored)}
        return False


def read_receipt(receipt: str) -> tuple[int, int, Cursor]:
    """The generation, the run and the cursor."""
    parts = receipt.split(".", 6)
    if len(parts) == 6 and all(part.isascii() and part.isdigit() and len(part) < 19 for part in parts):
        generation, run_id, *numbers = map(int, parts)
        if (cursor := Cursor(*numbers)).repaid <= cursor.owed <= cursor.sequence:
            return generation, run_id, cursor
    raise InputError("The receipt is not one that this server gave out. Send the batch's `receipt` unchanged.")
