"""The responses of GetAccuracy, GetCalibration and the like. Each is cut from the report, so they agree."""

from typing import Any

from google.protobuf.message import Message

from assay.messages import msg
from assay.messages.wire import add_notes
from assay.v1 import analytics_pb2 as pb
from assay_analytics.analysis.report.size import Response, fitted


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


def analytic_response(report: pb.Report, kind: type[Response]) -> Response:
    """A response of that kind, with the fields that it and its models share by name with the report's."""
    response: Response = kind(**_shared(report, kind.DESCRIPTOR))
    for model in report.models:
        response.models.add(**_shared(model, kind.DESCRIPTOR.fields_by_name["models"].message_type))
    return fitted(response)


def difficulty_response(report: pb.Report) -> pb.GetDifficultyResponse:
    response = pb.GetDifficultyResponse(**_shared(report, pb.GetDifficultyResponse.DESCRIPTOR))
    response.models.extend(model.model for model in report.models)
    response.simulated_models.extend(model.model for model in report.models if model.simulated)
    return fitted(response)


def _shared(message: Message, wanted: Any) -> dict[str, Any]:
    names = set(wanted.fields_by_name) - {"models"}
    return {field.name: value for field, value in message.ListFields() if field.name in names}
