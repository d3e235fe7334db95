"""Streams stored events as they appear."""

import time
from collections.abc import Iterator

from assay.store import events, runs, shares
from assay.store.database import Database
from assay.v1.runs_pb2 import WatchEventsRequest, WatchEventsResponse, WatchPlace
from assay_analytics.caller import Caller
from assay_analytics.store import subscriptions
from assay_analytics.store.team_events import STREAM

POLL_SECONDS = 0.1


def watch(database: Database, request: WatchEventsRequest, caller: Caller) -> Iterator[WatchEventsResponse]:
    """The runs that the team can read. Watching one shared run ends with an error when its share does."""
    with database.reading() as connection:
        shared = shares.run_id(connection, caller.team, request.run) is not None

    def stored() -> dict[int, int]:
        with database.reading() as connection:
            if shared:
                runs.find(connection, caller.team, request.run)
            names = [request.run] if request.run else []
            heads = [] if "\0" in request.run else subscriptions.heads(connection, caller.team, names)
        return {head.run: head.stored for head in heads if head.run != STREAM and not head.deleted}

    sent = dict(request.after.sent) if request.HasField("after") or request.from_start else stored()
    yield WatchEventsResponse(place=WatchPlace(sent=sent))
    while caller.listening():
        behind = [run_id for run_id, last in stored().items() if last > sent.get(run_id, 0)]
        for run_id in behind:
            with database.reading() as connection:
                if not subscriptions.can_read(connection, caller.team, run_id):
                    continue
                page = events.after(connection, run_id, sent.get(run_id, 0))
            sent[run_id] = page.until
            if page.events:
                yield WatchEventsResponse(events=page.events, place=WatchPlace(sent={run_id: page.until}))
        if not behind:
            time.sleep(POLL_SECONDS)
