"""Everything that the report view shows of one grading, as plain data."""

from collections.abc import Collection, Sequence
from typing import Any

from assay.messages.wire import translations
from assay.plain import to_plain
from assay.reporting.findings import findings
from assay.reporting.findings.phrases import Finding, say
from assay.reporting.tables import every_export
from assay.rpc.methods import Call
from assay.v1 import analytics_pb2, profiles_pb2, records_pb2, runs_pb2


def view_model(call: Call, run: str, grading: str = "", models: Sequence[str] = ()) -> dict[str, Any]:
    figures = Figures(call, run, grading, models)
    report, plain = figures.report, figures.plain()
    record = call("GetRunRecord", records_pb2.GetRunRecordRequest(run=run, grading=report.grading)).record
    _keep(record.models, figures.shown)
    found = findings(call, report, figures.profile, figures.portfolio)
    return plain | {
        "record": to_plain(record),
        "translations": translations(figures.run, report, figures.profile, figures.portfolio),
        "findings": _selection(len(report.models), figures.hidden) + found,
        "tables": every_export(plain),
    }


class Figures:
    """One grading's analytics. Given `models`, they hold no other model's figures."""

    def __init__(self, call: Call, run: str, grading: str, models: Sequence[str]) -> None:
        self.report = analytics_pb2.Report()
        for response in call(
            "StreamReport", analytics_pb2.StreamReportRequest(run=run, grading=grading, models=models)
        ):
            self.report.MergeFrom(response.part)
        # Named, so that a change of primary between the calls cannot mix two gradings.
        grading = self.report.grading
        self.profile = call(
            "GetProfile", profiles_pb2.GetProfileRequest(run=run, grading=grading, models=models)
        ).profile
        self.portfolio = call("GetPortfolio", profiles_pb2.GetPortfolioRequest(run=run, grading=grading)).portfolio
        self.run = call("GetRun", runs_pb2.GetRunRequest(run=run)).run
        self.shown = {model.model for model in self.report.models}
        self.hidden = len(set(self.run.models) - self.shown) if models else 0
        if self.hidden:
            self._narrow()

    def plain(self) -> dict[str, Any]:
        parts = {"run": self.run, "report": self.report, "profile": self.profile, "portfolio": self.portfolio}
        return {name: to_plain(part) for name, part in parts.items()} | {"hidden_models": self.hidden}

    def _narrow(self) -> None:
        for models in (self.run.models, self.run.simulated_models, self.portfolio.models, self.portfolio.frontier):
            _keep(models, self.shown)
        for among_all in ("best", "best_by_domain", "groups", "group_comparisons"):
            self.portfolio.ClearField(among_all)


def _keep(models: Any, shown: Collection[str]) -> None:
    """`models` is a repeated field, of names or of messages that have one."""
    for index in reversed(range(len(models))):
        one = models[index]
        if (one if isinstance(one, str) else getattr(one, "name", None) or one.model) not in shown:
            del models[index]


def _selection(shown: int, hidden: int) -> list[dict[str, Any]]:
    finding = Finding("selection", say("Selection"))
    finding.say(
        "This report shows {shown} of the run's {total} models. The lead, the leaderboard and difficulty are about "
        "those shown. Weak spots, rank stability and value are measured against all.",
        shown=str(shown),
        total=str(shown + hidden),
    )
    return [finding.plain()] if hidden else []
