"""What a report could not compute, and what its reader should know, each said once."""

from collections import defaultdict
from collections.abc import Callable, Iterator

from assay.domain.vocabulary import MIN_COVERAGE_PERCENT
from assay.v1.analytics_pb2 import ModelReport, Report
from assay_analytics.analysis.frame import Labels
from assay_analytics.analysis.metrics.calibration import MIN_ITEMS
from assay_analytics.analysis.metrics.counts import LOW_COVERAGE

_MOST_NAMES = 3
_OFTEN = 0.05
_MOSTLY_UNSTATED = "most answers state no confidence, and the figures say nothing of those"
_FEW_STATED = f"fewer than {MIN_ITEMS} items have a stated confidence, too few to rely on"


def _accuracy_reason(model: ModelReport) -> str:
    if not model.total:
        return "there are no answers"
    return f"{LOW_COVERAGE}, so only the range is certain" if model.provisional else ""


def _short_answer_reason(model: ModelReport) -> str:
    if model.short_answer.reason:
        return model.short_answer.reason
    thin = any(not theme.HasField("f_score") for theme in model.short_answer_by_theme.values())
    return f"{LOW_COVERAGE} in some themes" if thin else ""


def _marks_reason(model: ModelReport) -> str:
    if model.marks.reason:
        return model.marks.reason
    subthemes = (marks for theme in model.marks_by_subtheme.values() for marks in theme.by_subtheme.values())
    thin = any(marks.reason for marks in (*model.marks_by_theme.values(), *subthemes))
    return f"in some themes or subthemes, under {MIN_COVERAGE_PERCENT}% of the answers have them" if thin else ""


def _calibration_reason(model: ModelReport) -> str:
    own = model.calibration
    mostly_unstated = own.HasField("ece") and own.unstated_share > 0.5
    reasons = (_FEW_STATED if own.few_stated else mostly_unstated and _MOSTLY_UNSTATED, own.reason)
    return ", and ".join(reason for reason in reasons if reason)


_REASONS: dict[str, Callable[[ModelReport], str]] = {
    "Accuracy": _accuracy_reason,
    "Corrected accuracy": lambda model: model.corrected.reason,
    "Short-answer scores": _short_answer_reason,
    "Calibration": _calibration_reason,
    "Decoupling": lambda model: model.decoupling_summary.reason,
    "Marks": _marks_reason,
}


def cut_by_provider_reason(replies: int) -> str:
    return (
        f"the provider's own limit cut off {replies:,} of the replies, which are unsettled. Set --max-tokens, "
        "within what the model and its context window allow, and run again under a new --name"
    )


def notes(report: Report, *, same_items: bool) -> Iterator[str]:
    if not any(model.total for model in report.models):
        yield "The run has no answers, so nothing can be computed."
        return
    if cut := [model for model in report.models if model.cut_by_provider]:
        yield f"Accuracy{_of(cut, len(report.models))}: {cut_by_provider_reason(sum(m.cut_by_provider for m in cut))}."
    if not any(model.settled for model in report.models):
        yield "No answer is settled, so nothing can be computed."
        return
    if not same_items:
        yield "The models did not answer the same items equally often, so their scores may not compare."
    if cut := [
        model for model in report.models if model.outcomes.truncated - model.cut_by_provider > _OFTEN * model.total
    ]:
        yield (
            f"Accuracy{_of(cut, len(report.models))}: over {_OFTEN:.0%} of the replies were cut off before an answer "
            "and count as not correct. A higher --max-tokens may raise the score."
        )
    for analytic, reason_of in _REASONS.items():
        affected = defaultdict(list)
        for model in report.models:
            if reason := reason_of(model):
                affected[reason].append(model)
        for reason, models in affected.items():
            yield f"{analytic}{_of(models, len(report.models))}: {reason}."
    if unsettled := report.difficulty.unsettled:
        lack = "has not settled" if same_items else "was not given or has not settled"
        asked = report.items - report.difficulty.unsampled
        yield f"Difficulty: leaves out {unsettled:,} of {asked:,} items, which some model {lack}."


def sampling_notes(report: Report) -> Iterator[str]:
    everyone = len(report.models)
    if not any(model.settled for model in report.models):
        return
    for kind, keys, field in (("themes", report.themes, "by_theme"), ("types", report.types, "by_type")):
        if lacking := [model for model in report.models if len(getattr(model, field)) < len(keys)]:
            missed = sum(any(key not in getattr(model, field) for model in lacking) for key in keys)
            yield (
                f"Accuracy{_of(lacking, everyone)}: no score where the sample has no answer, "
                f"as happens in {missed:,} of {len(keys):,} {kind}."
            )
    if any(model.calibration.HasField("ece") for model in report.models):
        yield "Calibration: a smaller sample tends to show a higher ECE, so compare the intervals."
    if any(model.decoupling_summary.HasField("distance") for model in report.models):
        yield "Decoupling: a smaller sample tends to show a higher 1 - cos, so models are not ranked by it."
    if report.difficulty.reason:
        yield f"Difficulty: {report.difficulty.reason}."
    elif unsampled := report.difficulty.unsampled:
        shared = report.items - unsampled
        yield f"Difficulty: counts the {shared:,} of {report.items:,} items that every model was asked."


def lapse_note(labels: Labels) -> str:
    return (
        f"Lapsed: {labels.lapsed:,} of the labels, whose item has since been corrected. "
        "`assay sample` writes those of the sample again."
    )


def _of(models: list[ModelReport], everyone: int) -> str:
    if len(models) == everyone:
        return ""
    if len(models) > _MOST_NAMES:
        return f" of {len(models)} models"
    return " of " + ", ".join(model.model + (" (simulated)" if model.simulated else "") for model in models)
