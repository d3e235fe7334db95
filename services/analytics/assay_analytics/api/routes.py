"""Pairs each RPC of the contract with the method that answers it."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from google.protobuf.descriptor import MethodDescriptor

from assay.store.database import Database
from assay.v1 import (
    access_pb2,
    analytics_pb2,
    answers_pb2,
    audit_pb2,
    comparisons_pb2,
    gradings_pb2,
    item_health_pb2,
    profiles_pb2,
    records_pb2,
    runs_pb2,
    subscriptions_pb2,
    upkeep_pb2,
)
from assay_analytics.access.shared_run_names import naming_as_asked
from assay_analytics.analysis.frame_cache import Frames
from assay_analytics.api.access import AccessApi
from assay_analytics.api.analytics import AnalyticsApi
from assay_analytics.api.answers import AnswerApi
from assay_analytics.api.audit import AuditApi
from assay_analytics.api.comparisons import ComparisonApi
from assay_analytics.api.gradings import GradingApi
from assay_analytics.api.item_health import ItemHealthApi
from assay_analytics.api.profiles import ProfileApi
from assay_analytics.api.records import RecordApi
from assay_analytics.api.runs import RunApi
from assay_analytics.api.subscriptions import SubscriptionApi
from assay_analytics.api.upkeep import UpkeepApi

_ABOUT_ONE_RUN = {
    analytics_pb2: AnalyticsApi,
    answers_pb2: AnswerApi,
    audit_pb2: AuditApi,
    item_health_pb2: ItemHealthApi,
    profiles_pb2: ProfileApi,
    records_pb2: RecordApi,
}
_APIS = {
    runs_pb2: RunApi,
    **_ABOUT_ONE_RUN,
    comparisons_pb2: ComparisonApi,
    access_pb2: AccessApi,
    gradings_pb2: GradingApi,
    subscriptions_pb2: SubscriptionApi,
    upkeep_pb2: UpkeepApi,
}
SERVICES = [service for file in _APIS for service in file.DESCRIPTOR.services_by_name.values()]


class Route(NamedTuple):
    rpc: MethodDescriptor
    answer: Callable[..., Any]


def routes(database: Database, config: Path | None, own_runs: set[int] | None = None) -> Iterator[Route]:
    """`GetRun` is answered by `get_run(request, caller)`, and so on. `own_runs` is as in `Api`."""
    frames = Frames()
    for service, (file, kind) in zip(SERVICES, _APIS.items(), strict=True):
        api = kind(database, config, own_runs, frames)
        for rpc in service.methods:
            answer = getattr(api, re.sub(r"(?<!^)(?=[A-Z])", "_", rpc.name).lower())
            yield Route(rpc, naming_as_asked(answer) if file in _ABOUT_ONE_RUN else answer)
