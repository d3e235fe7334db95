"""Where a client's calls go."""

import re
import ssl
from collections.abc import Callable
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any, Protocol

import grpc

from assay import logins
from assay.errors import InputError
from assay.rpc.addresses import is_loopback
from assay.rpc.statuses import KEEPALIVE_MS, MAX_MESSAGE_BYTES
from assay.settings import Settings, load_settings


class Backend(Protocol):
    @property
    def channel(self) -> grpc.Channel: ...

    def close(self) -> None: ...


class Remote:
    def __init__(self, server: str, settings: Settings | None = None) -> None:
        settings = settings or load_settings()
        pinned, tls = logins.pinned(server), uses_tls(server, settings)
        if settings.token:
            token = _checked(settings.token.get_secret_value().strip())
            bearer = _Bearer(lambda: token)
        else:
            # Without TLS, no certificate says who answers to a name.
            if not tls and logins.find(settings.folder, "grpc", pinned):
                server = pinned
            bearer = _Bearer(_OwnersSecret(settings.folder, pinned if tls else server))
        options = [
            ("grpc.max_receive_message_length", MAX_MESSAGE_BYTES),
            # The default pause grows to two minutes, long after a restarted server is back.
            ("grpc.max_reconnect_backoff_ms", 1000),
            # Without pings, a stream would wait for ever on a server that froze or lost its network.
            ("grpc.keepalive_time_ms", KEEPALIVE_MS),
            ("grpc.keepalive_timeout_ms", KEEPALIVE_MS),
            ("grpc.http2.ping_timeout_ms", KEEPALIVE_MS),
            ("grpc.http2.max_pings_without_data", 0),
            # gRPC would send even loopback traffic to `http_proxy`.
            ("grpc.enable_http_proxy", int(not is_loopback(server))),
        ]
        if tls:
            channel = grpc.secure_channel(server, grpc.ssl_channel_credentials(_roots(settings.grpc_tls_ca)), options)
        else:
            channel = grpc.insecure_channel(server, options)
        self.channel = grpc.intercept_channel(channel, bearer)

    def close(self) -> None:
        self.channel.close()


def open_backend(settings: Settings) -> Backend:
    if settings.server:
        return Remote(settings.server, settings)
    embedded: Backend = entry_points(group="assay.backends")["embedded"].load()(settings)
    return embedded


def uses_tls(server: str, settings: Settings) -> bool:
    if settings.grpc_tls is not None:
        return settings.grpc_tls
    return bool(settings.grpc_tls_ca or (settings.token and not is_loopback(server)))


def _roots(ca: Path | None) -> bytes | None:
    """The CA, or the system's roots. Where those are not in a file, gRPC has its own."""
    if ca is None:
        system = ssl.get_default_verify_paths().cafile
        return Path(system).read_bytes() if system else None
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(ca)
        return ca.read_bytes()
    except ssl.SSLError:
        raise InputError(f"ASSAY_GRPC_TLS_CA: {ca} holds no certificate. Give a PEM file.") from None
    except OSError as error:
        raise InputError(f"ASSAY_GRPC_TLS_CA: cannot read {ca}: {error.strerror}.") from None


def _checked(token: str) -> str:
    # gRPC's own complaint would print the token.
    if not re.fullmatch(r"[!-~]{1,200}", token):
        raise InputError("ASSAY_TOKEN is not a token. Set it to the one line that `assay token create` printed.")
    return token


class _OwnersSecret:
    """Read for each call, as a server that is started again has another."""

    def __init__(self, home: Path, address: str) -> None:
        self._home, self._address, self._is_ours = home, address, False

    def __call__(self) -> str | None:
        secret = logins.find(self._home, "grpc", self._address)
        if self._is_ours and not secret:
            # Whatever listens there now is not the server that this client was talking to.
            raise _StoppedError
        self._is_ours = bool(secret)
        return secret


class _StoppedError(grpc.RpcError):
    def code(self) -> grpc.StatusCode:
        return grpc.StatusCode.UNAVAILABLE

    def details(self) -> str:
        return "it has stopped"


class _Bearer(
    grpc.UnaryUnaryClientInterceptor,
    grpc.UnaryStreamClientInterceptor,
    grpc.StreamUnaryClientInterceptor,
    grpc.StreamStreamClientInterceptor,
):
    """Adds the token to every call. gRPC's call credentials would refuse a loopback channel without TLS."""

    def __init__(self, token: Callable[[], str | None]) -> None:
        self._token = token

    def intercept_unary_unary(self, continuation: Any, details: Any, request: Any) -> Any:
        if token := self._token():
            details = details._replace(metadata=(*(details.metadata or ()), ("authorization", f"Bearer {token}")))
        return continuation(details, request)

    intercept_unary_stream: Any = intercept_unary_unary
    intercept_stream_unary: Any = intercept_unary_unary
    intercept_stream_stream: Any = intercept_unary_unary
