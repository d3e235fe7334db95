"""Answers with an outcome from each of two raters. They name no run, so several runs can be pooled."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from assay.domain.vocabulary import Outcome
from assay_analytics.analysis.frame import OUTCOME_CODES
from assay_analytics.analysis.metrics.counts import CORRECT, INCORRECT, IS_SETTLED, Flags, Indexes

NOT_ATTEMPTED = OUTCOME_CODES[Outcome.NOT_ATTEMPTED]


@dataclass(frozen=True)
class PairedOutcomes:
    """One entry for each answer. All but `against` are as in `Frame` and `Items`."""

    outcome: Indexes
    against: Indexes
    model: Indexes
    item: Indexes
    type: Indexes
    decided_by: Indexes
    reply_length: Indexes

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
        return {
            "false_pass": settled & passed & ~right,
            "false_fail": settled & ~passed & right,
            "attempt": settled & (passed == right) & (three_way(self.outcome) != three_way(self.against)),
            "unsettled": IS_SETTLED[self.outcome] != IS_SETTLED[self.against],
        }


def three_way(outcome: Indexes) -> Indexes:
    """Settled outcomes as labels: truncated and refused answers count as not attempted."""
    return np.where((outcome == CORRECT) | (outcome == INCORRECT), outcome, NOT_ATTEMPTED)
