"""Each single analytic, cut from the whole report so that the two cannot disagree."""

from typing import Any, TypeVar

from google.protobuf.message import Message

from assay.messages import msg
from assay.messages.wire import add_notes
from assay.v1 import analytics_pb2 as pb
from assay_analytics.analysis.report.size import fitted

Part = TypeVar("Part", bound=Message)


def report_response(report: pb.Report) -> pb.GetReportResponse:
    response = pb.GetReportResponse(report=report)
    if omitted := fitted(response.report).omitted:
        add_notes(
            response.report,
            msg(
                "Left out to fit one message: {omitted}. Ask for fewer models, or call StreamReport.",
                omitted=", ".join(omitted),
            ),
        )
    return response


def marks_response(report: pb.Report) -> pb.GetMarksResponse:
    response = pb.GetMarksResponse(**_heading(report), models=_parts(report, pb.ModelMarks))
    return fitted(response)


def accuracy_response(report: pb.Report) -> pb.GetAccuracyResponse:
    response = pb.GetAccuracyResponse(
        **_heading(report),
        models=_parts(report, pb.ModelAccuracy),
        ranks_provisional=report.ranks_provisional,
    )
    return fitted(response)


def short_answer_response(report: pb.Report) -> pb.GetShortAnswerScoresResponse:
    response = pb.GetShortAnswerScoresResponse(**_heading(report), models=_parts(report, pb.ModelShortAnswers))
    return fitted(response)


def calibration_response(report: pb.Report) -> pb.GetCalibrationResponse:
    response = pb.GetCalibrationResponse(**_heading(report), models=_parts(report, pb.ModelCalibration))
    return fitted(response)


def decoupling_response(report: pb.Report) -> pb.GetDecouplingResponse:
    response = pb.GetDecouplingResponse(**_heading(report), models=_parts(report, pb.ModelDecoupling))
    return fitted(response)


def difficulty_response(report: pb.Report) -> pb.GetDifficultyResponse:
    response = pb.GetDifficultyResponse(
        **_heading(report),
        models=[model.model for model in report.models],
        simulated_models=[model.model for model in report.models if model.simulated],
        difficulty=report.difficulty,
    )
    return fitted(response)


def _heading(report: pb.Report) -> dict[str, Any]:
    sampling = report.sampling if report.HasField("sampling") else None
    return {"run": report.run, "grading": report.grading, "sampling": sampling}


def _parts(report: pb.Report, part: type[Part]) -> list[Part]:
    """For each model, a `part` holding the fields that it shares by name with ModelReport."""
    wanted = part.DESCRIPTOR.fields_by_name
    return [
        part(**{field.name: value for field, value in model.ListFields() if field.name in wanted})
        for model in report.models
    ]
