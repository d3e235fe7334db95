"""Scores corrected for the judge's measured error."""

from dataclasses import dataclass

import numpy as np

from assay.messages import msg
from assay.v1.analytics_pb2 import CorrectedScore
from assay_analytics.analysis.frame import Frame, Labels
from assay_analytics.analysis.metrics.correction import MIN_LABELS, corrected, with_sampling_error
from assay_analytics.analysis.metrics.counts import CORRECT, Indexes, low_coverage_of

FEW_REPLIES = msg("under 95% of the answers have a reply")
FEW_LABELS = msg(
    "it takes 30 labels of a model's random sample, counted up to the first answer without one. "
    "`assay sample` writes the answers that still need a label"
)


@dataclass(frozen=True)
class Evidence:
    labels: Labels
    judged: Indexes
    """Each answer's outcome before any override."""
    frame: Frame | None = None
    """Needed if it is sampled."""


def corrected_score(evidence: Evidence, rows: slice) -> CorrectedScore:
    """For the model whose answers are `rows`."""
    labels = evidence.labels
    replied = labels.replied[rows]
    drawn = labels.random[rows][replied]
    count = int(drawn.sum())
    if not replied.any() or low_coverage_of(len(drawn), len(replied)):
        return CorrectedScore(labels=count, reason=FEW_REPLIES)
    if count < min(MIN_LABELS, len(drawn)):
        return CorrectedScore(labels=count, reason=FEW_LABELS)
    frame, judged, right = evidence.frame, evidence.judged[rows][replied], labels.outcome[rows][replied] == CORRECT
    if frame is None or frame.weight is None:
        result = corrected(judged, drawn, right)
    else:
        weight, size = frame.weight[rows][replied], len(frame.items.ids)
        result = corrected(judged, drawn, right, weight)
        if unasked := 1 - len(np.unique(frame.item[rows])) / size:
            by_item = np.bincount(frame.item[rows][replied], weight)
            items = float(by_item.sum() ** 2 / np.square(by_item).sum())
            result = with_sampling_error(result, items / unasked, frame.widening)
    return CorrectedScore(accuracy=result.accuracy, interval=result.interval, labels=count)
