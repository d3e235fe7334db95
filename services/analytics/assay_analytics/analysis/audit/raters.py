"""Chooses and loads an audit's two raters: a judge, and labels, imported verdicts or another grading."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection

from assay.errors import InputError, NotFoundError
from assay.judges import JudgeKind
from assay.messages import msg
from assay.store.runs import Grading, Run
from assay.v1.domain_pb2 import Verdict
from assay_analytics.analysis.audit.criteria import tally_criteria
from assay_analytics.analysis.audit.evidence import before_overrides, imported_verdicts, load_drawn_labels, load_labels
from assay_analytics.analysis.audit.paired_outcomes import PairedOutcomes
from assay_analytics.analysis.frame import PENDING, Frame, ImportedVerdicts, Labels
from assay_analytics.analysis.frame_cache import Frames
from assay_analytics.analysis.metrics.counts import CORRECT, INCORRECT, IS_SETTLED, Flags, Floats
from assay_analytics.store import audited
from assay_analytics.store.labels import by_criterion

LABELS = "labels"
"""People's labels, or else `IMPORTED`. A grading of that name holds those of the file, so nothing is out of reach."""
IMPORTED = "imported"
"""The verdicts of another judge that came with the replies, unless a grading has that name."""

_HOW_TO_LABEL = msg("draw answers to label with `assay sample` and store the labels with `assay label`")


@dataclass(frozen=True)
class Raters:
    run: Run
    grading: Grading
    frame: Frame
    """The grading, with the judge's own verdicts."""
    overridden: Flags
    against: Grading | None
    """None for labels and imported verdicts."""
    reference: Frame | Labels | ImportedVerdicts
    marked: Mapping[int, Verdict]
    """By slot, the labels that say which criteria are met."""
    criteria: NDArray[np.uint8]

    @property
    def against_name(self) -> str:
        if self.against:
            return self.against.name
        return LABELS if isinstance(self.reference, Labels) else IMPORTED

    @property
    def audited(self) -> Flags:
        return np.asarray((self.reference.outcome != PENDING) | (self.against is not None))

    def paired(self) -> PairedOutcomes:
        frame = self.frame
        return PairedOutcomes(
            outcome=frame.outcome,
            against=self.reference.outcome,
            model=frame.model,
            item=frame.item,
            type=frame.items.type[frame.item],
            decided_by=frame.decided_by,
            reply_length=frame.reply_length,
            points=frame.items.points[frame.item],
            score=frame.score,
            against_score=self._against_score(),
            criteria=self.criteria,
        ).where(self.audited)

    def _against_score(self) -> Floats:
        frame, reference = self.frame, self.reference
        if isinstance(reference, Frame):
            return reference.score
        types = frame.items.type[frame.item]
        graded = _has_criteria(frame) | np.isin(types, types[frame.score % 1 > 0])
        score = np.where(graded & (reference.outcome == INCORRECT), np.nan, reference.outcome == CORRECT)
        score[np.searchsorted(frame.slot, list(self.marked))] = [one.score for one in self.marked.values()]
        return score


def _raters(
    connection: Connection,
    run: Run,
    grading: Grading,
    frame: Frame,
    overridden: Flags,
    against: Grading | None,
    reference: Frame | Labels | ImportedVerdicts,
) -> Raters:
    rubric, marked = _has_criteria(frame) & IS_SETTLED[reference.outcome], {}
    if isinstance(reference, Labels) and rubric.any():
        stored = by_criterion(connection, run.id)
        marked = {slot: stored[slot] for slot in frame.slot[rubric].tolist() if slot in stored}
    own = partial(audited.judges_own, connection, run.id, grading.number)
    other = partial(audited.standing, connection, run.id, against.number) if against else lambda _: marked
    rows = np.flatnonzero(rubric & IS_SETTLED[frame.outcome])
    return Raters(
        run, grading, frame, overridden, against, reference, marked, tally_criteria(frame.slot, rows, own, other)
    )


def _has_criteria(frame: Frame) -> Flags:
    return np.asarray(frame.items.types_where(lambda kind: kind.has_criteria)[frame.items.type[frame.item]])


def load_raters(connection: Connection, frames: Frames, run: Run, grading_name: str, against_name: str) -> Raters:
    grading = _audited_grading(run, grading_name, against_name)
    standing = _entire(frames.load(connection, run, grading))
    frame = before_overrides(connection, run, grading, standing)
    labels = load_labels(connection, run, grading, frame) if against_name in ("", LABELS) else None
    if labels and (labels.outcome != PENDING).any():
        return _raters(connection, run, grading, frame, standing.overridden, None, labels)
    named = against_name == IMPORTED and all(other.name != IMPORTED for other in run.gradings)
    if (named or against_name in ("", LABELS)) and (verdicts := imported_verdicts(grading, frame)):
        return _raters(connection, run, grading, frame, standing.overridden, None, verdicts)
    if against_name == LABELS:
        raise InputError(
            msg("{run}. To get some, {how_to_label}.", run=_no_labels(run, grading, labels), how_to_label=_HOW_TO_LABEL)
        )
    against = _other_grading(run, grading, against_name, labels)
    return _raters(
        connection, run, grading, frame, standing.overridden, against, _entire(frames.load(connection, run, against))
    )


def load_drawn_raters(connection: Connection, frames: Frames, run: Run, grading_name: str) -> Raters:
    """A grading against the labels on the answers drawn at random, even if there are none."""
    grading = run.grading_named(grading_name)
    standing = frames.load(connection, run, grading)
    frame = before_overrides(connection, run, grading, standing)
    labels = load_drawn_labels(connection, run, frame)
    return _raters(connection, run, grading, frame, standing.overridden, None, labels)


def _entire(frame: Frame) -> Frame:
    """A reply outside a run's sample counts for no score, but shows the judge's errors like any other."""
    return frame.entire or frame


def _audited_grading(run: Run, name: str, against: str) -> Grading:
    grading = run.grading_named(name)
    others = [other for other in run.gradings if other.number != grading.number]
    # When the primary grading is itself the reference, the only other one is audited.
    is_yardstick = against == grading.name or (against in ("", IMPORTED) and grading.judge.kind == JudgeKind.LABELS)
    return others[0] if not name and is_yardstick and len(others) == 1 else grading


def _other_grading(run: Run, grading: Grading, name: str, labels: Labels | None) -> Grading:
    others = [other for other in run.gradings if other.number != grading.number]
    for other in others:
        if other.name == name or (not name and len(others) == 1):
            return other
    choices = ", ".join(dict.fromkeys([*(other.name for other in others), *[LABELS] * bool(name)]))
    if name == grading.name:
        raise InputError(
            msg(
                '"{name}" is the grading under audit. Change --grading, or choose --against from: {choices}.',
                name=name,
                choices=choices,
            )
        )
    if name:
        raise NotFoundError(
            msg(
                'The run "{run}" has no grading "{name}". Choose --against from: {choices}.',
                run=run.name,
                name=name,
                choices=choices,
            )
        )
    if others:
        raise InputError(
            msg(
                'The run "{run}" has several gradings. Choose --against from: {choices}.', run=run.name, choices=choices
            )
        )
    raise InputError(
        msg(
            "{run}, and it has no other grading. Add one with `assay rejudge --shadow`, or {how_to_label}.",
            run=_no_labels(run, grading, labels),
            how_to_label=_HOW_TO_LABEL,
        )
    )


def _no_labels(run: Run, grading: Grading, labels: Labels | None) -> str:
    if labels:
        return msg('The labels of the run "{run}" have lapsed, since their items were corrected', run=run.name)
    if grading.judge.kind == JudgeKind.LABELS:
        return msg(
            'The run "{run}" has no labels but those that the grading "{grading}" took for its verdicts',
            run=run.name,
            grading=grading.name,
        )
    return msg('The run "{run}" has no labels', run=run.name)
