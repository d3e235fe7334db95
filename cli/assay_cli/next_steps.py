"""Chooses the command that is most worth trying after a run."""

import shlex
from itertools import islice

import assay
from assay.judges import JudgeKind
from assay.v1.analytics_pb2 import Report
from assay.v1.runs_pb2 import Run

_RECENT_RUNS = 20


def next_steps(client: assay.Client, report: Report) -> list[tuple[str, str]]:
    """Each is a purpose and its command."""
    run = client.status(report.run)
    primary = any(one.primary and one.name == report.grading for one in run.gradings)
    grading = [] if primary else ["--grading", report.grading]
    view = ["view", report.run]
    if chosen := _about_answers(report, grading) or (_about_prompts(client, run) if primary else None):
        steps = [(f"Next, {chosen[0]}", chosen[1]), ("Charts and answers", view)]
    else:
        steps = [("Next, see the charts and answers", view)]
    steps.append(("Every table", ["report", report.run, *grading, "--full"]))
    return [(purpose, shlex.join(["assay", *words])) for purpose, words in steps]


def _about_answers(report: Report, grading: list[str]) -> tuple[str, list[str]] | None:
    def count(outcome: str) -> int:
        return sum(getattr(model.outcomes, outcome) for model in report.models)

    answers = ["answers", report.run, *grading]
    for outcome, who in (("generation_failed", "model"), ("judge_failed", "judge")):
        if count(outcome):
            return f"see why the {who} calls failed", [*answers, "--outcome", outcome]
    if count("undecided"):
        thin = report.ranks_provisional or any(model.provisional or not model.settled for model in report.models)
        if thin and report.judge in (JudgeKind.RULES, JudgeKind.LEXICAL):
            return "have a model judge the undecided answers", ["rejudge", report.run, "--judge", "MODEL"]
        return "read the undecided answers", [*answers, "--outcome", "undecided"]
    for field, disputed, which in (
        ("wrongly_failed", "failed", "right answers that the published rule fails"),
        ("wrongly_passed", "passed", "wrong answers that the published rule passes"),
        ("undecided", "undecided", "answers that Assay's grading leaves undecided"),
    ):
        if any(getattr(model.careful, field) for model in report.models):
            return f"read the {which}", [*answers, "--disputed", disputed]
    return None


def _about_prompts(client: assay.Client, run: Run) -> tuple[str, list[str]] | None:
    """If the latest run like this one put the same items to the same models in other words."""

    def alike(one: Run) -> bool:
        same = one.items == run.items and set(one.models) == set(run.models)
        return same and one.name != run.name and one.asks_models and one.progress.state == "complete"

    if not run.asks_models or not (other := next(filter(alike, islice(client.runs(), _RECENT_RUNS)), None)):
        return None
    records = [client.record(one.name) for one in (other, run)]
    before, now = (
        ([one.text for one in record.prompts], {model.name: model.system_prompt for model in record.models})
        for record in records
    )
    if records[0].items.digest != records[1].items.digest or before == now:
        return None
    return "compare the two prompts", ["compare", run.name, other.name]
