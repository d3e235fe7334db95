"""Pairs each RPC of the contract with the method that answers it."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from google.protobuf import descriptor_pool
from google.protobuf.descriptor import MethodDescriptor

from assay.store.database import Database
from assay_analytics.access.shared_run_names import naming_as_asked
from assay_analytics.analysis.frame_cache import Frames
from assay_analytics.api.access import AccessApi
from assay_analytics.api.analytics import AnalyticsApi
from assay_analytics.api.answers import AnswerApi
from assay_analytics.api.audit import AuditApi
from assay_analytics.api.boards import BoardApi
from assay_analytics.api.comparisons import ComparisonApi
from assay_analytics.api.failures import FailureApi
from assay_analytics.api.gradings import GradingApi
from assay_analytics.api.item_health import ItemHealthApi
from assay_analytics.api.profiles import ProfileApi
from assay_analytics.api.records import RecordApi
from assay_analytics.api.runs import RunApi
from assay_analytics.api.subscriptions import SubscriptionApi
from assay_analytics.api.upkeep import UpkeepApi

_ABOUT_ONE_RUN = (AnalyticsApi, AnswerApi, AuditApi, ItemHealthApi, ProfileApi, RecordApi)
_APIS = (
    RunApi,
    *_ABOUT_ONE_RUN,
    ComparisonApi,
    BoardApi,
    AccessApi,
    FailureApi,
    GradingApi,
    SubscriptionApi,
    UpkeepApi,
)
SERVICES = [
    descriptor_pool.Default().FindServiceByName(f"assay.v1.{api.__name__.removesuffix('Api')}Service") for api in _APIS
]


class Route(NamedTuple):
    rpc: MethodDescriptor
    answer: Callable[..., Any]


def routes(
    database: Database, config: Path | None, own_runs: set[int] | None = None, frames: Frames | None = None
) -> Iterator[Route]:
    """`RunService.GetRun` is answered by `RunApi.get_run(request, caller)`, and so on."""
    frames = frames or Frames()
    for service, kind in zip(SERVICES, _APIS, strict=True):
        api = kind(database, config, own_runs, frames)
        for rpc in service.methods:
            answer = getattr(api, re.sub(r"(?<!^)(?=[A-Z])", "_", rpc.name).lower())
            yield Route(rpc, naming_as_asked(answer) if kind in _ABOUT_ONE_RUN else answer)
