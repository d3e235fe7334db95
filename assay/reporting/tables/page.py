"""A table as JSON for the page, where `table.js` draws it."""

from typing import Any

from google.protobuf.message import Message

from assay.messages import translate
from assay.messages.page import on_page
from assay.reporting.tables import audit, profiles, scores
from assay.reporting.tables.table import Cell, Table
from assay.v1.analytics_pb2 import GetAccuracyResponse
from assay.v1.audit_pb2 import GetAuditResponse
from assay.v1.profiles_pb2 import GetPortfolioResponse

LANGUAGES = ("en", "zh")


def response_tables(response: Message) -> dict[str, Any]:
    """Those that the live views show of an RPC's response."""
    match response:
        case GetAccuracyResponse(models=models):
            return for_page(
                corrected=scores.corrected(models), pair=scores.themes_of_pair(models if len(models) == 2 else [])
            )
        case GetAuditResponse(audit=own):
            return for_page(agreement=audit.agreement(own), confusion=audit.confusion(own), ranks=audit.ranks(own))
        case GetPortfolioResponse():
            return for_page(ranking=profiles.ranking(response.portfolio))
    return {}


def for_page(**tables: Table) -> dict[str, Any]:
    """Those that have figures, by name and language."""
    return {
        name: {language: _plain(table, language) for language in LANGUAGES} for name, table in tables.items() if table
    }


def _plain(table: Table, language: str) -> dict[str, Any]:
    notes = [translate(said, language) for said in map(on_page, table.notes) if said]
    table = table.translated(language)
    rows = [[_cell(cell) for cell in row] for row in table.rows]
    return {"title": table.title, "heads": table.heads, "numeric": table.numeric(), "rows": rows, "notes": notes}


def _cell(cell: Cell) -> dict[str, Any]:
    others = {"detail": cell.detail, "answers": cell.answers, "style": cell.style}
    return {"text": cell.text} | {name: value for name, value in others.items() if value}
