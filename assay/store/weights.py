"""The design weights that events carry."""

from collections.abc import Callable
from functools import cache

from sqlalchemy import Connection

from assay.domain.ids import item_of, model_of
from assay.store.runs import Run

Weigh = Callable[[int], float]
"""How many of a full run's answers the one in a slot stands for. 0 outside the sample."""


def load(connection: Connection, run: Run) -> Weigh | None:
    """As the run stands. None if every answer stands for itself alone."""
    if not run.asking.HasField("sampling"):
        return None
    import numpy as np

    from assay.sampling.design import Floats
    from assay.store import samples

    plan = samples.load(connection, run, history=False)
    if plan is None or plan.is_full:
        return None
    design = plan.design

    @cache
    def by_item(model: int) -> Floats:
        positions, weights = design.positions(plan.counts[model]), np.zeros(design.size)
        weights[design.item[positions]] = design.weights(plan.counts[model])[positions]
        return weights

    return lambda slot: float(by_item(model_of(slot))[item_of(slot)])
