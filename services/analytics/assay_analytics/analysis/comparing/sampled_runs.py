"""Weights and notes for comparisons that involve a sampled run."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from assay.domain.money import money
from assay.messages import msg
from assay.sampling.plan import Plan
from assay.v1.comparisons_pb2 import SampledRun
from assay_analytics.analysis.answers.names import span
from assay_analytics.analysis.comparing.compared_run import Side
from assay_analytics.analysis.metrics.counts import Floats, Indexes
from assay_analytics.analysis.report.sampling_summary import sampling_report

OTHER_SEEDS = msg(
    "The samples were drawn in different orders, so they share few items. Give both runs the same --seed."
)
_ALIKE = 0.7
"""Orders from one seed correlate near 1, even after some items change, and those from two seeds near 0."""


def same_order(side: Side, other: Side, common: Indexes) -> bool:
    """Whether an item that comes early in one run's sample does in the other's. A full run fits any order."""
    ours, theirs = side.frame.sample, other.frame.sample
    if not ours or not theirs or side is other or common.shape[1] < 2:
        return True
    places = [np.argsort(own.plan.design.item)[items] for own, items in zip((ours, theirs), common, strict=True)]
    return bool(np.corrcoef(places)[0, 1] > _ALIKE)


def shared_weights(sides: Sequence[Side], models: Sequence[str], common: Indexes, *, nested: bool) -> Floats:
    """Horvitz-Thompson weights: for each common item, the inverse of its chance of being in both samples.

    A frame's own weights are calibrated for a model's whole sample, and do not hold for a part of it.
    """
    ours, theirs = (
        _weights(side.frame.sample.plan, side.number(model))[items] if side.frame.sample else np.ones(len(items))
        for side, model, items in zip(sides, models, common, strict=True)
    )
    return np.maximum(ours, theirs) if nested else ours * theirs


def _weights(plan: Plan, model: int) -> Floats:
    weights = np.empty(plan.design.size)
    weights[plan.design.item] = plan.design.weights(plan.counts[model])
    return weights


def sampled_runs(sides: Iterable[Side]) -> Iterator[SampledRun]:
    for side in {side.name: side for side in sides}.values():
        if side.frame.sample is None:
            continue
        report = sampling_report(side.frame, side.frame.models, side.run.endpoints, 0)
        sizes = [own.items for own in report.models]
        yield SampledRun(
            run=side.name,
            items=len(side.frame.items.ids),
            fewest_items=min(sizes),
            most_items=max(sizes),
            calls=report.calls,
            calls_saved=max(report.full_calls - report.calls, 0),
            cost_saved=report.saved if report.HasField("saved") else None,
            widening=side.frame.widening,
        )


def sample_note(run: SampledRun) -> str:
    saved = msg("{saved:,} of {total:,} calls", saved=run.calls_saved, total=run.calls + run.calls_saved)
    if run.cost_saved > 0:
        saved = msg("{calls} and about {cost} in cost", calls=saved, cost=money(run.cost_saved))
    note = msg(
        '"{run}" is sampled, so its scores are weighted estimates: {span} of {total:,} items a model, which '
        "saved {saved}.",
        run=run.run,
        span=span(run.fewest_items, run.most_items),
        total=run.items,
        saved=saved,
    )
    if run.widening > 1:
        return msg(
            "{note} It stops on a decision, so intervals are {times:.2f} times as wide.", note=note, times=run.widening
        )
    return note
