"""Everything that the report view shows of one grading, as plain data."""

from collections.abc import Sequence
from typing import Any

from assay.messages.wire import translations
from assay.plain import to_plain
from assay.reporting.findings import findings
from assay.reporting.findings.phrases import Finding, say
from assay.reporting.results import Results, keep_models
from assay.reporting.tables.report import every_export, page_tables
from assay.rpc.methods import Call
from assay.v1 import records_pb2


def view_model(call: Call, run: str, grading: str = "", models: Sequence[str] = ()) -> dict[str, Any]:
    results = Results(call, run, grading, models)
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


def _selection(shown: int, hidden: int) -> list[dict[str, Any]]:
    finding = Finding("selection", say("Selection"))
    finding.say(
        "This report shows {shown} of the run's {total} models. The lead, the leaderboard and difficulty are about "
        "those shown. Weak spots, rank stability and value are measured against all.",
        shown=str(shown),
        total=str(shown + hidden),
    )
    return [finding.plain()] if hidden else []
