"""Filters for the answers behind a calibration or difficulty bar. They use the report's own binning."""

import numpy as np

from assay.domain.text import quoted
from assay.errors import InputError
from assay.messages import msg
from assay.v1.answers_pb2 import AnswerFilter
from assay.v1.events_pb2 import AnswerScored
from assay_analytics.analysis.frame import CUT_BY_PROVIDER, OUTCOME_CODES, Frame
from assay_analytics.analysis.metrics.calibration import in_bin
from assay_analytics.analysis.metrics.counts import Flags
from assay_analytics.analysis.metrics.difficulty import models_right
from assay_analytics.analysis.report.sample_overlap import shared_items


def in_confidence_bin(frame: Frame, wanted: AnswerFilter) -> Flags:
    """One flag for each answer."""
    if (edges := _edges(wanted)) is None:
        return np.ones(len(frame.slot), np.bool_)
    flags = in_bin(frame.outcome, frame.confidence, *edges)
    return flags if frame.weight is None else flags & (frame.weight > 0)


def still_in_bin(answer: AnswerScored, wanted: AnswerFilter) -> bool:
    if (edges := _edges(wanted)) is None:
        return True
    stated = answer.confidence if answer.HasField("confidence") else np.nan
    code = CUT_BY_PROVIDER if answer.cut_by_provider else OUTCOME_CODES[answer.outcome]
    return bool(in_bin(np.array([code]), np.array([stated]), *edges)[0])


def of_difficulty(frame: Frame, right: int) -> Flags:
    """One flag for each item. A sampled run's frame must hold only the sample."""
    models, items = len(frame.models), len(frame.items.ids)
    if right > models:
        raise InputError(
            msg(
                "{right} models cannot be right: the run {run} has {models}.",
                right=right,
                run=quoted(frame.run),
                models=models,
            )
        )
    shared = shared_items(frame.sample.plan, np.arange(models)) if frame.sample else slice(None)
    if shared is None:
        raise InputError(
            msg("The run {run} was sampled unevenly, so it has no difficulty to filter by.", run=quoted(frame.run))
        )
    flags = np.zeros(items, np.bool_)
    flags[shared] = models_right(frame.model, frame.item, frame.outcome, models=models, items=items)[shared] == right
    return flags


def _edges(wanted: AnswerFilter) -> tuple[float, float] | None:
    if not (wanted.HasField("confidence_above") or wanted.HasField("confidence_up_to")):
        return None
    above, up_to = wanted.confidence_above, wanted.confidence_up_to if wanted.HasField("confidence_up_to") else 1.0
    if not 0 <= above < up_to <= 1:
        raise InputError(
            msg(
                "A confidence above {above:g} and up to {up_to:g} is no range. Give two rising shares from 0 to 1.",
                above=above,
                up_to=up_to,
            )
        )
    return above, up_to
