"""Counts what awaits a person's review: undecided answers, suspected keys, disagreements and labels."""

import numpy as np
from sqlalchemy import Connection

from assay.store.runs import Run
from assay.v1.audit_pb2 import GetBacklogRequest, GetBacklogResponse
from assay_analytics.analysis.audit.disagreements import listed
from assay_analytics.analysis.audit.evidence import draw_progress, drawable
from assay_analytics.analysis.audit.paired_outcomes import LEFT_OPEN
from assay_analytics.analysis.audit.raters import load_raters
from assay_analytics.analysis.frame_cache import Frames
from assay_analytics.analysis.item_health.review import review_items
from assay_analytics.analysis.metrics.correction import labels_needed
from assay_analytics.store import draws, labels


def backlog(connection: Connection, frames: Frames, run: Run, request: GetBacklogRequest) -> GetBacklogResponse:
    grading = run.grading_named(request.grading)
    frame = frames.load(connection, run, grading)
    others = [other.name for other in run.gradings if other.name != grading.name]
    response = GetBacklogResponse(
        grading=grading.name,
        against=request.against or (others[-1] if others else ""),
        undecided=int(np.isin((frame.entire or frame).outcome, LEFT_OPEN).sum()),
        suspected_keys=review_items(frame, unreviewed=True).summary.total,
        sample=draw_progress(draws.load(connection, run.id), labels.stored(connection, run.id)),
        sample_needed=labels_needed(np.bincount(frame.model[drawable(frame)])),
    )
    if response.against:
        raters = load_raters(connection, frames, run, grading.name, response.against)
        response.disagreements = int(listed(raters, raters.paired(), unreviewed=True).sum())
    return response
