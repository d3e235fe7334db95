"""Draws answers at random for people to label. A draw stays random as it, and its run, grow.

The seed gives every possible answer a random key, and a model's draw is its answers with the lowest keys. An answer
that joins the run later takes its place in that order, so the draw can tell when it is missing one.
"""

import numpy as np
from numpy.typing import NDArray

from assay.domain.ids import MODEL_SHIFT
from assay.sampling.design import ranks_within, split_mix
from assay_analytics.analysis.metrics.counts import Flags

Slots = NDArray[np.int64]


def draw(slots: Slots, seed: int, size: int) -> Slots:
    """The first `size` answers, each model's in turn, in an order that does not give the model away."""
    keys = _random_keys(slots, seed)
    turns = ranks_within(slots >> MODEL_SHIFT, keys)
    # Ordered by the keys themselves, a model would keep much the same place from turn to turn.
    return slots[np.lexsort((split_mix(keys), turns))[:size]]


def unbroken(slots: Slots, seed: int, labelled: Flags) -> Flags:
    """Flag each model's drawn answers up to the first unlabelled one. Only these are free of a labeller's choice."""
    model = slots >> MODEL_SHIFT
    turn = ranks_within(model, _random_keys(slots, seed))
    first_gap = np.full(model.max(initial=0) + 1, len(slots))
    np.minimum.at(first_gap, model[~labelled], turn[~labelled])
    return np.asarray(turn < first_gap[model])


def _random_keys(slots: Slots, seed: int) -> NDArray[np.uint64]:
    return split_mix(split_mix(slots.astype(np.uint64)) + split_mix(np.array([seed], np.uint64)))
