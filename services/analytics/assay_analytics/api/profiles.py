"""`assay.v1.ProfileService`."""

from assay.errors import ConflictError, InputError
from assay.messages import msg
from assay.messages.wire import add_notes
from assay.store import plans, runs
from assay.store.shares import BOARD
from assay.v1 import profiles_pb2 as pb
from assay.v1.domain_pb2 import Endpoint, Progress
from assay_analytics.analysis.frame import Frame
from assay_analytics.analysis.profiles.board_frame import board_frame
from assay_analytics.analysis.profiles.portfolio import build_portfolio
from assay_analytics.analysis.profiles.profile import build_profile
from assay_analytics.analysis.provenance import provenance_notes
from assay_analytics.analysis.report.keyless import NO_SCORES
from assay_analytics.api.base import Api
from assay_analytics.api.board_parts import board_parts
from assay_analytics.caller import Caller


class ProfileApi(Api):
    def get_profile(self, request: pb.GetProfileRequest, caller: Caller) -> pb.GetProfileResponse:
        _, frame, progress, keyless = self._load(caller, request.run, request.grading)
        profile = pb.Profile(run=frame.run, grading=frame.grading) if keyless else build_profile(frame, request.models)
        add_notes(profile, *([NO_SCORES] if keyless else provenance_notes(frame, request.models)))
        if progress is not None:
            profile.progress.CopyFrom(progress)
        return pb.GetProfileResponse(profile=profile)

    def get_portfolio(self, request: pb.GetPortfolioRequest, caller: Caller) -> pb.GetPortfolioResponse:
        endpoints, frame, progress, keyless = self._load(caller, request.run, request.grading)
        empty = pb.Portfolio(run=frame.run, grading=frame.grading)
        portfolio = empty if keyless else build_portfolio(frame, endpoints, request)
        add_notes(portfolio, *([NO_SCORES] if keyless else provenance_notes(frame)))
        if progress is not None:
            portfolio.progress.CopyFrom(progress)
        return pb.GetPortfolioResponse(portfolio=portfolio)

    def _is_board(self, caller: Caller, name: str) -> bool:
        """A run may be named board:NAME, and then comes first."""
        with self.database.reading() as connection:
            return name.startswith(BOARD) and runs.id_of(connection, caller.team, name) is None

    def _load(
        self, caller: Caller, name: str, grading: str
    ) -> tuple[dict[str, Endpoint], Frame, Progress | None, bool]:
        """The last says that the run's split has no keys."""
        if self._is_board(caller, name):
            if grading:
                raise InputError(msg("A board has the primary grading of each run. Leave --grading out."))
            board = board_parts(self, caller, name.removeprefix(BOARD))
            if not board.parts:
                raise ConflictError(
                    msg(
                        "The board has no complete run. Add one with `assay run {board} --model M`.",
                        board=name,
                    )
                )
            return board.endpoints, board_frame(name, board.weights, board.parts), None, False
        with self.reading(caller, name) as (connection, run):
            frame = self.frames.for_scores(connection, run, run.grading_named(grading))
            return run.endpoints, frame, plans.progress_of(connection, run), run.asking.benchmark.keyless
