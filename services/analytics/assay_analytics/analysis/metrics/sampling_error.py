"""The covariance of the models' scores in a sampled run."""

import numpy as np

from assay_analytics.analysis.frame import Frame, Sample
from assay_analytics.analysis.metrics.counts import IS_SETTLED, Floats, share


def score_covariance(frame: Frame) -> Floats:
    """The covariance matrix of the models' overall scores, corrected for early stopping.

    Two errors add up: the sample's about the full run's score, and the full run's about items in general.
    """
    assert frame.sample
    among_items = _item_covariance(frame, frame.sample) / frame.sample.plan.design.size
    return (frame.sample.estimates.covariance + among_items) * frame.widening**2


def _item_covariance(frame: Frame, sample: Sample) -> Floats:
    """Built from the variance of each gap on the items that the pair shares, so that none comes out negative."""
    plan, models = sample.plan, len(frame.models)
    settled = IS_SETTLED[frame.outcome]
    asked = plan.design.positions(plan.counts.max(axis=0))
    scores = np.full((models, len(asked)), np.nan)
    for model in range(models):
        own = frame.rows(model)
        columns = np.searchsorted(asked, plan.design.positions(plan.counts[model]))
        scores[model, columns] = plan.scores_of(model, frame.item[own], frame.score[own], settled[own])
    weights = np.array([plan.design.weights(counts)[asked] for counts in plan.counts])
    variances, gaps = np.zeros(models), np.zeros((models, models))
    for model in range(models):
        known = np.flatnonzero(~np.isnan(scores[model]))
        # Samples are nested, so an item is in both as often as it is in the smaller.
        shared, worth = np.maximum(weights[model, known], weights[model:, known]), plan.design.worth[asked[known]]
        variances[model] = _variances(scores[model, known], shared[0], worth)
        gaps[model, model:] = gaps[model:, model] = _variances(
            scores[model:, known] - scores[model, known], shared, worth
        )
    return np.nan_to_num((np.add.outer(variances, variances) - gaps) / 2)


def _variances(values: Floats, weights: Floats, worth: Floats) -> Floats:
    """That of a mean by `worth`, times the run's items."""
    mass, values = np.where(np.isnan(values), 0, weights * worth), np.nan_to_num(values)
    mean = share((mass * values).sum(axis=-1), mass.sum(axis=-1))
    return share((mass * worth * (values - mean[..., None]) ** 2).sum(axis=-1), mass.sum(axis=-1))
