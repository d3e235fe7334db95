"""Simulated full runs, and the sampled runs that the real scheduler makes of them."""

import numpy as np

from assay.sampling.design import draw_design
from assay.sampling.goals import Goal, Strategy
from assay.sampling.replay import play
from assay_analytics.analysis.metrics.counts import IS_SETTLED
from assay_analytics.analysis.sample_weights import weighted_sample


def sampled(frame, goal=Goal(0.2), seed=0):  # noqa: B008
    """`frame` has every answer of every model."""
    items, shape = frame.items, (len(frame.models), len(frame.items.ids))
    cell = frame.model.astype(np.int64) * shape[1] + frame.item
    earned, settled = (
        np.bincount(cell, term, shape[0] * shape[1]).reshape(shape) for term in (frame.score, IS_SETTLED[frame.outcome])
    )
    strata = items.theme * len(items.types) + items.type
    design = draw_design(
        items.content, strata, seed, proportional=goal.strategy == Strategy.DEFAULT, points=items.points
    )
    return weighted_sample(frame, play(design, goal, earned / np.where(settled, settled, np.nan)))
