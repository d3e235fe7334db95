"""Audits one run's grading under a candidate."""

from sqlalchemy import Connection

from assay.domain.vocabulary import SwapState
from assay.errors import InputError
from assay.store.runs import Run
from assay.v1.gradings_pb2 import SwappedRun
from assay_analytics.analysis.audit.build import build_audit
from assay_analytics.analysis.audit.pooling import Pool
from assay_analytics.analysis.audit.raters import LABELS, load_raters
from assay_analytics.analysis.frame_cache import Frames
from assay_analytics.control.swapping.choosing import NO_GRADING, ONLY_PUBLISHED, Candidate, is_finished
from assay_analytics.store import promotions


def audit_into(
    connection: Connection, run: Run, *, pool: Pool, frames: Frames, candidate: Candidate, labels: bool
) -> SwappedRun:
    grading, own = candidate.grading_of(run), run.own_grading
    if own.judge.rule:
        return SwappedRun(state=SwapState.SKIPPED, note=ONLY_PUBLISHED)
    if grading is None:
        return SwappedRun(state=SwapState.LEFT, note=NO_GRADING)
    # Replies are judged model by model, so a part of them is not representative.
    if not is_finished(connection, run, grading, failures_count=True):
        return SwappedRun(state=SwapState.LEFT, note="The grading is unfinished. `assay swap shadow` finishes it.")
    other = promotions.replaced(connection, run) if grading.number == own.number else own.number
    against = LABELS if labels else "" if other is None else run.gradings[other].name
    if not against:
        return SwappedRun(state=SwapState.SKIPPED, note="The grading is primary, and no swap replaced another by it.")
    try:
        raters = load_raters(connection, frames, run, grading.name, against)
    except InputError:
        raters = None
    if raters is None or raters.against_name != against:
        return SwappedRun(state=SwapState.SKIPPED, note="It has no labels. `assay sample` draws answers to label.")
    pool.add(raters)
    audit = build_audit(raters)
    sides = [(one.score, one.against_score) for one in audit.ranks]
    shifts = [new.score - old.score for new, old in sides if new.HasField("score") and old.HasField("score")]
    return SwappedRun(
        state=SwapState.DONE,
        by_criterion=audit.by_criterion if audit.HasField("by_criterion") else None,
        largest_score_shift=max(shifts, key=abs, default=None),
        grading=audit.grading,
        against=audit.against,
        overall=audit.overall,
        rank_changes=[one for one in audit.ranks if one.rank != one.against_rank],
        ranks_provisional=audit.ranks_provisional,
    )
