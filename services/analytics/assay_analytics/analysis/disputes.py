"""The answers on which a benchmark's published rule and Assay's own grading differ."""

from collections.abc import Callable

import numpy as np

from assay.errors import InputError
from assay.messages import msg
from assay.store.runs import Grading, Run
from assay_analytics.analysis.frame import Frame
from assay_analytics.analysis.metrics.counts import CORRECT, IS_SETTLED, Flags


def disputes(published: Frame, careful: Frame) -> dict[str, Flags]:
    """A flag for each of the run's answers, in its sample or not, by the names in `AnswerFilter.disputed`."""
    theirs, ours = ((one.whole.entire or one.whole).outcome for one in (published, careful))
    return {
        "passed": (theirs == CORRECT) & IS_SETTLED[ours] & (ours != CORRECT),
        "failed": IS_SETTLED[theirs] & (theirs != CORRECT) & (ours == CORRECT),
        "undecided": np.asarray(IS_SETTLED[theirs] & ~IS_SETTLED[ours]),
    }


def disputes_in(run: Run, grading: Grading, frame_of: Callable[[Grading], Frame]) -> dict[str, Flags]:
    """`grading` may be either of the two."""
    rule = next((one for one in (grading, run.grading_named(""), *run.gradings[::-1]) if one.judge.rule), None)
    careful = run.careful if grading.judge.rule else grading
    if rule is None or careful is None:
        raise InputError(msg("Only a run with a published rule and Assay's grading beside it has disputed answers."))
    return disputes(frame_of(rule), frame_of(careful))
