"""Simulates a sampled run on known results. The scheduler sees only the answers that it has asked for."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from assay.sampling.design import Design, Flags, Floats
from assay.sampling.goals import Goal, Stop
from assay.sampling.plan import Plan
from assay.sampling.scheduler import State, check_share, next_round


def play(design: Design, goal: Goal, results: Floats, whole: Flags | None = None, costs: Floats | None = None) -> Plan:
    """`results` has the scores by model and item number. The models in `whole` are stored already, and cost nothing."""
    sampled = np.ones(len(results), np.bool_) if whole is None else ~whole
    check_share(design, goal, int(sampled.sum()))
    plan = Plan(design, goal, np.where(sampled[:, None], 0, design.sizes), sampled)
    while True:
        counts = next_round(design, goal, State(plan.counts, paid_for(plan, results), sampled, costs))
        if isinstance(counts, Stop):
            return replace(plan, stop=counts, whole=tuple(np.flatnonzero(~sampled).tolist()))
        plan = Plan(design, goal, counts, sampled, plan.rounds + 1)


def paid_for(plan: Plan, results: Floats) -> Sequence[Floats]:
    return [own[plan.items_of(model)] for model, own in enumerate(results)]
