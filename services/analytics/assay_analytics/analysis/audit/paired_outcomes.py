"""Answers with an outcome from each of two raters. They name no run, so several runs can be pooled."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from assay.domain.vocabulary import Outcome
from assay_analytics.analysis.audit.criteria import FALSE_FAIL, FALSE_PASS
from assay_analytics.analysis.frame import OUTCOME_CODES
from assay_analytics.analysis.metrics.counts import CORRECT, INCORRECT, IS_SETTLED, Flags, Floats, Indexes

NOT_ATTEMPTED = OUTCOME_CODES[Outcome.NOT_ATTEMPTED]
LEFT_OPEN = [OUTCOME_CODES[Outcome.UNDECIDED], OUTCOME_CODES[Outcome.JUDGE_FAILED]]


@dataclass(frozen=True)
class PairedOutcomes:
    """One entry for each answer. Most are as in `Frame` and `Items`."""

    outcome: Indexes
    against: Indexes
    model: Indexes
    item: Indexes
    type: Indexes
    decided_by: Indexes
    reply_length: Indexes
    points: Floats
    score: Floats
    against_score: Floats
    """NaN where a label says only that the answer falls short of full credit."""
    criteria: NDArray[np.uint8]
    """From `tally_criteria`."""

    def where(self, kept: Flags) -> Self:
        return type(self)(**{name: column[kept] for name, column in vars(self).items()})

    @property
    def settled(self) -> Flags:
        """On both sides."""
        return np.asarray(IS_SETTLED[self.outcome] & IS_SETTLED[self.against])

    @property
    def passed(self) -> Flags:
        return np.asarray(self.outcome == CORRECT)

    @property
    def right(self) -> Flags:
        return np.asarray(self.against == CORRECT)

    def disagreements(self) -> dict[str, Flags]:
        """By kind. No answer is of two."""
        settled, passed, right = self.settled, self.passed, self.right
        alike, criteria = settled & (passed == right), self.criteria[:, [FALSE_PASS, FALSE_FAIL]].any(axis=1)
        return {
            "false_pass": settled & passed & ~right,
            "false_fail": settled & ~passed & right,
            "criteria": alike & criteria,
            "attempt": alike & ~criteria & (three_way(self.outcome) != three_way(self.against)),
            "unsettled": IS_SETTLED[self.outcome] != IS_SETTLED[self.against],
        }


def three_way(outcome: Indexes) -> Indexes:
    """Settled outcomes as labels: truncated and refused answers count as not attempted."""
    return np.where((outcome == CORRECT) | (outcome == INCORRECT), outcome, NOT_ATTEMPTED)
