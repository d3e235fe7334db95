"""That the scores are by a benchmark's own rule, and how many answers that rule gets wrong."""

from assay.reporting.findings.phrases import Finding, Models, Phrase, link, say, sentence
from assay.reporting.tables import figures
from assay.reporting.tables.published import careful_score
from assay.reporting.tables.scores import scoring
from assay.v1.analytics_pb2 import ModelReport, Report

_SHOWN = 3


def published(report: Report, models: Models) -> Finding:
    finding = Finding("published", say("Scoring"), lines=list(map(sentence, scoring(report))))
    graded = [model for model in report.models if model.HasField("careful") and model.settled]
    beside = [_beside(model, models) for model in graded]
    finding.gist = finding.lines + beside[:1]
    finding.add_first(beside, _SHOWN)
    return finding


def _beside(model: ModelReport, models: Models) -> Phrase:
    def count(number: int, disputed: str) -> Phrase | str:
        return link(f"{number:,}", "answers", model=model.model, disputed=disputed) if number else "0"

    own = model.careful
    return say(
        "{who} has {published} by the published rule, and {careful} by Assay's grading. "
        "Right answers that the rule fails: {failed}. Wrong ones that it passes: {passed}.{undecided}",
        who=models.one(model.model),
        published=figures.score(model).text,
        careful=careful_score(model).text,
        failed=count(own.wrongly_failed, "failed"),
        passed=count(own.wrongly_passed, "passed"),
        undecided=say(" Undecided by Assay: {count}.", count=count(own.undecided, "undecided"))
        if own.undecided
        else "",
    )
