"""Each model's scores over time, by a label of its runs or by date."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime

import numpy as np

from assay.messages import msg
from assay.messages.wire import add_notes
from assay.v1 import boards_pb2 as pb
from assay_analytics.analysis.answers.names import listed, unknown
from assay_analytics.analysis.boards.build import fill_cells
from assay_analytics.analysis.boards.columns import Column, source_notes
from assay_analytics.analysis.boards.drops import p_dropped
from assay_analytics.analysis.boards.layout import weights_of
from assay_analytics.analysis.boards.standings import totals
from assay_analytics.analysis.boards.summary import Entry
from assay_analytics.analysis.metrics.paired import ALPHA, holm

BY_DATE = "date"
_NUMBERED = re.compile(r"(\D*)(\d+)(\D*)")

_Point = tuple[str, dict[str, Entry]]
"""A label, and the entries by suite."""


def build_history(
    layout: pb.BoardLayout, columns: Mapping[str, Column], models: Sequence[str], by: str
) -> pb.BoardHistory:
    past = defaultdict(list)
    for entry in sorted((one for column in columns.values() for one in column.entries), key=lambda one: one.time):
        past[entry.model].append(entry)
    keys = sorted({key for own in past.values() for entry in own for key in entry.run.meta})
    if by and by not in (*keys, BY_DATE):
        raise unknown(by, [*keys, BY_DATE], msg("The board's runs have no label"))
    for model in models:
        if model not in past:
            raise unknown(model, sorted(past), msg("The board has no model"))
    shown = {model: past[model] for model in models or sorted(past)}
    by = _plain_label(list(shown.values()), keys) if not by else by if by in keys else ""
    history = pb.BoardHistory(board=layout.name, by=by, keys=keys, suites=list(columns))
    for model, own in shown.items():
        points = _by_label(own, by) if by else _by_date(own)
        if models or len(points) > 1:
            _add_points(history.models.add(model=model), points, weights_of(layout))
    followed = {one.model for one in history.models}
    if not followed:
        add_notes(history, msg("No model has more than one point yet. Run one again under a new --name."))
    if left := dict.fromkeys(e.run.name for c in columns.values() for e, _ in c.left_out if e.model in shown):
        add_notes(history, msg("Left out, for the reasons that the board gives: {runs}.", runs=listed(left)))
    own_columns = (Column([one for one in c.entries if one.model in followed], []) for c in columns.values())
    add_notes(history, *source_notes(own_columns))
    return history


def _plain_label(pasts: Sequence[Sequence[Entry]], keys: Sequence[str]) -> str:
    """The key that tells most repeated runs of a suite apart, or none if it leaves half of them or more together."""
    repeats = sum(len(own) - len({entry.run.suite for entry in own}) for own in pasts)

    def told_apart(key: str) -> int:
        labelled = [{(one.run.suite, one.run.meta[key]) for one in own if key in one.run.meta} for own in pasts]
        return sum(len(own) - len({suite for suite, _ in own}) for own in labelled)

    best = max(keys, key=told_apart, default="")
    return best if best and 2 * told_apart(best) >= max(repeats, 1) else ""


def _date(entry: Entry, form: str = "%Y-%m-%d") -> str:
    return datetime.fromtimestamp(entry.time, UTC).strftime(form)


def _by_label(entries: Sequence[Entry], key: str) -> list[_Point]:
    """A run without the label goes by its date."""
    points: dict[str, dict[str, Entry]] = defaultdict(dict)
    for entry in entries:
        points[entry.run.meta.get(key) or _date(entry)][entry.run.suite] = entry
    # Checkpoints are not always evaluated in the order of their training.
    numbered = {label: found for label in points if (found := _NUMBERED.fullmatch(label))}
    if len(numbered) == len(points) and len({found.group(1, 3) for found in numbered.values()}) == 1:
        return sorted(points.items(), key=lambda point: int(numbered[point[0]][2]))
    return list(points.items())


def _by_date(entries: Sequence[Entry]) -> list[_Point]:
    """The model's row as it stood after each day, and before each suite's second run on one day."""
    rows: list[tuple[Entry, dict[str, Entry]]] = []
    renewed: set[str] = set()
    for entry in entries:
        if not rows or entry.run.suite in renewed or _date(entry) != _date(rows[-1][0]):
            rows.append((entry, dict(rows[-1][1]) if rows else {}))
            renewed.clear()
        rows[-1][1][entry.run.suite] = entry
        renewed.add(entry.run.suite)
    days, times = Counter(_date(first) for first, _ in rows), Counter[str]()
    points = []
    for first, row in rows:
        day = _date(first)
        times[day] += 1
        points.append((f"{day} #{times[day]}" if days[day] > 1 else day, row))
    return points


def _add_points(history: pb.ModelHistory, points: Sequence[_Point], weights: Mapping[str, float]) -> None:
    for label, row in points:
        point = history.points.add(label=label)
        point.time.FromMilliseconds(int(max(entry.time for entry in row.values()) * 1000))
        fill_cells([point.suites[suite] for suite in row], list(row.values()))
        if len(row) == len(weights):
            total = totals([[row[suite] for suite in weights]], np.array(list(weights.values())))
            point.interval.extend(total.interval[0])
            point.score_range.extend(total.ends[0])
            point.provisional = any(entry.provisional for entry in row.values())
            if not math.isnan(total.score[0]):
                point.score = total.score[0]
    tests = list(_tests([row for _, row in points], weights))
    # Half of the level, as a comparison's test has two sides.
    for (at, suite, _), adjusted in zip(tests, holm(np.array([p for *_, p in tests])), strict=True):
        if adjusted <= ALPHA / 2:
            history.points[at].dropped |= not suite or len(weights) == 1
            history.points[at].dropped_suites.extend([suite] if suite else [])


def _tests(rows: Sequence[Mapping[str, Entry]], weights: Mapping[str, float]) -> Iterator[tuple[int, str, float]]:
    """Each point's number, a suite or "" for all, and the p-value against the last point that has the figure."""
    scopes = {suite: {suite: 1.0} for suite in weights} | ({"": dict(weights)} if len(weights) > 1 else {})
    for name, scope in scopes.items():
        before = None
        for at, row in enumerate(rows):
            if scope.keys() <= row.keys():
                if before and any(before[suite] is not row[suite] for suite in scope):
                    yield at, name, p_dropped([(weight, before[suite], row[suite]) for suite, weight in scope.items()])
                before = row
