"""Converts metrics to protobuf messages. NaN becomes an absent field with a reason."""

import math
from collections.abc import Container, Iterator, Sequence
from functools import lru_cache
from itertools import compress
from typing import Any

import numpy as np

from assay.messages import msg
from assay.v1.analytics_pb2 import ModelReport, OutcomeCounts, Score, ShortAnswerScore
from assay_analytics.analysis.frame import CUT_BY_PROVIDER, OUTCOME_NAMES
from assay_analytics.analysis.metrics.accuracy import accuracy, pooled_intervals
from assay_analytics.analysis.metrics.counts import IS_SETTLED, LOW_COVERAGE, Counts, Floats, share, total
from assay_analytics.analysis.metrics.intervals import Interval
from assay_analytics.analysis.metrics.means import mean_intervals
from assay_analytics.analysis.metrics.ranks import could_change
from assay_analytics.analysis.metrics.short_answer import FIGURES, short_answer_scores
from assay_analytics.analysis.tallies import Tallies

NO_SHORT_ANSWERS = msg("there are no short-answer items")
NONE_ATTEMPTED = msg('"correct given attempted" needs an attempted answer')


def figure(value: float) -> float | None:
    return None if math.isnan(value) else float(value)


def bounds(interval: Interval) -> Sequence[float]:
    return () if math.isnan(interval[0]) else interval


def score_messages(cells: Tallies, guesses: Floats | None = None) -> list[Score]:
    """One message for each cell. `guesses` are the points that guessing would earn in it.

    The messages are shared: copy one before changing it.
    """
    counts, mass = cells.counts, cells.points[:, 1:3].sum(axis=-1)
    chance = share(np.nan if guesses is None else np.where(guesses > 0, guesses, np.nan), mass)
    right = *cells.accuracies()[:-1], pooled_intervals(cells.right_sums)
    table = np.column_stack([*right, *cells.scores(), pooled_intervals(cells.sums), chance, counts])
    return [_score(row.tobytes()) for row in table]


def accuracy_messages(counts: Counts, weighted: Floats) -> list[Score]:
    """The same from outcomes alone, so with no score and no interval."""
    *right, provisional = accuracy(counts, weighted)
    table = np.column_stack(
        [*right, np.full((len(counts), 6), np.nan), provisional, np.full((len(counts), 3), np.nan), counts]
    )
    return [_score(row.tobytes()) for row in table]


@lru_cache(maxsize=8192)
def _score(row: bytes) -> Score:
    # Small cells, of which a report may have a hundred thousand, are mostly alike.
    right, covered, least_right, most_right, low, high, *rest = np.frombuffer(row).tolist()
    score, score_covered, lowest, highest, provisional, score_low, score_high, chance, *counts = rest
    outcomes = dict.fromkeys(OUTCOME_NAMES, 0)
    for name, count in zip(OUTCOME_NAMES, counts, strict=True):
        outcomes[name] += int(count)
    return Score(
        accuracy=figure(right),
        coverage=figure(covered),
        accuracy_range=(least_right, most_right),
        interval=bounds((low, high)),
        score=figure(score),
        score_coverage=figure(score_covered),
        score_range=bounds((lowest, highest)),
        score_interval=bounds((score_low, score_high)),
        chance=figure(chance),
        provisional=bool(provisional),
        total=int(sum(counts)),
        settled=int(sum(compress(counts, IS_SETTLED))),
        outcomes=OutcomeCounts(**outcomes),
        cut_by_provider=int(counts[CUT_BY_PROVIDER]),
    )


def ranks_provisional(scores: Sequence[Score | ModelReport]) -> bool:
    ranges = [list(score.score_range or score.accuracy_range) for score in scores if score.total]
    return any(score.provisional for score in scores) or could_change(ranges)


def with_intervals(names: Sequence[str], values: Floats, intervals: Floats) -> Iterator[dict[str, Any]]:
    """For each row, the fields `name` and `name_interval` of the figures that are not NaN."""
    keys = [(name, f"{name}_interval") for name in names]
    for row, row_intervals in zip(values.tolist(), intervals.tolist(), strict=True):
        fields = {}
        for (name, interval_name), value, interval in zip(keys, row, row_intervals, strict=True):
            if not math.isnan(value):
                fields[name], fields[interval_name] = value, interval
        yield fields


def short_answer_messages(short: Tallies) -> list[ShortAnswerScore]:
    """One message for each row. The sums are `short_answer_sums`."""
    scores, answers = short_answer_scores(short.counts, short.weighted), total(short.counts)
    figures = with_intervals(FIGURES, np.column_stack(scores), mean_intervals(short.sums))
    return [
        ShortAnswerScore(**fields, total=size, coverage=figure(covered), reason=_short_answer_reason(fields, size))
        for fields, size, covered in zip(figures, answers.tolist(), short.accuracies().coverage.tolist(), strict=True)
    ]


def _short_answer_reason(figures: Container[str], answers: int) -> str | None:
    if "f_score" not in figures:
        return LOW_COVERAGE if answers else NO_SHORT_ANSWERS
    return None if "correct_given_attempted" in figures else NONE_ATTEMPTED
