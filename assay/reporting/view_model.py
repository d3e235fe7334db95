"""What the page shows of one grading, as plain data: whole, or as an outline and the parts that it lacks."""

from collections.abc import Sequence
from typing import Any

from assay.messages.page import translations
from assay.plain import to_plain
from assay.reporting.findings import findings
from assay.reporting.findings.phrases import Finding, say
from assay.reporting.results import Results, keep_models
from assay.reporting.tables.page import for_page
from assay.reporting.tables.report import EXPORTED, ONLY_CHARTED, PAGE_TABLES, check_choice, exports
from assay.rpc.methods import Call
from assay.v1 import records_pb2

WHOLE_BYTES = 150_000
"""Of a report and its profile as protobuf. With their tables, they take up to eight times as much as JSON."""
_SMALL_TABLE_CELLS = 500
_OPENING_TABLES = ("leaderboard", "sampling")

DETAILS = {
    "report": (
        "by",
        "by_theme",
        "by_type",
        "by_theme_and_type",
        "short_answer",
        "short_answer_by_theme",
        "decoupling",
        "decoupling_summary",
        "marks_by_theme",
        "marks_by_subtheme",
    ),
    "profile": ("by_domain", "by_capability", "cells"),
}
"""The fields of each model that an outline lacks, besides the bins of its calibration."""
_PART_FIELDS = (*DETAILS["report"], "calibration", "marks", *DETAILS["profile"])


def view_model(
    call: Call, run: str, grading: str = "", models: Sequence[str] = (), by: Sequence[str] = (), *, live: bool = False
) -> dict[str, Any]:
    """A `live` page can call `report_parts`, so it gets only an outline of a large run."""
    results = Results(call, run, grading, models, by)
    report, profile, portfolio = results.report, results.profile, results.portfolio
    record = call("GetRunRecord", records_pb2.GetRunRecordRequest(run=run, grading=report.grading)).record
    keep_models(record.models, results.shown)
    data = {
        "record": to_plain(record),
        "translations": translations(results.run, report, profile, portfolio),
        "findings": _selection(len(report.models), results.hidden) + findings(call, report, profile, portfolio),
    }
    if live and report.ByteSize() + profile.ByteSize() > WHOLE_BYTES:
        return data | _outline(results)
    tables = {name: table(results) for name, table in PAGE_TABLES.items()}
    return data | results.plain() | {"tables": exports(results), "page_tables": for_page(**tables)}


def _outline(results: Results) -> dict[str, Any]:
    """Every model's overall figures. A table or an export that is left for later is None."""
    tables = {name: table for name, make in PAGE_TABLES.items() if (table := make(results))}
    sent = {
        name: table
        for name, table in tables.items()
        if name in _OPENING_TABLES or len(table.rows) * len(table.heads) <= _SMALL_TABLE_CELLS
    }
    for part, fields in DETAILS.items():
        for model in getattr(results, part).models:
            for field in fields:
                model.ClearField(field)
    for model in results.report.models:
        model.calibration.ClearField("bins")
    return results.plain() | {
        "outline": True,
        "tables": {name: None for name in EXPORTED if name in tables or name in ONLY_CHARTED},
        "page_tables": dict.fromkeys(tables) | for_page(**sent),
    }


def report_parts(
    results: Results, fields: Sequence[str] = (), table: str | None = None, export: str | None = None
) -> dict[str, Any]:
    """Laid out as a view model is, with only these fields of each model, this table and this export."""
    for field in fields:
        check_choice("field", field, _PART_FIELDS)
    report = results.report
    data: dict[str, Any] = {"translations": translations(report)}
    if table is not None:
        check_choice("table", table, list(PAGE_TABLES))
        data["page_tables"] = for_page(**{table: PAGE_TABLES[table](results)})
    if export is not None:
        check_choice("export", export, [*EXPORTED, *(f"by-{column.name}" for column in report.columns)])
        # A column's own table comes with any other.
        data["tables"] = {export: exports(results, [export if export in EXPORTED else "leaderboard"]).get(export)}
    for model in report.models:
        # It would be the rank among the models asked for.
        model.decoupling_summary.ClearField("rank")
    if of_report := [field for field in fields if field not in DETAILS["profile"]]:
        data["report"] = only(report, ["columns"], of_report)
    if of_profile := [field for field in fields if field in DETAILS["profile"]]:
        data["profile"] = only(results.profile, ["domains", "capabilities"], of_profile)
    return data


def only(message: Any, fields: Sequence[str], of_models: Sequence[str]) -> dict[str, Any]:
    """As plain data, with those fields, and those of each of its models. It clears the models' others."""
    kept = ("model", "simulated", *of_models)
    for model in message.models:
        for field, _ in model.ListFields():
            if field.name not in kept:
                model.ClearField(field.name)
    plain = to_plain(message)
    models = [{field: model[field] for field in kept} for model in plain["models"]]
    return {field: plain[field] for field in fields} | {"models": models}


def _selection(shown: int, hidden: int) -> list[dict[str, Any]]:
    finding = Finding("selection", say("Selection"))
    finding.say(
        "This report shows {shown} of the run's {total} models. The lead, the leaderboard and difficulty are about "
        "those shown. Weak spots, rank stability and value are measured against all.",
        shown=str(shown),
        total=str(shown + hidden),
    )
    return [finding.plain()] if hidden else []
