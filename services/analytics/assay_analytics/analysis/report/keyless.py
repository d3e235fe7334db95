"""The report of a split without keys."""

from assay.messages import msg
from assay.messages.wire import add_notes
from assay.v1.analytics_pb2 import Report

NO_SCORES = msg(
    "This split's keys are not public, so there are no scores. "
    "`assay export --format submission` writes the file that its publisher scores."
)
_KEPT = ("model", "simulated", "total", "outcomes", "usage", "reused")


def withhold_scores(report: Report) -> None:
    """Leaves the counts and the usage. Even a range or a rank would be taken for a result."""
    for model in report.models:
        for field, _ in model.ListFields():
            if field.name not in _KEPT:
                model.ClearField(field.name)  # type: ignore[arg-type]
    for name in ("notes", "translatable", "ranks_provisional", "difficulty", "columns"):
        report.ClearField(name)
    add_notes(report, NO_SCORES)
