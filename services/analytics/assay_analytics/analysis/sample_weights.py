"""Narrows a frame to its run's sample, and gives each answer its sampling weight."""

from dataclasses import replace

import numpy as np

from assay.sampling.estimation import estimate
from assay.sampling.plan import Plan
from assay_analytics.analysis.frame import Frame, Sample
from assay_analytics.analysis.metrics.counts import CORRECT, IS_SETTLED


def sample_of(frame: Frame, plan: Plan) -> Sample:
    rows = list(map(frame.rows, range(len(frame.models))))
    right, settled = frame.outcome == CORRECT, IS_SETTLED[frame.outcome]
    scores = [plan.scores_of(model, frame.item[own], right[own], settled[own]) for model, own in enumerate(rows)]
    asked = [settled[own][np.isin(frame.item[own], plan.items_of(model))] for model, own in enumerate(rows)]
    unsettled = np.array([1 - own.mean() if len(own) else 0.0 for own in asked])
    return Sample(plan, replace(estimate(plan.design, plan.counts, scores), unsettled=unsettled))


def weighted_sample(frame: Frame, plan: Plan) -> Frame:
    """`frame` must have a row, pending or not, for every answer in the plan. Any others are left out."""
    sample, weight = sample_of(frame, plan), np.zeros(len(frame.item))
    for model in range(len(frame.models)):
        own, by_item = frame.rows(model), np.zeros(plan.design.size)
        by_item[plan.items_of(model)] = sample.estimates.weights[model]
        weight[own] = by_item[frame.item[own]]
    return replace(frame, weight=weight, sample=sample).where(weight > 0)


def with_entire(sample: Frame, entire: Frame) -> Frame:
    if len(sample.slot) == len(entire.slot):
        return sample
    weight = np.zeros(len(entire.slot))
    weight[np.searchsorted(entire.slot, sample.slot)] = sample.weight
    return replace(sample, entire=replace(entire, weight=weight, sample=sample.sample))
