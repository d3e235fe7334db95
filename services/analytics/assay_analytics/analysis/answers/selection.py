"""Applies a filter to a frame."""

import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from assay.domain.ids import item_of, model_of, repeat_of
from assay.domain.text import quoted
from assay.errors import InputError
from assay.messages import msg
from assay.v1.answers_pb2 import AnswerFilter
from assay.v1.events_pb2 import AnswerScored
from assay_analytics.analysis.answers.bars import in_confidence_bin, of_difficulty, still_in_bin
from assay_analytics.analysis.answers.names import flags_of, run_lacks, unknown
from assay_analytics.analysis.answers.tags import TagIndex
from assay_analytics.analysis.columns import Column
from assay_analytics.analysis.frame import DECIDERS, OUTCOME_NAMES, OUTCOMES, PENDING, Frame
from assay_analytics.analysis.metrics.counts import Flags, Floats, as_named

_NOBODY = "none"
_DECIDER_NAMES = [decider or _NOBODY for decider in DECIDERS]


class Selection(NamedTuple):
    slots: NDArray[np.int64]
    """Of the scored answers that match, in order."""
    pending: int
    items: int
    weights: Floats | None = None
    """One for each slot, if the run is sampled."""
    item_ids: Sequence[str] = ()
    """The run's, if it is sampled."""

    @property
    def outside_sample(self) -> int:
        return 0 if self.weights is None else int(np.count_nonzero(self.weights == 0))

    def size(self) -> int:
        weights = 0 if self.weights is None else self.weights.nbytes
        return self.slots.nbytes + weights + sum(map(sys.getsizeof, self.item_ids))

    def weigh(self, answers: Iterable[AnswerScored], slots: Sequence[int], models: Sequence[str]) -> None:
        """The answers are those of some of `slots`."""
        if self.weights is None:
            return
        weights = self.weights[np.searchsorted(self.slots, slots)]
        by_name = {
            (models[model_of(slot)], self.item_ids[item_of(slot)], repeat_of(slot)): weight
            for slot, weight in zip(slots, weights.tolist(), strict=True)
        }
        for answer in answers:
            answer.weight = by_name[answer.model, answer.item_id, answer.repeat]


def select(
    frame: Frame,
    wanted: AnswerFilter,
    tags: Callable[[], TagIndex],
    disputes: Mapping[str, Flags] | None = None,
    columns: Sequence[Column] = (),
) -> Selection:
    """`tags` is called only for a tag that the frame lacks."""
    sample, frame = frame, frame.entire or frame
    rows = flags_of(wanted.models, frame.models, run_lacks(frame, msg("model")))[frame.model]
    rows &= _items(frame, wanted, tags)[frame.item]
    for name, _, groups in columns:
        lacks = run_lacks(frame, msg("item whose {tag} is", tag=quoted(name)))
        rows &= flags_of(wanted.columns[name].values, groups.names, lacks)[groups.code][frame.item]
    if wanted.HasField("right"):
        rows &= of_difficulty(sample, wanted.right)[frame.item]
    pending = np.count_nonzero(rows & (frame.outcome == PENDING))
    rows &= _verdicts(frame, wanted) & in_confidence_bin(frame, wanted)
    if disputes:
        chosen = flags_of(wanted.disputed, list(disputes), msg("No answer is disputed as"))
        rows &= np.array(list(disputes.values()))[chosen].any(axis=0)
    items = int(np.count_nonzero(np.bincount(frame.item[rows])))
    if frame.weight is None:
        return Selection(frame.slot[rows], int(pending), items)
    return Selection(frame.slot[rows], int(pending), items, frame.weight[rows], frame.items.ids)


def still_matches(answer: AnswerScored, wanted: AnswerFilter) -> bool:
    """Whether the answer's verdict still matches. It may have been revised since the answer was selected."""
    if wanted.HasField("format_ok") and not (answer.HasField("format_ok") and answer.format_ok == wanted.format_ok):
        return False
    if (wanted.outcomes and answer.outcome not in wanted.outcomes) or not still_in_bin(answer, wanted):
        return False
    return not wanted.decided_by or (answer.decided_by or _NOBODY) in wanted.decided_by


def _items(frame: Frame, wanted: AnswerFilter, tags: Callable[[], TagIndex]) -> Flags:
    items = frame.items
    flags = flags_of(wanted.item_ids, items.ids, run_lacks(frame, msg("item")))
    flags &= flags_of(wanted.themes, items.themes, run_lacks(frame, msg("theme")))[items.theme]
    flags &= flags_of(wanted.types, items.types, msg("There is no type"))[items.type]
    for name in sorted(wanted.tags):
        flags &= _tagged(frame, name, wanted.tags[name].values, tags)
    return flags


def _tagged(frame: Frame, name: str, values: Sequence[str], tags: Callable[[], TagIndex]) -> Flags:
    if not values:
        raise InputError(
            msg("The filter gives no value for the tag {name}. Give one, or leave the tag out.", name=quoted(name))
        )
    if grouping := frame.items.groupings.get(name):
        names = list(dict.fromkeys([*grouping.names, ""])) if "" in values else grouping.names
        return flags_of(values, names, run_lacks(frame, name))[grouping.code]
    index = tags()
    if name not in index.names:
        raise unknown(name, sorted({*index.names, *frame.items.groupings}), run_lacks(frame, msg("tag")))
    return index.having(name, values, run_lacks(frame, msg("item whose {tag} is", tag=quoted(name))))


def _verdicts(frame: Frame, wanted: AnswerFilter) -> Flags:
    if OUTCOME_NAMES[PENDING] in wanted.outcomes:
        raise InputError(
            msg("Pending answers have no verdict, so they are counted and not listed. Give another outcome.")
        )
    flags: Flags = np.append(flags_of(wanted.outcomes, OUTCOMES, msg("There is no outcome")), False)[
        as_named(frame.outcome)
    ]
    flags &= flags_of(wanted.decided_by, _DECIDER_NAMES, msg("No answer is decided by"))[frame.decided_by]
    if wanted.HasField("format_ok"):
        flags &= frame.format_ok == wanted.format_ok
    return flags
