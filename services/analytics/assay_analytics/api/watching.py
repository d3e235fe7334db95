"""Streams stored events as they appear."""

import time
from collections.abc import Iterator
from dataclasses import replace

from assay.store import events, outbox, runs, shares
from assay.store.database import Database
from assay.v1.runs_pb2 import WatchEventsRequest, WatchEventsResponse, WatchPlace
from assay_analytics.caller import Caller

POLL_SECONDS = 0.1


def watch(database: Database, request: WatchEventsRequest, caller: Caller) -> Iterator[WatchEventsResponse]:
    """A run of another team is watched as its owner would, for as long as it is shared."""
    with database.reading() as connection:
        run_id = shares.run_id(connection, caller.team, request.run)
        shared = None if run_id is None else runs.load(connection, run_id)
    if shared is None:
        return _events(database, caller, request.run, request)

    def still_shared() -> bool:
        with database.reading() as connection:
            return runs.find(connection, caller.team, request.run).id == run_id and caller.listening()

    return _events(database, replace(caller, team=shared.team, listening=still_shared), shared.name, request)


def _events(database: Database, caller: Caller, run: str, request: WatchEventsRequest) -> Iterator[WatchEventsResponse]:
    def stored() -> dict[int, int]:
        with database.reading() as connection:
            return outbox.stored_by_run(connection, caller.team, run)

    sent = dict(request.after.sent) if request.HasField("after") or request.from_start else stored()
    yield WatchEventsResponse(place=WatchPlace(sent=sent))
    while caller.listening():
        behind = [run_id for run_id, last in stored().items() if last > sent.get(run_id, 0)]
        for run_id in behind:
            with database.reading() as connection:
                page = events.after(connection, run_id, sent.get(run_id, 0))
            sent[run_id] = page.until
            if page.events:
                yield WatchEventsResponse(events=page.events, place=WatchPlace(sent={run_id: page.until}))
        if not behind:
            time.sleep(POLL_SECONDS)
