"""How Assay's errors cross gRPC."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import grpc

from assay.errors import (
    AssayError,
    ConflictError,
    DeniedError,
    InputError,
    LimitError,
    NotFoundError,
    UnauthenticatedError,
    UnavailableError,
)
from assay.messages import by_id, msg
from assay.v1.domain_pb2 import Translatable

MAX_MESSAGE_BYTES = 64 << 20
ERROR_TRAILER = "assay-translatable-bin"
"""Holds the `Translatable` of an error's message."""

_STATUSES: dict[type[AssayError], grpc.StatusCode] = {
    NotFoundError: grpc.StatusCode.NOT_FOUND,
    ConflictError: grpc.StatusCode.FAILED_PRECONDITION,
    UnauthenticatedError: grpc.StatusCode.UNAUTHENTICATED,
    DeniedError: grpc.StatusCode.PERMISSION_DENIED,
    LimitError: grpc.StatusCode.RESOURCE_EXHAUSTED,
    InputError: grpc.StatusCode.INVALID_ARGUMENT,
    UnavailableError: grpc.StatusCode.UNAVAILABLE,
}

DATABASE_AWAY = msg("its database is away")
DATABASE_FULL = msg("its database's disk is full")

KEEPALIVE_MS = 10_000
"""How often a client with a call open pings a silent server, and how long it waits for the answer."""

_SILENT = msg("It has gone silent. Check its machine and the network, then try again.")
_ADVICE = {
    DATABASE_FULL: msg("Free some space there, then try again."),
    "ping timeout": _SILENT,
    "keepalive": _SILENT,
    "timed out before receiving SETTINGS": _SILENT,
    DATABASE_AWAY: msg("Try again shortly. The server's log has the cause."),
    "CERTIFICATE_VERIFY_FAILED": "Its certificate is not trusted, or has expired. Set ASSAY_GRPC_TLS_CA to its CA.",
    "Hostname Verification": "Its certificate is for another host. Use that host's name in ASSAY_SERVER.",
    "WRONG_VERSION_NUMBER": (
        "It does not speak TLS. Give it a certificate, or set ASSAY_GRPC_TLS=false to send everything in clear, "
        "the token too."
    ),
    "Socket closed": "If it has TLS, set ASSAY_GRPC_TLS=true or ASSAY_GRPC_TLS_CA. If not, it has stopped.",
    "reset by peer": "If it has TLS, set ASSAY_GRPC_TLS=true or ASSAY_GRPC_TLS_CA. If not, it has stopped.",
    "": msg("Start it with `assay up`, correct ASSAY_SERVER, or unset that to work without a server."),
}
"""By what gRPC says of the failure. The first that matches counts."""


def status_of(error: AssayError) -> grpc.StatusCode:
    return next((code for kind, code in _STATUSES.items() if isinstance(error, kind)), grpc.StatusCode.INTERNAL)


@contextmanager
def as_assay_errors(server: str | None) -> Iterator[None]:
    try:
        yield
    except grpc.RpcError as error:
        code, details = error.code(), error.details() or ""
        if code in (grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.DEADLINE_EXCEEDED):
            cause = details.rpartition("last error: ")[2].rstrip(".")
            advice = next(advice for sign, advice in _ADVICE.items() if sign in cause)
            raise UnavailableError(
                msg(
                    "The server at {server} cannot be used ({cause}). {advice}",
                    server=server,
                    cause=cause,
                    advice=advice,
                )
            ) from None
        if code == grpc.StatusCode.UNIMPLEMENTED:
            raise AssayError(
                f"The server at {server} is older than this client, and cannot do that. Upgrade it."
            ) from None
        refusal = next((kind for kind, status in _STATUSES.items() if status == code), AssayError)(by_id(details))
        trailers: Any = error.trailing_metadata() or ()
        refusal.translatable = tuple(Translatable.FromString(one) for key, one in trailers if key == ERROR_TRAILER)
        raise refusal from None
