"""The whole report: each chosen model's scores, their ranks, and the items' difficulty."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from assay.messages import msg
from assay.messages.wire import add_notes
from assay.v1.analytics_pb2 import Difficulty, Distribution, ModelReport, Report
from assay.v1.domain_pb2 import Endpoint
from assay_analytics.analysis.answers.names import choose_models
from assay_analytics.analysis.frame import Frame
from assay_analytics.analysis.metrics.counts import Counts, Indexes
from assay_analytics.analysis.metrics.difficulty import distributions, models_right
from assay_analytics.analysis.metrics.ranks import rank_ranges, ranks
from assay_analytics.analysis.profiles.usage import usage_of
from assay_analytics.analysis.provenance import provenance_notes, reused_by, unreached_by
from assay_analytics.analysis.report.careful import add_careful
from assay_analytics.analysis.report.corrected import Evidence, corrected_score
from assay_analytics.analysis.report.metric_messages import ranks_provisional
from assay_analytics.analysis.report.model import model_report
from assay_analytics.analysis.report.notes import lapse_note, notes, sampling_notes
from assay_analytics.analysis.report.sample_overlap import sampled_standings, shared_items, use_intervals
from assay_analytics.analysis.report.sampling_summary import sampling_report
from assay_analytics.analysis.tallies import scores_by_model

_UNEVEN = msg("ReLE's strategy asks more where scores vary, so the items that all models share misstate the run")


def build_report(
    frame: Frame,
    models: Sequence[str] = (),
    evidence: Evidence | None = None,
    endpoints: Mapping[str, Endpoint] | None = None,
    seed: int = 0,
    careful: Frame | None = None,
) -> Report:
    """Report on the named models, or on all, best first. `progress` is left for the caller to fill.

    `seed` is that of a sampled run, and is only passed on. `careful` is the grading beside a published rule.
    """
    chosen = choose_models(frame, models)
    scored = [model_report(frame, model) for model in chosen]
    for model, number in zip(scored, chosen, strict=True):
        model.reused, model.unreached = reused_by(frame, number), unreached_by(frame, model.model)
        model.usage.CopyFrom(usage_of(frame.whole, number, endpoints or {}))
        if evidence:
            model.corrected.CopyFrom(corrected_score(evidence, frame.whole.rows(number)))
    scores = scores_by_model(frame)
    answers = slice(None) if len(chosen) == len(frame.models) else np.isin(frame.model, chosen)
    columns = frame.model[answers], frame.item[answers], frame.outcome[answers]
    if frame.sample:
        intervals, spans = sampled_standings(frame, scores, np.asarray(chosen))
        use_intervals(scored, intervals)
    else:
        spans = rank_ranges(*columns, len(frame.models), frame.score[answers], frame.items.points[columns[1]])[chosen]
        _rank_decoupling(scored)
    for model, rank, span in zip(scored, ranks(scores.for_ranking[chosen]), spans, strict=True):
        if not math.isnan(rank):
            model.rank = int(rank)
        if model.total:
            model.rank_range.extend(span.astype(int).tolist())
    report = Report(
        run=frame.run,
        grading=frame.grading,
        judge=frame.judge,
        policy=frame.policy,
        items=len(frame.items.ids),
        themes=frame.items.themes,
        types=frame.items.types_present,
        models=sorted(scored, key=lambda model: model.rank or math.inf),
        ranks_provisional=ranks_provisional(scored),
        difficulty=_difficulty(
            frame, models_right(*columns, models=len(chosen), items=len(frame.items.ids)), np.asarray(chosen)
        ),
    )
    if careful:
        add_careful(report, frame, careful)
    if frame.sample or frame.decisive:
        report.sampling.CopyFrom(
            sampling_report(frame, [model.model for model in report.models], endpoints or {}, seed)
        )
    add_notes(report, *provenance_notes(frame, models))
    add_notes(report, *notes(report, same_items=frame.sample is not None or frame.whole.same_items(chosen)))
    if frame.sample:
        add_notes(report, *sampling_notes(report))
    if evidence and evidence.labels.lapsed:
        add_notes(report, lapse_note(evidence.labels))
    return report


def _rank_decoupling(models: list[ModelReport]) -> None:
    summaries = [model.decoupling_summary for model in models if model.decoupling_summary.HasField("distance")]
    for summary, rank in zip(summaries, ranks(-np.array([s.distance for s in summaries])), strict=True):
        summary.rank = int(rank)


def _reached_by_all(frame: Frame, chosen: Indexes) -> Indexes:
    reached = np.ones(len(frame.items.ids), np.bool_)
    for model in chosen.tolist():
        if unreached_by(frame, frame.models[model]):
            reached &= np.bincount(frame.item[frame.rows(model)], minlength=len(reached)) > 0
    return np.flatnonzero(reached)


def _difficulty(frame: Frame, right: Counts, chosen: Indexes) -> Difficulty:
    items, models = frame.items, len(chosen)
    shared = shared_items(frame.sample.plan, chosen) if frame.sample else _reached_by_all(frame, chosen)
    if shared is None:
        return Difficulty(reason=_UNEVEN)
    right = right[shared]
    by_theme, theme_unsettled = distributions(right, items.theme[shared], models=models, groups=len(items.themes))
    by_type, type_unsettled = distributions(right, items.type[shared], models=models, groups=len(items.types))
    return Difficulty(
        overall=by_type.sum(axis=0).tolist(),
        unsettled=int(type_unsettled.sum()),
        unsampled=len(items.ids) - len(right),
        by_theme={
            theme: Distribution(counts=by_theme[code].tolist(), unsettled=int(theme_unsettled[code]))
            for code, theme in enumerate(items.themes)
        },
        by_type={
            items.types[code]: Distribution(counts=by_type[code].tolist(), unsettled=int(type_unsettled[code]))
            for code in np.unique(items.type)
        },
    )
