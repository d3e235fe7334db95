"""Freezes a sampled run's design, and lets later submissions only extend it."""

import math
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection

from assay.kinds import BUILT_IN, in_order
from assay.sampling.design import Design, Flags, Floats, draw_design
from assay.sampling.goals import Goal, Strategy
from assay.sampling.plan import Plan, goal_of
from assay.sampling.scheduler import calls_allowed, check_share, first_items
from assay.sampling.settings import completed
from assay.store import items, replies, runs, samples, tables
from assay.store.runs import Model, Run
from assay.v1.domain_pb2 import Sampling
from assay.v1.runs_pb2 import RunSettings
from assay_analytics.analysis.frame_loading import ITEMS_AT_ONCE
from assay_analytics.control.submission.history import history_of
from assay_analytics.control.submission.merging import conflict
from assay_analytics.store import designs, run_writes


def forget_sample(connection: Connection, run: Run) -> Run:
    tables.delete(connection, "samples", run_id=run.id)
    return run_writes.change_asking(connection, run, sampling=None)


def settle_sampling(connection: Connection, run_id: int, settings: RunSettings) -> list[str]:
    """Once the submission's models, items and replies are stored. It returns what the user should know."""
    run = runs.load(connection, run_id)
    plan = samples.load(connection, run)
    if plan is None and not settings.HasField("sampling"):
        return []
    run = replace(run, item_count=sum(items.count_by_type(connection, run.id).values()))
    answered = [replies.count(connection, run.id, model.number)[0] for model in run.models]
    if plan is None:
        return _begin(connection, run, settings.sampling, answered)
    if settings.models and not settings.HasField("sampling"):
        return _go_full(connection, run, plan, answered)
    return _extend(connection, run, plan, settings.sampling if settings.models else None, answered)


def _begin(connection: Connection, run: Run, given: Sampling, answered: list[int]) -> list[str]:
    whole = _whole(connection, run, answered, np.zeros(len(run.models), np.bool_))
    sampled = ~whole & np.array([model.wanted for model in run.models])
    sampling = _completed(run, given, whole, sampled, answered)
    nothing = ["These models have been asked every item already, so there is nothing to sample."]
    # A decision is kept even so, for the report to answer.
    if not sampled.any() and not (sampling.decision and whole.all()):
        return nothing
    content, strata, points = _item_columns(connection, run)
    proportional = sampling.strategy == Strategy.DEFAULT
    # ReLE's estimator has no use for history.
    history, notices = history_of(connection, run, content) if proportional else (None, [])
    design = draw_design(content, strata, sampling.seed, history, proportional=proportional, points=points)
    check_share(design, goal_of(sampling, _names(run)), int(sampled.sum()))
    designs.put(connection, run.id, design, whole)
    run_writes.change_asking(connection, run, sampling=sampling)
    return notices if sampled.any() else nothing


def _item_columns(connection: Connection, run: Run) -> tuple[NDArray[np.uint64], NDArray[np.int64], Floats]:
    """Each item's digest, stratum and points."""
    points = np.empty(run.item_count)
    content, strata = np.empty((2, run.item_count), np.int64)
    themes: dict[str, int] = {}
    types = in_order({*BUILT_IN, *items.count_by_type(connection, run.id)})
    for start in range(0, run.item_count, ITEMS_AT_ONCE):
        for number, row in enumerate(items.columns(connection, run.id, range(start, start + ITEMS_AT_ONCE)), start):
            content[number], points[number] = row.content_digest, row.points
            strata[number] = themes.setdefault(row.theme, len(themes)) * len(types) + types.index(row.type)
    return content.view(np.uint64), strata, points


def _extend(connection: Connection, run: Run, plan: Plan, given: Sampling | None, answered: list[int]) -> list[str]:
    """`given` is None for replies from a file, which leave the goal as it is."""
    old, design = run.asking.sampling, plan.design
    if run.item_count != design.size:
        raise conflict(
            run,
            f"its sample was drawn from {design.size:,} items, to which this adds {run.item_count - design.size:,}",
            "Make it a full run, by naming all its models without --adaptive, --precision and --decide",
        )
    whole = _whole(connection, run, answered, _in_sample(run, plan))
    designs.put(connection, run.id, design, whole)
    if given is None:
        return []
    sampled = ~whole & np.array([model.wanted for model in run.models])
    sampling = _completed(run, given, whole, sampled, answered)
    for flag, was, now in (("--seed", old.seed, sampling.seed), ("--strategy", old.strategy, sampling.strategy)):
        if was != now:
            raise conflict(run, f"its sample was drawn with {flag} {was}, not {now}", f"Give {flag} {was}")
    goal, lengths = goal_of(sampling, _names(run)), plan.counts[sampled].sum(axis=1)
    check_share(design, goal, len(lengths))
    left = calls_allowed(design, goal, len(lengths)) - int(lengths.sum())
    notices = _room_for_new(run, design, goal, lengths.tolist(), left)
    if left <= 0 and not (sampling.decision or sampling.precision):
        # The sample stays one that stopped for the old goal, and its intervals must go on allowing for that.
        old.share, sampling = sampling.share, old
    run_writes.change_asking(connection, run, sampling=sampling)
    if left >= 0:
        return notices
    return [
        f"The sample already has {lengths.mean() / design.size:.2%} of these models' calls, more than "
        f"--adaptive {100 * sampling.share:g}%. It keeps them all, and nothing new is asked."
    ]


def _room_for_new(run: Run, design: Design, goal: Goal, lengths: list[int], left: int) -> list[str]:
    """A model that joins late has only what the others have left of the share."""
    new, models = lengths.count(0), len(lengths)
    if not new or left >= new * (calls_allowed(design, goal, models) // models):
        return []
    # The share at which the new models get as much as the others have on average.
    even = math.ceil(1e4 * sum(lengths) / (models - new) / design.size) / 100
    way_out = f"Give --adaptive {even:g}% or more, name only the new models"
    if left < new * first_items(design, goal, models):
        cause = "the models that it has asked use up this share, which leaves too little for a new one"
        raise conflict(run, cause, way_out)
    return [
        f"The models that were asked before leave at most {left // new:,} items of this share for each new one. "
        f"For as many as they have, give --adaptive {even:g}%."
    ]


def _go_full(connection: Connection, run: Run, plan: Plan, answered: list[int]) -> list[str]:
    full = run.item_count * run.repeats
    calls = sum(full - count for model, count in zip(run.models, answered, strict=True) if model.wanted)
    partial = (plan.counts != plan.design.sizes).any(axis=1) & _in_sample(run, plan)
    others = ", ".join(f'"{m.name}"' for m in run.models if partial[m.number] and answered[m.number] and not m.wanted)
    notice = (
        "The run was sampled. Without --adaptive, --precision or --decide, these models are asked every item: "
        f"up to {calls:,} more calls."
    )
    if not others:
        forget_sample(connection, run)
        return [notice] if calls else []
    # The other models' answers still need their weights.
    old = run.asking.sampling
    _extend(connection, run, plan, Sampling(share=1, strategy=old.strategy, seed=old.seed), answered)
    return [f"{notice} It stays a sample for {others}."]


def _in_sample(run: Run, plan: Plan) -> Flags:
    """The models of a sampled run that its scheduler answers for."""
    return np.array([model.endpoint is not None and model.number not in plan.whole for model in run.models])


def _whole(connection: Connection, run: Run, answered: list[int], in_sample: Flags) -> Flags:
    """Any other model must have been asked every item or none: nobody knows how a part of them was chosen."""
    whole = np.zeros(len(run.models), np.bool_)
    for model, count in zip(run.models, answered, strict=True):
        if in_sample[model.number] or (model.endpoint and not count):
            continue
        if lacking := _lacking(connection, run, model):
            way_out = "Finish that model in a full run first" if model.endpoint else "Give its replies to every item"
            cause = f'"{model.name}" would lack {lacking}, while a sampled run takes only a whole model or a new one'
            raise conflict(run, cause, way_out)
        whole[model.number] = True
    return whole


def _lacking(connection: Connection, run: Run, model: Model) -> str:
    if model.endpoint:
        needed, held = run.item_count * run.repeats, sum(replies.count(connection, run.id, model.number))
    else:
        needed, held = run.item_count, len(replies.items_replied(connection, run.id, model.number))
    return f"{needed - held:,} of {needed:,} answers" if held < needed else ""


def _completed(run: Run, given: Sampling, whole: Flags, sampled: Flags, answered: list[int]) -> Sampling:
    known = [model.name for model in run.models if sampled[model.number] or answered[model.number]]
    return completed(given, known, [model.name for model in run.models if whole[model.number]])


def _names(run: Run) -> list[str]:
    return [model.name for model in run.models]
