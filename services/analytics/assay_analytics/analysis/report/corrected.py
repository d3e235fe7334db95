"""Scores corrected for the judge's measured error."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from assay.messages import msg
from assay.v1.analytics_pb2 import CorrectedScore
from assay_analytics.analysis.frame import Frame, Labels
from assay_analytics.analysis.metrics.correction import MIN_LABELS, add_sampling_error, corrected
from assay_analytics.analysis.metrics.counts import CORRECT, Indexes, low_coverage_of

FEW_REPLIES = msg("under 95% of the answers have a reply")
FEW_LABELS = msg(
    "it takes 30 labels of a model's random sample, counted up to the first answer without one. "
    "`assay sample` writes the answers that still need a label"
)


class Evidence(NamedTuple):
    labels: Labels
    judged: Callable[[], Indexes]
    """Each answer's outcome before any override. Finding those reads the run's history, which few models need."""
    frame: Frame


def corrected_score(evidence: Evidence, rows: slice) -> CorrectedScore:
    """For the model whose answers are `rows`."""
    labels, judged, frame = evidence
    replied = labels.replied[rows]
    drawn = labels.random[rows][replied]
    count = int(drawn.sum())
    if not replied.any() or low_coverage_of(len(drawn), len(replied)):
        return CorrectedScore(labels=count, reason=FEW_REPLIES)
    if count < min(MIN_LABELS, len(drawn)):
        return CorrectedScore(labels=count, reason=FEW_LABELS)
    rows_replied = rows.start + np.flatnonzero(replied)
    weight = frame.weights(rows_replied)
    result = corrected(judged()[rows_replied], drawn, labels.outcome[rows_replied] == CORRECT, weight)
    if weight is not None and (unasked := 1 - len(np.unique(frame.item[rows])) / len(frame.items.ids)):
        by_item = np.bincount(frame.item[rows_replied], weight)
        items = float(by_item.sum() ** 2 / np.square(by_item).sum())
        add_sampling_error(result, items / unasked, frame.widening)
    return result
