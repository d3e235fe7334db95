"""Which answers are not settled or were cut short, and what to do about them."""

from collections.abc import Callable

from assay.domain.progress import stopped_at_budget
from assay.domain.vocabulary import ACTIVE_STATES
from assay.messages import plural
from assay.reporting.findings.phrases import Finding, Models, Phrase, link, note, say
from assay.v1.analytics_pb2 import ModelReport, Report

_OFTEN = 0.05


def unsettled(report: Report, models: Models) -> Finding:
    finding = Finding("unsettled", say("Unsettled"))
    total, settled = sum(model.total for model in report.models), sum(model.settled for model in report.models)
    if total > settled:
        finding.say(
            "{open} of {total} {counts} as neither right nor wrong.",
            open=f"{total - settled:,}",
            total=_answers(total),
            counts=plural("is not settled, and counts", "are not settled, and count", total - settled),
        )
        _causes(finding, report)
    elif total and any(model.unreached for model in report.models):
        finding.say("Every answer in the sample is settled.")
    elif total and report.progress.state != "complete":
        finding.say("Only the {answers} so far could be checked, and none is unsettled.", answers=_answers(total))
    elif total:
        finding.say("Every answer is settled.")
    if report.progress.state in ACTIVE_STATES:
        finding.say("The run is under way, so these findings may change.")
    elif stopped_at_budget(report.progress):
        finding.say("The run stopped at its budget. It can be resumed with a higher one.")
    elif report.progress.state != "complete":
        finding.say("The run did not finish. It can be resumed.")
    _cut_short(finding, report, models)
    finding.more += map(note, report.progress.problems)
    return finding


def _answers(number: int) -> str:
    return plural("{count:,} answer", "{count:,} answers", number)


def _causes(finding: Finding, report: Report) -> None:
    def count(outcome: str) -> int:
        return sum(getattr(model.outcomes, outcome) for model in report.models)

    if number := count("undecided"):
        review = plural("review it", "review them", number)
        finding.say(
            "The judge left {answers} undecided. You can {review}, or try another judge.",
            answers=link(_answers(number), "answers", outcome="undecided"),
            review=link(review, "review", queue="undecided"),
        )
    failed = {
        "generation_failed": plural("{count:,} model call", "{count:,} model calls", count("generation_failed")),
        "judge_failed": plural("{count:,} judge call", "{count:,} judge calls", count("judge_failed")),
    }
    for outcome, calls in failed.items():
        if count(outcome):
            finding.say(
                "{calls} failed. Fix the cause, then submit the run again.",
                calls=link(calls, "answers", outcome=outcome),
            )
    if number := sum(model.cut_by_provider for model in report.models):
        finding.say(
            "The provider's own limit cut off {answers}. It takes a new run that allows longer replies.",
            answers=link(_answers(number), "answers", outcome="truncated"),
        )
    if number := count("pending"):
        finding.say("There is no verdict yet on {n}.", n=_answers(number))


def _cut_short(finding: Finding, report: Report, models: Models) -> None:
    def often(outcome: str, count: Callable[[ModelReport], int]) -> dict[str, Phrase | str]:
        hit = [model for model in report.models if count(model) > _OFTEN * model.total]
        if not hit:
            return {}
        return {
            "who": models.some([model.model for model in hit], outcome=outcome),
            "count": f"{sum(map(count, hit)):,}",
            "total": f"{sum(model.total for model in hit):,}",
        }

    if cut := often("truncated", lambda model: model.outcomes.truncated - model.cut_by_provider):
        finding.say(
            "For {who}, {count} of {total} replies were cut off before an answer, and count as not correct. "
            "Allowing longer replies may raise the score.",
            **cut,
        )
    if blocked := often("refused", lambda model: model.outcomes.refused):
        finding.say(
            "For {who}, {count} of {total} replies were blocked by the provider's moderation, and count as not "
            "correct.",
            **blocked,
        )
