"""Decides each round of a sampled run from the completed ones. It is deterministic and does no I/O."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from assay.errors import InputError
from assay.sampling import rele
from assay.sampling.allocation import levelled, towards
from assay.sampling.design import Counts, Design, Flags, Floats
from assay.sampling.estimation import Estimates, estimate
from assay.sampling.goals import (
    FIRST_LOOK,
    LOOK_GROWTH,
    Decision,
    Goal,
    Stop,
    contenders,
    is_settled,
    reaches,
    worse_or_not,
)

LEAST_ITEMS = 2
"""For each model, and under ReLE for each of its strata."""
_PILOT, _PILOT_ITEMS = 0.25, 20
"""A ranking's first round is this part of each model's sample, and so many items if the share allows.

It lets a run in which no answer can be settled stop before it has spent its share.
"""


class State(NamedTuple):
    """What the completed rounds have shown. Each field has an entry for each model."""

    counts: Counts
    """By stratum too. A model that has every answer has the strata's sizes."""
    scores: Sequence[Floats]
    """At the model's positions, from 0 to 1, or NaN where no answer is settled."""
    sampled: Flags
    """The models that may be asked, and whose calls the share is of."""
    costs: Floats | None = None
    """Of one item, by stratum too, or NaN where unknown."""
    unsettled: Floats | float = 0.0
    """The share of its score that unsettled answers hold. A decision must hold however they turn out."""


def calls_allowed(design: Design, goal: Goal, models: int) -> int:
    """In items: each is asked as often as the run repeats it."""
    return math.floor(round(goal.share * models * design.size, 6))


def first_items(design: Design, goal: Goal, models: int) -> int:
    """What each of so many models is asked in its first round."""
    return max(_pilot(design, goal, calls_allowed(design, goal, models) // models), _least(design))


def _least(design: Design) -> int:
    return min(LEAST_ITEMS, design.size) if design.proportional else int(np.minimum(design.sizes, LEAST_ITEMS).sum())


def check_share(design: Design, goal: Goal, models: int) -> None:
    least = _least(design)
    if calls_allowed(design, goal, models) < least * models:
        strata = "theme and type" if design.drawn_points is None else "theme, type and band of points"
        each = "" if design.proportional else f" in each {strata}"
        raise InputError(
            f"--adaptive {goal.share:g} of {design.size:,} items leaves a model fewer than {LEAST_ITEMS}{each}. "
            f"Give at least {math.ceil(1e4 * least / design.size) / 1e4:g}."
        )


def next_round(design: Design, goal: Goal, state: State) -> Counts | Stop:
    """The counts that the next round brings the models to, or why there is none. No count ever falls."""
    counts, sampled = state.counts, state.sampled
    if (counts[sampled] == design.sizes).all():
        return Stop.FULL
    if goal.share >= 1 and not (goal.precision or goal.decision):
        return np.where(sampled[:, None], design.sizes, counts)
    allowed = calls_allowed(design, goal, int(sampled.sum()))
    left = allowed - int(counts[sampled].sum())
    if not design.proportional:
        return rele.next_round(design, goal, state.counts, state.scores, sampled, state.costs, allowed)
    lengths = counts.sum(axis=1)
    pilot = np.where(sampled, np.maximum(lengths, _pilot(design, goal, allowed // int(sampled.sum()))), lengths)
    if left > 0 and (pilot > lengths).any():
        return design.counts_of(towards(lengths, pilot, left))
    if not (goal.precision or goal.decision):
        # The answers have no say: a model that was asked less for looking far from the others would keep its luck.
        even = levelled(lengths, np.where(sampled, design.size, lengths), left)
        return design.counts_of(even) if (even > lengths).any() else Stop.SHARE
    estimates = replace(estimate(design, counts, state.scores), unsettled=state.unsettled)
    if goal.precision:
        targets, done = _to_narrow(design, goal.precision, estimates, lengths), Stop.PRECISION
    else:
        targets = _to_decide(design, goal, estimates, lengths, sampled)
        done = Stop.DECISION if is_settled(estimates, goal, design.size, sampled) else Stop.OPEN
    targets = np.where(sampled, np.clip(targets, lengths, design.size), lengths)
    if (targets == lengths).all():
        return done
    return design.counts_of(towards(lengths, targets, left)) if left > 0 else Stop.SHARE


def _pilot(design: Design, goal: Goal, even: int) -> int:
    wanted = FIRST_LOOK if goal.precision or goal.decision else max(int(_PILOT * even), _PILOT_ITEMS)
    return min(wanted, even, design.size)


def _to_narrow(design: Design, precision: float, estimates: Estimates, lengths: Counts) -> Counts:
    reach, present = np.nan_to_num(reaches(estimates)), np.maximum(lengths, 1)
    unasked = (1 / present - 1 / design.size) * (precision / np.maximum(reach, precision)) ** 2
    needed = np.clip(1 / (unasked + 1 / design.size), 1.05 * present, 3 * present)
    return np.where(reach > precision, np.ceil(needed).astype(np.int64), lengths)


def _to_decide(design: Design, goal: Goal, estimates: Estimates, lengths: Counts, sampled: Flags) -> Counts:
    if goal.decision == Decision.BEST:
        doubtful = contenders(estimates, goal, design.size)
    else:
        worse, not_worse = worse_or_not(estimates, goal, design.size)
        doubtful = ~(worse | not_worse | np.isnan(estimates.means - estimates.means[goal.baseline]))
        doubtful[goal.baseline] = True
    if doubtful.sum() < 2 or not (doubtful & sampled).any():
        return lengths
    # A model that may not be asked must not hold the others at its own size.
    return np.where(doubtful, math.ceil(LOOK_GROWTH * lengths[doubtful & sampled].min()), lengths)
