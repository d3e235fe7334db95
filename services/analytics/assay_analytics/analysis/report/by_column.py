"""Each model's scores by the values of the user's own columns."""

from collections.abc import Sequence

import numpy as np

from assay.v1.analytics_pb2 import Report
from assay_analytics.analysis.columns import Column
from assay_analytics.analysis.frame import Frame
from assay_analytics.analysis.metrics.counts import total
from assay_analytics.analysis.report.metric_messages import score_messages
from assay_analytics.analysis.report.standing import Standing
from assay_analytics.analysis.tallies import Tallies, guessed_points


def add_column(report: Report, run: Frame, column: Column, standings: Sequence[Standing] = ()) -> None:
    """Given every model's `standings`, the frame needs no answers."""
    values = column.groups.names
    report.columns.add(name=column.name, field=column.field, values=values)
    for model in report.models:
        number = run.models.index(model.model)
        frame = standings[number].frame(run, number) if standings else run
        rows = frame.rows(number)
        cell = column.groups.code[frame.item[rows]]
        tallies = Tallies.of(frame, cell, len(values), rows=rows)
        guesses = np.bincount(cell, guessed_points(frame, rows), len(values)).astype(np.float64)
        answered = np.flatnonzero(total(tallies.counts))
        scores = model.by[column.name].by_value
        for code, score in zip(answered.tolist(), score_messages(tallies[answered], guesses[answered]), strict=True):
            scores[values[code]].CopyFrom(score)
