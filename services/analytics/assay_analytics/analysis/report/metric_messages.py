"""Converts metrics to protobuf messages. NaN becomes an absent field with a reason."""

import math
from collections.abc import Container, Iterator, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from assay.messages import msg
from assay.v1.analytics_pb2 import ModelReport, OutcomeCounts, Score, ShortAnswerScore
from assay_analytics.analysis.frame import CUT_BY_PROVIDER, OUTCOME_NAMES
from assay_analytics.analysis.metrics.accuracy import accuracy, pooled_intervals
from assay_analytics.analysis.metrics.counts import CODES, LOW_COVERAGE, Counts, Floats, settled, share, total
from assay_analytics.analysis.metrics.intervals import Interval
from assay_analytics.analysis.metrics.means import Sums, mean_intervals
from assay_analytics.analysis.metrics.ranks import could_change
from assay_analytics.analysis.metrics.short_answer import FIGURES, short_answer_scores
from assay_analytics.analysis.tallies import Tallies

NO_SHORT_ANSWERS = msg("there are no short-answer items")
NONE_ATTEMPTED = msg('"correct given attempted" needs an attempted answer')


def figure(value: float) -> float | None:
    return None if math.isnan(value) else float(value)


def bounds(interval: Interval) -> Sequence[float]:
    return () if math.isnan(interval[0]) else interval


def score_messages(
    counts: Counts, weighted: Floats, sums: Sums | None = None, guesses: Floats | None = None
) -> list[Score]:
    """One message for each row of arrays like those of `Tallies`, and of the answers that guessing would get right.

    The messages are shared: copy one before changing it.
    """
    scores, answers, mass = accuracy(counts, weighted), total(counts), weighted.sum(axis=-1)
    chance = share(np.nan if guesses is None else np.where(guesses > 0, guesses, np.nan), mass)
    intervals = np.empty((len(counts), 0)) if sums is None else pooled_intervals(sums)
    figures = (scores.accuracy, scores.coverage, chance, scores.lowest, scores.highest, scores.provisional)
    table = np.column_stack([*figures, answers, settled(counts), counts, intervals])
    return [_score(row.tobytes()) for row in table]


@lru_cache(maxsize=8192)
def _score(row: bytes) -> Score:
    # Small cells, of which a report may have a hundred thousand, are mostly alike.
    right, covered, chance, lowest, highest, provisional, answers, decided, *rest = np.frombuffer(row).tolist()
    outcomes = dict.fromkeys(OUTCOME_NAMES, 0)
    for name, count in zip(OUTCOME_NAMES, rest[:CODES], strict=True):
        outcomes[name] += int(count)
    return Score(
        accuracy=figure(right),
        coverage=figure(covered),
        chance=figure(chance),
        accuracy_range=(lowest, highest),
        interval=rest[CODES:] if answers else None,
        provisional=bool(provisional),
        total=int(answers),
        settled=int(decided),
        outcomes=OutcomeCounts(**outcomes),
        cut_by_provider=int(rest[CUT_BY_PROVIDER]),
    )


def ranks_provisional(scores: Sequence[Score | ModelReport]) -> bool:
    ranges = [list(score.accuracy_range) for score in scores if score.total]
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
        for fields, size, covered in zip(figures, answers.tolist(), short.scores().coverage.tolist(), strict=True)
    ]


def _short_answer_reason(figures: Container[str], answers: int) -> str | None:
    if "f_score" not in figures:
        return LOW_COVERAGE if answers else NO_SHORT_ANSWERS
    return None if "correct_given_attempted" in figures else NONE_ATTEMPTED
