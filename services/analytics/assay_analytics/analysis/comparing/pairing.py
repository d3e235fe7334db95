"""Two models' scores on the items that both were given."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from assay.v1.comparisons_pb2 import LeftOut
from assay_analytics.analysis.comparing.compared_run import ItemScores, Side
from assay_analytics.analysis.comparing.matching import Match, match_items
from assay_analytics.analysis.comparing.sampled_runs import same_order, shared_weights
from assay_analytics.analysis.metrics.counts import Flags, Floats, Indexes
from assay_analytics.analysis.metrics.paired import Differences, Weights

Names = tuple[str, str]


@dataclass(frozen=True)
class Pair:
    names: Names
    items: Indexes
    """As in `Match`."""
    ours: ItemScores
    theirs: ItemScores
    left_out: LeftOut
    """All but the unsettled items."""
    weights: Weights | None
    """In a score: points times `sample_weights`. None if there are neither."""
    sample_weights: Floats | None
    """None unless a run is sampled."""
    points: Floats
    their_share: float
    """Of the points that the other model was given, the share on items that both were."""

    @property
    def sampled(self) -> bool:
        return self.sample_weights is not None

    def accuracy(self, own: ItemScores, kept: Flags) -> float:
        weights = self.sample_weights
        return float(np.average(own.accuracy[kept], weights=None if weights is None else weights[kept]))

    def mean(self, values: Floats, kept: Flags | slice = slice(None)) -> float:
        """Of a value for each item."""
        return float(np.average(values[kept], weights=self.weights.each[kept] if self.weights else None))

    @cached_property
    def differences(self) -> Floats:
        """NaN where either model has no settled answer."""
        return _gaps(self.ours.mean, self.theirs.mean)

    @cached_property
    def worst_differences(self) -> Floats:
        """With every unsettled answer, of either model, going against the first."""
        return _gaps(self.ours.lowest, self.theirs.highest)


def _gaps(ours: Floats, theirs: Floats) -> Floats:
    # Partial scores that were added in another order leave a rounding error, which is no win.
    return np.where(np.abs(ours - theirs) < 1e-12, 0, ours - theirs)


@dataclass(frozen=True)
class Pairing:
    """Within one run, `other` is `side`."""

    side: Side
    other: Side

    @cached_property
    def match(self) -> Match:
        return match_items(self.side.frame.items, self.other.frame.items)

    @property
    def sampled(self) -> bool:
        return bool(self.side.frame.sample or self.other.frame.sample)

    @property
    def scored(self) -> bool:
        return self.side.scored or self.other.scored

    @cached_property
    def points(self) -> Weights | None:
        """The first run's, for each of its items. None if the common items all weigh the same."""
        points = self.side.frame.items.points
        common = points[self.match.same[0]]
        return Weights(points, common.max()) if (common != common[:1]).any() else None

    @property
    def widening(self) -> float:
        return max(self.side.frame.widening, self.other.frame.widening)

    @cached_property
    def same_order(self) -> bool:
        return same_order(self.side, self.other, self.match.same)

    def pair(self, model: str, other_model: str) -> Pair:
        names = (model, other_model)
        ours, theirs = self.side.scores(model), self.other.scores(other_model)
        # What a full run would give each model, so that an item outside a sample is not taken for a missing one.
        given = (ours.answers > 0) | self.side.unasked(model), (theirs.answers > 0) | self.other.unasked(other_model)
        same, key_changed = (items[:, given[0][items[0]] & given[1][items[1]]] for items in self.match)
        asked = (ours.answers[same[0]] > 0) & (theirs.answers[same[1]] > 0)
        only, only_other = (int(np.count_nonzero(own)) - same.shape[1] - key_changed.shape[1] for own in given)
        left_out = LeftOut(only_model=only, only_other_model=only_other, key_changed=key_changed.shape[1])
        items, weights, sample_weights = same[:, asked], None, None
        points = self.points.each[same[0]] if self.points else np.ones(same.shape[1])
        if self.sampled:
            shared = shared_weights((self.side, self.other), names, same, nested=self.same_order)
            left_out.not_sampled, sample_weights = int((~asked).sum()), shared[asked]
            weights = Weights((shared * points)[asked], (shared * points).max(initial=0) or 1)
        elif self.points:
            weights = Weights(points[asked], self.points.heaviest)
        their_points = self.other.frame.items.points
        their_share = float(their_points[same[1]].sum() / (their_points[given[1]].sum() or 1))
        scores = ours.at(items[0]), theirs.at(items[1])
        return Pair(names, items, *scores, left_out, weights, sample_weights, points[asked], their_share)

    def differences(self, pairs: Iterable[Pair], *, worst: bool = False) -> Differences:
        """`worst` has every unsettled answer go against the first model."""
        gaps = ((pair.worst_differences if worst else pair.differences, pair.weights) for pair in pairs)
        if not (self.sampled or self.points):
            return Differences.of(own for own, _ in gaps)
        return Differences.weighted(((own, weights) for own, weights in gaps if weights), self.widening)
