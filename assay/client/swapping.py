"""The client's calls that change a primary grading, and swap the judge of many runs."""

from collections.abc import Callable, Iterable
from datetime import UTC, date, datetime, time
from functools import cached_property

from assay.client.connection import TIMEOUT_SECONDS, Connection
from assay.rpc.statuses import as_assay_errors
from assay.v1 import gradings_pb2 as pb
from assay.v1.gradings_pb2_grpc import GradingServiceStub


class Swapping(Connection):
    """The calls on many runs take exactly one of `runs` (names), `since` (UTC unless it has a zone) and `all_runs`."""

    @cached_property
    def _gradings(self) -> GradingServiceStub:
        return GradingServiceStub(self._channel)

    def promote(self, run: str, grading: str, *, force: bool = False) -> pb.SwappedRun:
        """Make a grading the primary one, without judging. One that is unfinished or settles less takes `force`."""
        request = pb.PromoteGradingRequest(run=run, grading=grading, force=force)
        with as_assay_errors(self.server):
            return self._gradings.PromoteGrading(request, timeout=TIMEOUT_SECONDS).run

    def shadow_judge(
        self,
        judge: str,
        runs: str | Iterable[str] = (),
        *,
        since: date | None = None,
        all_runs: bool = False,
        all_teams: bool = False,
        budget: float | None = None,
        dry_run: bool = False,
        on_run: Callable[[pb.SwappedRun], None] | None = None,
    ) -> pb.Swap:
        """Grade runs under `judge`, beside their primary gradings. Called again, it finishes what is missing.

        `budget` is for all of the runs, and counts what earlier calls spent on them under this judge.
        """
        choice, whole = _choice(runs, since, all_runs, all_teams), pb.Swap()
        request = pb.ShadowJudgeRequest(judge=judge, runs=choice, budget=budget, dry_run=dry_run)
        with as_assay_errors(self.server):
            for response in self._gradings.ShadowJudge(request):
                whole.MergeFrom(response.swap)
                if on_run:
                    for row in response.swap.runs:
                        on_run(row)
        return whole

    def audit_judge(
        self,
        judge: str,
        runs: str | Iterable[str] = (),
        *,
        since: date | None = None,
        all_runs: bool = False,
        all_teams: bool = False,
        labels: bool = False,
    ) -> pb.Swap:
        """Compare the gradings under `judge` with those that they would replace, or with people's `labels`."""
        request = pb.AuditJudgeRequest(judge=judge, runs=_choice(runs, since, all_runs, all_teams), labels=labels)
        with as_assay_errors(self.server):
            return self._gradings.AuditJudge(request, timeout=TIMEOUT_SECONDS).swap

    def promote_judge(
        self,
        judge: str,
        runs: str | Iterable[str] = (),
        *,
        since: date | None = None,
        all_runs: bool = False,
        all_teams: bool = False,
        force: bool = False,
        dry_run: bool = False,
    ) -> pb.Swap:
        """Make each run's grading under `judge` its primary one."""
        choice = _choice(runs, since, all_runs, all_teams)
        request = pb.PromoteJudgeRequest(judge=judge, runs=choice, force=force, dry_run=dry_run)
        with as_assay_errors(self.server):
            return self._gradings.PromoteJudge(request, timeout=TIMEOUT_SECONDS).swap

    def roll_back_judge(
        self,
        judge: str,
        runs: str | Iterable[str] = (),
        *,
        since: date | None = None,
        all_runs: bool = False,
        all_teams: bool = False,
        dry_run: bool = False,
    ) -> pb.Swap:
        """Give each run the primary grading that it had before `promote_judge`."""
        request = pb.RollBackJudgeRequest(judge=judge, runs=_choice(runs, since, all_runs, all_teams), dry_run=dry_run)
        with as_assay_errors(self.server):
            return self._gradings.RollBackJudge(request, timeout=TIMEOUT_SECONDS).swap


def _choice(runs: str | Iterable[str], since: date | None, all_runs: bool, all_teams: bool) -> pb.RunChoice:
    choice = pb.RunChoice(names=[runs] if isinstance(runs, str) else runs, all=all_runs, all_teams=all_teams)
    if since is not None:
        moment = since if isinstance(since, datetime) else datetime.combine(since, time())
        choice.since.FromMicroseconds(round(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() * 1e6))
    return choice
