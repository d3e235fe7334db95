"""Every model's answers, added up by any grouping of the items."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from assay.errors import InputError
from assay.messages import Topic, about, msg
from assay.reporting.tables.figures import model_name
from assay.v1.profiles_pb2 import ProfileScore
from assay_analytics.analysis.answers.names import listed, span
from assay_analytics.analysis.frame import Frame, Sample
from assay_analytics.analysis.metrics.accuracy import Accuracy, pooled_intervals
from assay_analytics.analysis.metrics.counts import Counts, Floats, Indexes, settled, total
from assay_analytics.analysis.profiles.board_frame import BoardFrame
from assay_analytics.analysis.report.metric_messages import bounds, figure
from assay_analytics.analysis.tallies import Tallies

MAX_DOMAINS = 1_000
MAX_CELLS = 500_000


def by_group(frame: Frame, group: Indexes, groups: int) -> Tallies:
    """The first two axes are the model and the group of items. `group` is each item's."""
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
    return Tallies.of(frame, frame.model.astype(np.int64) * groups + group[frame.item], models, groups)


def pooled(tallies: Tallies, into: Indexes | int = 0, groups: int = 1) -> Tallies:
    """`into` is each present group's larger one. By default all become one."""

    def added(parts: NDArray[Any]) -> NDArray[Any]:
        whole = np.zeros((len(parts), groups, *parts.shape[2:]), parts.dtype)
        np.add.at(whole.swapaxes(0, 1), np.broadcast_to(into, parts.shape[1]), parts.swapaxes(0, 1))
        return whole

    return tallies.map(added)


def group_scores(own: Tallies, *, scored: bool) -> list[ProfileScore]:
    """One model's, for each group."""
    return profile_scores(own.counts, own.scores(), pooled_intervals(own.sums), scored=scored)


def profile_scores(counts: Counts, scores: Accuracy, intervals: Floats, *, scored: bool) -> list[ProfileScore]:
    """A profile may have many thousands, so each gives its figures once: as scores or as accuracies."""
    fields = ("score", "score_interval", "score_range") if scored else ("accuracy", "interval", "accuracy_range")
    rows = zip(*(column.tolist() for column in (*scores, intervals, total(counts), settled(counts))), strict=True)
    return [
        ProfileScore(
            **dict[str, Any](zip(fields, (figure(mean), bounds(interval), (lowest, highest)), strict=True)),
            provisional=provisional,
            total=answers,
            settled=decided,
        )
        for mean, _, lowest, highest, provisional, interval, answers, decided in rows
    ]


def interval_of(score: ProfileScore) -> Sequence[float]:
    return score.score_interval or score.interval


def caveats(frame: Frame, tallies: Tallies) -> list[str]:
    """The notes that a profile and a portfolio share."""
    if not len(frame.model):
        return [msg("The run has no answers, so nothing can be computed.")]
    if not settled(tallies.counts).any():
        return [msg("No answer is settled, so no score can be computed.")]
    if isinstance(frame, BoardFrame):
        return list(frame.notes())
    if frame.sample:
        return list(_sampling_notes(frame, frame.sample, tallies))
    if not frame.same_items(range(len(frame.models))):
        return [
            about(
                Topic.SCORES,
                msg("The models did not answer the same items equally often, so their scores may not compare."),
            )
        ]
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
    yield about(Topic.SCORES, note)
    if len(gaps := np.flatnonzero((total(tallies.counts) == 0).any(axis=1))):
        yield msg(
            "The samples of {frame} miss some kinds of item, which get no score. Extend the run.",
            frame=some_models(frame, gaps),
        )


def some_models(frame: Frame, models: Sequence[int] | Indexes) -> str:
    return listed(model_name(frame.models[model], frame.simulated[model]) for model in models)
