"""One side of a comparison: a grading of a run, and its models' scores item by item."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from assay.store.runs import Run
from assay.vocabulary import RunState
from assay_analytics.answers.names import run_lacks, unknown
from assay_analytics.frame import Frame
from assay_analytics.metrics.accuracy import accuracy
from assay_analytics.metrics.counts import CODES, CORRECT, IS_SETTLED, Counts, Flags, Floats, Indexes, share, tally
from assay_analytics.metrics.sampled import widening_of
from assay_analytics.provenance import notes_of_all
from assay_analytics.report.sampled import sampled_standings


class ItemScores(NamedTuple):
    """One model's answers to each item, counted. The shares are NaN where there is nothing to count."""

    correct: Counts
    settled: Counts
    answers: Counts

    def at(self, items: Indexes) -> "ItemScores":
        return ItemScores(*(counts[items] for counts in self))

    @property
    def mean(self) -> Floats:
        return share(self.correct, self.settled)

    @property
    def lowest(self) -> Floats:
        return share(self.correct, self.answers)

    @property
    def highest(self) -> Floats:
        return share(self.correct + self.answers - self.settled, self.answers)


@dataclass(frozen=True)
class Side:
    run: Run
    frame: Frame
    state: str

    @property
    def name(self) -> str:
        return self.frame.run

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {name: number for number, name in enumerate(self.frame.models)}

    def has(self, model: str) -> bool:
        return model in self._numbers

    def number(self, model: str) -> int:
        if not self.has(model):
            raise unknown(model, self.frame.models, run_lacks(self.frame, "model"))
        return self._numbers[model]

    def simulated(self, model: str) -> bool:
        return self.frame.simulated[self.number(model)]

    def imported(self, model: str) -> bool:
        return self.run.models[self.number(model)].endpoint is None

    def rows(self, model: str) -> slice:
        number = self.number(model)
        return slice(*np.searchsorted(self.frame.model, np.array([number, number + 1], self.frame.model.dtype)))

    def scores(self, model: str) -> ItemScores:
        rows = self.rows(model)
        item, outcome = self.frame.item[rows], self.frame.outcome[rows]
        counted = (item[outcome == CORRECT], item[IS_SETTLED[outcome]], item)
        return ItemScores(*(np.bincount(own, minlength=len(self.frame.items.ids)) for own in counted))

    @property
    def widening(self) -> float:
        return widening_of(self.frame)

    @cached_property
    def intervals(self) -> Floats:
        """A sampled run's intervals for each model's overall accuracy, as in its report."""
        frame = self.frame
        tallied = frame.model, frame.outcome, (len(frame.models), CODES)
        scores = accuracy(tally(*tallied), tally(*tallied, frame.weight))
        return sampled_standings(frame, scores, np.arange(len(frame.models)))[0]

    def unasked(self, model: str) -> Flags:
        """For each item, whether a sample leaves it out for the model."""
        unasked = np.full(len(self.frame.items.ids), self.frame.sample is not None)
        if self.frame.sample:
            unasked[self.frame.sample.plan.items_of(self.number(model))] = False
        return unasked

    def accuracy(self, model: str) -> float:
        """As in the run's report, or NaN."""
        rows = self.rows(model)
        outcome = self.frame.outcome[rows]
        weight = np.ones(len(outcome)) if self.frame.weight is None else self.frame.weight[rows]
        return float(share(weight[outcome == CORRECT].sum(), weight[IS_SETTLED[outcome]].sum()))


def state_notes(sides: Sequence[Side]) -> list[str]:
    unfinished = {side.name: side.state for side in sides if side.state != RunState.COMPLETE}
    states = [f'The run "{name}" is {state}, so these figures may change.' for name, state in unfinished.items()]
    return states + notes_of_all(side.frame for side in sides)
