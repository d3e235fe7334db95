"""`assay.v1.AnalyticsService`."""

from collections.abc import Iterator, Sequence
from functools import partialmethod
from typing import Protocol

from assay.published import RULES
from assay.store import plans
from assay.v1 import analytics_pb2 as pb
from assay_analytics.analysis.changes import Changes
from assay_analytics.analysis.report.cache import Reports
from assay_analytics.analysis.report.keyless import withhold_scores
from assay_analytics.analysis.report.responses import analytic_response, difficulty_response, report_response
from assay_analytics.analysis.report.size import Response, report_parts
from assay_analytics.analysis.report.spend import show_spend, spent_by_model
from assay_analytics.api.base import Api
from assay_analytics.caller import Caller


class Selection(Protocol):
    @property
    def run(self) -> str: ...
    @property
    def grading(self) -> str: ...
    @property
    def models(self) -> Sequence[str]: ...


class AnalyticsApi(Api):
    def __post_init__(self) -> None:
        self._reports = Reports(self.frames)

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
            progress = plans.progress_of(connection, run)
            spent = spent_by_model(connection, run, progress.state)
            built = self._reports.load(Changes(connection, run), grading, selection.models, columns)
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
