"""A run's items in the order in which to review them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from hashlib import blake2b

import numpy as np

from assay.domain.text import quoted
from assay.errors import InputError
from assay.messages import Topic, about, msg
from assay.messages.wire import add_notes
from assay.v1.item_health_pb2 import ListItemHealthResponse
from assay_analytics.analysis.answers.names import flags_of, run_lacks
from assay_analytics.analysis.frame import Frame
from assay_analytics.analysis.metrics.counts import LOW_COVERAGE, Flags, Indexes, first_answers, low_coverage_of, tally
from assay_analytics.analysis.metrics.item_statistics import MIN_MODELS, ItemStatistics, item_statistics
from assay_analytics.analysis.metrics.wrong_keys import MIN_VOTERS, Votes, is_vote, vote

_MANY_MODELS = 20


@dataclass(frozen=True)
class Review:
    summary: ListItemHealthResponse
    """Without items."""
    statistics: ItemStatistics
    votes: Votes
    suspected: Flags
    order: Indexes
    """The numbers of the listed items."""

    def size(self) -> int:
        return sum(array.nbytes for array in (*self.statistics, *self.votes, self.suspected, self.order))

    @cached_property
    def fingerprint(self) -> int:
        """Of the figures as well as the order."""
        hashed = blake2b(digest_size=7)
        for array in (self.order, *self.statistics, *self.votes):
            hashed.update(np.nan_to_num(array).round(9).tobytes())
        return int.from_bytes(hashed.digest())


def review_items(frame: Frame, models: Sequence[str] = (), by: str = "", *, unreviewed: bool = False) -> Review:
    chosen = flags_of(models, frame.models, run_lacks(frame, msg("model")))
    rows, closed = chosen[frame.model], frame.items.types_where(lambda kind: kind.closed)[frame.items.type]
    statistics = item_statistics(
        frame.model[rows], frame.item[rows], frame.outcome[rows], frame.score[rows], items=len(closed)
    )
    shared = _shared(frame, rows) if frame.sample else None
    if shared is not None:
        kept = rows & shared[frame.item]
        fair = item_statistics(
            frame.model[kept], frame.item[kept], frame.outcome[kept], frame.score[kept], items=len(closed)
        )
        statistics = fair._replace(total=statistics.total, settled=statistics.settled)
    rows &= closed[frame.item]
    votes = vote(frame.model[rows], frame.item[rows], frame.outcome[rows], frame.chosen[rows], frame.items.theme)
    by = by or "suspicion"
    order, reviewed = _order(by, statistics, votes), np.isin(np.arange(len(closed)), frame.items.reviewed)
    suspected = votes.suspected & ~reviewed
    if unreviewed or by == "suspicion":
        order = order[~reviewed[order]]
    if unreviewed:
        order = order[~_all_decided(frame, rows)[order]]
    summary = ListItemHealthResponse(
        run=frame.run,
        grading=frame.grading,
        by=by,
        models=_count(chosen),
        simulated_models=_count(chosen & np.array(frame.simulated, np.bool_)),
        item_count=len(closed),
        keys_checked=_count(votes.checked),
        keys_suspected=_count(suspected),
        all_right=_count(statistics.highest == 0),
        all_wrong=_count(statistics.lowest == 1),
        negative_discrimination=_count(statistics.discrimination < 0),
        total=len(order),
    )
    add_notes(summary, *_notes(summary, statistics, _count(closed), shared))
    return Review(summary, statistics, votes, suspected, order)


def _all_decided(frame: Frame, rows: Flags) -> Flags:
    """The items on which a person decided every vote among the rows."""
    votes = rows & is_vote(frame.outcome, frame.chosen)
    left, decided = tally(frame.overridden[votes] * 1, frame.item[votes], (2, len(frame.items.ids)))
    return np.asarray((decided > 0) & (left == 0))


def _shared(frame: Frame, rows: Flags) -> Flags:
    """The items that were asked of every model that has any of the rows."""
    model, item = frame.model[rows], frame.item[rows]
    asked = np.bincount(item[first_answers(model, item)], minlength=len(frame.items.ids))
    return np.asarray(asked == max(len(np.unique(model)), 1))


def _count(flags: Flags) -> int:
    return int(np.count_nonzero(flags))


def _order(by: str, statistics: ItemStatistics, votes: Votes) -> Indexes:
    """Ties keep the run's order, and NaN sorts last."""
    if by == "suspicion":
        return votes.ranked()
    keys = {"difficulty": -statistics.difficulty, "discrimination": statistics.discrimination}
    if by not in keys:
        raise InputError(
            msg("Items cannot be listed by {by}. Choose from suspicion, {keys}.", by=quoted(by), keys=", ".join(keys))
        )
    return np.argsort(keys[by].round(9), kind="stable")


def _notes(
    summary: ListItemHealthResponse, statistics: ItemStatistics, closed: int, shared: Flags | None
) -> Iterator[str]:
    if shared is not None:
        yield msg(
            "The run is sampled. Difficulty, discrimination and their counts are only for the {count:,} of "
            "{total:,} items that all of these models were asked, since those asked more are no random choice of "
            "models. Choosing only them with --model covers more items. A key is checked by whichever were asked.",
            count=_count(shared),
            total=len(shared),
        )
    if not statistics.settled.any():
        yield about(Topic.KEYS, msg("No answer is settled yet, so nothing can be said of the items."))
        return
    if summary.simulated_models:
        yield about(
            Topic.KEYS,
            msg(
                "Simulated models: {simulated_models} of {models}. Their replies come from a program.",
                simulated_models=summary.simulated_models,
                models=summary.models,
            ),
        )
    if unanswered := _count(statistics.total == 0):
        yield msg("Items that none of these models answered: {unanswered:,}.", unanswered=unanswered)
    if uncovered := _count(low_coverage_of(statistics.settled, statistics.total)):
        yield msg(
            "Items with only a range for difficulty, and no discrimination, as {low_coverage}: {uncovered:,}. "
            "Finish the run, add a judge, or choose the models that are done.",
            low_coverage=LOW_COVERAGE,
            uncovered=uncovered,
        )
    yield from _discrimination_notes(summary.models, statistics)
    if opened := summary.item_count - closed:
        yield about(
            Topic.KEYS,
            msg("Keys not checked, as their items are neither choice nor true/false: {opened:,}.", opened=opened),
        )
    if few := closed - summary.keys_checked:
        yield about(
            Topic.KEYS,
            msg(
                "Keys not checked, as fewer than {min_voters} models gave an answer that was read: {few:,}.",
                min_voters=MIN_VOTERS,
                few=few,
            ),
        )
    if summary.keys_suspected:
        yield msg(
            "A suspected key may be right: on a hard item, models often share a mistake. Check it before changing it."
        )


def _discrimination_notes(models: int, statistics: ItemStatistics) -> Iterator[str]:
    if models < MIN_MODELS:
        yield msg("Discrimination is not computed, as it needs at least {min_models} models.", min_models=MIN_MODELS)
        return
    if models < _MANY_MODELS:
        yield msg(
            "With only {models} models, an item's discrimination is rough, and may be negative by chance.",
            models=models,
        )
    if flat := _count(np.isnan(statistics.discrimination) & ~np.isnan(statistics.difficulty)):
        yield msg(
            "Items with no discrimination, as fewer than {min_models} models answered them or all scored alike, "
            "there or on the other items: {flat:,}.",
            min_models=MIN_MODELS,
            flat=flat,
        )
