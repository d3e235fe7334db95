"""The API's server as a service runs it: its calls are counted, and its gRPC health follows its readiness."""

import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from typing import Any, cast

import grpc
from grpc_health.v1.health_pb2 import HealthCheckResponse

from assay.errors import AssayError
from assay.monitoring import metrics
from assay.rpc.statuses import status_of
from assay_analytics.access.guard import Guard
from assay_analytics.access.listen_address import Listener
from assay_analytics.api.routes import SERVICES, Route
from assay_analytics.caller import Caller
from assay_analytics.server import Server


class WatchedServer(Server):
    def __init__(self, listener: Listener, routes: Iterable[Route]) -> None:
        assert listener.guard
        # The web page shares both, and so the caches, the teams' limits and the metrics.
        self.guard, self.routes = cast(Guard, _CountedGuard(listener.guard)), [_counted(route) for route in routes]
        super().__init__(replace(listener, guard=self.guard), self.routes)
        self._ready = True

    def set_ready(self, ready: bool) -> None:
        if ready != self._ready:
            self._ready = ready
            for name in ("", *(service.full_name for service in SERVICES)):
                self._health.set(name, HealthCheckResponse.SERVING if ready else HealthCheckResponse.NOT_SERVING)


class _CountedGuard:
    def __init__(self, guard: Guard) -> None:
        self._guard = guard

    def __getattr__(self, name: str) -> Any:
        return getattr(self._guard, name)

    @contextmanager
    def admitted(self, *call: Any, **terms: Any) -> Iterator[Caller]:
        with ExitStack() as stack:
            try:
                caller = stack.enter_context(self._guard.admitted(*call, **terms))
            except AssayError as error:
                metrics.ERRORS.labels("access", status_of(error).name).inc()
                raise
            yield caller


def _counted(route: Route) -> Route:
    def unary(request: Any, caller: Caller) -> Any:
        with _timed(route.rpc.name):
            return route.answer(request, caller)

    def streaming(request: Any, caller: Caller) -> Iterator[Any]:
        with _timed(route.rpc.name):
            yield from route.answer(request, caller)

    return route._replace(answer=streaming if route.rpc.server_streaming else unary)


@contextmanager
def _timed(rpc: str) -> Iterator[None]:
    started, code = time.monotonic(), grpc.StatusCode.INTERNAL
    try:
        yield
        code = grpc.StatusCode.OK
    except AssayError as error:
        code = status_of(error)
        raise
    except (GeneratorExit, grpc.RpcError):
        code = grpc.StatusCode.CANCELLED
        raise
    finally:
        metrics.RPCS.labels(rpc, code.name).inc()
        metrics.RPC_SECONDS.labels(rpc).observe(time.monotonic() - started)
