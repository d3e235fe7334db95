"""What a model's repeats show: pass@k, all k pass, and the majority vote."""

import math
from dataclasses import replace
from itertools import groupby
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection

from assay.domain.vocabulary import MIN_COVERAGE_PERCENT
from assay.kinds import Kind
from assay.messages import msg
from assay.v1.analytics_pb2 import Bounds, ModelReport
from assay_analytics.analysis.answer_rows import ANSWERS_AT_ONCE
from assay_analytics.analysis.frame import Frame
from assay_analytics.analysis.metrics.ballots import json_ballots, text_ballots
from assay_analytics.analysis.metrics.counts import (
    CORRECT,
    INCORRECT,
    IS_SETTLED,
    LOW_COVERAGE,
    Counts,
    Flags,
    first_answers,
    low_coverage_of,
)
from assay_analytics.analysis.metrics.means import item_sums, mean_intervals, means, widened
from assay_analytics.analysis.metrics.repeats import all_among, best_vote, ladder, rivals, worst_vote
from assay_analytics.store import audited

_NO_VOTE = msg("the items have no single answer to vote on")
_UNPOOLED = msg("too many wrong answers are free text that cannot be pooled")


def _has_vote(kind: Kind) -> bool:
    return kind.needs_reference and (kind.closed or kind.free_text or kind.json_reference)


def with_ballots(connection: Connection, run_id: int, grading: int, frame: Frame) -> Frame:
    """The frame with `chosen` filled in for open items too, where wrong answers could outvote the right one.

    Only those answers' verdicts are read.
    """
    first = first_answers(frame.model, frame.item)
    if first.all():
        return frame
    group, types = np.cumsum(first) - 1, frame.items.type[frame.item]
    wrong = frame.outcome == INCORRECT
    right, against, unsettled = (
        np.bincount(group, flags) for flags in (frame.outcome == CORRECT, wrong, ~IS_SETTLED[frame.outcome])
    )
    contested = (right + unsettled > 0) & (against + unsettled >= right)
    is_open = frame.items.types_where(lambda kind: _has_vote(kind) and not kind.closed)
    rows = np.flatnonzero(wrong & contested[group] & is_open[types])
    answers: list[str] = []
    for start in range(0, len(rows), ANSWERS_AT_ONCE):
        slots = frame.slot[rows[start : start + ANSWERS_AT_ONCE]].tolist()
        verdicts = audited.standing(connection, run_id, grading, slots)
        answers += [verdicts[slot].extracted for slot in slots]
    is_json = frame.items.types_where(lambda kind: kind.json_reference)[types[rows]]
    ballots: list[int] = []
    voters = zip(group[rows].tolist(), is_json.tolist(), answers, strict=True)
    for (_, as_json), own in groupby(voters, lambda voter: voter[:2]):
        ballots += (json_ballots if as_json else text_ballots)([answer for *_, answer in own])
    chosen = frame.chosen.copy()
    chosen[rows] = ballots
    return replace(frame, chosen=chosen)


def add_repeats(report: ModelReport, frame: Frame, model: int) -> None:
    rows = frame.rows(model)
    first = first_answers(frame.model[rows], frame.item[rows])
    if first.all():
        return
    items, item, outcome = frame.item[rows][first], np.cumsum(first) - 1, frame.outcome[rows]
    covered = not low_coverage_of(int(IS_SETTLED[outcome].sum()), len(outcome))

    def count(flags: Flags) -> Counts:
        return np.bincount(item[flags], minlength=len(items))

    def figure(bounds: Bounds, *of_items: NDArray[Any], among: Flags | slice = slice(None)) -> float:
        """The mean of the `known` items' values, or NaN if they are too few. It fills in `bounds`."""
        value, known, lowest, highest = (own[among] for own in of_items)
        weight = None if frame.weight is None else frame.weight[rows][first][among]
        cell, order = np.zeros(len(value), np.int64), np.arange(len(value))
        sums = np.concatenate([item_sums(cell, order, own, 1, weight) for own in (lowest, highest)])
        low, high = means(sums).tolist()
        bounds.range.extend([low, high])
        bounds.interval.extend(np.diagonal(mean_intervals(widened(sums, frame.widening))).tolist())
        if low == high:
            return float(low)
        if not covered or low_coverage_of(int(known.sum()), len(known)):
            return math.nan
        return float(np.clip(np.average(value[known], weights=None if weight is None else weight[known]), low, high))

    # An unfinished run's prefix may end within an item.
    replies = np.bincount(frame.whole.item[frame.whole.rows(model)])[items]
    right, settled = count(outcome == CORRECT), count(IS_SETTLED[outcome])
    own, failed = report.repeats, settled - right
    own.fewest, own.most = int(replies.min()), int(replies.max())
    ks = ladder(int(np.sort(replies)[len(replies) * (100 - MIN_COVERAGE_PERCENT) // 100]))
    # The replies that an item lacks for a k are as unknown as its unsettled ones.
    lacking = replies < np.array(ks)[:, None]
    tables = (
        1 - all_among(failed, settled, ks),
        np.where(lacking, right > 0, 1 - all_among(replies - right, replies, ks)),
        1 - all_among(failed, replies, ks),
        all_among(right, settled, ks),
        all_among(right, replies, ks),
        np.where(lacking, failed == 0, all_among(replies - failed, replies, ks)),
    )
    for k, *values in zip(ks, *tables, strict=True):
        own.pass_at[str(k)] = figure(own.pass_at_bounds[str(k)], values[0], settled >= k, *values[1:3])
        own.pass_all[str(k)] = figure(own.pass_all_bounds[str(k)], values[3], settled >= k, *values[4:])

    voted = frame.items.types_where(_has_vote)[frame.items.type[items]]
    own.items_without_vote = int((~voted).sum())
    if not voted.any():
        own.majority_reason = _NO_VOTE
        return
    wrong, ballot, unsettled = outcome == INCORRECT, frame.chosen[rows], replies - settled
    read, unread = wrong & (ballot != 0), count(wrong & (ballot == 0))
    most, tied = rivals(item[read], ballot[read], len(items))
    value = worst_vote(right, most, tied, unread)
    pooled = value == best_vote(right, most, tied, unread)
    extremes = worst_vote(right, most, tied, unread + unsettled), best_vote(right + unsettled, most, tied, unread)
    if not math.isnan(majority := figure(own.majority_bounds, value, pooled & (settled > 0), *extremes, among=voted)):
        own.majority = majority
    else:
        own.majority_reason = _UNPOOLED if covered and not pooled[voted].all() else LOW_COVERAGE
