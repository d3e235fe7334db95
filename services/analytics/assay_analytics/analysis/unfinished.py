"""Narrows an unfinished run to a representative prefix of the answers that it has scored so far."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from assay.domain.intervals import Z
from assay.sampling.plan import Plan
from assay_analytics.analysis.frame import PENDING, Frame, Unfinished
from assay_analytics.analysis.metrics.counts import (
    IS_SETTLED,
    Counts,
    Flags,
    Floats,
    Indexes,
    low_coverage_of,
    low_share,
)
from assay_analytics.analysis.sample_weights import weighted_sample, with_entire


def narrowed(frame: Frame, order: Sequence[int] | Indexes, asked: Sequence[bool]) -> Frame:
    """`order` is the order in which the run asks its items, and `asked` flags the models that it asks.

    The order is checked, not assumed. Answers that came in another order, as from a file or an older release, leave
    gaps all through this one, and so have no prefix.
    """
    place = np.argsort(np.asarray(order))
    kept, unreached, unfair = np.ones(len(frame.model), np.bool_), {}, []
    for model, rows, scored in _partly_scored(frame, asked):
        prefix = _best_prefix(place[frame.item[rows]], scored)
        if prefix is None or _misses_heavy_items(frame.items.points[frame.item[rows]], prefix):
            unfair.append(frame.models[model])
            continue
        # A failure must not vanish because it came after the prefix's end.
        kept[rows] = prefix | scored & ~IS_SETTLED[frame.outcome[rows]]
        if left := int((~kept[rows]).sum()):
            unreached[frame.models[model]] = left
    return replace(frame.where(kept) if unreached else frame, unfinished=Unfinished(frame, unreached, unfair))


def narrowed_round(frame: Frame, plan: Plan, before: Counts, asked: Sequence[bool]) -> Frame:
    """The same for a sampled run, whose samples shrink. `before` is `plan.counts` without the latest round."""
    design, counts, unreached, unfair = plan.design, plan.counts.copy(), {}, []
    for model, rows, scored in _partly_scored(frame, asked):
        positions = design.positions(counts[model])
        order = positions[np.argsort(~np.isin(positions, design.positions(before[model])), kind="stable")]
        by_item = np.zeros(design.size, np.int64)
        by_item[design.item[order]] = np.arange(len(order))
        place = by_item[frame.item[rows]]
        prefix = _best_prefix(place, scored)
        if prefix is None:
            unfair.append(frame.models[model])
            continue
        # Weights need whole items with none skipped, so the prefix reaches as far as the last failure.
        failed = scored & ~IS_SETTLED[frame.outcome[rows]]
        size = max(place[~prefix].min(initial=len(order)), place[failed].max(initial=0) + 1)
        if left := int((place >= size).sum()):
            counts[model] = np.bincount(design.stratum[order[:size]], minlength=counts.shape[1])
            unreached[frame.models[model]] = left
    unfinished = Unfinished(frame, unreached, unfair)
    if unreached:
        entire = replace(frame.entire or frame, weight=None, decisive=None)
        frame = with_entire(weighted_sample(entire, replace(plan, counts=counts)), entire)
    return replace(frame, unfinished=unfinished)


def _partly_scored(frame: Frame, asked: Sequence[bool]) -> Iterator[tuple[int, slice, Flags]]:
    for model in np.flatnonzero(asked).tolist():
        scored = frame.outcome[rows := frame.rows(model)] != PENDING
        if scored.any() and not scored.all():
            yield model, rows, scored


def _misses_heavy_items(points: Floats, prefix: Flags) -> bool:
    """A prefix says nothing of items far heavier than any of its own, so they count against its coverage."""
    return bool(low_share(1 - points[points > 2 * points[prefix].max()].sum() / points.sum()))


def _best_prefix(place: Indexes, scored: Flags) -> Flags | None:
    """Flag the prefix of the order that gives the narrowest interval. Outcomes play no part in the choice.

    Pending answers within it stay, as unsettled ones: the calls still in flight are slow, and often the hard ones.
    """
    by_place = np.argsort(place, kind="stable")
    done, size = np.cumsum(scored[by_place], dtype=np.int64), np.arange(1, len(place) + 1)
    # A short beginning can be whole by luck, in any order.
    usable = scored[by_place] & ~low_coverage_of(done, size) & (2 * done > done[-1])
    if not usable.any():
        return None
    width = np.where(usable, (size - done) / size + Z / np.sqrt(size), np.inf)
    prefix = np.zeros(len(place), np.bool_)
    prefix[by_place[: width.argmin() + 1]] = True
    return prefix
