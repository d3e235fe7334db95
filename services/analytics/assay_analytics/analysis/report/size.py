"""Trims or splits a report to fit gRPC's default limit on a message."""

from collections.abc import Iterator
from itertools import product
from typing import Any, TypeVar

from assay.v1.analytics_pb2 import Report, StreamReportResponse

ROOM = (4 << 20) - (8 << 10)
"""gRPC's default limit, less a margin for framing and for saying what was left out."""

_FINEST_FIRST = (
    "by_theme_and_type",
    "marks_by_subtheme",
    "short_answer_by_theme",
    "decoupling_summary.by_theme",
    "marks_by_theme",
    "by_theme",
    "decoupling",
    "difficulty.by_theme",
    "calibration.bins",
    "by_type",
    "by",
)

_REPEATS = {"score_range": "accuracy_range", "score_interval": "interval", "score_coverage": "coverage"}

Response = TypeVar("Response", bound=Any)


def fitted(response: Response) -> Response:
    """Clear tables of a message with `models` until it fits, and name them in its `omitted`."""
    for path in _FINEST_FIRST:
        if response.ByteSize() <= ROOM:
            break
        if path == "by_theme" and _drop_repeated_bounds(response) and response.ByteSize() <= ROOM:
            response.omitted.extend(f"by_theme.{name}" for name in _REPEATS)
            break
        owners = [response] if path.startswith("difficulty.") else response.models
        if tables := [table for owner in owners if (table := _field(owner, path))]:
            for table in tables:
                table.clear()
            response.omitted.append(path)
    return response


def _drop_repeated_bounds(response: Any) -> bool:
    """Where scores are accuracies, each theme holds its bounds twice."""
    cells = [cell for model in response.models for cell in (_field(model, "by_theme") or {}).values()]
    if any(getattr(cell, own) != getattr(cell, other) for cell in cells for own, other in _REPEATS.items()):
        return False
    for cell, name in product(cells, _REPEATS):
        cell.ClearField(name)
    return True


def report_parts(report: Report) -> Iterator[StreamReportResponse]:
    """All but the models, then as many whole models at a time as fit."""
    part = Report(**{field.name: value for field, value in report.ListFields() if field.name != "models"})
    size = part.ByteSize()
    for model in report.models:
        # A model's tag and length take up to six bytes.
        needed = model.ByteSize() + 6
        if size + needed > ROOM:
            yield StreamReportResponse(part=part)
            part, size = Report(), 0
        part.models.append(model)
        size += needed
    yield StreamReportResponse(part=part)


def _field(message: Any, path: str) -> Any:
    for name in path.split("."):
        message = getattr(message, name, None)
    return message
