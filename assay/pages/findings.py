"""What a report shows, in plain sentences."""

from typing import Any

from assay.client.calling import Call
from assay.v1.analytics_pb2 import Report
from assay.v1.profiles_pb2 import Portfolio, Profile


def findings(call: Call, report: Report, profile: Profile, portfolio: Portfolio) -> list[dict[str, Any]]:
    return []
