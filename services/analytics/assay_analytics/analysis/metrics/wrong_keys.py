"""Suspected wrong keys: a vote among the models, in which the stronger weigh more."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from assay_analytics.analysis.metrics.counts import (
    CORRECT,
    INCORRECT,
    Counts,
    Flags,
    Floats,
    Indexes,
    first_answers,
    share,
)
from assay_analytics.analysis.metrics.item_statistics import sums

MIN_VOTERS = 3
_MIN_AGREEING = 2
_FAVOURED_OVER, _KEY_UNDER = 0.5, 0.1
_POWER = 4
"""So that a crowd of weak models, which fall for the same distractor, does not outvote a few strong ones."""
_PRIOR_ITEMS = 20
_SMOOTHING = 0.05


class Votes(NamedTuple):
    """One entry for each item."""

    voters: Counts
    key_models: Counts
    favoured_models: Counts
    favoured: NDArray[np.uint32]
    """The wrong answer with the most weight, in the bits of `chosen`. 0 where there is none."""
    key_share: Floats
    favoured_share: Floats
    suspicion: Floats

    @property
    def checked(self) -> Flags:
        return self.voters >= MIN_VOTERS

    @property
    def suspected(self) -> Flags:
        agreed = (self.favoured_models >= _MIN_AGREEING) & (self.favoured_share > _FAVOURED_OVER + 1e-9)
        return self.checked & agreed & (self.key_share < _KEY_UNDER)

    def ranked(self) -> Indexes:
        """The suspected items, the likeliest first."""
        suspects = np.flatnonzero(self.suspected)
        return suspects[np.argsort(-self.suspicion[suspects].round(9), kind="stable")]


def is_vote(outcome: Indexes, chosen: NDArray[np.uint32]) -> Flags:
    return np.asarray((outcome == CORRECT) | ((outcome == INCORRECT) & (chosen != 0)))


def vote(model: Indexes, item: Indexes, outcome: Indexes, chosen: NDArray[np.uint32], theme: Indexes) -> Votes:
    """Takes answers to choice and true/false items, sorted by model and item, and each item's theme.

    A correct answer votes for the key, an incorrect one for what it chose, and any other abstains. A model's
    repeats share its one vote.
    """
    items = len(theme)
    voting = is_vote(outcome, chosen)
    model, item, chosen, right = model[voting], item[voting], chosen[voting], outcome[voting] == CORRECT
    first = first_answers(model, item)
    pair = np.cumsum(first) - 1
    part = 1 / np.bincount(pair)[pair]
    strength = _strength(model, theme[item], part, right)
    weight = part * strength**_POWER
    whole = sums(item, weight, items)
    favoured = _heaviest(item[~right], chosen[~right], weight[~right], items)
    agrees = ~right & (chosen == favoured[item])
    key_share, favoured_share = (share(sums(item, weight * side, items), whole) for side in (right, agrees))
    # Agreement says less in a theme where the models are often wrong together.
    trust = share(sums(item, weight * strength, items), whole)
    suspicion = (favoured_share + _SMOOTHING) / (key_share + _SMOOTHING) * np.sqrt(trust / (1 - trust))
    voters, key_models, favoured_models = (
        np.bincount(item[first][np.bincount(rows, minlength=first.sum()) > 0], minlength=items)
        for rows in (pair, pair[right], pair[agrees])
    )
    return Votes(voters, key_models, favoured_models, favoured, key_share, favoured_share, suspicion)


def _strength(model: Indexes, theme: Indexes, part: Floats, right: Flags) -> Floats:
    """For each vote, its model's accuracy in the theme, drawn toward the model's overall one. Never 0 or 1."""
    overall = ((sums(model, part * right) + 1) / (sums(model, part) + 2))[model]
    _, cell = np.unique(model.astype(np.int64) << 32 | theme, return_inverse=True)
    own = (sums(cell, part * right)[cell] + _PRIOR_ITEMS * overall) / (sums(cell, part)[cell] + _PRIOR_ITEMS)
    # Where a whole theme's keys are wrong, the best models score lowest in it, and must not lose their say.
    return np.maximum(own, overall / 2)


def _heaviest(item: Indexes, chosen: NDArray[np.uint32], weight: Floats, items: int) -> NDArray[np.uint32]:
    answers, answer = np.unique(item.astype(np.int64) << 32 | chosen, return_inverse=True)
    answers = answers[np.lexsort((-sums(answer, weight), answers >> 32))]
    answered, best = np.unique(answers >> 32, return_index=True)
    heaviest = np.zeros(items, np.uint32)
    heaviest[answered] = answers[best] & 0xFFFFFFFF
    return heaviest
