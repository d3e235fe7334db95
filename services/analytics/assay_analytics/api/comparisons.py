"""`assay.v1.ComparisonService`."""

from dataclasses import replace

from sqlalchemy import Connection

from assay.errors import InputError
from assay.store import plans, runs, shares
from assay.store.pages import PAGE_ROWS
from assay.v1 import comparisons_pb2 as pb
from assay_analytics.analysis.comparing.compared_run import Side
from assay_analytics.analysis.comparing.comparison import build_comparison
from assay_analytics.analysis.comparing.flips import flip_page
from assay_analytics.analysis.comparing.gate import build_gate
from assay_analytics.analysis.comparing.leaderboard import build_leaderboard
from assay_analytics.analysis.comparing.pairing import Pairing
from assay_analytics.api.base import Api
from assay_analytics.api.paging import page_rows, read_token
from assay_analytics.caller import Caller

_PAGE_PAIRS = 1000

_PairRequest = pb.GetComparisonRequest | pb.ListFlipsRequest


class ComparisonApi(Api):
    def get_comparison(self, request: pb.GetComparisonRequest, caller: Caller) -> pb.GetComparisonResponse:
        page = _page(request, _PAGE_PAIRS)
        with self.database.reading() as connection:
            pairing = self._pairing(connection, caller, request)
        comparison = build_comparison(pairing, request, page)
        token = str(page.stop) if page.stop < comparison.total_pairs else ""
        return pb.GetComparisonResponse(comparison=comparison, next_page_token=token)

    def list_flips(self, request: pb.ListFlipsRequest, caller: Caller) -> pb.ListFlipsResponse:
        page = _page(request, PAGE_ROWS)
        with self.database.reading() as connection:
            return flip_page(connection, self._pairing(connection, caller, request), request.pair, page)

    def get_gate(self, request: pb.GetGateRequest, caller: Caller) -> pb.GetGateResponse:
        baseline = None
        with self.database.reading() as connection:
            # A gate judges the whole run, and must see what is missing from it.
            side = self._side(connection, caller, request.run, request.grading, whole=True)
            if request.baseline:
                baseline = self._side(connection, caller, request.baseline, request.baseline_grading, whole=True)
        return pb.GetGateResponse(gate=build_gate(side, baseline, request))

    def get_leaderboard(self, request: pb.GetLeaderboardRequest, caller: Caller) -> pb.GetLeaderboardResponse:
        if not request.runs:
            raise InputError("A leaderboard needs a run. `assay runs` lists them.")
        with self.database.reading() as connection:
            sides = [self._side(connection, caller, name, request.grading) for name in dict.fromkeys(request.runs)]
        return pb.GetLeaderboardResponse(leaderboard=build_leaderboard(sides))

    def _pairing(self, connection: Connection, caller: Caller, request: _PairRequest) -> Pairing:
        side = self._side(connection, caller, request.run, request.grading)
        if not (request.other_run or request.other_grading):
            return Pairing(side, side)
        other = self._side(connection, caller, request.other_run or request.run, request.other_grading)
        return Pairing(side, side if (other.name, other.frame.grading) == (side.name, side.frame.grading) else other)

    def _side(self, connection: Connection, caller: Caller, name: str, grading: str, *, whole: bool = False) -> Side:
        run = runs.find(connection, caller.team, name)
        if run.asking.benchmark.keyless:
            raise InputError(f'The run "{name}" has no keys, and so no scores. Export it with --format submission.')
        # Before the frame, so that a run which ends in between does not pass for finished with answers missing.
        state = plans.progress_of(connection, run).state
        load = self.frames.load if whole else self.frames.for_scores
        frame = load(connection, run, run.grading_named(grading))
        # Comparisons tell runs apart by name, and two teams may each have a run "exam".
        return Side(run, replace(frame, run=shares.shared_name(run.team, run.name)) if run.shared else frame, state)


def _page(request: _PairRequest, most: int) -> slice:
    start = read_token(request.page_token) or 0
    return slice(start, start + page_rows(request.page_size, most))
