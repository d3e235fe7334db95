"""A verdict's score, and an item's weight."""

from collections.abc import Sequence
from math import fsum

from assay.domain.vocabulary import SETTLED, Outcome
from assay.v1.domain_pb2 import Item, ReplyCheck, Verdict

POINTS_RANGE = "from 0.001 to 1,000,000"


def score_of(verdict: Verdict) -> float | None:
    """From 0 to 1, or None if the verdict settles nothing."""
    if verdict.outcome not in SETTLED:
        return None
    return verdict.score if verdict.HasField("score") else float(verdict.outcome == Outcome.CORRECT)


def points_of(item: Item) -> float:
    return item.points if item.HasField("points") else 1.0


def is_met(check: ReplyCheck) -> bool:
    """Whether a criterion is true of the reply. One that describes a fault is passed by not being met."""
    return check.passed == (check.points > 0)


def rubric_result(checks: Sequence[ReplyCheck], *, cut_off: bool = False) -> tuple[float, Outcome]:
    """The points met over the positive points, and never below 0. A reply that was cut off keeps what it earned."""
    if all(check.passed for check in checks):
        return 1.0, Outcome.CORRECT
    earned = fsum(check.points for check in checks if is_met(check))
    score = max(0.0, earned / fsum(check.points for check in checks if check.points > 0))
    return score, Outcome.TRUNCATED if cut_off else Outcome.INCORRECT


def are_points(number: float) -> bool:
    return 0.001 <= number <= 1_000_000
