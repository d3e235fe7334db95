"""Converts metrics to protobuf messages. NaN becomes an absent field with a reason."""

import math
from collections.abc import Container, Iterator, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from assay.messages import msg
from assay.v1.analytics_pb2 import Calibration, CalibrationBin, ModelReport, OutcomeCounts, Score, ShortAnswerScore
from assay_analytics.analysis.frame import CUT_BY_PROVIDER, OUTCOME_NAMES
from assay_analytics.analysis.metrics import calibration
from assay_analytics.analysis.metrics.accuracy import accuracy, pooled_intervals
from assay_analytics.analysis.metrics.counts import CODES, LOW_COVERAGE, Counts, Floats, settled, share, total
from assay_analytics.analysis.metrics.intervals import Interval
from assay_analytics.analysis.metrics.means import Sums, mean_intervals
from assay_analytics.analysis.metrics.ranks import could_change
from assay_analytics.analysis.metrics.short_answer import FIGURES, short_answer_scores

NO_SHORT_ANSWERS = msg("there are no short-answer items")
NONE_ATTEMPTED = msg('"correct given attempted" needs an attempted answer')


def figure(value: float) -> float | None:
    return None if math.isnan(value) else float(value)


def bounds(interval: Interval) -> Sequence[float]:
    return () if math.isnan(interval[0]) else interval


def score_messages(
    counts: Counts, sums: Sums | None = None, guesses: Floats | None = None, weighted: Floats | None = None
) -> list[Score]:
    """One message for each row of counts, `accuracy_sums` and the answers that guessing would get right.

    For a sample, `weighted` is the weighted tally, and the sums and guesses are weighted too.
    The messages are shared: copy one before changing it.
    """
    scores, answers = accuracy(counts, weighted), total(counts)
    mass = answers if weighted is None else weighted.sum(axis=-1)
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


def short_answer_messages(counts: Counts, sums: Sums, weighted: Floats | None = None) -> list[ShortAnswerScore]:
    """One message for each row of counts and `short_answer_sums`."""
    scores, answers = short_answer_scores(counts, weighted), total(counts)
    figures = with_intervals(
        FIGURES, np.column_stack([getattr(scores, name) for name in FIGURES]), mean_intervals(sums)
    )
    return [
        ShortAnswerScore(**fields, total=size, coverage=figure(covered), reason=_short_answer_reason(fields, size))
        for fields, size, covered in zip(
            figures, answers.tolist(), share(settled(counts), answers).tolist(), strict=True
        )
    ]


def _short_answer_reason(figures: Container[str], answers: int) -> str | None:
    if "f_score" not in figures:
        return LOW_COVERAGE if answers else NO_SHORT_ANSWERS
    return None if "correct_given_attempted" in figures else NONE_ATTEMPTED


def calibration_message(result: calibration.Calibration) -> Calibration:
    message = Calibration(
        ece=figure(result.ece),
        brier=figure(result.brier),
        overconfidence=figure(result.overconfidence),
        auroc=figure(result.auroc),
        mean_confidence=figure(result.mean_confidence),
        accuracy=figure(result.accuracy),
        stated=result.stated,
        unstated_share=figure(result.unstated_share),
        reason=result.reason,
        ece_interval=bounds(result.ece_interval),
        brier_interval=bounds(result.brier_interval),
        overconfidence_interval=bounds(result.overconfidence_interval),
        auroc_interval=bounds(result.auroc_interval),
        few_stated=result.few_stated,
    )
    if bins := result.bins:
        message.bins.extend(
            CalibrationBin(
                lower=calibration.EDGES[index],
                upper=calibration.EDGES[index + 1],
                count=count,
                mean_confidence=figure(bins.mean_confidence[index]),
                accuracy=figure(bins.accuracy[index]),
                interval=bins.interval[index].tolist() if count else None,
            )
            for index, count in enumerate(bins.count.tolist())
        )
    return message
