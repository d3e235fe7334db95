"""The RPCs that take one request, by their bare names, for callers that pass requests on without reading them."""

from typing import Any

from google.protobuf.message import Message
from google.protobuf.message_factory import GetMessageClass

from assay.client.connection import TIMEOUT_SECONDS, Connection
from assay.rpc.methods import Call, rpcs
from assay.rpc.statuses import as_assay_errors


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
