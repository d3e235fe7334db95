"""Everything that the page shows of one grading or of a board, as plain data."""

from collections.abc import Sequence
from typing import Any

from assay.messages.page import translations
from assay.plain import to_plain
from assay.reporting.findings import findings
from assay.reporting.findings.phrases import Finding, say
from assay.reporting.results import Results, keep_models
from assay.reporting.tables.boards import standings
from assay.reporting.tables.page import for_page
from assay.reporting.tables.report import every_export, page_tables
from assay.rpc.methods import Call
from assay.v1 import boards_pb2, profiles_pb2, records_pb2


def view_model(
    call: Call, run: str, grading: str = "", models: Sequence[str] = (), by: Sequence[str] = ()
) -> dict[str, Any]:
    results = Results(call, run, grading, models, by)
    report, plain = results.report, results.plain()
    record = call("GetRunRecord", records_pb2.GetRunRecordRequest(run=run, grading=report.grading)).record
    keep_models(record.models, results.shown)
    found = findings(call, report, results.profile, results.portfolio)
    return plain | {
        "record": to_plain(record),
        "translations": translations(results.run, report, results.profile, results.portfolio),
        "findings": _selection(len(report.models), results.hidden) + found,
        "tables": every_export(results),
        "page_tables": page_tables(results),
    }


def board_view_model(call: Call, name: str, *, for_file: bool = False) -> dict[str, Any]:
    """A file also takes what the live page asks for later, and a table for a reader whose viewer runs no scripts."""

    def history(by: str) -> Any:
        return call("GetBoardHistory", boards_pb2.GetBoardHistoryRequest(board=name, by=by)).history

    board, histories = call("GetBoard", boards_pb2.GetBoardRequest(board=name)).board, [history("")]
    data: dict[str, Any] = {"board": to_plain(board)}
    if for_file:
        histories += map(history, sorted({"date", *histories[0].keys} - {histories[0].by or "date"}))
        data["page_tables"] = for_page(standings=standings(board))
        if any(model.rank for model in board.models):
            data |= _stability_and_prices(call, f"board:{name}")
    return data | {"histories": list(map(to_plain, histories)), "translations": translations(board, *histories)}


def _stability_and_prices(call: Call, run: str) -> dict[str, Any]:
    """Only what the view shows, as the rest has the items' tags and the models' usage."""
    profile = call("GetProfile", profiles_pb2.GetProfileRequest(run=run)).profile
    portfolio = call("GetPortfolio", profiles_pb2.GetPortfolioRequest(run=run)).portfolio

    def only(message: Any, fields: Sequence[str], of_models: Sequence[str]) -> dict[str, Any]:
        plain = to_plain(message)
        models = [{field: model[field] for field in ("model", "simulated", *of_models)} for model in plain["models"]]
        return {field: plain[field] for field in fields} | {"models": models}

    return {
        "profile": only(profile, ("ranks_provisional", "mean_rank_amplitude"), ("rank_stability",)),
        "portfolio": only(portfolio, ("frontier", "price_bands"), ("price", "score")),
    }


def _selection(shown: int, hidden: int) -> list[dict[str, Any]]:
    finding = Finding("selection", say("Selection"))
    finding.say(
        "This report shows {shown} of the run's {total} models. The lead, the leaderboard and difficulty are about "
        "those shown. Weak spots, rank stability and value are measured against all.",
        shown=str(shown),
        total=str(shown + hidden),
    )
    return [finding.plain()] if hidden else []
