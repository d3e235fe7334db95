"""Which items a sampled run would ask, and what that would save."""

import numpy as np

from assay.sampling.allocation import levelled, towards
from assay.sampling.plan import Plan
from assay.sampling.scheduler import calls_allowed
from assay.store.runs import Run
from assay.v1.runs_pb2 import Estimate


def items_at_most(plan: Plan) -> list[list[int]]:
    """For each model, the numbers of its items once the share is spent, and spent evenly."""
    design, lengths = plan.design, plan.counts.sum(axis=1)
    left = max(calls_allowed(design, plan.goal, int(plan.sampled.sum())) - int(lengths[plan.sampled].sum()), 0)
    ceilings = np.where(plan.sampled, design.size, lengths)
    added = levelled(lengths, ceilings, left)
    if _follows_answers(plan):
        # Such a run may also spend the few calls that do not divide among the models.
        added = towards(added, ceilings, left - int((added - lengths).sum()))
    chosen = []
    for model, more in enumerate(added - lengths):
        asked = plan.items_of(model)
        chosen.append(sorted([*asked.tolist(), *design.item[~np.isin(design.item, asked)][:more].tolist()]))
    return chosen


def _follows_answers(plan: Plan) -> bool:
    return bool(plan.goal.precision or plan.goal.decision or not plan.design.proportional)


def add_saving(estimate: Estimate, run: Run, plan: Plan) -> None:
    rows, goal = estimate.models, plan.goal
    skipped = [run.item_count * run.repeats - row.calls - row.stored - row.reused for row in rows]
    estimate.saving.calls = sum(skipped)
    estimate.saving.stops_early = _follows_answers(plan)
    saving = [(row, calls) for row, calls in zip(rows, skipped, strict=True) if calls]
    if all(row.calls and row.HasField("cost") for row, _ in saving):
        estimate.saving.cost = sum(calls * row.cost / row.calls for row, calls in saving)
    if _follows_answers(plan) and plan.sampled.sum() > 1 and goal.share < 1:
        estimate.assumptions.append(
            "The sample is split evenly among the models here. The run splits it by their answers, "
            "so it costs more if the dearer ones need more."
        )
