"""One model's marks: overall, by discipline and by subfield."""

from collections.abc import Iterator

import numpy as np

from assay.messages import msg
from assay.v1.analytics_pb2 import MeanMarks, ModelReport
from assay_analytics.analysis.frame import Frame
from assay_analytics.analysis.metrics.counts import LOW_COVERAGE, Indexes
from assay_analytics.analysis.metrics.marks import MARKS, mean_marks
from assay_analytics.analysis.report.metric_messages import with_intervals

NO_PROCESS = msg("under 95% of the answers have a process mark, which takes a model as judge")


def add_marks(report: ModelReport, frame: Frame, rows: slice) -> None:
    items = frame.items
    reasoning = rows.start + np.flatnonzero(
        items.types_where(lambda kind: kind.has_marks)[items.type[frame.item[rows]]]
    )
    if not reasoning.size:
        return
    item, names = frame.item[reasoning], items.subtheme.names
    theme = items.theme[item].astype(np.int64)
    report.marks.CopyFrom(dict(_marks(frame, reasoning, np.zeros_like(theme)))[0])
    for code, marks in _marks(frame, reasoning, theme):
        report.marks_by_theme[items.themes[code]].CopyFrom(marks)
    # Two disciplines may each have a subfield of the same name.
    subfields = [
        (*divmod(code, len(names)), marks)
        for code, marks in _marks(frame, reasoning, theme * len(names) + items.subtheme.code[item])
    ]
    divided = {code for code, subtheme, _ in subfields if names[subtheme]}
    for code, subtheme, marks in subfields:
        if code in divided:
            report.marks_by_subtheme[items.themes[code]].by_subtheme[names[subtheme]].CopyFrom(marks)


def _marks(frame: Frame, rows: Indexes, group: Indexes) -> Iterator[tuple[int, MeanMarks]]:
    codes, cell = np.unique(group, return_inverse=True)
    answered = frame.item[rows], frame.outcome[rows], frame.process[rows]
    result = mean_marks(cell, *answered, len(codes), frame.weights(rows), frame.widening)
    columns = (codes.tolist(), result.answers.tolist(), result.coverage.tolist())
    for fields, code, answers, coverage in zip(
        with_intervals(MARKS, result.marks, result.intervals), *columns, strict=True
    ):
        reason = None if "process" in fields else NO_PROCESS if "final" in fields else LOW_COVERAGE
        yield code, MeanMarks(**fields, total=answers, coverage=coverage, reason=reason)
