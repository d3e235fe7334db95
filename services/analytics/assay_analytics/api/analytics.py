"""`assay.v1.AnalyticsService`."""

from collections.abc import Iterator, Sequence
from typing import Protocol

from sqlalchemy import Connection

from assay.store import plans, runs
from assay.store.database import Database
from assay.v1 import analytics_pb2 as pb
from assay_analytics.analysis.audit.evidence import before_overrides, load_labels
from assay_analytics.analysis.cache import Cache
from assay_analytics.analysis.frame import Frame
from assay_analytics.analysis.frame_cache import Frames, stamp_of
from assay_analytics.analysis.report.build import build_report
from assay_analytics.analysis.report.corrected import Evidence
from assay_analytics.analysis.report.responses import analytic_response, difficulty_response, report_response
from assay_analytics.analysis.report.size import report_parts
from assay_analytics.analysis.report.spend import show_spend, spent_by_model
from assay_analytics.caller import Caller

REPORT_BUDGET_BYTES = 64 << 20


class Selection(Protocol):
    @property
    def run(self) -> str: ...
    @property
    def grading(self) -> str: ...
    @property
    def models(self) -> Sequence[str]: ...


class AnalyticsApi:
    def __init__(self, database: Database, frames: Frames) -> None:
        self._database, self._frames = database, frames
        self._reports: Cache[bytes] = Cache(REPORT_BUDGET_BYTES, len)

    def get_report(self, request: pb.GetReportRequest, caller: Caller) -> pb.GetReportResponse:
        return report_response(self._report(request, caller))

    def stream_report(self, request: pb.StreamReportRequest, caller: Caller) -> Iterator[pb.StreamReportResponse]:
        return report_parts(self._report(request, caller))

    def get_accuracy(self, request: pb.GetAccuracyRequest, caller: Caller) -> pb.GetAccuracyResponse:
        return analytic_response(self._report(request, caller), pb.GetAccuracyResponse)

    def get_short_answer_scores(
        self, request: pb.GetShortAnswerScoresRequest, caller: Caller
    ) -> pb.GetShortAnswerScoresResponse:
        return analytic_response(self._report(request, caller), pb.GetShortAnswerScoresResponse)

    def get_calibration(self, request: pb.GetCalibrationRequest, caller: Caller) -> pb.GetCalibrationResponse:
        return analytic_response(self._report(request, caller), pb.GetCalibrationResponse)

    def get_decoupling(self, request: pb.GetDecouplingRequest, caller: Caller) -> pb.GetDecouplingResponse:
        return analytic_response(self._report(request, caller), pb.GetDecouplingResponse)

    def get_marks(self, request: pb.GetMarksRequest, caller: Caller) -> pb.GetMarksResponse:
        return analytic_response(self._report(request, caller), pb.GetMarksResponse)

    def get_difficulty(self, request: pb.GetDifficultyRequest, caller: Caller) -> pb.GetDifficultyResponse:
        return difficulty_response(self._report(request, caller))

    def _report(self, selection: Selection, caller: Caller) -> pb.Report:
        with self._database.reading() as connection:
            run = runs.find(connection, caller.team, selection.run)
            grading = run.grading_named(selection.grading)
            progress = plans.progress_of(connection, run)
            spent = spent_by_model(connection, run, progress.state)
            key = run.id, grading.number, frozenset(selection.models)
            stamp = stamp_of(connection, run), run.label_changes
            if (kept := self._reports.find(key, stamp)) is None:
                frame = self._frames.for_scores(connection, run, grading)
                evidence = _evidence(connection, run, grading, frame.unfinished.whole if frame.unfinished else frame)
        if kept is None:  # The connection is free for other calls meanwhile.
            endpoints = {model.name: model.endpoint for model in run.models if model.endpoint}
            seed = run.asking.sampling.seed
            kept = self._reports.get(
                key,
                stamp,
                lambda: build_report(frame, selection.models, evidence, endpoints, seed).SerializeToString(),
            )
        built = pb.Report.FromString(kept)
        built.progress.CopyFrom(progress)
        show_spend(built, spent)
        return built


def _evidence(connection: Connection, run: runs.Run, grading: runs.Grading, frame: Frame) -> Evidence | None:
    labels = load_labels(connection, run, grading, frame, only_if_random=True)
    return Evidence(labels, before_overrides(connection, run, grading, frame).outcome, frame) if labels else None
