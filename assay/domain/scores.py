"""A verdict's score, and an item's weight."""

from assay.domain.vocabulary import SETTLED, Outcome
from assay.v1.domain_pb2 import Item, Verdict


def score_of(verdict: Verdict) -> float | None:
    """From 0 to 1, or None if the verdict settles nothing."""
    if verdict.outcome not in SETTLED:
        return None
    return verdict.score if verdict.HasField("score") else float(verdict.outcome == Outcome.CORRECT)


def points_of(item: Item) -> float:
    return item.points if item.HasField("points") else 1.0
