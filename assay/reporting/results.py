"""What a report is made from."""

from collections.abc import Collection, Sequence
from functools import cached_property
from typing import Any, cast

from assay.plain import to_plain
from assay.rpc.methods import Call
from assay.v1 import analytics_pb2, profiles_pb2, runs_pb2


class Results:
    """One grading's analytics. Given `models`, they hold no other model's figures."""

    def __init__(self, call: Call, run: str, grading: str, models: Sequence[str], by: Sequence[str] = ()) -> None:
        self.report = analytics_pb2.Report()
        for response in call(
            "StreamReport", analytics_pb2.StreamReportRequest(run=run, grading=grading, models=models, by=by)
        ):
            self.report.MergeFrom(response.part)
        self.run = call("GetRun", runs_pb2.GetRunRequest(run=run)).run
        self.shown = {model.model for model in self.report.models}
        self.hidden = len(set(self.run.models) - self.shown) if models else 0
        if self.hidden:
            keep_models(self.run.models, self.shown)
            keep_models(self.run.simulated_models, self.shown)
        # The grading is named, so that a change of primary between the calls cannot mix two.
        self._about: dict[str, Any] = {"run": run, "grading": self.report.grading}
        self._call, self._models = call, models

    @cached_property
    def profile(self) -> profiles_pb2.Profile:
        response = self._call("GetProfile", profiles_pb2.GetProfileRequest(**self._about, models=self._models))
        return cast(profiles_pb2.Profile, response.profile)

    @cached_property
    def portfolio(self) -> profiles_pb2.Portfolio:
        portfolio = self._call("GetPortfolio", profiles_pb2.GetPortfolioRequest(**self._about)).portfolio
        if self.hidden:
            keep_models(portfolio.models, self.shown)
            keep_models(portfolio.frontier, self.shown)
            for among_all in ("best", "best_by_domain", "groups", "group_comparisons"):
                portfolio.ClearField(among_all)
        return cast(profiles_pb2.Portfolio, portfolio)

    def plain(self) -> dict[str, Any]:
        parts = {"run": self.run, "report": self.report, "profile": self.profile, "portfolio": self.portfolio}
        return {name: to_plain(part) for name, part in parts.items()} | {"hidden_models": self.hidden}


def keep_models(models: Any, shown: Collection[str]) -> None:
    """`models` is a repeated field, of names or of messages that have one."""
    for index in reversed(range(len(models))):
        one = models[index]
        if (one if isinstance(one, str) else getattr(one, "name", None) or one.model) not in shown:
            del models[index]
