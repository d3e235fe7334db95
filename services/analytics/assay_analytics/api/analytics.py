"""`assay.v1.AnalyticsService`."""

from collections.abc import Iterator, Sequence
from functools import partialmethod
from typing import Protocol

from sqlalchemy import Connection

from assay.published import RULES
from assay.store import plans, runs
from assay.v1 import analytics_pb2 as pb
from assay_analytics.analysis.audit.evidence import before_overrides, load_labels
from assay_analytics.analysis.cache import Cache
from assay_analytics.analysis.frame import Frame
from assay_analytics.analysis.frame_cache import stamp_of
from assay_analytics.analysis.report.build import build_report
from assay_analytics.analysis.report.by_column import add_column
from assay_analytics.analysis.report.corrected import Evidence
from assay_analytics.analysis.report.keyless import withhold_scores
from assay_analytics.analysis.report.repeats import with_ballots
from assay_analytics.analysis.report.responses import analytic_response, difficulty_response, report_response
from assay_analytics.analysis.report.size import Response, report_parts
from assay_analytics.analysis.report.spend import show_spend, spent_by_model
from assay_analytics.api.base import Api
from assay_analytics.caller import Caller

REPORT_BUDGET_BYTES = 64 << 20


class Selection(Protocol):
    @property
    def run(self) -> str: ...
    @property
    def grading(self) -> str: ...
    @property
    def models(self) -> Sequence[str]: ...


class AnalyticsApi(Api):
    def __post_init__(self) -> None:
        self._reports: Cache[bytes] = Cache(REPORT_BUDGET_BYTES, len)

    def get_report(self, request: pb.GetReportRequest, caller: Caller) -> pb.GetReportResponse:
        return report_response(self._report(request, caller, request.by))

    def stream_report(self, request: pb.StreamReportRequest, caller: Caller) -> Iterator[pb.StreamReportResponse]:
        return report_parts(self._report(request, caller, request.by))

    def _analytic(self, kind: type[Response], request: Selection, caller: Caller) -> Response:
        return analytic_response(self._report(request, caller), kind)

    get_accuracy = partialmethod(_analytic, pb.GetAccuracyResponse)
    get_short_answer_scores = partialmethod(_analytic, pb.GetShortAnswerScoresResponse)
    get_calibration = partialmethod(_analytic, pb.GetCalibrationResponse)
    get_decoupling = partialmethod(_analytic, pb.GetDecouplingResponse)
    get_marks = partialmethod(_analytic, pb.GetMarksResponse)

    def get_difficulty(self, request: pb.GetDifficultyRequest, caller: Caller) -> pb.GetDifficultyResponse:
        return difficulty_response(self._report(request, caller))

    def _report(self, selection: Selection, caller: Caller, by: Sequence[str] = ()) -> pb.Report:
        with self.reading(caller, selection.run) as (connection, run):
            grading = run.grading_named(selection.grading)
            columns = self.columns.load(connection, run, by)
            grouped = [(self.frames.for_scores(connection, run, grading), column) for column in columns]
            progress = plans.progress_of(connection, run)
            spent = spent_by_model(connection, run, progress.state)
            key = run.id, grading.number, frozenset(selection.models)
            stamp = stamp_of(connection, run), run.label_changes, run.asking.careful_grading
            if (kept := self._reports.find(key, stamp)) is None:
                frame = self.frames.for_scores(connection, run, grading)
                evidence = _evidence(connection, run, grading, frame.whole)
                frame = with_ballots(connection, run.id, grading.number, frame)
                beside = run.careful if grading.judge.rule else None
                careful = self.frames.for_scores(connection, run, beside) if beside else None
        if kept is None:  # The connection is free for other calls meanwhile.
            inputs = frame, selection.models, evidence, run.endpoints, run.asking.sampling.seed, careful
            kept = self._reports.get(key, stamp, lambda: build_report(*inputs).SerializeToString())
        built = pb.Report.FromString(kept)
        for answers, column in grouped:
            add_column(built, answers, column)
        built.progress.CopyFrom(progress)
        built.rule = grading.judge.rule
        if run.asking.HasField("benchmark"):
            built.benchmark.CopyFrom(run.asking.benchmark)
        show_spend(built, spent)
        if built.benchmark.rule in RULES:  # Its items are `final_only`, so marks would only repeat the accuracy.
            for model in built.models:
                for field in ("marks", "marks_by_theme", "marks_by_subtheme"):
                    model.ClearField(field)
        if built.benchmark.keyless:
            withhold_scores(built)
        return built


def _evidence(connection: Connection, run: runs.Run, grading: runs.Grading, frame: Frame) -> Evidence | None:
    labels = load_labels(connection, run, grading, frame, only_if_random=True)
    return Evidence(labels, before_overrides(connection, run, grading, frame).outcome, frame) if labels else None
