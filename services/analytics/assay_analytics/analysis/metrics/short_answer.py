"""CREA-Eval's short-answer scores."""

from typing import NamedTuple

import numpy as np

from assay_analytics.analysis.metrics.counts import (
    CORRECT,
    INCORRECT,
    IS_SETTLED,
    Counts,
    Floats,
    Indexes,
    low_coverage,
    share,
)
from assay_analytics.analysis.metrics.means import Sums, item_sums

_NOT_ATTEMPTED = np.setdiff1d(np.flatnonzero(IS_SETTLED), [CORRECT, INCORRECT])


class ShortAnswerScores(NamedTuple):
    """One entry for each cell."""

    f_score: Floats
    correct: Floats
    incorrect: Floats
    not_attempted: Floats
    correct_given_attempted: Floats


FIGURES = ShortAnswerScores._fields


def short_answer_scores(counts: Counts, weighted: Floats | None = None) -> ShortAnswerScores:
    """`weighted` is the same tally with a sample's weights."""
    # Rules settle mostly right answers, so what they leave out is no random sample.
    withheld = low_coverage(counts)
    usable = np.where(withheld[..., np.newaxis], 0, counts if weighted is None else weighted)
    c, i, n = usable[..., CORRECT], usable[..., INCORRECT], usable[..., _NOT_ATTEMPTED].sum(axis=-1)
    answers = c + i + n
    return ShortAnswerScores(
        correct=share(c, answers),
        incorrect=share(i, answers),
        not_attempted=share(n, answers),
        correct_given_attempted=share(c, c + i),
        f_score=share(2 * c, 2 * c + 2 * i + n),
    )


def short_answer_sums(cell: Indexes, item: Indexes, outcome: Indexes, cells: int, weight: Floats | None = None) -> Sums:
    """For each cell, the sums of each of `FIGURES`. F is accuracy with an answer not attempted at half weight."""
    correct, incorrect, answered = outcome == CORRECT, outcome == INCORRECT, IS_SETTLED[outcome].astype(np.float64)
    attempted = (correct | incorrect).astype(np.float64)
    if weight is not None:
        answered, attempted = answered * weight, attempted * weight
    weighted = (
        (correct, (answered + attempted) / 2),
        (correct, answered),
        (incorrect, answered),
        (~(correct | incorrect), answered),
        (correct, attempted),
    )
    return np.stack([item_sums(cell, item, value, cells, own) for value, own in weighted], axis=1)
