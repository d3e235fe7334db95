"""Serves /healthz, /readyz and /metrics from threads, which answer even when the service's loop does not."""

import socket
from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from threading import Thread
from typing import Any
from urllib.parse import urlsplit

from prometheus_client import generate_latest

from assay.errors import InputError, UnavailableError
from assay.monitoring import metrics
from assay.monitoring.health import Health


class _Server(ThreadingTCPServer):
    allow_reuse_address = daemon_threads = True

    def __init__(self, host: str, port: int, health: Health) -> None:
        self.address_family = socket.AF_INET6 if ":" in host else socket.AF_INET
        self.health = health
        super().__init__((host, port), _Handler)

    def handle_error(self, *_: Any) -> None:
        """A prober that hangs up is nothing to log."""


class _Handler(BaseHTTPRequestHandler):
    server: _Server
    timeout = 5

    def do_GET(self) -> None:
        status, body = _answer(self.path.partition("?")[0], self.server.health)
        self.send_response(status)
        self.send_header("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    do_HEAD = do_GET

    def log_message(self, *_: Any) -> None:
        pass


def _answer(path: str, health: Health) -> tuple[HTTPStatus, bytes]:
    if path == "/metrics":
        metrics.READY.set(not health.obstacles)
        return HTTPStatus.OK, generate_latest()
    if path not in ("/healthz", "/readyz"):
        return HTTPStatus.NOT_FOUND, b"Use /healthz, /readyz or /metrics.\n"
    if obstacles := health.obstacles if path == "/readyz" else ["stalled"] * (not health.alive):
        return HTTPStatus.SERVICE_UNAVAILABLE, f"{', '.join(obstacles)}\n".encode()
    return HTTPStatus.OK, b"ok\n"


@contextmanager
def listening(address: str, health: Health) -> Iterator[int]:
    """Serve until the block ends. Yields the port."""
    try:
        parts = urlsplit(f"//{address}")
        host, port = parts.hostname, parts.port
    except ValueError:
        host = port = None
    if not host or port is None:
        raise InputError("ASSAY_METRICS_LISTEN needs the form HOST:PORT, such as 127.0.0.1:9470 or 0.0.0.0:9470.")
    try:
        server = _Server(host, port, health)
    except OSError as error:
        raise UnavailableError(
            f"ASSAY_METRICS_LISTEN: cannot listen on {address}: {error.strerror}. Give each service a free port."
        ) from None
    with server:
        Thread(target=server.serve_forever, args=(0.1,), name="monitoring", daemon=True).start()
        try:
            yield server.server_address[1]
        finally:
            server.shutdown()
