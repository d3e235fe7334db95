"""What the page shows of a board, as plain data."""

from typing import Any

from assay.messages.page import translations
from assay.plain import to_plain
from assay.reporting.rounding import shortened
from assay.reporting.tables.boards import standings
from assay.reporting.tables.page import for_page
from assay.reporting.view_model import only
from assay.rpc.methods import Call
from assay.v1 import boards_pb2, profiles_pb2


def board_view_model(call: Call, name: str, *, for_file: bool = False) -> dict[str, Any]:
    """A file also takes what the live page asks for later, and a table for a reader whose viewer runs no scripts."""
    board = call("GetBoard", boards_pb2.GetBoardRequest(board=name)).board
    histories = [(_history if for_file else history_outline)(call, name, "")]
    data: dict[str, Any] = {"board": shortened(to_plain(board))}
    if for_file:
        histories += (
            _history(call, name, by) for by in sorted({"date", *histories[0].keys} - {histories[0].by or "date"})
        )
        data["page_tables"] = for_page(standings=standings(board))
        if any(model.rank for model in board.models):
            data |= stability_and_prices(call, name)
    plain = [shortened(to_plain(history)) for history in histories]
    return data | {"histories": plain, "translations": translations(board, *histories)}


def _history(call: Call, board: str, by: str) -> Any:
    return call("GetBoardHistory", boards_pb2.GetBoardHistoryRequest(board=board, by=by)).history


def history_outline(call: Call, board: str, by: str) -> Any:
    """Without the points, which the live page asks for a few models at a time."""
    history = _history(call, board, by)
    for model in history.models:
        model.ClearField("points")
    return history


def stability_and_prices(call: Call, board: str) -> dict[str, Any]:
    """Only what the view shows, as the rest has the items' tags and the models' usage."""
    profile = call("GetProfile", profiles_pb2.GetProfileRequest(run=f"board:{board}")).profile
    portfolio = call("GetPortfolio", profiles_pb2.GetPortfolioRequest(run=f"board:{board}")).portfolio
    return {
        "profile": only(profile, ("ranks_provisional", "mean_rank_amplitude"), ("rank_stability",)),
        "portfolio": only(portfolio, ("frontier", "price_bands"), ("price", "score")),
    }
