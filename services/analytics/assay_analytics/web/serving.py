"""Serves the page from a thread of its own."""

import asyncio
import errno
import logging
import os
import socket
import ssl
import threading
from collections.abc import Iterable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from urllib.parse import urlsplit

import structlog
from aiohttp import web
from aiohttp.http import HttpProcessingError

from assay.errors import InputError, UnavailableError
from assay.logins import new_secret
from assay.rpc.addresses import is_loopback
from assay.rpc.methods import Call
from assay.settings import Settings
from assay_analytics.access.guard import Guard
from assay_analytics.access.listen_address import check_exposure, warn_of_exposure
from assay_analytics.api.routes import Route
from assay_analytics.web.app import application
from assay_analytics.web.origins import host_names
from assay_analytics.web.visitors import as_client, by_token

log = structlog.get_logger()

DRAIN_SECONDS = 5.0
"""For calls in flight at the end. An override may be waiting for a scorer that is only just starting."""


@contextmanager
def serving(settings: Settings, guard: Guard, routes: Iterable[Route]) -> Iterator[str]:
    """Serves a server's routes on the terms of its gRPC port, and gives the page's URL."""
    address, tls = _parse("ASSAY_HTTP_LISTEN", settings.http_listen), None
    check_exposure("ASSAY_HTTP_LISTEN", settings.http_listen, settings.auth)
    if settings.grpc_tls_cert:
        tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        tls.load_cert_chain(settings.grpc_tls_cert, settings.grpc_tls_key, password="")
    warn_of_exposure(settings.http_listen, settings.auth, tls=tls is not None)
    app = application(by_token(guard, routes), host_names(settings.http_hosts))
    with _bind("ASSAY_HTTP_LISTEN", *address) as bound, _running(app, bound, tls) as url:
        yield url


@contextmanager
def viewing(call: Call, address: str, *, or_any_port: bool = False) -> Iterator[str]:
    """Serves what a client can see, and gives the page's URL with its secret."""
    host, port = _parse("--listen", address)
    if not is_loopback(address):
        raise InputError(
            f"`assay view` acts as you and has no TLS, so it listens only on loopback, and {address} is "
            "not. Use --listen 127.0.0.1:PORT with an SSH tunnel, or `assay serve analytics` with tokens."
        )
    app = application(as_client(call, secret := new_secret()))
    with _bind("--listen", host, port, or_any_port) as bound, _running(app, bound) as url:
        yield f"{url}?token={secret}"


def _parse(setting: str, address: str) -> tuple[str, int]:
    try:
        parts = urlsplit(f"//{address}")
        if parts.hostname and parts.port is not None and parts.netloc == address and "@" not in address:
            return parts.hostname, parts.port
    except ValueError:
        pass
    raise InputError(f"{setting} needs the form HOST:PORT, such as 127.0.0.1:8470.")


def _bind(setting: str, host: str, port: int, or_any_port: bool = False) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        if or_any_port and error.errno == errno.EADDRINUSE:
            return _bind(setting, host, 0)
        cause = os.strerror(error.errno) if error.errno and error.errno in errno.errorcode else "no such host"
        raise UnavailableError(
            f"Cannot serve the web page on port {port} of {host}: {cause}. Set {setting} to a free HOST:PORT, "
            "where port 0 picks one."
        ) from None


def _is_our_fault(record: logging.LogRecord) -> bool:
    """aiohttp would quote the line that it could not parse, such as a token with a file's carriage return after it."""
    if record.exc_info and isinstance(error := record.exc_info[1], HttpProcessingError):
        log.info("refused a request that is not HTTP", fault=type(error).__name__)
        return False
    return True


@contextmanager
def _running(app: web.Application, bound: socket.socket, tls: ssl.SSLContext | None = None) -> Iterator[str]:
    host, port = bound.getsockname()[:2]
    faults = logging.getLogger(__name__)
    faults.addFilter(_is_our_fault)
    # A compressed request could be far larger than it looks.
    runner = web.AppRunner(app, access_log=None, logger=faults, shutdown_timeout=DRAIN_SECONDS, auto_decompress=False)
    started: Future[None] = Future()
    stopping: Future[None] = Future()

    async def serve() -> None:
        try:
            await runner.setup()
            await web.SockSite(runner, bound, ssl_context=tls).start()
        except Exception as error:
            started.set_exception(error)
            return
        started.set_result(None)
        await asyncio.wrap_future(stopping)
        await runner.cleanup()

    thread = threading.Thread(target=asyncio.run, args=[serve()], name="web", daemon=True)
    thread.start()
    try:
        started.result()
        yield f"{'https' if tls else 'http'}://{f'[{host}]' if ':' in host else host}:{port}/"
    finally:
        stopping.set_result(None)
        thread.join()
