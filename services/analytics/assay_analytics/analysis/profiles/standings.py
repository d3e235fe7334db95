"""The models' scores under weights for the domains, and the gaps between them."""

from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from assay.v1.profiles_pb2 import ProfileScore, ScoreGap
from assay_analytics.analysis.frame import Frame
from assay_analytics.analysis.metrics.accuracy import Accuracy
from assay_analytics.analysis.metrics.counts import (
    IS_SETTLED,
    Counts,
    Flags,
    Floats,
    first_answers,
    low_share,
    share,
    tally,
)
from assay_analytics.analysis.metrics.means import effective_sizes, means
from assay_analytics.analysis.metrics.paired import ALPHA, Differences, Weights
from assay_analytics.analysis.metrics.ranks import rank_ranges_of
from assay_analytics.analysis.metrics.weighting import covariances, weighted_intervals
from assay_analytics.analysis.profiles.tallies import by_group, profile_scores

MIN_SAMPLED = 20


class Gap(NamedTuple):
    items: tuple[Floats, Weights]
    """Each item's difference in score, and its weight."""
    scale: float
    """The weights' sum. It is 1 if both sides settled the same items."""
    difference: float
    least: float
    """The difference with every unsettled answer against the first side. `most` has them all in its favour."""
    most: float


class Standings:
    """`weights` have an entry for each domain, and add up to 1. A side is one model or a group of them."""

    def __init__(self, frame: Frame) -> None:
        self._frame, self._domain = frame, frame.items.domain.code
        self.domains = frame.items.domain.names
        self.tallies = by_group(frame, self._domain, len(self.domains))
        self._by_domain = self.tallies.scores()
        self._scored = frame.scored
        mass = self.tallies.points[..., 1]
        self._settled = np.where(mass > 0, mass, 1)
        self._weight = frame.items.points[frame.item] * (1 if frame.weight is None else frame.weight)
        self._side = lru_cache(maxsize=16)(self._side_of)
        self._sizes = np.bincount(self._domain, minlength=len(self.domains))
        self._items = np.split(np.argsort(self._domain), np.cumsum(self._sizes)[:-1])
        """The item numbers of each domain."""

    def scores(self, weights: Floats) -> Accuracy:
        """One entry for each model. Its accuracy is NaN unless it has settled answers in every weighted domain."""
        used, each = np.flatnonzero(weights), self._by_domain
        mean, coverage, lowest, highest = (
            figures[:, used] @ weights[used] for figures in (each.accuracy, each.coverage, each.lowest, each.highest)
        )
        return Accuracy(mean, coverage, lowest, highest, low_share(coverage))

    def barely_sampled(self, weights: Floats) -> Flags:
        """The models whose score rests on a sample so small that luck could well make it the highest."""
        if not self._frame.sampled_models.any():
            return np.zeros(len(self._frame.models), np.bool_)
        asked, sizes = self._asked
        doubt = np.where(asked < sizes, 1 / np.maximum(asked, 1), 0) @ np.square(weights)
        return np.asarray(doubt * MIN_SAMPLED > 1 + 1e-9)

    @cached_property
    def _asked(self) -> tuple[Counts, Counts]:
        """How many items of each domain each model was asked, and how many there are."""
        frame = self._frame
        first = first_answers(frame.model, frame.item)
        shape = len(frame.models), len(self.domains)
        return tally(frame.model[first], self._domain[frame.item[first]], shape), self._sizes

    def message(self, model: int, scores: Accuracy, weights: Floats) -> ProfileScore:
        used = np.flatnonzero(weights)
        counts, sums = self.tallies.counts[model, used].sum(axis=0), self.tallies.sums[model, used].swapaxes(0, 1)
        interval = np.diagonal(weighted_intervals(means(sums), effective_sizes(sums), weights[used]))
        return profile_scores(
            counts[None], Accuracy._make(column[[model]] for column in scores), interval[None], scored=self._scored
        )[0]

    def rank_ranges(self, present: Flags, scores: Accuracy, weights: Floats) -> Floats:
        frame = self._frame
        rows = IS_SETTLED[frame.outcome]
        model, item = frame.model[rows], frame.item[rows]
        cell = (model, self._domain[item])
        weight = (weights / self._settled)[cell] * self._weight[rows]
        influence = weight * (frame.score[rows] - self._by_domain.accuracy[cell])
        covariance = covariances(model, item, influence, len(frame.models))
        sums = self.tallies.sums[:, :, 0]
        step = (weights * sums[..., 2] / np.where(sums[..., 0] > 0, sums[..., 0], 1) ** 2).max(axis=1)
        variance = np.add.outer(np.diag(covariance), np.diag(covariance)) - 2 * covariance
        # The sums are widened already, and a step is no standard error.
        stretch = self._frame.widening**2
        return rank_ranges_of(scores.lowest, scores.highest, variance * stretch, step / stretch, present=present)

    def tested(self, gaps: Sequence[Gap], comparisons: int = 1) -> Iterator[ScoreGap]:
        """A gap is real only if it holds with every unsettled answer against it. Many take little longer than one."""
        differences = Differences.weighted((gap.items for gap in gaps), self._frame.widening)
        for gap, interval in zip(gaps, differences.intervals(ALPHA / comparisons), strict=True):
            low, high = np.clip(interval * gap.scale - gap.difference + (gap.least, gap.most), -1, 1).tolist()
            yield ScoreGap(difference=gap.difference, interval=(low, high), real=low > 0 or high < 0)

    def is_ahead(self, gap: Gap) -> bool:
        """Whether the gap's interval lies above 0, at the cost of one test instead of a search for its bounds."""
        bound = (gap.difference - gap.least) / gap.scale
        return bool(Differences.weighted([gap.items], self._frame.widening).p_above(bound)[0] <= ALPHA / 2)

    def only(self, domain: int) -> Floats:
        return np.eye(1, len(self.domains), domain).ravel()

    def gap(self, first: Sequence[int], second: Sequence[int], weights: Floats) -> Gap:
        scores, one, other = self.scores(weights), list(first), list(second)
        items = np.concatenate([self._items[domain] for domain in np.flatnonzero(weights)])
        domain = self._domain[items]
        (ours, we_right), (theirs, they_right) = (self._side(tuple(side))[:, items] for side in (first, second))
        # Where the sides answered an item unequally, the surplus is compared with the domain's mean score.
        mean = np.bincount(domain, we_right + they_right)[domain] / 2
        part = np.maximum(ours, theirs)
        differences = np.round(share(we_right - they_right - mean * (ours - theirs), part), 12)
        each = part * weights[domain]
        return Gap(
            items=(differences, Weights(each, each.max())),
            scale=each.sum(),
            difference=float(weights[domain] @ (we_right - they_right)),
            least=scores.lowest[one].mean() - scores.highest[other].mean(),
            most=scores.highest[one].mean() - scores.lowest[other].mean(),
        )

    def _side_of(self, models: tuple[int, ...]) -> Floats:
        """Two rows: each item's share of the side's settled points in its domain, and of those, the earned ones."""
        answered, right = shares = np.zeros((2, len(self._domain)))
        for model in models:
            rows = self._frame.rows(model)
            item, outcome = self._frame.item[rows], self._frame.outcome[rows]
            part = self._weight[rows] / (len(models) * self._settled[model])[self._domain[item]]
            answered += np.bincount(item, part * IS_SETTLED[outcome], len(answered))
            right += np.bincount(item, part * self._frame.score[rows], len(right))
        return shares
