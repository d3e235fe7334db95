"""The difference between two models, or two groups of them, under weights for the domains.

An item is one observation, however many models and repeats answer it. For two models and one domain, this is
McNemar's test with the continuity correction.
"""

from dataclasses import dataclass
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from assay_analytics.analysis.metrics.counts import Floats, Indexes


class Side(NamedTuple):
    """For each item, its part of the side's settled answers in the item's domain, and the part that is right."""

    answered: Floats
    right: Floats


class Gap(NamedTuple):
    difference: float
    margin: float


@dataclass(frozen=True)
class Gaps:
    """One entry for each domain."""

    difference: Floats
    variance: Floats
    step: Floats
    """The most that one item can move either score."""

    def weighted(self, weights: Floats, comparisons: int = 1, widening: float = 1.0) -> Gap:
        """The margin is for 95% over that many comparisons together."""
        step = float((weights * self.step).max())
        # Agreement on every item does not show that there could be no difference.
        error = widening * max(float(np.sqrt(np.square(weights) @ self.variance)), step)
        return Gap(float(weights @ self.difference), NormalDist().inv_cdf(1 - 0.025 / comparisons) * error + step)


def gaps(first: Side, second: Side, domain: Indexes, domains: int) -> Gaps:
    """`domain` is each item's."""
    ahead, behind = (np.bincount(domain, side.right, domains) for side in (first, second))
    influence = first.right - second.right - ((ahead + behind) / 2)[domain] * (first.answered - second.answered)
    step = np.zeros(domains)
    np.maximum.at(step, domain, np.maximum(first.answered, second.answered))
    return Gaps(
        difference=np.asarray(ahead - behind, np.float64),
        variance=np.asarray(np.bincount(domain, np.square(influence), domains), np.float64),
        step=step,
    )
