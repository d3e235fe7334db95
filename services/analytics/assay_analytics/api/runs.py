"""`assay.v1.RunService`."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from itertools import chain

import structlog
from sqlalchemy import Connection

from assay.domain.ids import digest
from assay.domain.vocabulary import ACTIVE_STATES, RunState
from assay.errors import ConflictError, DatabaseFailedError, NotFoundError
from assay.messages import msg
from assay.messages.wire import add_problems
from assay.store import items, pictures, plans, runs, shares
from assay.store.failures import DISK_FULL, DatabaseBusyError, DatabaseFullError
from assay.v1 import runs_pb2 as pb
from assay.v1.domain_pb2 import Progress, Verdict
from assay_analytics.access.limits import Places, within_rows
from assay_analytics.analysis.audit.default_sides import default_sides
from assay_analytics.analysis.changes import stamp_of
from assay_analytics.api.base import Api
from assay_analytics.api.overrides import signed, stays_pending
from assay_analytics.api.paging import page_rows, read_token
from assay_analytics.api.watching import POLL_SECONDS, watch
from assay_analytics.caller import Caller
from assay_analytics.control.estimates.judging import estimate_judging, judges_at_work
from assay_analytics.control.estimates.submission import Rehearsal, estimate_submission
from assay_analytics.control.overriding import store_override
from assay_analytics.control.submission.likeness import Pattern, completed
from assay_analytics.control.submission.name_resolution import Catalogue
from assay_analytics.control.submission.storing import store_rejudging, store_submission
from assay_analytics.control.submission.upload import Upload, received
from assay_analytics.control.summarising import summarise_ahead
from assay_analytics.store import picture_writes, promotions, revisions, run_writes

log = structlog.get_logger()

RUNS_PER_PAGE = 200
PICTURE_PAGE_BYTES = 3 << 20
"""A multiple of 3, since the web page joins the Base64 of pages."""


class RunApi(Api):
    def __post_init__(self) -> None:
        self._places = Places(self.database)
        self._no_room, self._next_try = False, 0.0

    def submit_run(self, requests: Iterator[pb.SubmitRunRequest], caller: Caller) -> pb.SubmitRunResponse:
        first, catalogue = next(requests, pb.SubmitRunRequest()), self.catalogue()
        with completed(self.database, caller.team, first.settings, chain([first], requests)) as (pattern, parts):
            return self._submit(first.settings, parts, pattern, caller, catalogue)

    def _submit(
        self,
        settings: pb.RunSettings,
        requests: Iterator[pb.SubmitRunRequest],
        pattern: Pattern | None,
        caller: Caller,
        catalogue: Catalogue,
    ) -> pb.SubmitRunResponse:
        if caller.limits:
            requests = within_rows(requests, settings, len(catalogue.models(settings)), caller.limits)
        place = nullcontext() if settings.dry_run else self._places.taken(caller, settings.name)
        with place, received(requests, catalogue, pattern) as upload:
            if upload.settings.dry_run:
                return self._rehearse_submission(upload, caller, catalogue)
            with self.database.writing() as connection:
                run, notices, nothing_asked = store_submission(connection, caller.team, upload, catalogue)
        response = pb.SubmitRunResponse(run=self._submitted(run), notices=notices)
        response.run.nothing_asked = nothing_asked
        picture_writes.sweep(self.database)
        return response

    def rejudge(self, request: pb.RejudgeRequest, caller: Caller) -> pb.RejudgeResponse:
        if request.dry_run:
            return self._rehearse_rejudging(request, caller)
        with self._places.taken(caller, request.run), self.database.writing() as connection:
            run, notices = store_rejudging(connection, caller.team, request, self.catalogue())
        return pb.RejudgeResponse(run=self._submitted(run), notices=notices)

    def get_run(self, request: pb.GetRunRequest, caller: Caller) -> pb.GetRunResponse:
        with self.reading(caller, request.run) as (connection, run):
            described = self._describe_to(caller, connection, run)
            try:
                self._explain_silence(connection, run, described.progress)
            except DatabaseFailedError as error:
                add_problems(described.progress, error.for_clients)
            version = digest(run.id, stamp_of(connection, run), run.label_changes, run.own_grading.name)
            tested, reference = default_sides(run, promotions.previous_primary(connection, run))
        return pb.GetRunResponse(run=described, version=version, tested_grading=tested, reference_grading=reference)

    def list_runs(self, request: pb.ListRunsRequest, caller: Caller) -> pb.ListRunsResponse:
        size = page_rows(request.page_size, RUNS_PER_PAGE)
        with self.database.reading() as connection:
            ids = shares.readable(connection, caller.team, read_token(request.page_token), size)
            page = [runs.load(connection, run_id) for run_id in ids]
            described = [
                self._describe_to(caller, connection, replace(run, shared=run.team != caller.team)) for run in page
            ]
        return pb.ListRunsResponse(runs=described, next_page_token=str(page[-1].id) if len(page) == size else "")

    def cancel_run(self, request: pb.CancelRunRequest, caller: Caller) -> pb.CancelRunResponse:
        with self.database.writing() as connection:
            run = run_writes.lock(connection, caller.team, request.run)
            state = self._progress(connection, run).state
            if state in (RunState.COMPLETE, RunState.INCOMPLETE):
                raise ConflictError(
                    msg(
                        'The run "{run}" has already ended ({state}), so there is nothing to cancel.',
                        run=run.name,
                        state=state,
                    )
                )
            run_writes.cancel(connection, run, force=request.force)
            return pb.CancelRunResponse(run=self._describe(connection, runs.load(connection, run.id)))

    def list_items(self, request: pb.ListItemsRequest, caller: Caller) -> pb.ListItemsResponse:
        start = read_token(request.page_token) or 0
        with self.reading(caller, request.run) as (connection, run):
            page = items.page(connection, run.id, start)
        end = start + len(page)
        return pb.ListItemsResponse(items=page, next_page_token=str(end) if end < run.item_count else "")

    def get_picture(self, request: pb.GetPictureRequest, caller: Caller) -> pb.GetPictureResponse:
        with self.reading(caller, request.run) as (connection, run):
            data = pictures.load(connection, run.id, request.digest) if request.digest.isalnum() else None
        if data is None:
            raise NotFoundError(msg('The run "{run}" has no such picture.', run=request.run))
        end = request.offset + PICTURE_PAGE_BYTES
        return pb.GetPictureResponse(data=data[request.offset : end], next_offset=end if end < len(data) else 0)

    def override_verdict(self, request: pb.OverrideVerdictRequest, caller: Caller) -> pb.OverrideVerdictResponse:
        request.author = signed(request.author, caller)
        with self.database.writing() as connection:
            response, accepted = store_override(connection, caller.team, request)
        response.pending = stays_pending(self.database, accepted, caller)
        return response

    def list_revisions(self, request: pb.ListRevisionsRequest, caller: Caller) -> pb.ListRevisionsResponse:
        name, response = request.answer, pb.ListRevisionsResponse()
        with self.reading(caller, name.run) as (connection, run):
            slot = revisions.find_slot(connection, run, name.model, name.item_id, name.repeat)
            for number, created, body in revisions.history(
                connection, run.id, run.grading_named(name.grading).number, slot
            ):
                revision = response.revisions.add(revision=number, verdict=Verdict.FromString(body))
                revision.time.FromMicroseconds(int(created * 1e6))
        return response

    def follow_run(self, request: pb.FollowRunRequest, caller: Caller) -> Iterator[pb.FollowRunResponse]:
        last, began = None, time.monotonic()
        while caller.listening():
            with self.reading(caller, request.run) as (connection, run):
                progress = self._progress(connection, run)
                self._explain_silence(connection, run, progress)
            if run.asking.suite and progress.state not in ACTIVE_STATES:
                summarise_ahead(self.database, self.frames, run.id)
            if progress != last:
                yield pb.FollowRunResponse(progress=progress)
            if progress.state not in ACTIVE_STATES:
                return
            last = progress
            # A short run would otherwise spend much of its time in the last pause.
            time.sleep(min(POLL_SECONDS, 0.01 + (time.monotonic() - began) / 40))

    def watch_events(self, request: pb.WatchEventsRequest, caller: Caller) -> Iterator[pb.WatchEventsResponse]:
        return watch(self.database, request, caller)

    def _rehearse_submission(self, upload: Upload, caller: Caller, catalogue: Catalogue) -> pb.SubmitRunResponse:
        with self._undone() as connection:
            run, notices, nothing_asked = store_submission(connection, caller.team, upload, catalogue)
            rehearsal = Rehearsal.of(connection, run)
        with self.database.reading() as connection:
            described = _as_it_would_be(connection, run, estimate_submission(connection, rehearsal))
        described.nothing_asked = nothing_asked
        return pb.SubmitRunResponse(run=described, notices=notices)

    def _rehearse_rejudging(self, request: pb.RejudgeRequest, caller: Caller) -> pb.RejudgeResponse:
        with self._undone() as connection:
            run, notices = store_rejudging(connection, caller.team, request, self.catalogue())
        with self.database.reading() as connection:
            estimate = estimate_judging(connection, run, *judges_at_work(run))
            return pb.RejudgeResponse(run=_as_it_would_be(connection, run, estimate), notices=notices)

    @contextmanager
    def _undone(self) -> Iterator[Connection]:
        """A dry run is the real submission rolled back, so that it meets the same refusals."""
        with self.database.writing() as connection:
            yield connection
            connection.rollback()

    def _submitted(self, run: runs.Run) -> pb.Run:
        if self.own_runs is not None:
            self.own_runs.add(run.id)
        log.info("run submitted", run=run.name, team=run.team, items=run.item_count, models=len(run.models))
        with self.database.reading() as connection:
            return self._describe(connection, run)

    def _progress(self, connection: Connection, run: runs.Run) -> Progress:
        progress = plans.progress_of(connection, run)
        if progress.state == RunState.INTERRUPTED and run.id in (self.own_runs or ()):
            progress.state = RunState.QUEUED
        return progress

    def _explain_silence(self, connection: Connection, run: runs.Run, progress: Progress) -> None:
        """A planner that cannot write cannot say so either. Raises `DatabaseFailedError` if it never will."""
        if progress.state not in ACTIVE_STATES or DISK_FULL in progress.notices:
            return
        if self.database.full or (plans.is_silent(connection, run) and self._finds_no_room()):
            progress.notices.append(DISK_FULL)

    def _finds_no_room(self) -> bool:
        if time.monotonic() > self._next_try:
            try:
                self.database.try_writing()
                self._no_room = False
            except DatabaseBusyError as error:
                # Somebody else's lock says nothing either way.
                self._no_room |= isinstance(error, DatabaseFullError)
            self._next_try = time.monotonic() + 1
        return self._no_room

    def _describe(self, connection: Connection, run: runs.Run) -> pb.Run:
        return _outline(run, progress=self._progress(connection, run))

    def _describe_to(self, caller: Caller, connection: Connection, run: runs.Run) -> pb.Run:
        described = self._describe(connection, run)
        described.read_only = "shared" if run.team != caller.team else "" if caller.may_write else "role"
        return described


def _as_it_would_be(connection: Connection, run: runs.Run, estimate: pb.Estimate) -> pb.Run:
    if run.asking.HasField("budget"):
        estimate.budget = run.asking.budget
    if runs.exists(connection, run.id):
        progress = plans.progress_of(connection, runs.load(connection, run.id))
        if progress.HasField("spent"):
            estimate.spent = progress.spent
    return _outline(run, estimate=estimate)


def _outline(run: runs.Run, progress: Progress | None = None, estimate: pb.Estimate | None = None) -> pb.Run:
    name = shares.shared_name(run.team, run.name) if run.shared else run.name
    described = pb.Run(name=name, team=run.team, items=run.item_count, progress=progress, estimate=estimate)
    described.created.FromMicroseconds(int(run.created * 1e6))
    described.suite = run.asking.suite
    described.meta.update(run.asking.meta)
    if run.asking.HasField("benchmark"):
        described.benchmark.CopyFrom(run.asking.benchmark)
    if run.asking.HasField("shared_budget"):
        described.shared_budget = run.asking.shared_budget
    described.asks_models = bool(run.endpoints)
    described.latest_grading = run.gradings[run.grading].name
    described.models.extend(model.name for model in run.models)
    described.simulated_models.extend(model.name for model in run.models if model.simulated)
    for grading in run.gradings:
        judge, primary = grading.judge, grading.number == run.primary_grading
        described.gradings.add(name=grading.name, judge=judge.name, policy=judge.policy, primary=primary)
    return described
