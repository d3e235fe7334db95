"""A gate's checks of one run: that it has ended, and each model's coverage, score and accuracy."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from assay.domain.vocabulary import RunState
from assay.errors import NotFoundError
from assay.v1 import comparisons_pb2 as pb
from assay_analytics.analysis.answers.names import listed
from assay_analytics.analysis.comparing.compared_run import Side
from assay_analytics.analysis.frame import PENDING
from assay_analytics.analysis.metrics.accuracy import pooled_intervals
from assay_analytics.analysis.metrics.counts import CODES, Counts, Floats, Indexes, settled, tally, total
from assay_analytics.analysis.tallies import Tallies

EVERY = "*"


class Breakdown(NamedTuple):
    """Thresholds for the themes, or for the types."""

    kind: str
    names: Sequence[str]
    code: Indexes
    thresholds: dict[int, float]


class _Estimate(NamedTuple):
    """Of one cell of a sample, with unsettled answers as wrong."""

    value: float
    interval: Floats
    items: int


class _Earned(NamedTuple):
    """One cell's points, or for accuracy its answers."""

    earned: float
    unsettled: float
    possible: float


def figure_of(side: Side) -> str:
    """What to call the run's score."""
    return "score" if side.scored else "accuracy"


def breakdowns(side: Side, request: pb.GetGateRequest) -> Iterator[Breakdown]:
    items = side.frame.items
    for kind, names, code, given in (
        ("theme", items.themes, items.theme, request.min_theme),
        ("type", items.types, items.type, request.min_type),
    ):
        present = {str(names[number]): number for number in np.unique(code).tolist()}
        if unknown := sorted(set(given) - {*present, EVERY}):
            raise NotFoundError(f'Run "{side.name}" has no {kind} "{unknown[0]}". It has: {listed(present) or "none"}.')
        if covered := [name for name in present if name in given or EVERY in given]:
            yield Breakdown(kind, names, code, {present[n]: given[n if n in given else EVERY] for n in covered})


def finished_check(side: Side, models: Sequence[str], scope: str | None = None) -> pb.Check:
    outcomes = [side.frame.outcome[side.rows(model)] for model in models]
    pending = sum(int((own == PENDING).sum()) for own in outcomes)
    check = pb.Check(kind="finished", scope=scope, message=f'"{side.name}" is {side.state}')
    if not len(side.frame.outcome):
        check.message = f'"{side.name}" has no answers.'
    elif pending or side.state not in (RunState.COMPLETE, RunState.INCOMPLETE):
        check.message += f", and {pending:,} of its answers have no verdict" if pending else ""
        check.message += ". Wait for it, or finish it with the command that began it."
    else:
        check.passed = True
        check.message += "." if side.state == RunState.COMPLETE else ": its failed calls count as unsettled."
    return check


def coverage_check(part: int, whole: int, floor: float, what: str) -> pb.Check:
    # Even a floor of 0 does not pass a model of which nothing is known.
    passed = part > 0 and part / whole >= floor
    return pb.Check(
        kind="coverage",
        passed=passed,
        value=part / whole if whole else None,
        threshold=floor,
        message=f"{_against(part / max(whole, 1), floor)}: {part:,} of {whole:,} {what}." if part else f"No {what}.",
    )


def model_checks(
    side: Side, model: str, least: Mapping[str, float], floor: float, by: Sequence[Breakdown]
) -> Iterator[pb.Check]:
    """`least` has the thresholds for the model's whole "score" and "accuracy"."""
    rows = side.rows(model)
    item, outcome = side.frame.item[rows], side.frame.outcome[rows]
    # A replies file that lost rows must not pass on those that are left.
    absent = (np.bincount(item, minlength=len(side.frame.items.ids)) == 0) & ~side.unasked(model)
    repeats = max(round(len(item) / max(len(np.unique(item)), 1)), 1)
    counts = np.bincount(outcome, minlength=CODES)
    counts[PENDING] += repeats * absent.sum()
    yield _coverage(counts, int(absent.sum()), floor)
    for figure, threshold in least.items():
        whole = np.zeros(len(absent), np.int64)
        [earned] = _earned(side, model, figure, repeats * absent, whole, 1)
        [estimate] = _estimates(side, model, figure, whole, 1)
        if estimate and figure in ("score", figure_of(side)):
            estimate = estimate._replace(interval=side.intervals[side.number(model)])
        yield _reaches(figure, counts, earned, threshold, estimate)
    figure = figure_of(side)
    for kind, names, code, thresholds in by:
        cells = tally(code[item], outcome, (len(names), CODES))
        absent_from = np.bincount(code[absent], minlength=len(names))
        cells[:, PENDING] += repeats * absent_from
        totals = _earned(side, model, figure, repeats * absent, code, len(names))
        estimates = _estimates(side, model, figure, code, len(names))
        for number, threshold in thresholds.items():
            check = _reaches(figure, cells[number], totals[number], threshold, estimates[number])
            coverage = _coverage(cells[number], int(absent_from[number]), floor)
            unsampled = estimates[number] is not None and not coverage.HasField("value")
            for own in (check,) if coverage.passed or unsampled else (coverage, check):
                own.scope = f"{kind} {names[number] or '(none)'}"
                yield own


def _earned(side: Side, model: str, figure: str, missing: Counts, code: Indexes, cells: int) -> list[_Earned]:
    """`missing` has the answers that each item lacks."""
    own = side.scores(model)
    earned, points = (own.earned, side.frame.items.points) if figure == "score" else (own.correct, 1)
    terms = earned, own.answers + missing - own.settled, own.answers + missing
    return list(map(_Earned, *(np.bincount(code, term * points, cells).tolist() for term in terms)))


def _estimates(side: Side, model: str, figure: str, code: Indexes, cells: int) -> Sequence[_Estimate | None]:
    """`code` has each item's cell. A cell of which the model was asked every item needs no estimate."""
    frame, rows = side.frame, side.rows(model)
    if frame.weight is None or not side.unasked(model).any():
        return [None] * cells
    item = frame.item[rows]
    tallies = Tallies.of(frame, code[item], cells, rows=rows)
    items = np.bincount(code[np.unique(item)], minlength=cells).tolist()
    unasked = np.bincount(code[side.unasked(model)], minlength=cells)
    scores, sums = (tallies.scores(), tallies.sums) if figure == "score" else (tallies.accuracies(), tallies.right_sums)
    estimates = map(_Estimate, scores.lowest.tolist(), pooled_intervals(sums), items)
    return [estimate if some else None for some, estimate in zip(unasked, estimates, strict=True)]


def _coverage(counts: Counts, absent: int, floor: float) -> pb.Check:
    check = coverage_check(int(settled(counts)), int(total(counts)), floor, "answers are settled")
    if absent:
        check.message += f" The model has no reply to {absent:,} of the items."
    return check


def _reaches(figure: str, counts: Counts, own: _Earned, least: float, estimate: _Estimate | None) -> pb.Check:
    if estimate:
        return _sample_reaches(figure, counts, least, estimate)
    check = pb.Check(kind=figure, threshold=least, message="There are no answers.")
    if own.possible:
        check.value = own.earned / own.possible
        if abs(check.value - least) < 1e-12:
            # Partial scores leave a rounding error, which must not fail a score that is just on the threshold.
            check.value = least
        check.passed = check.value >= least
        earned, possible = (f"{round(amount, 4):,.12g}" for amount in (own.earned, own.possible))
        what = "points are earned" if figure == "score" else "answers are correct"
        check.message = f"{_against(check.value, least)}: {earned} of {possible} {what}."
        if unsettled := int(total(counts) - settled(counts)):
            highest = (own.earned + own.unsettled) / own.possible
            check.message += f" With the {unsettled:,} unsettled it could reach {highest:.1%}."
    return check


def _sample_reaches(figure: str, counts: Counts, least: float, estimate: _Estimate) -> pb.Check:
    check = pb.Check(kind=figure, threshold=least, sampled_items=estimate.items)
    if not estimate.items:
        check.inconclusive, check.message = True, "The sample has none of these items, so nothing is known of them."
        return check
    # Weights leave a rounding error, which must not fail a score that is just on the threshold.
    check.value = round(estimate.value, 12)
    low, high = estimate.interval.tolist()
    check.passed, check.inconclusive = min(low, check.value) >= least, low < least <= high
    against = (
        f"{check.value:.1%} is not shown to meet {100 * least:.10g}%"
        if check.inconclusive
        else _against(check.value, least)
    )
    check.message = (
        f"{against}: a weighted estimate from {estimate.items:,} sampled items, "
        f"with a 95% interval of {low:.1%} to {high:.1%}."
    )
    if unsettled := int(total(counts) - settled(counts)):
        check.message += f" That takes the {unsettled:,} unsettled as not correct."
    if check.inconclusive:
        check.message += (
            f" The sample is too small to rule out {'a lower' if check.value >= least else 'a passing'} score."
        )
    return check


def _against(value: float, least: float) -> str:
    """With as many digits as tell the two apart."""
    digits = next((n for n in range(1, 8) if f"{value:.{n}%}" != f"{least:.{n}%}"), 1)
    return f"{value:.{digits}%} {'meets' if value >= least else 'is under'} {100 * least:.10g}%"
