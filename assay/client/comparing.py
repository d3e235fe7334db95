"""The client's calls that compare models and runs."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

from assay.client.arguments import listed
from assay.client.connection import TIMEOUT_SECONDS, Connection
from assay.errors import InputError
from assay.rpc.statuses import as_assay_errors
from assay.v1 import comparisons_pb2 as pb
from assay.v1.comparisons_pb2_grpc import ComparisonServiceStub


class Comparing(Connection):
    @cached_property
    def _comparisons(self) -> ComparisonServiceStub:
        return ComparisonServiceStub(self._channel)

    def compare(
        self,
        run: str,
        other_run: str = "",
        *,
        models: Sequence[str] = (),
        pairs: Sequence[tuple[str, str]] = (),
        grading: str = "",
        other_grading: str = "",
        effect: float | None = None,
        limit: int | None = None,
    ) -> pb.Comparison:
        """Test the run's models against one another, or against `other_run`'s. `limit` keeps the first pairs."""
        if limit is not None and not 0 < limit < 2**32:
            raise InputError(f"The limit is {limit}. Give a number of pairs from 1, or none for all.")
        request = pb.GetComparisonRequest(
            run=run,
            grading=grading,
            other_run=other_run,
            other_grading=other_grading,
            models=listed(models),
            pairs=_pairs(pairs),
            effect=effect,
            page_size=limit or 0,
        )
        with as_assay_errors(self.server):
            page = self._comparisons.GetComparison(request, timeout=TIMEOUT_SECONDS)
            comparison = page.comparison
            while page.next_page_token and len(comparison.pairs) != limit:
                request.page_token = page.next_page_token
                request.page_size = limit - len(comparison.pairs) if limit else 0
                page = self._comparisons.GetComparison(request, timeout=TIMEOUT_SECONDS)
                comparison.pairs.extend(page.comparison.pairs)
        return comparison

    def flips(self, comparison: pb.Comparison, pair: pb.PairedTest) -> Iterator[pb.Flip]:
        """The items on which one of a comparison's pairs differs: the first model's losses, then its wins."""
        request = pb.ListFlipsRequest(
            run=comparison.run,
            grading=comparison.grading,
            other_run=comparison.other_run,
            other_grading=comparison.other_grading,
            pair=pb.ModelPair(model=pair.model, other_model=pair.other_model),
        )
        while True:
            with as_assay_errors(self.server):
                page = self._comparisons.ListFlips(request, timeout=TIMEOUT_SECONDS)
            yield from page.flips
            if not page.next_page_token:
                return
            request.page_token = page.next_page_token

    def gate(
        self,
        run: str,
        *,
        min_accuracy: float | None = None,
        min_model: Mapping[str, float] | None = None,
        min_theme: Mapping[str, float] | None = None,
        min_type: Mapping[str, float] | None = None,
        min_coverage: float | None = None,
        baseline: str | None = None,
        margin: float = 0.0,
        fail_inconclusive: bool = False,
        models: Sequence[str] = (),
        pairs: Sequence[tuple[str, str]] = (),
        grading: str = "",
        baseline_grading: str = "",
    ) -> pb.Gate:
        """Check a run; the result's `passed` says how it went. "*" stands for every theme or type not named."""
        # As from an unset variable in a CI job, which would otherwise drop the check without a word.
        if baseline == "":
            raise InputError("The baseline's name is empty. Name a run, or leave --baseline out.")
        request = pb.GetGateRequest(
            run=run,
            grading=grading,
            models=listed(models),
            min_accuracy=min_accuracy,
            min_model=min_model,
            min_theme=min_theme,
            min_type=min_type,
            min_coverage=min_coverage,
            baseline=baseline or "",
            baseline_grading=baseline_grading,
            pairs=_pairs(pairs),
            margin=margin,
            fail_inconclusive=fail_inconclusive,
        )
        with as_assay_errors(self.server):
            return self._comparisons.GetGate(request, timeout=TIMEOUT_SECONDS).gate

    def leaderboard(self, runs: Sequence[str], *, grading: str = "") -> pb.Leaderboard:
        """Rank the models of runs that share their items, keys, judge and prompts."""
        request = pb.GetLeaderboardRequest(runs=listed(runs), grading=grading)
        with as_assay_errors(self.server):
            return self._comparisons.GetLeaderboard(request, timeout=TIMEOUT_SECONDS).leaderboard


def _pairs(pairs: Sequence[tuple[str, str]]) -> list[pb.ModelPair]:
    return [pb.ModelPair(model=model, other_model=other_model) for model, other_model in pairs]
