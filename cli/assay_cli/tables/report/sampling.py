"""What a sampled run asked, saved and decided."""

from collections.abc import Iterator, Sequence

from assay.v1.analytics_pb2 import Report, SampleReport
from assay_cli.tables.figures import counted, field, money, percent_span
from assay_cli.tables.report.page import Columns, Page
from assay_cli.tables.text import safe

_MOST_NAMES = 5
_STOPS = {
    "": "Not finished",
    "share": "Stopped at its share of the calls",
    "precision": "Stopped at the precision asked for",
    "decision": "Stopped on the decision",
    "open": "Stopped with the decision open",
    "pruned": "Stopped with every theme and type measured closely enough",
    "full": "Stopped with every item asked of the models last named",
}


def summary(report: Report) -> Iterator[str]:
    """Sentences for the top of the report, safe to print."""
    sample = report.sampling
    if _is_full(report):
        yield "The sample has every item, so the scores are a full run's."
    else:
        part = f"{sample.calls:,} of a full run's {sample.full_calls:,} calls"
        part += f" ({sample.calls / sample.full_calls:.1%})" if sample.full_calls else ""
        saved = f", saving about {money(sample.saved)}" if sample.saved else ""
        yield f"Sampled: {part}{saved}. Scores are estimates."
    if sample.HasField("decision"):
        yield " ".join(_decision(sample, {model.model for model in report.models if model.simulated}))


def _is_full(report: Report) -> bool:
    sample = report.sampling
    return sample.calls == sample.full_calls and all(own.items == report.items for own in sample.models)


def print_sampling(page: Page) -> None:
    if not page.report.HasField("sampling") or _is_full(page.report):
        return
    sample = page.report.sampling
    columns: Columns = {
        "Items\nasked": lambda own: f"{own.items:,}",
        "Share": lambda own: f"{own.items / page.report.items:.1%}",
        "Full-run\nestimate": lambda own: field(own, "full_run_accuracy", ".1%"),
        "95% interval": lambda own: percent_span(own.full_run_interval),
    }
    by_name, settings = {own.model: own for own in sample.models}, sample.settings
    legend = (
        f"{_STOPS.get(sample.stop, 'Stopped')} after {counted(sample.rounds, 'round')} "
        f"({settings.strategy} strategy, seed {settings.seed}).\n"
        "These intervals are for a full run of these items; the others, for items in general."
    )
    page.by_model("Sampling", columns, lambda model: by_name[model.model], legend=legend, spare=("Share",))


def _decision(sample: SampleReport, simulated: set[str]) -> Iterator[str]:
    def listed(models: Sequence[str]) -> str:
        names = ", ".join(safe(name).plain + " (simulated)" * (name in simulated) for name in models[:_MOST_NAMES])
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
