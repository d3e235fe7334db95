"""`assay.v1.GradingService`."""

import math
from collections.abc import Callable, Iterator
from functools import partial

import structlog
from sqlalchemy import Connection

from assay.domain.names import check_name
from assay.domain.vocabulary import SwapState
from assay.store.runs import Run
from assay.v1 import gradings_pb2 as pb
from assay.v1.runs_pb2 import JudgeChoice
from assay_analytics.analysis.audit.pooling import Pool
from assay_analytics.api.base import Api
from assay_analytics.caller import Caller
from assay_analytics.control.swapping import promoting
from assay_analytics.control.swapping.auditing import audit_into
from assay_analytics.control.swapping.choosing import DELETED, Candidate, Chosen, choose
from assay_analytics.control.swapping.shadowing import Shadowing
from assay_analytics.store import run_writes

log = structlog.get_logger()

_NO_RUN = 0


class GradingApi(Api):
    def promote_grading(self, request: pb.PromoteGradingRequest, caller: Caller) -> pb.PromoteGradingResponse:
        with self.database.writing() as connection:
            run = run_writes.lock(connection, caller.team, request.run)
            row = promoting.promote_grading(connection, run, request.grading, force=request.force)
        row.run = run.name
        _log_change(run, row)
        return pb.PromoteGradingResponse(run=row)

    def shadow_judge(self, request: pb.ShadowJudgeRequest, caller: Caller) -> Iterator[pb.ShadowJudgeResponse]:
        budget = request.budget if request.HasField("budget") else math.inf
        candidate, chosen = self._candidate(request.judge), self._choose(request.runs, caller)
        job = Shadowing(self.database, candidate, chosen, budget, self.own_runs)
        if self.own_runs is not None and not request.dry_run:
            # An embedded process starts its workers if it has a run when a call returns, which a stream does at once.
            self.own_runs.add(_NO_RUN)
        parts = job.rehearse() if request.dry_run else job.work(caller.listening)
        return (pb.ShadowJudgeResponse(swap=part) for part in parts)

    def audit_judge(self, request: pb.AuditJudgeRequest, caller: Caller) -> pb.AuditJudgeResponse:
        candidate, pool = self._candidate(request.judge), Pool()
        audit = partial(audit_into, pool=pool, frames=self.frames, candidate=candidate, labels=request.labels)
        rows = self._each(request.runs, caller, audit, writing=False)
        return pb.AuditJudgeResponse(swap=pb.Swap(runs=rows, audit=pool.audit(request.judge)))

    def promote_judge(self, request: pb.PromoteJudgeRequest, caller: Caller) -> pb.PromoteJudgeResponse:
        candidate = self._candidate(request.judge)
        promote = partial(promoting.promote_judge, candidate=candidate, force=request.force, dry_run=request.dry_run)
        rows = self._each(request.runs, caller, promote, writing=not request.dry_run)
        return pb.PromoteJudgeResponse(swap=pb.Swap(runs=rows))

    def roll_back_judge(self, request: pb.RollBackJudgeRequest, caller: Caller) -> pb.RollBackJudgeResponse:
        check_name("a judge", request.judge)
        roll_back = partial(promoting.roll_back, judge=request.judge, dry_run=request.dry_run)
        rows = self._each(request.runs, caller, roll_back, writing=not request.dry_run)
        return pb.RollBackJudgeResponse(swap=pb.Swap(runs=rows))

    def _candidate(self, name: str) -> Candidate:
        check_name("a judge", name)
        return Candidate(self.catalogue().judge(JudgeChoice(name=name)))

    def _choose(self, choice: pb.RunChoice, caller: Caller) -> list[Chosen]:
        with self.database.reading() as connection:
            return choose(connection, choice, caller)

    def _each(
        self, choice: pb.RunChoice, caller: Caller, step: Callable[[Connection, Run], pb.SwappedRun], *, writing: bool
    ) -> list[pb.SwappedRun]:
        """A transaction for each run, so that no submission waits for more than one."""
        rows = []
        for chosen in self._choose(choice, caller):
            with self.database.writing() if writing else self.database.reading() as connection:
                run = chosen.lock(connection) if writing else chosen.load(connection)
                row = step(connection, run) if run else pb.SwappedRun(state=SwapState.SKIPPED, note=DELETED)
            row.run = chosen.label
            rows.append(row)
            if run and writing:
                _log_change(run, row)
        return rows


def _log_change(run: Run, row: pb.SwappedRun) -> None:
    if row.state == SwapState.DONE:
        log.info("primary changed", team=run.team, run=run.name, grading=row.grading, previous=row.against)
