"""The unary RPCs by their bare names, for callers that pass requests on without reading them."""

from collections.abc import Callable
from functools import cache
from typing import Any

from google.protobuf.descriptor import MethodDescriptor
from google.protobuf.message import Message
from google.protobuf.message_factory import GetMessageClass

from assay.client.connection import TIMEOUT_SECONDS, Connection
from assay.client.statuses import as_assay_errors
from assay.v1 import analytics_pb2, answers_pb2, audit_pb2, comparisons_pb2, item_health_pb2, profiles_pb2, runs_pb2

Call = Callable[[str, Message], Any]
"""Answers a request to the RPC of that name: with a message, or with an iterator of them if it streams."""

_FILES = (analytics_pb2, answers_pb2, audit_pb2, comparisons_pb2, item_health_pb2, profiles_pb2, runs_pb2)


@cache
def rpcs() -> dict[str, MethodDescriptor]:
    services = (service for file in _FILES for service in file.DESCRIPTOR.services_by_name.values())
    return {rpc.name: rpc for service in services for rpc in service.methods if not rpc.client_streaming}


def calls_through(client: Connection) -> Call:
    def call(name: str, request: Message) -> Any:
        rpc, channel = rpcs()[name], client._channel
        method: Any = (channel.unary_stream if rpc.server_streaming else channel.unary_unary)(
            f"/{rpc.containing_service.full_name}/{name}",
            request_serializer=type(request).SerializeToString,
            response_deserializer=GetMessageClass(rpc.output_type).FromString,
        )
        with as_assay_errors(client.server):
            answer = method(request, timeout=TIMEOUT_SECONDS)
            return iter(list(answer)) if rpc.server_streaming else answer

    return call
