"""A client's stubs. Their calls have a deadline and raise Assay's errors, so that no caller sees to either."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar, cast

import grpc
from google.protobuf.message import Message
from google.protobuf.message_factory import GetMessageClass

from assay.client.backends import open_backend
from assay.rpc.methods import Call, rpcs
from assay.rpc.statuses import as_assay_errors
from assay.settings import Settings
from assay.v1.access_pb2_grpc import AccessServiceStub
from assay.v1.analytics_pb2_grpc import AnalyticsServiceStub
from assay.v1.answers_pb2_grpc import AnswerServiceStub
from assay.v1.audit_pb2_grpc import AuditServiceStub
from assay.v1.boards_pb2_grpc import BoardServiceStub
from assay.v1.comparisons_pb2_grpc import ComparisonServiceStub
from assay.v1.failures_pb2_grpc import FailureServiceStub
from assay.v1.gradings_pb2_grpc import GradingServiceStub
from assay.v1.item_health_pb2_grpc import ItemHealthServiceStub
from assay.v1.profiles_pb2_grpc import ProfileServiceStub
from assay.v1.records_pb2_grpc import RecordServiceStub
from assay.v1.runs_pb2_grpc import RunServiceStub
from assay.v1.subscriptions_pb2_grpc import SubscriptionServiceStub
from assay.v1.upkeep_pb2_grpc import UpkeepServiceStub

if TYPE_CHECKING:
    from assay.client.client import Client

TIMEOUT_SECONDS = 600.0

Request = TypeVar("Request")
Page = TypeVar("Page")


class Connection:
    def __init__(self, settings: Settings, on_notice: Callable[[str], None]) -> None:
        self.server = settings.server or None
        self.on_notice, self.definitions = on_notice, settings.definitions
        self.config = settings.config
        self.backend = open_backend(settings)
        self.channel = channel = cast(grpc.Channel, _Channel(self.backend.channel, self.server))
        self.access = AccessServiceStub(channel)
        self.analytics = AnalyticsServiceStub(channel)
        self.answers = AnswerServiceStub(channel)
        self.audits = AuditServiceStub(channel)
        self.boards = BoardServiceStub(channel)
        self.comparisons = ComparisonServiceStub(channel)
        self.failures = FailureServiceStub(channel)
        self.gradings = GradingServiceStub(channel)
        self.item_health = ItemHealthServiceStub(channel)
        self.profiles = ProfileServiceStub(channel)
        self.records = RecordServiceStub(channel)
        self.runs = RunServiceStub(channel)
        self.subscriptions = SubscriptionServiceStub(channel)
        self.upkeep = UpkeepServiceStub(channel)

    def notify(self, notices: Iterable[str]) -> None:
        for notice in notices:
            self.on_notice(notice)


@dataclass(frozen=True)
class _Channel:
    """Wraps a channel's calls. A stream has no deadline unless it is given one, as it lasts as long as a run does."""

    inner: Any
    server: str | None

    def unary_unary(self, path: str, **codecs: Any) -> Callable[..., Any]:
        return self._single(self.inner.unary_unary(path, **codecs), TIMEOUT_SECONDS)

    def stream_unary(self, path: str, **codecs: Any) -> Callable[..., Any]:
        return self._single(self.inner.stream_unary(path, **codecs), None)

    def unary_stream(self, path: str, **codecs: Any) -> Callable[..., Iterator[Any]]:
        method = self.inner.unary_stream(path, **codecs)

        def call(request: Message, timeout: float | None = None) -> Iterator[Any]:
            with as_assay_errors(self.server):
                yield from method(request, timeout=timeout)

        return call

    def _single(self, method: Callable[..., Any], default_timeout: float | None) -> Callable[..., Any]:
        def call(request: Any, timeout: float | None = default_timeout) -> Any:
            with as_assay_errors(self.server):
                return method(request, timeout=timeout)

        return call


def pages(rpc: Callable[[Request], Page], request: Request, *pinned: str) -> Iterator[Page]:
    """Every page of a listing. Later requests repeat the page's `pinned` fields, as the primary grading may change."""
    asked: Any = request
    while True:
        page: Any = rpc(asked)
        asked.page_token = page.next_page_token
        for name in pinned:
            setattr(asked, name, getattr(page, name))
        yield page
        if not asked.page_token:
            return


def calls_through(client: "Client") -> Call:
    """The client's RPCs by their bare names, for callers that pass requests on without reading them."""

    def call(name: str, request: Message) -> Any:
        rpc, channel = rpcs()[name], client._api.channel
        method: Any = (channel.unary_stream if rpc.server_streaming else channel.unary_unary)(
            f"/{rpc.containing_service.full_name}/{name}",
            request_serializer=type(request).SerializeToString,
            response_deserializer=GetMessageClass(rpc.output_type).FromString,
        )
        answer = method(request, timeout=TIMEOUT_SECONDS)
        return iter(list(answer)) if rpc.server_streaming else answer

    return call
