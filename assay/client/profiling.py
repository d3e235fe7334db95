"""What each model is good at, and which to choose."""

from collections.abc import Mapping, Sequence
from functools import cached_property

from assay.client.arguments import listed
from assay.client.connection import TIMEOUT_SECONDS, Connection
from assay.rpc.statuses import as_assay_errors
from assay.v1 import profiles_pb2 as pb
from assay.v1.profiles_pb2_grpc import ProfileServiceStub


class Profiling(Connection):
    @cached_property
    def _profiles(self) -> ProfileServiceStub:
        return ProfileServiceStub(self._channel)

    def profile(self, run: str, *, grading: str = "", models: Sequence[str] = ()) -> pb.Profile:
        """Scores by domain and capability, weaknesses, rank stability and format compliance."""
        request = pb.GetProfileRequest(run=run, grading=grading, models=listed(models))
        with as_assay_errors(self.server):
            return self._profiles.GetProfile(request, timeout=TIMEOUT_SECONDS).profile

    def portfolio(
        self,
        run: str,
        *,
        grading: str = "",
        weights: Mapping[str, float] | None = None,
        max_price: float | None = None,
        prices: Mapping[str, float] | None = None,
        groups: Mapping[str, Sequence[str]] | None = None,
    ) -> pb.Portfolio:
        """Which models to choose. Given `weights`, only their domains count. Prices are per 1,000 answers."""
        request = pb.GetPortfolioRequest(
            run=run,
            grading=grading,
            weights=dict(weights or {}),
            max_price=max_price,
            prices=dict(prices or {}),
            groups={name: pb.ModelGroup(models=listed(models)) for name, models in (groups or {}).items()},
        )
        with as_assay_errors(self.server):
            return self._profiles.GetPortfolio(request, timeout=TIMEOUT_SECONDS).portfolio
