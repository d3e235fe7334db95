"""Assay's own scores, beside those of a published rule."""

from collections.abc import Sequence

import numpy as np

from assay.v1.analytics_pb2 import CarefulScore, ModelReport
from assay_analytics.analysis.disputes import disputes
from assay_analytics.analysis.frame import Frame
from assay_analytics.analysis.report.metric_messages import score_messages
from assay_analytics.analysis.tallies import Tallies


def add_careful(scored: Sequence[ModelReport], published: Frame, careful: Frame) -> None:
    models = len(careful.models)
    numbers = [careful.models.index(model.model) for model in scored]
    scores = score_messages(Tallies.of(careful, careful.model, models)[numbers])
    of_answer = (published.whole.entire or published.whole).model
    counts = {name: np.bincount(of_answer[on], minlength=models) for name, on in disputes(published, careful).items()}
    for model, number, own in zip(scored, numbers, scores, strict=True):
        model.careful.CopyFrom(
            CarefulScore(
                score=own.score if own.HasField("score") else None,
                score_range=own.score_range,
                # A sampled run's intervals come from its design, and were planned for the published rule.
                score_interval=() if careful.sample else own.score_interval,
                provisional=own.provisional,
                wrongly_passed=counts["passed"][number],
                wrongly_failed=counts["failed"][number],
                undecided=counts["undecided"][number],
            )
        )
