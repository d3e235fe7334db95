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
from assay_analytics.analysis.metrics.counts import Indexes
from assay_analytics.analysis.metrics.difficulty import distributions
from assay_analytics.analysis.metrics.ranks import ranks
from assay_analytics.analysis.profiles.usage import usage_of
from assay_analytics.analysis.provenance import provenance_notes, reused_by, unreached_by
from assay_analytics.analysis.report.careful import add_careful
from assay_analytics.analysis.report.corrected import Evidence, corrected_score
from assay_analytics.analysis.report.metric_messages import ranks_provisional
from assay_analytics.analysis.report.model import model_report
from assay_analytics.analysis.report.notes import lapse_note, notes, sampling_notes
from assay_analytics.analysis.report.sample_overlap import sampled_standings, shared_items, use_intervals
from assay_analytics.analysis.report.sampling_summary import sampling_report
from assay_analytics.analysis.report.standing import Standing, rank_ranges, right_by_item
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
    scored = [scored_model(frame, model, evidence, endpoints or {}) for model in chosen]
    if careful:
        add_careful(scored, frame, careful)
    report = assembled(
        frame,
        {number: (model, Standing.of(frame, number)) for number, model in zip(chosen, scored, strict=True)},
        same_items=frame.sample is not None or frame.whole.same_items(chosen),
        lapsed=evidence.labels.lapsed if evidence else 0,
        careful=careful.grading if careful else "",
    )
    if frame.sample or frame.decisive:
        report.sampling.CopyFrom(
            sampling_report(frame, [model.model for model in report.models], endpoints or {}, seed)
        )
    return report


def scored_model(
    frame: Frame, number: int, evidence: Evidence | None, endpoints: Mapping[str, Endpoint]
) -> ModelReport:
    """The frame needs no other model's answers."""
    model = model_report(frame, number)
    model.reused, model.unreached = reused_by(frame, number), unreached_by(frame, model.model)
    model.usage.CopyFrom(usage_of(frame.whole, number, endpoints))
    if evidence:
        model.corrected.CopyFrom(corrected_score(evidence, frame.whole.rows(number)))
    return model


def assembled(
    frame: Frame, parts: Mapping[int, tuple[ModelReport, Standing]], *, same_items: bool, lapsed: int, careful: str
) -> Report:
    """From the chosen models' parts, by number. The frame needs its answers only if the run is sampled."""
    chosen = np.array(list(parts), np.intp)
    scored, standings = [model for model, _ in parts.values()], [standing for _, standing in parts.values()]
    if frame.sample:
        intervals, spans = sampled_standings(frame, scores_by_model(frame), chosen)
        use_intervals(scored, intervals)
    else:
        spans = rank_ranges(standings, frame.items)
        _rank_decoupling(scored)
    for model, rank, span in zip(scored, ranks(np.array([one.for_ranking for one in standings])), spans, strict=True):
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
        difficulty=_difficulty(frame, standings, chosen),
        careful_grading=careful,
    )
    sizes = {number: len(standing.outcome) for number, (_, standing) in parts.items()}
    add_notes(report, *provenance_notes(frame, {model.model for model in scored}, sizes))
    add_notes(report, *notes(report, same_items=same_items))
    if frame.sample:
        add_notes(report, *sampling_notes(report))
    if lapsed:
        add_notes(report, lapse_note(lapsed))
    return report


def _rank_decoupling(models: list[ModelReport]) -> None:
    summaries = [model.decoupling_summary for model in models if model.decoupling_summary.HasField("distance")]
    for summary, rank in zip(summaries, ranks(-np.array([s.distance for s in summaries])), strict=True):
        summary.rank = int(rank)


def _reached_by_all(frame: Frame, standings: Sequence[Standing], chosen: Indexes) -> Indexes:
    reached = np.ones(len(frame.items.ids), np.bool_)
    for model, standing in zip(chosen.tolist(), standings, strict=True):
        if unreached_by(frame, frame.models[model]):
            reached &= np.bincount(standing.between(0, len(reached))[0], minlength=len(reached)) > 0
    return np.flatnonzero(reached)


def _difficulty(frame: Frame, standings: Sequence[Standing], chosen: Indexes) -> Difficulty:
    items, models = frame.items, len(chosen)
    shared = shared_items(frame.sample.plan, chosen) if frame.sample else _reached_by_all(frame, standings, chosen)
    if shared is None:
        return Difficulty(reason=_UNEVEN)
    right = right_by_item(standings, len(items.ids))[shared]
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
