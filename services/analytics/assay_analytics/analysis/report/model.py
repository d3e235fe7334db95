"""One model's part of the report."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from google.protobuf.struct_pb2 import NULL_VALUE
from numpy.typing import NDArray

from assay.messages import msg
from assay.v1.analytics_pb2 import DecouplingSummary, ModelReport, ThemeAbilities
from assay_analytics.analysis.frame import Frame, Items
from assay_analytics.analysis.metrics.calibration import calibration
from assay_analytics.analysis.metrics.counts import (
    CORRECT,
    IS_SETTLED,
    Flags,
    Floats,
    low_coverage,
    tally,
    total,
)
from assay_analytics.analysis.metrics.decoupling import MIN_THEMES, Decoupling, decoupling, decoupling_intervals
from assay_analytics.analysis.metrics.means import Sums, item_sums, mean_intervals, means, widened
from assay_analytics.analysis.metrics.short_answer import FIGURES, short_answer_sums
from assay_analytics.analysis.report.instructions import add_instructions
from assay_analytics.analysis.report.marks import add_marks
from assay_analytics.analysis.report.metric_messages import (
    figure,
    score_messages,
    short_answer_messages,
    with_intervals,
)
from assay_analytics.analysis.report.repeats import add_repeats
from assay_analytics.analysis.tallies import Tallies, guessed_points

_LEFT_OUT = msg("themes without both objective and short-answer items are left out")
_NONE_SAMPLED = msg("the sample has no short-answer item")
_THEME_UNSAMPLED = msg(
    "the sample lacks a theme's objective or short-answer items, and each Diff depends on every theme"
)
_LAGGARD = {-1.0: "subjective", 0.0: "neither", 1.0: "objective"}


def model_report(frame: Frame, model: int) -> ModelReport:
    """One model's scores. Ranks depend on the other models, so `build_report` adds them."""
    rows = frame.rows(model)
    themes, item, outcome = frame.items.themes, frame.item[rows], frame.outcome[rows]
    types, (is_objective, is_subjective) = frame.items.types, _abilities(frame.items)
    theme, kind = frame.items.theme[item], frame.items.type[item]
    cell, shape = theme * len(types) + kind, (len(themes), len(types))
    tallies, weight = Tallies.of(frame, cell, *shape, rows=rows), frame.weights(rows)
    guesses = tally(theme, kind, shape, guessed_points(frame, rows))
    report = _accuracies(themes, types, tallies, guesses)
    report.model, report.simulated = frame.models[model], frame.simulated[model]

    def by_theme(flags: Flags, sums: Sums) -> Tallies:
        return replace(tallies[:, flags].map(lambda array: array.sum(axis=1)), sums=widened(sums, frame.widening))

    own = np.flatnonzero(is_subjective[kind])
    sums = short_answer_sums(theme[own], item[own], outcome[own], len(themes), frame.weights(rows.start + own))
    short = by_theme(is_subjective, sums)
    _add_short_answers(report, themes, short)
    if frame.sample and not own.size and is_subjective[frame.items.type].any():
        report.short_answer.reason = _NONE_SAMPLED
    own = np.flatnonzero(is_objective[kind] & IS_SETTLED[outcome])
    sums = item_sums(theme[own], item[own], outcome[own] == CORRECT, len(themes), frame.weights(rows.start + own))
    objective, subjective = by_theme(is_objective, sums), replace(short, sums=short.sums[:, FIGURES.index("f_score")])
    _add_decoupling(report, themes, objective, subjective, _themes_with_both(frame.items) if frame.sample else 0)
    report.calibration.CopyFrom(calibration(outcome, frame.confidence[rows], item, weight, frame.widening))
    add_marks(report, frame, rows)
    add_instructions(report, frame, rows)
    add_repeats(report, frame, model)
    return report


def _accuracies(themes: Sequence[str], types: Sequence[str], tallies: Tallies, guesses: Floats) -> ModelReport:
    """From tables of themes by types."""
    tallies, guesses = tallies.map(_with_margins), _with_margins(guesses)
    wanted = total(tallies.counts) > 0
    wanted[-1, -1] = True
    *scores, overall = score_messages(tallies[wanted], guesses[wanted])
    report = ModelReport(**{field.name: value for field, value in overall.ListFields()})
    for (row, column), score in zip(np.argwhere(wanted)[:-1].tolist(), scores, strict=True):
        if row == len(themes):
            report.by_type[types[column]].CopyFrom(score)
        elif column == len(types):
            report.by_theme[themes[row]].CopyFrom(score)
        else:
            report.by_theme_and_type[themes[row]].by_type[types[column]].CopyFrom(score)
    return report


def _with_margins(table: NDArray[Any]) -> NDArray[Any]:
    """With the totals as its last row and column."""
    return _with_total(_with_total(table), axis=1)


def _with_total(table: NDArray[Any], axis: int = 0) -> NDArray[Any]:
    return np.concatenate([table, table.sum(axis=axis, keepdims=True)], axis=axis)


def _add_short_answers(report: ModelReport, themes: Sequence[str], short: Tallies) -> None:
    rows = np.flatnonzero(total(short.counts)).tolist()
    *by_theme, overall = short_answer_messages(short.map(_with_total)[[*rows, -1]])
    report.short_answer.CopyFrom(overall)
    for row, scores in zip(rows, by_theme, strict=True):
        report.short_answer_by_theme[themes[row]].CopyFrom(scores)


def _abilities(items: Items) -> tuple[Flags, Flags]:
    """Which types count as objective, and which as subjective."""
    return items.types_where(lambda k: k.ability == "objective"), items.types_where(lambda k: k.ability == "subjective")


def _themes_with_both(items: Items) -> int:
    present = tally(items.theme, items.type, (len(items.themes), len(items.types))) > 0
    objective, subjective = (present[:, flags].any(axis=1) for flags in _abilities(items))
    return int((objective & subjective).sum())


def _add_decoupling(
    report: ModelReport, themes: Sequence[str], objective: Tallies, subjective: Tallies, needed: int
) -> None:
    """With both abilities in fewer than `needed` themes, the figures would not be those of the full run."""
    both = np.flatnonzero((total(objective.counts) > 0) & (total(subjective.counts) > 0))
    counts = np.stack([objective.counts[both], subjective.counts[both]], axis=1)
    sums = np.stack([objective.sums[both], subjective.sums[both]], axis=1)
    scores = np.where(low_coverage(counts), np.nan, means(sums))
    result = decoupling(scores[:, 0], scores[:, 1])
    if needed >= MIN_THEMES and both.size < needed:
        result = Decoupling(np.full(both.size, np.nan), np.full(both.size, np.nan), reason=_THEME_UNSAMPLED)
    summary = report.decoupling_summary
    summary.CopyFrom(
        DecouplingSummary(
            distance=figure(result.distance),
            mean_diff=figure(result.mean_diff),
            reason=result.reason or (_LEFT_OUT if both.size < len(themes) else None),
        )
    )
    intervals = np.full((both.size, 2), np.nan)
    if summary.HasField("distance"):
        intervals, distance_interval = decoupling_intervals(sums[:, 0], sums[:, 1])
        summary.distance_interval.extend(distance_interval)
    for theme in themes:
        report.decoupling[theme].null_value = NULL_VALUE
    abilities = with_intervals(("objective", "subjective"), scores, mean_intervals(sums))
    columns = (column.tolist() for column in (both, result.diff, intervals, np.sign(result.lead)))
    for fields, row, diff, interval, lead in zip(abilities, *columns, strict=True):
        if not math.isnan(diff):
            report.decoupling[themes[row]].number_value = diff
            fields["diff_interval"] = interval
        summary.by_theme[themes[row]].CopyFrom(ThemeAbilities(**fields, lags=_LAGGARD.get(lead)))
