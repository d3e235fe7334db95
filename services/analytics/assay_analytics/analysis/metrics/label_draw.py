"""Draws answers at random for people to label. A draw stays random as it, and its run, grow.

The seed gives every possible answer a lot, and a model's draw is its answers with the lowest lots. An answer
that joins the run later takes its place in that order, so the draw can tell when it is missing one.
"""

import numpy as np
from numpy.typing import NDArray

from assay.domain.ids import MODEL_SHIFT
from assay_analytics.analysis.metrics.counts import Flags, Indexes

Slots = NDArray[np.int64]


def draw(slots: Slots, seed: int, size: int) -> Slots:
    """The first `size` answers, each model's in turn, in an order that does not give the model away."""
    # By the lots themselves, a model would keep much the same place from turn to turn.
    return slots[np.lexsort((_mixed(_lots(slots, seed)), _turns(slots, seed)))[:size]]


def unbroken(slots: Slots, seed: int, labelled: Flags) -> Flags:
    """Flag each model's answers up to the first that is not labelled: those that nobody can have picked."""
    model, turn = slots >> MODEL_SHIFT, _turns(slots, seed)
    first_gap = np.full(model.max(initial=0) + 1, len(slots))
    np.minimum.at(first_gap, model[~labelled], turn[~labelled])
    return np.asarray(turn < first_gap[model])


def _turns(slots: Slots, seed: int) -> Indexes:
    """Each answer's place among its model's, by lot."""
    model = slots >> MODEL_SHIFT
    order = np.lexsort((_lots(slots, seed), model))
    turn = np.empty(len(slots), np.int64)
    turn[order] = np.arange(len(slots)) - np.searchsorted(model[order], model[order])
    return turn


def _lots(slots: Slots, seed: int) -> NDArray[np.uint64]:
    # Stored draws rest on these values, so they cannot come from a generator that NumPy may change.
    return _mixed(_mixed(slots.astype(np.uint64)) + _mixed(np.array([seed], np.uint64)))


def _mixed(values: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """SplitMix64."""
    values = values + np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        values = (values ^ (values >> np.uint64(shift))) * np.uint64(factor)
    return values ^ (values >> np.uint64(31))
