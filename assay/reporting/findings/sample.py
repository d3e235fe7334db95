"""That a run is sampled, unfinished or copied, and what it decided."""

from assay.messages import Topic, msg
from assay.messages.wire import notes_about
from assay.reporting.findings.phrases import Finding, Models, note, percent, say
from assay.v1.analytics_pb2 import Report, SampleReport

_MOST_DECIDED = 8


def provenance(report: Report) -> Finding:
    finding = Finding("provenance", say("Basis"))
    finding.lines += map(note, notes_about(Topic.BASIS, report))
    return finding


def sample(report: Report, models: Models) -> Finding:
    finding, sampling = Finding("sample", say("Sampling")), report.sampling
    if sampling.calls < sampling.full_calls:
        finding.say(
            "Scores are weighted estimates from a sample: {calls} of a full run's {full} calls ({share}).",
            calls=f"{sampling.calls:,}",
            full=f"{sampling.full_calls:,}",
            share=percent(sampling.calls / sampling.full_calls),
        )
    if sampling.decision.reason:
        finding.say("There is no decision yet: {why}.", why=note(sampling.decision.reason))
    elif sampling.HasField("decision"):
        finding.say("The run's decision is about its own items, whereas the lead above is about items in general.")
        (_worse if sampling.settings.decision == "worse" else _best)(finding, sampling, models)
    if left_out := sampling.decision.left_out:
        finding.say("The decision leaves out {who}, for lack of any settled answer.", who=models.some(left_out))
    return finding


def _margin(sampling: SampleReport) -> str:
    size = f"{100 * sampling.settings.margin:g}"
    return msg("1 point") if size == "1" else msg("{size} points", size=size)


def _best(finding: Finding, sampling: SampleReport, models: Models) -> None:
    decision = sampling.decision
    who = models.some(decision.contenders or [decision.best], _MOST_DECIDED)
    if not decision.settled:
        finding.say("It is still open which of {who} is best.", who=who)
    elif sampling.settings.margin:
        finding.say("Best on these items, or within {margin} of the best: {who}.", who=who, margin=_margin(sampling))
    else:
        finding.say("Best on these items: {who}.", who=who)


def _worse(finding: Finding, sampling: SampleReport, models: Models) -> None:
    decision, baseline, margin = sampling.decision, models.one(sampling.settings.baseline), _margin(sampling)
    if decision.worse:
        finding.say("Worse than {baseline}: {who}.", baseline=baseline, who=models.some(decision.worse, _MOST_DECIDED))
    if decision.not_worse:
        who = models.some(decision.not_worse, _MOST_DECIDED)
        if sampling.settings.margin:
            finding.say(
                "Not worse than {baseline} by more than {margin}: {who}.", baseline=baseline, margin=margin, who=who
            )
        else:
            finding.say("Not worse than {baseline}: {who}.", baseline=baseline, who=who)
    if decision.open:
        finding.say(
            "Still open against {baseline}: {who}.", baseline=baseline, who=models.some(decision.open, _MOST_DECIDED)
        )
