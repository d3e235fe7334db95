"""One model's part of the report."""

import math
from collections.abc import Sequence
from typing import NamedTuple, TypeVar

import numpy as np
from google.protobuf.struct_pb2 import NULL_VALUE
from numpy.typing import NDArray

from assay.messages import msg
from assay.v1.analytics_pb2 import DecouplingSummary, ModelReport, ThemeAbilities
from assay_analytics.analysis.frame import Frame, Items
from assay_analytics.analysis.metrics.accuracy import accuracy_sums
from assay_analytics.analysis.metrics.calibration import calibration
from assay_analytics.analysis.metrics.counts import (
    CODES,
    CORRECT,
    IS_SETTLED,
    Counts,
    Floats,
    low_coverage,
    tally,
    total,
)
from assay_analytics.analysis.metrics.decoupling import MIN_THEMES, Decoupling, decoupling, decoupling_intervals
from assay_analytics.analysis.metrics.means import Sums, item_sums, mean_intervals, means, widened
from assay_analytics.analysis.metrics.sampling_error import weights_of
from assay_analytics.analysis.metrics.short_answer import FIGURES, short_answer_sums
from assay_analytics.analysis.report.marks import add_marks
from assay_analytics.analysis.report.metric_messages import (
    calibration_message,
    figure,
    score_messages,
    short_answer_messages,
    with_intervals,
)

_LEFT_OUT = msg("themes without both objective and short-answer items are left out")
_NONE_SAMPLED = msg("the sample has no short-answer item")
_THEME_UNSAMPLED = msg(
    "the sample lacks a theme's objective or short-answer items, and each Diff depends on every theme"
)
_LAGGARD = {-1.0: "subjective", 0.0: "neither", 1.0: "objective"}

Number = TypeVar("Number", np.int64, np.float64)


class _Ability(NamedTuple):
    """One entry for each theme."""

    counts: Counts
    sums: Sums


def model_report(frame: Frame, model: int) -> ModelReport:
    """One model's scores. Ranks depend on the other models, so `build_report` adds them."""
    rows = frame.rows(model)
    themes, item, outcome = frame.items.themes, frame.item[rows], frame.outcome[rows]
    types, (is_objective, is_subjective) = frame.items.types, _abilities(frame.items)
    theme, kind = frame.items.theme[item], frame.items.type[item]
    cell, cells = theme * len(types) + kind, len(themes) * len(types)
    counts = tally(cell, outcome, (cells, CODES))
    weight, widening, chance = weights_of(frame, rows), frame.widening, np.nan_to_num(frame.items.chance[item])
    weighted = None if weight is None else tally(cell, outcome, (cells, CODES), weight)
    guesses = np.bincount(cell, chance if weight is None else chance * weight, cells).astype(np.float64)
    sums = widened(accuracy_sums(cell, item, outcome, cells, weight), widening)
    report = _accuracies(themes, types, counts, sums, guesses, weighted)
    report.model, report.simulated = frame.models[model], frame.simulated[model]

    by_theme = counts.reshape(len(themes), len(types), CODES)
    own = np.flatnonzero(is_subjective[kind])
    sums = short_answer_sums(theme[own], item[own], outcome[own], len(themes), None if weight is None else weight[own])
    short = _Ability(by_theme[:, is_subjective].sum(axis=1), widened(sums, widening))
    short_weighted = None if weighted is None else weighted.reshape(by_theme.shape)[:, is_subjective].sum(axis=1)
    _add_short_answers(report, themes, short, short_weighted)
    if frame.sample and not own.size and is_subjective[frame.items.type].any():
        report.short_answer.reason = _NONE_SAMPLED
    own = np.flatnonzero(is_objective[kind] & IS_SETTLED[outcome])
    right = outcome[own] == CORRECT
    sums = item_sums(theme[own], item[own], right, len(themes), None if weight is None else weight[own])
    objective = _Ability(by_theme[:, is_objective].sum(axis=1), widened(sums, widening))
    subjective = _Ability(short.counts, short.sums[:, FIGURES.index("f_score")])
    _add_decoupling(report, themes, objective, subjective, _themes_with_both(frame.items) if frame.sample else 0)
    calibrated = calibration(outcome, frame.confidence[rows], item, weight, widening)
    report.calibration.CopyFrom(calibration_message(calibrated))
    add_marks(report, frame, rows)
    return report


def _accuracies(
    themes: Sequence[str], types: Sequence[str], counts: Counts, sums: Sums, guesses: Floats, weighted: Floats | None
) -> ModelReport:
    """From arrays with an entry for each theme and type."""
    counts = _with_margins(counts, len(types))
    wanted = total(counts) > 0
    wanted[-1, -1] = True
    weighted = None if weighted is None else _with_margins(weighted, len(types))[wanted]
    sums, guesses = _with_margins(sums, len(types))[wanted], _with_margins(guesses, len(types))[wanted]
    *scores, overall = score_messages(counts[wanted], sums, guesses, weighted)
    report = ModelReport(**{field.name: value for field, value in overall.ListFields()})
    for (row, column), score in zip(np.argwhere(wanted)[:-1].tolist(), scores, strict=True):
        if row == len(themes):
            report.by_type[types[column]].CopyFrom(score)
        elif column == len(types):
            report.by_theme[themes[row]].CopyFrom(score)
        else:
            report.by_theme_and_type[themes[row]].by_type[types[column]].CopyFrom(score)
    return report


def _with_margins(cells: NDArray[Number], types: int) -> NDArray[Number]:
    """A table of themes by types, with the totals as its last row and column."""
    table = cells.reshape(-1, types, *cells.shape[1:])
    for axis in (0, 1):
        table = np.concatenate([table, table.sum(axis=axis, keepdims=True)], axis=axis)
    return table


def _add_short_answers(report: ModelReport, themes: Sequence[str], short: _Ability, weighted: Floats | None) -> None:
    rows = np.flatnonzero(total(short.counts))
    counts = np.concatenate([short.counts[rows], short.counts.sum(axis=0, keepdims=True)])
    sums = np.concatenate([short.sums[rows], short.sums.sum(axis=0, keepdims=True)])
    if weighted is not None:
        weighted = np.concatenate([weighted[rows], weighted.sum(axis=0, keepdims=True)])
    *by_theme, overall = short_answer_messages(counts, sums, weighted)
    report.short_answer.CopyFrom(overall)
    for row, scores in zip(rows.tolist(), by_theme, strict=True):
        report.short_answer_by_theme[themes[row]].CopyFrom(scores)


def _abilities(items: Items) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """Which types count as objective, and which as subjective."""
    return items.types_where(lambda k: k.ability == "objective"), items.types_where(lambda k: k.ability == "subjective")


def _themes_with_both(items: Items) -> int:
    present = tally(items.theme, items.type, (len(items.themes), len(items.types))) > 0
    objective, subjective = (present[:, flags].any(axis=1) for flags in _abilities(items))
    return int((objective & subjective).sum())


def _add_decoupling(
    report: ModelReport, themes: Sequence[str], objective: _Ability, subjective: _Ability, needed: int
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
