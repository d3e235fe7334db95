"""A sampled run's goal (a ranking, a precision or a decision), and the sequential tests that say when it is met."""

import math
from dataclasses import dataclass
from enum import StrEnum
from statistics import NormalDist

import numpy as np

from assay.domain.intervals import Z
from assay.sampling.design import Flags, Floats
from assay.sampling.estimation import Estimates

FIRST_LOOK, LOOK_GROWTH = 50, 1.5
"""A decision is looked at after so many items, and whenever they have grown by this factor."""
_ERROR_RATE = 0.05


class Strategy(StrEnum):
    DEFAULT = "default"
    RELE = "rele"


class Decision(StrEnum):
    BEST = "best"
    WORSE = "worse"


class Stop(StrEnum):
    """Why there is no further round."""

    SHARE = "share"
    PRECISION = "precision"
    DECISION = "decision"
    OPEN = "open"
    """The decision is not settled, and no call that the run may make would settle it."""
    PRUNED = "pruned"
    FULL = "full"


@dataclass(frozen=True)
class Goal:
    """With neither a precision nor a decision, the goal is the ranking. Scores run from 0 to 1."""

    share: float = 1.0
    strategy: Strategy = Strategy.DEFAULT
    precision: float | None = None
    """The most that an interval may reach to either side of its estimate."""
    decision: Decision | None = None
    baseline: int = 0
    """The model than which the others may be worse."""
    margin: float = 0.0
    """A gap that is too small to matter to the decision."""

    def widening(self, size: int) -> float:
        """The factor on standard errors that allows for optional stopping: Bonferroni's correction over the looks."""
        return _z(2 * _looks(size)) / Z if self.decision else 1.0


def reaches(estimates: Estimates) -> Floats:
    """Each model's margin of error: the longer side of its interval."""
    return np.asarray(np.abs(estimates.intervals() - estimates.means[:, None]).max(axis=1))


def contenders(estimates: Estimates, goal: Goal, size: int) -> Flags:
    """The models that may still be the best. One alone means that it is settled, at the 5% level over all looks."""
    known = ~np.isnan(estimates.means)
    if not known.any():
        return known
    gaps = estimates.least_gaps
    errors = _z(_looks(size) * max(known.sum() - 1, 1)) * np.sqrt(estimates.gap_variances)
    leader = int(np.nanargmax(estimates.means * (1 - estimates.unsettled)))
    beaten = (gaps - errors > 0).any(axis=0) | (gaps[leader] - errors[leader] >= -goal.margin)
    beaten[leader] = False
    return np.asarray(known & ~beaten)


def worse_or_not(estimates: Estimates, goal: Goal, size: int) -> tuple[Flags, Flags]:
    """The models that are worse than the baseline, and those that are not worse by more than the margin.

    A drop that is certain, and certainly within the margin, is too small to matter.
    """
    least, most = estimates.least_gaps[:, goal.baseline], -estimates.least_gaps[goal.baseline]
    least[goal.baseline] = most[goal.baseline] = 0
    errors = _z(_looks(size)) * np.sqrt(estimates.gap_variances[goal.baseline])
    not_worse = least - errors >= -goal.margin - 1e-12
    return ~not_worse & (most + errors < -1e-12), not_worse


def concerned(estimates: Estimates, goal: Goal, sampled: Flags) -> Flags:
    """The models that a decision covers: all but those that are no longer asked and have no score."""
    flags: Flags = sampled | ~np.isnan(estimates.means)
    flags[goal.baseline] |= goal.decision == Decision.WORSE
    return flags


def is_settled(estimates: Estimates, goal: Goal, size: int, sampled: Flags) -> bool:
    among = concerned(estimates, goal, sampled)
    if np.isnan(estimates.means[among]).any():
        return False
    if goal.decision == Decision.BEST:
        return bool(contenders(estimates, goal, size).sum() == 1)
    return bool(np.logical_or(*worse_or_not(estimates, goal, size))[among].all())


def _looks(size: int) -> int:
    return max(math.ceil(math.log(max(size / FIRST_LOOK, 1), LOOK_GROWTH)), 1)


def _z(tests: int) -> float:
    return NormalDist().inv_cdf(1 - _ERROR_RATE / tests)
