"""`assay.v1.BoardService`."""

from assay.domain.ids import digest
from assay.store import shares
from assay.v1 import boards_pb2 as pb
from assay_analytics.analysis.boards.build import build_board
from assay_analytics.analysis.boards.columns import Column
from assay_analytics.analysis.boards.history import build_history
from assay_analytics.analysis.boards.layout import find_layout, layout_of, weights_of
from assay_analytics.api.base import Api
from assay_analytics.caller import Caller
from assay_analytics.control.summarising import load_columns
from assay_analytics.store import summaries


class BoardApi(Api):
    def list_boards(self, request: pb.ListBoardsRequest, caller: Caller) -> pb.ListBoardsResponse:
        boards = [layout_of(name, board) for name, board in self.catalogue().config.boards.items()]
        shared_boards, shared_suites = self._shared(caller.team)
        return pb.ListBoardsResponse(
            boards=[*boards, *shared_boards.values()], suites=[*self._suites(caller.team), *shared_suites]
        )

    def get_board(self, request: pb.GetBoardRequest, caller: Caller) -> pb.GetBoardResponse:
        return pb.GetBoardResponse(board=build_board(*self.open(caller, request.board)))

    def get_board_history(self, request: pb.GetBoardHistoryRequest, caller: Caller) -> pb.GetBoardHistoryResponse:
        history = build_history(*self.open(caller, request.board), request.models, request.by)
        return pb.GetBoardHistoryResponse(history=history)

    def get_board_version(self, request: pb.GetBoardVersionRequest, caller: Caller) -> pb.GetBoardVersionResponse:
        layout = self._layout(caller, request.board)
        with self.database.reading() as connection:
            stamps = summaries.stamps(connection, layout.owner or caller.team, list(weights_of(layout)))
        return pb.GetBoardVersionResponse(version=digest(layout, *stamps))

    def open(self, caller: Caller, name: str) -> tuple[pb.BoardLayout, dict[str, Column]]:
        layout = self._layout(caller, name)
        team, shared = layout.owner or caller.team, bool(layout.owner)
        return layout, load_columns(self.database, self.frames, team, weights_of(layout), shared=shared)

    def _layout(self, caller: Caller, name: str) -> pb.BoardLayout:
        """Only another team's has an `owner`."""
        boards, suites = self.catalogue().config.boards, self._suites(caller.team)
        shared_boards, shared_suites = self._shared(caller.team)
        if name not in [*boards, *suites] and (layout := (shared_suites | shared_boards).get(name)):
            return layout
        return find_layout(name, boards, suites)

    def _shared(self, reader: str) -> tuple[dict[str, pb.BoardLayout], dict[str, pb.BoardLayout]]:
        """Other teams' boards, and their suites as boards, by TEAM/NAME."""
        boards, suites = {}, {}
        with self.database.reading() as connection:
            for team, suite, stored in shares.received(connection, reader):
                name = shares.shared_name(team, suite)
                suites[name] = pb.BoardLayout(name=name, owner=team, groups=[pb.BoardGroup(weight=1, suites=[suite])])
                if stored:
                    layout = pb.BoardLayout.FromString(stored)
                    layout.name, layout.owner = shares.shared_name(team, layout.name), team
                    boards[layout.name] = layout
        return boards, suites

    def _suites(self, team: str) -> list[str]:
        with self.database.reading() as connection:
            return summaries.suites_of(connection, team)
