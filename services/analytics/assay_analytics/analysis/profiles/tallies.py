"""Every model's answers, added up by any grouping of the items."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from assay.errors import InputError
from assay.messages import msg
from assay.v1.profiles_pb2 import ProfileScore
from assay_analytics.analysis.answers.names import listed, model_name, span
from assay_analytics.analysis.frame import Frame, Sample
from assay_analytics.analysis.metrics.accuracy import Accuracy, accuracy, accuracy_sums, pooled_intervals
from assay_analytics.analysis.metrics.counts import CODES, Counts, Floats, Indexes, settled, tally, total
from assay_analytics.analysis.metrics.means import Sums, widened
from assay_analytics.analysis.report.metric_messages import bounds, figure

MAX_DOMAINS = 1_000
MAX_CELLS = 500_000


@dataclass(frozen=True)
class Tallies:
    """The first two axes are the model and the group of items."""

    counts: Counts
    sums: Sums
    """Weighted and widened, if the run is sampled."""
    weighted: Floats | None = None
    """The counts under a sampled run's weights."""

    @classmethod
    def of(cls, frame: Frame, group: Indexes, groups: int) -> Self:
        """`group` is each item's."""
        models, domains = len(frame.models), len(frame.items.domain.names)
        if domains > MAX_DOMAINS or models * groups > MAX_CELLS:
            raise InputError(
                msg(
                    'Run "{run}" has {domains:,} domains and {models:,} cells over all models; the limits are '
                    "{max_domains:,} and {max_cells:,}. Give the items a coarser `domain` and `capability`.",
                    run=frame.run,
                    domains=domains,
                    models=models * groups,
                    max_domains=MAX_DOMAINS,
                    max_cells=MAX_CELLS,
                )
            )
        cell = frame.model.astype(np.int64) * groups + group[frame.item]
        cells, shape = models * groups, (models, groups, CODES)
        counts = tally(cell, frame.outcome, (cells, CODES))
        sums = widened(accuracy_sums(cell, frame.item, frame.outcome, cells, frame.weight), frame.widening)
        weighted = (
            None if frame.weight is None else tally(cell, frame.outcome, (cells, CODES), frame.weight).reshape(shape)
        )
        return cls(counts.reshape(shape), sums.reshape(models, groups, *sums.shape[1:]), weighted)

    def scores(self, model: int | slice = slice(None)) -> Accuracy:
        return accuracy(self.counts[model], None if self.weighted is None else self.weighted[model])

    def overall(self) -> Self:
        return self.pooled(np.zeros(self.counts.shape[1], np.int64), 1)

    def pooled(self, into: Indexes, groups: int) -> Self:
        """`into` is each present group's larger one."""

        def added(parts: NDArray[Any]) -> NDArray[Any]:
            whole = np.zeros((len(parts), groups, *parts.shape[2:]), parts.dtype)
            np.add.at(whole.swapaxes(0, 1), into, parts.swapaxes(0, 1))
            return whole

        return type(self)(added(self.counts), added(self.sums), None if self.weighted is None else added(self.weighted))

    def messages(self, model: int) -> list[ProfileScore]:
        """One for each group."""
        counts = self.counts[model]
        scores = self.scores(model)
        columns = (scores.accuracy, pooled_intervals(self.sums[model]), scores.lowest, scores.highest)
        rows = zip(*(c.tolist() for c in (*columns, scores.provisional, total(counts), settled(counts))), strict=True)
        return [
            ProfileScore(
                accuracy=figure(mean),
                interval=bounds(interval),
                accuracy_range=(lowest, highest),
                provisional=provisional,
                total=answers,
                settled=decided,
            )
            for mean, interval, lowest, highest, provisional, answers, decided in rows
        ]


def caveats(frame: Frame, tallies: Tallies) -> list[str]:
    """The notes that a profile and a portfolio share."""
    if not len(frame.model):
        return [msg("The run has no answers, so nothing can be computed.")]
    if not settled(tallies.counts).any():
        return [msg("No answer is settled, so no score can be computed.")]
    if frame.sample:
        return list(_sampling_notes(frame, frame.sample, tallies))
    if not frame.same_items(range(len(frame.models))):
        return [msg("The models did not answer the same items equally often, so their scores may not compare.")]
    return []


def _sampling_notes(frame: Frame, sample: Sample, tallies: Tallies) -> Iterator[str]:
    asked = sample.plan.counts.sum(axis=1)
    note = msg(
        "The run is sampled: a model was asked {span} of the {total:,} items. Scores, shares and prices are "
        "weighted estimates, and counts and usage are of real answers.",
        span=span(asked.min(), asked.max()),
        total=len(frame.items.ids),
    )
    if frame.widening > 1:
        note = msg("{note} Intervals and tests allow for its stopping on a decision.", note=note)
    yield note
    if len(gaps := np.flatnonzero((total(tallies.counts) == 0).any(axis=1))):
        yield msg(
            "The samples of {frame} miss some kinds of item, which get no score. Extend the run.",
            frame=some_models(frame, gaps),
        )


def some_models(frame: Frame, models: Sequence[int] | Indexes) -> str:
    return listed(model_name(frame.models[model], frame.simulated[model]) for model in models)
