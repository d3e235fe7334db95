"""Everything that the report view shows of one grading, as plain data."""

from typing import Any

from assay import to_plain
from assay.client.calling import Call
from assay.pages.findings import findings
from assay.v1 import analytics_pb2, profiles_pb2, runs_pb2


def dossier(call: Call, run: str, grading: str = "") -> dict[str, Any]:
    report = analytics_pb2.Report()
    for response in call("StreamReport", analytics_pb2.StreamReportRequest(run=run, grading=grading)):
        report.MergeFrom(response.part)
    # Named, so that a change of primary between the calls cannot mix two gradings.
    named = {"run": run, "grading": report.grading}
    profile = call("GetProfile", profiles_pb2.GetProfileRequest(**named)).profile
    portfolio = call("GetPortfolio", profiles_pb2.GetPortfolioRequest(**named)).portfolio
    return {
        "run": to_plain(call("GetRun", runs_pb2.GetRunRequest(run=run)).run),
        "report": to_plain(report),
        "profile": to_plain(profile),
        "portfolio": to_plain(portfolio),
        "findings": findings(call, report, profile, portfolio),
    }
