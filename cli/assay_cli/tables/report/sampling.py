"""What a sampled run asked, saved and decided."""

from collections.abc import Iterator, Sequence

from assay.domain.money import money
from assay.reporting.tables import figures as f
from assay.reporting.tables.scores import has_every_item
from assay.v1.analytics_pb2 import Report, SampleReport

_MOST_NAMES = 5


def summary(report: Report) -> Iterator[str]:
    """Sentences for the top of the report."""
    sample = report.sampling
    if has_every_item(report):
        yield "The sample has every item, so the scores are a full run's."
    else:
        part = f"{sample.calls:,} of a full run's {sample.full_calls:,} calls"
        part += f" ({f.share(sample.calls / sample.full_calls)})" if sample.full_calls else ""
        saved = f", saving about {money(sample.saved)}" if sample.saved else ""
        yield f"Sampled: {part}{saved}. Scores are estimates."
    if sample.HasField("decision"):
        yield " ".join(_decision(sample, {model.model for model in report.models if model.simulated}))


def _decision(sample: SampleReport, simulated: set[str]) -> Iterator[str]:
    def listed(models: Sequence[str]) -> str:
        names = ", ".join(f.model_name(name, name in simulated) for name in models[:_MOST_NAMES])
        return names + (f" and {len(models) - _MOST_NAMES:,} more" if len(models) > _MOST_NAMES else "")

    decision, margin = sample.decision, sample.settings.margin
    points = f"{100 * margin:g} point{'' if margin == 0.01 else 's'}"
    if decision.reason:
        yield f"No decision yet: {decision.reason}."
    elif decision.best and len(decision.contenders) > 1:
        yield f"These tie for best{f', or are within {points} of it' * (margin > 0)}: {listed(decision.contenders)}."
    elif decision.best:
        yield f"The best model is {listed([decision.best])}{f', or it is within {points} of the best' * (margin > 0)}."
    elif decision.contenders:
        yield f"Which model is best is still open among {listed(decision.contenders)}."
    else:
        baseline = listed([sample.settings.baseline])
        for label, models in (
            (f"Worse than {baseline}", decision.worse),
            (f"Not worse than {baseline}{f' by more than {points}' * (margin > 0)}", decision.not_worse),
            (f"Still open against {baseline}", decision.open),
        ):
            if models:
                yield f"{label}: {listed(models)}."
    if decision.left_out:
        yield f"Left out, with no settled answer: {listed(decision.left_out)}."
