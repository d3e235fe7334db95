"""The state of a sampled run: its design, its goal, and how many items each model has been asked."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from assay.sampling.design import Counts, Design, Flags, Floats
from assay.sampling.goals import Decision, Goal, Strategy
from assay.v1.domain_pb2 import Sampling


@dataclass(frozen=True)
class Plan:
    design: Design
    goal: Goal
    counts: Counts
    """By model and stratum, up to and with the latest round, which may be under way."""
    sampled: Flags
    """The models that the latest submission may ask. One that came with all its answers is never among them."""
    rounds: int = 0
    stop: str = ""
    """Why the latest submission has no further round, once that is known."""
    whole: tuple[int, ...] = ()
    """The models that came with all their answers. One that the rounds took to every item is not among them."""

    @property
    def is_full(self) -> bool:
        return bool((self.counts == self.design.sizes).all())

    def items_of(self, model: int) -> NDArray[np.int32]:
        """The numbers of the items in the model's sample, in the order of their positions."""
        return self.design.item[self.design.positions(self.counts[model])]

    def scores_of(self, model: int, item: NDArray[np.integer], score: Floats, settled: Flags) -> Floats:
        """The model's scores at its positions, from arrays with an entry for each of its answers."""
        earned, decided = (np.bincount(item[settled], term, self.design.size) for term in (score[settled], None))
        return np.asarray(earned / np.where(decided, decided, np.nan))[self.items_of(model)]

    def unsettled_of(self, model: int, answers: Counts, settled: Counts) -> float:
        """The share of its score that unsettled answers hold, from the counts at its positions."""
        mass = self.design.masses(self.counts[model])
        return float(mass @ (answers - settled) / (mass @ answers or 1))


def goal_of(sampling: Sampling, models: Sequence[str]) -> Goal:
    return Goal(
        share=sampling.share or 1.0,
        strategy=Strategy(sampling.strategy or Strategy.DEFAULT),
        precision=sampling.precision or None,
        decision=Decision(sampling.decision) if sampling.decision else None,
        baseline=models.index(sampling.baseline) if sampling.baseline else 0,
        margin=sampling.margin,
    )
