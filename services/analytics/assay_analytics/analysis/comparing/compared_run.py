"""One side of a comparison: a grading of a run, and its models' scores item by item."""

from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from assay.domain.vocabulary import RunState
from assay.messages import msg
from assay.store.runs import Run
from assay_analytics.analysis.answers.names import listed, run_lacks, unknown
from assay_analytics.analysis.frame import CUT_BY_PROVIDER, Frame
from assay_analytics.analysis.metrics.accuracy import Accuracy, accuracy
from assay_analytics.analysis.metrics.counts import (
    CORRECT,
    IS_SETTLED,
    Counts,
    Flags,
    Floats,
    Indexes,
    counts_by_model,
    share,
)
from assay_analytics.analysis.provenance import notes_of_all
from assay_analytics.analysis.report.notes import cut_by_provider_reason
from assay_analytics.analysis.report.sample_overlap import sampled_standings
from assay_analytics.analysis.tallies import scores_by_model


class ItemScores(NamedTuple):
    """One model's answers to each item, counted and scored. The shares are NaN where there is nothing to count."""

    earned: Floats
    correct: Counts
    settled: Counts
    answers: Counts

    def at(self, items: Indexes) -> "ItemScores":
        return ItemScores._make(counts[items] for counts in self)

    @property
    def mean(self) -> Floats:
        return share(self.earned, self.settled)

    @property
    def accuracy(self) -> Floats:
        return share(self.correct, self.settled)

    @property
    def lowest(self) -> Floats:
        return share(self.earned, self.answers)

    @property
    def highest(self) -> Floats:
        return share(self.earned + (self.answers - self.settled), self.answers)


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
        return self.frame.rows(self.number(model))

    def scores(self, model: str) -> ItemScores:
        rows = self.rows(model)
        item, outcome = self.frame.item[rows], self.frame.outcome[rows]
        counted = (item[outcome == CORRECT], item[IS_SETTLED[outcome]], item)
        size = len(self.frame.items.ids)
        earned = np.bincount(item, self.frame.score[rows], size).astype(np.float64)
        return ItemScores(earned, *(np.bincount(own, minlength=size) for own in counted))

    @cached_property
    def overall(self) -> Accuracy:
        return scores_by_model(self.frame)

    @cached_property
    def _accuracies(self) -> Accuracy:
        return accuracy(*counts_by_model(self.frame))

    @cached_property
    def scored(self) -> bool:
        return self.frame.scored

    @cached_property
    def intervals(self) -> Floats:
        """A sampled run's intervals for each model's overall score, as in its report."""
        return sampled_standings(self.frame, self.overall, np.arange(len(self.frame.models)))[0]

    def unasked(self, model: str) -> Flags:
        """For each item, whether a sample leaves it out for the model."""
        unasked = np.full(len(self.frame.items.ids), self.frame.sample is not None)
        if self.frame.sample:
            unasked[self.frame.sample.plan.items_of(self.number(model))] = False
        return unasked

    def accuracy(self, model: str) -> float:
        """As in the run's report, or NaN."""
        return float(self._accuracies.accuracy[self.number(model)])

    def score(self, model: str) -> float:
        return float(self.overall.accuracy[self.number(model)])

    def for_ranking(self, model: str) -> float:
        """What ranks the model in the run's report, or -1."""
        return float(np.nan_to_num(self.overall.for_ranking[self.number(model)], nan=-1))


_STATES: dict[str, str] = {
    RunState.QUEUED: msg("is queued"),
    RunState.RUNNING: msg("is running"),
    RunState.INCOMPLETE: msg("is incomplete"),
    RunState.CANCELLING: msg("is cancelling"),
    RunState.CANCELLED: msg("is cancelled"),
    RunState.INTERRUPTED: msg("is interrupted"),
}


def cut_off_notes(sides: Iterable[Side], models: Container[str]) -> Iterator[str]:
    for side in {side.name: side for side in sides}.values():
        counts = np.bincount(side.frame.model[side.frame.outcome == CUT_BY_PROVIDER], minlength=len(side.frame.models))
        cut = {name: n for name, n in zip(side.frame.models, counts.tolist(), strict=True) if n and name in models}
        if cut:
            yield msg(
                'Of {models} in "{side}", {count}.',
                models=listed(list(cut)),
                side=side.name,
                count=cut_by_provider_reason(sum(cut.values())),
            )


def state_notes(sides: Sequence[Side]) -> list[str]:
    unfinished = {side.name: _STATES[side.state] for side in sides if side.state != RunState.COMPLETE}
    states = [
        msg('The run "{name}" {state}, so these figures may change.', name=name, state=state)
        for name, state in unfinished.items()
    ]
    return states + notes_of_all(side.frame for side in sides)
