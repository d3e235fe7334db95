"""What a report shows, in plain sentences. docs/reports.md gives the rule behind each."""

from typing import Any

from assay.reporting.findings.confidence import confidence
from assay.reporting.findings.lead import lead
from assay.reporting.findings.phrases import Finding, Models, note, say
from assay.reporting.findings.published import published
from assay.reporting.findings.sample import provenance, sample
from assay.reporting.findings.unsettled import unsettled
from assay.reporting.findings.value import value
from assay.reporting.findings.weaknesses import weaknesses
from assay.rpc.methods import Call
from assay.v1.analytics_pb2 import Report
from assay.v1.profiles_pb2 import Portfolio, Profile


def findings(call: Call, report: Report, profile: Profile, portfolio: Portfolio) -> list[dict[str, Any]]:
    return [finding.plain() for finding in find(call, report, profile, portfolio)]


def find(call: Call, report: Report, profile: Profile, portfolio: Portfolio) -> list[Finding]:
    simulated = [model.model for model in report.models if model.simulated]
    everyone = len(simulated) == len(report.models)
    models = Models(() if everyone else simulated)
    if report.benchmark.keyless:
        return [Finding("lead", say("No scores"), list(map(note, report.notes)))]
    found = [_simulated(simulated, everyone), provenance(report), lead(call, report, models), sample(report, models)]
    found.append(published(report, models))
    if any(model.settled for model in report.models):
        found += [weaknesses(profile, models), confidence(report, models), value(portfolio, models)]
    found.append(unsettled(report, models))
    return [finding for finding in found if finding.lines]


def _simulated(simulated: list[str], everyone: bool) -> Finding:
    finding = Finding("simulated", say("Simulated"))
    if simulated and everyone:
        finding.say("Every reply is simulated by a program. These findings say nothing about real models.")
    elif simulated:
        finding.gist = []  # A terminal has the word in place of the dagger.
        finding.say(
            "† marks a simulated model, whose replies come from a program: {who}.", who=Models().some(simulated)
        )
    return finding
