"""`assay.v1.RunService` where there are teams: limits, shared runs and authors."""

from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import replace
from itertools import chain
from pathlib import Path

from assay.store import runs, shares
from assay.store.database import Database
from assay.v1 import runs_pb2 as pb
from assay_analytics.access.limits import Places, within_rows
from assay_analytics.api.caller import Caller
from assay_analytics.api.overrides import signed
from assay_analytics.api.runs import RunApi


class TeamRunApi(RunApi):
    def __init__(self, database: Database, config: Path | None, own_runs: set[int] | None = None) -> None:
        super().__init__(database, config, own_runs)
        self._places = Places(database)

    def submit_run(self, requests: Iterator[pb.SubmitRunRequest], caller: Caller) -> pb.SubmitRunResponse:
        first = next(requests, pb.SubmitRunRequest())
        settings = first.settings
        parts: Iterator[pb.SubmitRunRequest] = chain([first], requests)
        if caller.limits:
            parts = within_rows(parts, settings, len(self._catalogue().models(settings)), caller.limits)
        with nullcontext() if settings.dry_run else self._places.taken(caller, settings.name):
            return super().submit_run(parts, caller)

    def rejudge(self, request: pb.RejudgeRequest, caller: Caller) -> pb.RejudgeResponse:
        with nullcontext() if request.dry_run else self._places.taken(caller, request.run):
            return super().rejudge(request, caller)

    def override_verdict(self, request: pb.OverrideVerdictRequest, caller: Caller) -> pb.OverrideVerdictResponse:
        request.author = signed(request.author, caller)
        return super().override_verdict(request, caller)

    def watch_events(self, request: pb.WatchEventsRequest, caller: Caller) -> Iterator[pb.WatchEventsResponse]:
        with self._database.reading() as connection:
            run_id = shares.run_id(connection, caller.team, request.run)
            run = None if run_id is None else runs.load(connection, run_id)
        if run is None:
            return super().watch_events(request, caller)

        def still_shared() -> bool:
            with self._database.reading() as connection:
                return runs.find(connection, caller.team, request.run).id == run_id and caller.listening()

        as_owner = pb.WatchEventsRequest()
        as_owner.CopyFrom(request)
        as_owner.run = run.name
        return super().watch_events(as_owner, replace(caller, team=run.team, listening=still_shared))
