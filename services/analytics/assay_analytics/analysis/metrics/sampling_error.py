"""The covariance of the models' accuracies in a sampled run."""

import numpy as np

from assay_analytics.analysis.frame import Frame, Sample
from assay_analytics.analysis.metrics.counts import CORRECT, IS_SETTLED, Floats, share


def accuracy_covariance(frame: Frame) -> Floats:
    """The covariance matrix of the models' overall accuracies, corrected for early stopping.

    Two errors add up: the sample's about the full run's score, and the full run's about items in general.
    """
    assert frame.sample
    among_items = _item_covariance(frame, frame.sample) / frame.sample.plan.design.size
    return (frame.sample.estimates.covariance + among_items) * frame.widening**2


def _item_covariance(frame: Frame, sample: Sample) -> Floats:
    """Built from the variance of each gap on the items that the pair shares, so that none comes out negative."""
    plan, models = sample.plan, len(frame.models)
    right, settled = frame.outcome == CORRECT, IS_SETTLED[frame.outcome]
    asked = plan.design.positions(plan.counts.max(axis=0))
    scores = np.full((models, len(asked)), np.nan)
    for model in range(models):
        own = frame.rows(model)
        columns = np.searchsorted(asked, plan.design.positions(plan.counts[model]))
        scores[model, columns] = plan.scores_of(model, frame.item[own], right[own], settled[own])
    weights = np.array([plan.design.weights(counts) for counts in plan.counts])
    variances, gaps = np.zeros(models), np.zeros((models, models))
    for model in range(models):
        known = np.flatnonzero(~np.isnan(scores[model]))
        # Samples are nested, so an item is in both as often as it is in the smaller.
        shared = np.maximum(weights[model], weights[model:])[:, plan.design.stratum[asked[known]]]
        variances[model] = _variances(scores[model, known], shared[0])
        gaps[model, model:] = gaps[model:, model] = _variances(scores[model:, known] - scores[model, known], shared)
    return np.nan_to_num((np.add.outer(variances, variances) - gaps) / 2)


def _variances(values: Floats, weights: Floats) -> Floats:
    weights, values = np.where(np.isnan(values), 0, weights), np.nan_to_num(values)
    mean, square = (share((weights * term).sum(axis=-1), weights.sum(axis=-1)) for term in (values, values**2))
    return np.asarray(np.maximum(square - mean**2, 0))
