"""Loads what an audit compares: people's labels, imported verdicts, and the judge's verdicts before overrides."""

from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection

from assay.domain.cutoffs import cut_by_provider
from assay.domain.scores import score_of
from assay.judges import JudgeKind
from assay.store.figures import BY_A_JUDGE
from assay.store.runs import Grading, Run
from assay.v1.audit_pb2 import Sample
from assay.v1.domain_pb2 import Verdict
from assay_analytics.analysis.frame import (
    CUT_BY_PROVIDER,
    DECIDER_CODES,
    OUTCOME_CODES,
    PENDING,
    TRUNCATED,
    Frame,
    ImportedVerdicts,
    Labels,
)
from assay_analytics.analysis.metrics.counts import IS_SETTLED, Flags
from assay_analytics.analysis.metrics.label_draw import unbroken
from assay_analytics.store import audited, draws, labels


def before_overrides(connection: Connection, run: Run, grading: Grading, frame: Frame) -> Frame:
    """The frame with the judge's own verdicts. People override the errors that they find, which would hide them."""
    return with_verdicts(run, frame, lambda: audited.overridden(connection, run.id, grading.number))


def with_verdicts(run: Run, frame: Frame, judges_own: Callable[[], Mapping[int, Verdict]]) -> Frame:
    """As `before_overrides`. It calls `judges_own` only if the frame has an override."""
    overridden = np.flatnonzero(frame.overridden)
    if not len(overridden):
        return frame
    own = judges_own()
    outcome, decided_by, score = frame.outcome.copy(), frame.decided_by.copy(), frame.score.copy()
    for row in overridden:
        verdict = own.get(int(frame.slot[row]))
        outcome[row] = OUTCOME_CODES[verdict.outcome] if verdict else PENDING
        endpoint = run.models[frame.model[row]].endpoint
        if outcome[row] == TRUNCATED and cut_by_provider(endpoint, int(frame.completion_tokens[row])):
            outcome[row] = CUT_BY_PROVIDER
        decided_by[row] = DECIDER_CODES[(verdict and verdict.decided_by) or None]
        score[row] = (score_of(verdict) or 0) if verdict and IS_SETTLED[outcome[row]] else 0
    return replace(frame, outcome=outcome, decided_by=decided_by, score=score)


def load_labels(
    connection: Connection, run: Run, grading: Grading, frame: Frame, *, only_if_random: bool = False
) -> Labels | None:
    """Each answer's stored label, else the person's that came with its reply. None if the run has none.

    `only_if_random` leaves out a file's labels where they could correct no score.
    """
    stored, draw = labels.stored(connection, run.id), draws.load(connection, run.id)
    found = labels_of(stored, draw, grading, frame, only_if_random=only_if_random)
    return found if stored.lapsed or (found.outcome != PENDING).any() else None


def labels_of(
    stored: labels.Stored, draw: draws.Draw, grading: Grading, frame: Frame, *, only_if_random: bool
) -> Labels:
    # Under the judge `labels`, those of the file are the verdicts, and no measure of them.
    from_file = (frame.label < BY_A_JUDGE) & (grading.judge.kind != JudgeKind.LABELS)
    outcome = np.where(from_file, frame.label, np.int8(PENDING))
    replied = frame.origin != 0
    if only_if_random and not (stored.by_slot or draw.slots):
        outcome[_unlabelled_by_model(frame, outcome)[frame.model] > 0] = PENDING
    slots = np.array(list(stored.by_slot), np.int64)
    codes = np.array([OUTCOME_CODES[label] for label in stored.by_slot.values()], np.int8)
    if frame.sample:
        present = np.isin(slots, frame.slot)
        slots, codes = slots[present], codes[present]
    outcome[np.searchsorted(frame.slot, slots)] = codes
    labelled = outcome != PENDING
    random = labelled & (_unlabelled_by_model(frame, outcome)[frame.model] == 0)
    return Labels(outcome, replied, random | _in_turn(frame, draw, stored), len(stored.by_slot), stored.lapsed)


def imported_verdicts(grading: Grading, frame: Frame) -> ImportedVerdicts | None:
    """Another judge's verdicts that came with the replies. None if there are none, or they are the grading itself."""
    given = frame.label >= BY_A_JUDGE
    if grading.judge.kind == JudgeKind.LABELS or not given.any():
        return None
    return ImportedVerdicts(np.where(given, frame.label - BY_A_JUDGE, np.int8(PENDING)))


def load_drawn_labels(connection: Connection, run: Run, frame: Frame) -> Labels:
    """Only the labels on drawn answers. A model whose replies came with labels would outweigh all the others."""
    stored = labels.stored(connection, run.id)
    counted = _in_turn(frame, draws.load(connection, run.id), stored)
    outcome = np.full(len(frame.slot), PENDING, np.int8)
    outcome[counted] = [OUTCOME_CODES[stored.by_slot[slot]] for slot in frame.slot[counted].tolist()]
    return Labels(outcome, frame.origin != 0, counted, stored=0, lapsed=stored.lapsed)


def draw_progress(draw: draws.Draw, stored: labels.Stored) -> Sample:
    """How many of the answers drawn for labelling have a label."""
    return Sample(size=len(draw.slots), labelled=len(stored.by_slot.keys() & draw.slots), seed=draw.seed)


def drawable(frame: Frame) -> Flags:
    """The answers that have a reply and count for a score."""
    return np.asarray(frame.origin != 0 if frame.weight is None else (frame.origin != 0) & (frame.weight > 0))


def _in_turn(frame: Frame, draw: draws.Draw, stored: labels.Stored) -> Flags:
    """Each model's drawn answers, up to its first without a label."""
    flags = np.zeros(len(frame.slot), np.bool_)
    if draw.slots:
        drawn = np.isin(frame.slot, [slot for slot in draw.slots if slot in stored.by_slot])
        pool = drawable(frame)
        flags[pool] = unbroken(frame.slot[pool], draw.seed, drawn[pool])
    return flags


def _unlabelled_by_model(frame: Frame, labels: NDArray[np.int8]) -> NDArray[np.intp]:
    return np.bincount(frame.model[(frame.origin != 0) & (labels == PENDING)], minlength=len(frame.models))
