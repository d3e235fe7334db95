"""`assay.v1.ProfileService`."""

from assay.messages.wire import add_notes
from assay.store import plans
from assay.store.runs import Run
from assay.v1 import profiles_pb2 as pb
from assay.v1.domain_pb2 import Progress
from assay_analytics.analysis.frame import Frame
from assay_analytics.analysis.profiles.portfolio import build_portfolio
from assay_analytics.analysis.profiles.profile import build_profile
from assay_analytics.analysis.provenance import provenance_notes
from assay_analytics.api.base import Api
from assay_analytics.caller import Caller


class ProfileApi(Api):
    def get_profile(self, request: pb.GetProfileRequest, caller: Caller) -> pb.GetProfileResponse:
        _, frame, progress = self._load(caller, request.run, request.grading)
        profile = build_profile(frame, request.models)
        add_notes(profile, *provenance_notes(frame, request.models))
        profile.progress.CopyFrom(progress)
        return pb.GetProfileResponse(profile=profile)

    def get_portfolio(self, request: pb.GetPortfolioRequest, caller: Caller) -> pb.GetPortfolioResponse:
        run, frame, progress = self._load(caller, request.run, request.grading)
        portfolio = build_portfolio(frame, run.endpoints, request)
        add_notes(portfolio, *provenance_notes(frame))
        portfolio.progress.CopyFrom(progress)
        return pb.GetPortfolioResponse(portfolio=portfolio)

    def _load(self, caller: Caller, name: str, grading: str) -> tuple[Run, Frame, Progress]:
        with self.reading(caller, name) as (connection, run):
            frame = self.frames.for_scores(connection, run, run.grading_named(grading))
            return run, frame, plans.progress_of(connection, run)
