"""A report's notes: what could not be computed, and the caveats on what could."""

from collections import defaultdict
from collections.abc import Callable, Iterator

from assay.domain.vocabulary import MIN_COVERAGE_PERCENT
from assay.messages import Topic, about, by_id, msg
from assay.reporting.tables.figures import model_name
from assay.v1.analytics_pb2 import ModelReport, Report
from assay_analytics.analysis.answers.names import listed
from assay_analytics.analysis.metrics.calibration import MIN_ITEMS
from assay_analytics.analysis.metrics.counts import LOW_COVERAGE

_OFTEN = 0.05
_MOSTLY_UNSTATED = msg("most answers state no confidence, and the figures say nothing of those")
_FEW_STATED = msg("fewer than {min_items} items have a stated confidence, too few to rely on", min_items=MIN_ITEMS)


def _accuracy_reason(model: ModelReport) -> str:
    if not model.total:
        return msg("there are no answers")
    return msg("{low_coverage}, so only the range is certain", low_coverage=LOW_COVERAGE) if model.provisional else ""


def _short_answer_reason(model: ModelReport) -> str:
    if model.short_answer.reason:
        return by_id(model.short_answer.reason)
    thin = any(not theme.HasField("f_score") for theme in model.short_answer_by_theme.values())
    return msg("{low_coverage} in some themes", low_coverage=LOW_COVERAGE) if thin else ""


def _marks_reason(model: ModelReport) -> str:
    if model.marks.reason:
        return by_id(model.marks.reason)
    subthemes = (marks for theme in model.marks_by_subtheme.values() for marks in theme.by_subtheme.values())
    thin = any(marks.reason for marks in (*model.marks_by_theme.values(), *subthemes))
    reason = msg(
        "in some themes or subthemes, under {min_coverage_percent}% of the answers have them",
        min_coverage_percent=MIN_COVERAGE_PERCENT,
    )
    return reason if thin else ""


def _calibration_reason(model: ModelReport) -> str:
    own = model.calibration
    mostly_unstated = own.HasField("ece") and own.unstated_share > 0.5
    caution = _FEW_STATED if own.few_stated else _MOSTLY_UNSTATED if mostly_unstated else ""
    if caution and own.reason:
        return msg("{caution}, and {reason}", caution=caution, reason=by_id(own.reason))
    return caution or by_id(own.reason)


_REASONS: dict[str, Callable[[ModelReport], str]] = {
    msg("Accuracy"): _accuracy_reason,
    msg("Corrected accuracy"): lambda model: by_id(model.corrected.reason),
    msg("Short-answer scores"): _short_answer_reason,
    msg("Calibration"): _calibration_reason,
    msg("Decoupling"): lambda model: by_id(model.decoupling_summary.reason),
    msg("Marks"): _marks_reason,
}


def cut_by_provider_reason(replies: int) -> str:
    return msg(
        "the provider's own limit cut off {replies:,} of the replies, which are unsettled. Set --max-tokens, "
        "within what the model and its context window allow, and run again under a new --name",
        replies=replies,
    )


def notes(report: Report, *, same_items: bool) -> Iterator[str]:
    if not any(model.total for model in report.models):
        yield msg("The run has no answers, so nothing can be computed.")
        return
    if cut := [model for model in report.models if model.cut_by_provider]:
        yield _note(report, msg("Accuracy"), cut, cut_by_provider_reason(sum(model.cut_by_provider for model in cut)))
    if not any(model.settled for model in report.models):
        yield msg("No answer is settled, so nothing can be computed.")
        return
    if not same_items:
        yield about(
            Topic.SCORES,
            msg("The models did not answer the same items equally often, so their scores may not compare."),
        )
    if cut := [
        model for model in report.models if model.outcomes.truncated - model.cut_by_provider > _OFTEN * model.total
    ]:
        often = msg(
            "{count:,} of {total:,} replies were cut off before an answer and count as not correct. A higher "
            "--max-tokens may raise the score",
            count=sum(model.outcomes.truncated - model.cut_by_provider for model in cut),
            total=sum(model.total for model in cut),
        )
        yield _note(report, msg("Accuracy"), cut, often)
    for figure, reason_of in _REASONS.items():
        affected = defaultdict(list)
        for model in report.models:
            if reason := reason_of(model):
                affected[reason].append(model)
        for reason, models in affected.items():
            yield _note(report, figure, models, reason)
    if unsettled := report.difficulty.unsettled:
        lack = msg("has not settled") if same_items else msg("was not given or has not settled")
        asked = report.items - report.difficulty.unsampled
        yield msg(
            "Measured difficulty: leaves out {count:,} of {total:,} items, which some model {lack}.",
            count=unsettled,
            total=asked,
            lack=lack,
        )


def sampling_notes(report: Report) -> Iterator[str]:
    if not any(model.settled for model in report.models):
        return
    for kind, keys, field in ((msg("themes"), report.themes, "by_theme"), (msg("types"), report.types, "by_type")):
        if lacking := [model for model in report.models if len(getattr(model, field)) < len(keys)]:
            missed = sum(any(key not in getattr(model, field) for model in lacking) for key in keys)
            reason = msg(
                "no score where the sample has no answer, as happens in {count:,} of {total:,} {kind}",
                count=missed,
                total=len(keys),
                kind=kind,
            )
            yield _note(report, msg("Accuracy"), lacking, reason)
    if any(model.calibration.HasField("ece") for model in report.models):
        yield msg("Calibration: a smaller sample tends to show a higher ECE, so compare the intervals.")
    if any(model.decoupling_summary.HasField("distance") for model in report.models):
        yield msg("Decoupling: a smaller sample tends to show a higher 1 - cos, so models are not ranked by it.")
    if report.difficulty.reason:
        yield msg("Measured difficulty: {reason}.", reason=by_id(report.difficulty.reason))
    elif unsampled := report.difficulty.unsampled:
        shared = report.items - unsampled
        yield msg(
            "Measured difficulty: counts the {count:,} of {total:,} items that every model was asked.",
            count=shared,
            total=report.items,
        )


def lapse_note(lapsed: int) -> str:
    return msg(
        "Lapsed: {lapsed:,} of the labels, whose item has since been corrected. `assay sample` writes those "
        "of the sample again.",
        lapsed=lapsed,
    )


def _note(report: Report, figure: str, models: list[ModelReport], reason: str) -> str:
    if len(models) == len(report.models):
        return msg("{figure}: {reason}.", figure=figure, reason=reason)
    names = listed(model_name(model.model, model.simulated) for model in models)
    return msg("{figure} of {models}: {reason}.", figure=figure, models=names, reason=reason)
