"""Serves the API over gRPC, with health checks and reflection."""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from typing import Any

import grpc
import structlog
from google.protobuf.message_factory import GetMessageClass
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection, reflection_pb2

from assay.errors import AssayError, DatabaseFailedError, InputError, UnavailableError
from assay.messages.wire import encoded
from assay.rpc.addresses import is_loopback
from assay.rpc.statuses import DATABASE_AWAY, DATABASE_FULL, ERROR_TRAILER, KEEPALIVE_MS, MAX_MESSAGE_BYTES, status_of
from assay.store.failures import DatabaseBusyError, DatabaseFullError
from assay_analytics.access.guard import Guard
from assay_analytics.access.limits import MAX_CALLS, within_bytes
from assay_analytics.access.listen_address import Listener
from assay_analytics.access.roles import Role, needs_of
from assay_analytics.api.routes import SERVICES, Route
from assay_analytics.caller import Caller

log = structlog.get_logger()


class Server:
    def __init__(self, listener: Listener | str, routes: Iterable[Route]) -> None:
        """A bare address serves without authentication or limits, and so only on loopback."""
        if isinstance(listener, str):
            if not is_loopback(listener):
                raise ValueError(f"{listener} is beyond loopback, so it needs a Listener.")
            listener = Listener(listener)
        address, self._guard = listener.address, listener.guard
        options = [
            # By default a second server would share the port without a word.
            ("grpc.so_reuseport", 0),
            ("grpc.max_receive_message_length", MAX_MESSAGE_BYTES),
            # Or the streams of a client that vanished would count against its team for two hours.
            ("grpc.keepalive_time_ms", 60_000),
            # By default, a client that pings a quiet stream more often than every five minutes is thrown out.
            ("grpc.http2.min_ping_interval_without_data_ms", KEEPALIVE_MS // 2),
            ("grpc.keepalive_permit_without_calls", 1),
        ]
        self._server = grpc.server(ThreadPoolExecutor(MAX_CALLS), options=options, maximum_concurrent_rpcs=MAX_CALLS)
        names = [service.full_name for service in SERVICES]
        for route in routes:
            self._add(route, needs_of(route.rpc))
        self._add(_reflection([*names, health.SERVICE_NAME, reflection.SERVICE_NAME]), Role.READ)
        self._health = health.HealthServicer()
        for name in ("", *names):
            self._health.set(name, health_pb2.HealthCheckResponse.SERVING)
        health_pb2_grpc.add_HealthServicer_to_server(self._health, self._server)
        try:
            if listener.credentials:
                self.port = self._server.add_secure_port(address, listener.credentials)
            else:
                self.port = self._server.add_insecure_port(address)
        except RuntimeError:
            raise UnavailableError(f"Cannot listen on {address}. Set ASSAY_GRPC_LISTEN to a free host:port.") from None
        self._published = ExitStack()
        self._published.enter_context(listener.publishing(self.port))
        self._server.start()

    def stop(self, grace: float = 2.0) -> None:
        self._published.close()
        self._health.enter_graceful_shutdown()
        self._server.stop(grace).wait()
        if self._guard:
            self._guard.close()

    def _add(self, route: Route, needs: Role) -> None:
        handlers = {route.rpc.name: _handler(route, needs, self._guard)}
        service = route.rpc.containing_service.full_name
        self._server.add_generic_rpc_handlers([grpc.method_handlers_generic_handler(service, handlers)])


def _reflection(services: list[str]) -> Route:
    rpc: Any = reflection_pb2.DESCRIPTOR.services_by_name["ServerReflection"].methods[0]
    return Route(rpc, reflection.ReflectionServicer(services).ServerReflectionInfo)


def _handler(route: Route, needs: Role, guard: Guard | None) -> "grpc.RpcMethodHandler[Any, Any]":
    rpc = route.rpc

    @contextmanager
    def admitted(context: grpc.ServicerContext) -> Iterator[Caller]:
        with _reported(route, context):
            if guard is None:
                yield Caller(listening=context.is_active, anonymous=True)
                return
            header = str(dict(context.invocation_metadata()).get("authorization", ""))
            stream = rpc.client_streaming or rpc.server_streaming
            with guard.admitted(header, needs, context.is_active, stream=stream) as caller:
                yield caller

    def answer(requests: Iterator[Any], caller: Caller) -> Any:
        if caller.limits:
            requests = within_bytes(_watched(requests, caller), caller.limits)
        if rpc.client_streaming:
            return route.answer(requests, caller)
        if (request := next(requests, None)) is None:
            raise InputError(f"{rpc.name} needs a request.")
        return route.answer(request, caller)

    def unary(requests: Iterator[Any], context: grpc.ServicerContext) -> Any:
        with admitted(context) as caller:
            return answer(requests, caller)

    def streaming(requests: Iterator[Any], context: grpc.ServicerContext) -> Iterator[Any]:
        with admitted(context) as caller:
            yield from _watched(answer(requests, caller), caller)

    # Every request is taken as a stream, which is the same on the wire. Otherwise gRPC would hold a thread
    # until a stranger's message had arrived, and parse it, before the token could be checked.
    codecs = (GetMessageClass(rpc.input_type).FromString, GetMessageClass(rpc.output_type).SerializeToString)
    if rpc.server_streaming:
        return grpc.stream_stream_rpc_method_handler(streaming, *codecs)
    return grpc.stream_unary_rpc_method_handler(unary, *codecs)


def _watched(messages: Iterator[Any], caller: Caller) -> Iterator[Any]:
    for message in messages:
        caller.listening()  # It raises once the token is revoked.
        yield message


@contextmanager
def _reported(route: Route, context: grpc.ServicerContext) -> Iterator[None]:
    try:
        yield
    except DatabaseBusyError as error:
        # Where the database is concerns the operator alone.
        log.warning("call failed", rpc=route.rpc.name, cause=str(error))
        context.abort(
            grpc.StatusCode.UNAVAILABLE, DATABASE_FULL if isinstance(error, DatabaseFullError) else DATABASE_AWAY
        )
    except DatabaseFailedError as error:
        log.error("call failed", rpc=route.rpc.name, cause=str(error))
        # Not UNAVAILABLE, which clients wait out.
        context.abort(grpc.StatusCode.INTERNAL, error.for_clients)
    except AssayError as error:
        # The text travels in a header, which has little room.
        for translatable in encoded(str(error)):
            if translatable.ByteSize() <= 2000:
                context.set_trailing_metadata(((ERROR_TRAILER, translatable.SerializeToString()),))
        context.abort(status_of(error), str(error).encode()[:2000].decode(errors="ignore"))
    except grpc.RpcError:
        raise  # The client went away in mid-upload.
    except Exception:
        log.exception("call failed", rpc=route.rpc.name)
        context.abort(grpc.StatusCode.INTERNAL, "The server failed on this call. Its log has the cause.")
