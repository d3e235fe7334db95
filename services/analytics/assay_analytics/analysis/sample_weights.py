"""Narrows a frame to its run's sample, and gives each answer its sampling weight."""

from dataclasses import replace

import numpy as np

from assay.sampling.estimation import estimate
from assay.sampling.plan import Plan
from assay_analytics.analysis.frame import Frame, Sample
from assay_analytics.analysis.metrics.counts import IS_SETTLED


def sample_of(frame: Frame, plan: Plan) -> Sample:
    scores, unsettled = [], np.zeros(len(frame.models))
    for model in range(len(frame.models)):
        rows = frame.rows(model)
        item, settled = frame.item[rows], IS_SETTLED[frame.outcome[rows]]
        scores.append(plan.scores_of(model, item, frame.score[rows], settled))
        counts = (np.bincount(own, minlength=plan.design.size)[plan.items_of(model)] for own in (item, item[settled]))
        unsettled[model] = plan.unsettled_of(model, *counts)
    return Sample(plan, replace(estimate(plan.design, plan.counts, scores), unsettled=unsettled))


def weighted_sample(frame: Frame, plan: Plan) -> Frame:
    """`frame` must have a row, pending or not, for every answer in the plan. Any others are left out."""
    sample, weight = sample_of(frame, plan), np.zeros(len(frame.item))
    for model in range(len(frame.models)):
        own, by_item = frame.rows(model), np.zeros(plan.design.size)
        by_item[plan.items_of(model)] = sample.estimates.weights[model]
        weight[own] = by_item[frame.item[own]]
    weighted, kept = replace(frame, weight=weight, sample=sample), weight > 0
    return weighted if kept.all() else weighted.where(kept)


def with_entire(sample: Frame, entire: Frame) -> Frame:
    if len(sample.slot) == len(entire.slot):
        return sample
    weight = np.zeros(len(entire.slot))
    weight[np.searchsorted(entire.slot, sample.slot)] = sample.weight
    return replace(sample, entire=replace(entire, weight=weight, sample=sample.sample))
