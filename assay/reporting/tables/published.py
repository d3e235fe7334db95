"""A benchmark's two gradings, side by side."""

import shlex

from assay.messages import Topic, about, msg
from assay.reporting.tables import figures as f
from assay.reporting.tables.scores import MODEL
from assay.reporting.tables.table import MISSING, Cell, Row, Table
from assay.v1.analytics_pb2 import ModelReport, Report


def careful_score(model: ModelReport) -> Cell:
    """A range while any answer is undecided: those are the very ones on which the gradings may differ."""
    own = model.careful
    if not own.score_range:
        return MISSING
    return f.share(own.score) if own.score_range[0] == own.score_range[1] else f.share.span(own.score_range)


def two_gradings(report: Report) -> Table:
    def row(model: ModelReport) -> Row:
        def count(number: int, disputed: str) -> Cell:
            answers = {"model": model.model, "disputed": disputed} if number else None
            return Cell(f"{number:,}", figure=True, answers=answers).holding(number)

        return {
            MODEL: f.model(model),
            msg("Published rule"): f.score(model),
            msg("Assay's grading"): careful_score(model),
            msg("Wrongly failed"): count(model.careful.wrongly_failed, "failed"),
            msg("Wrongly passed"): count(model.careful.wrongly_passed, "passed"),
            msg("Undecided by Assay"): count(model.careful.undecided, "undecided"),
        }

    how_to_read = msg(
        "To read them: assay answers {run} --disputed failed (or passed, or undecided).", run=shlex.quote(report.run)
    )
    notes = [
        msg('Wrongly: by the published rule, where the grading "{careful}" is right.', careful=report.careful_grading),
        about(Topic.TERMINAL, how_to_read),
    ]
    if any(model.careful.undecided for model in report.models):
        notes.append(msg("To settle the undecided: assay rejudge {run} --judge MODEL.", run=shlex.quote(report.run)))
    return Table.of(msg("Two gradings"), (row(one) for one in report.models if one.HasField("careful")), notes)
