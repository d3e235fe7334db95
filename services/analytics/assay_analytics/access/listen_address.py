"""Where a server listens, and on what terms."""

import ssl
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass

import grpc
import structlog

from assay import logins
from assay.errors import InputError
from assay.rpc.addresses import is_loopback
from assay.settings import Settings
from assay.store.database import Database
from assay_analytics.access.guard import Guard
from assay_analytics.access.roles import Auth
from assay_analytics.caller import Limits

log = structlog.get_logger()


@dataclass(frozen=True)
class Listener:
    address: str
    guard: Guard | None = None
    """Without one, anybody may do anything."""
    credentials: grpc.ServerCredentials | None = None
    publishing: Callable[[int], AbstractContextManager[None]] = lambda port: nullcontext()
    """Takes the port that was bound, and lets the owner's clients in for as long as it is entered."""


def listener(settings: Settings) -> Listener:
    address, credentials = settings.grpc_listen, _credentials(settings)
    check_exposure("ASSAY_GRPC_LISTEN", address, settings.auth)
    warn_of_exposure(address, settings.auth, tls=credentials is not None)
    limits = Limits(
        settings.max_upload_mb, settings.max_items, settings.max_answers, settings.max_runs, settings.max_calls
    )
    # With connections of its own, a refusal does not wait behind other teams' reports.
    database = Database(settings.database)
    if settings.auth:
        return Listener(address, Guard(database, settings.auth, limits), credentials)
    address = logins.pinned(address)
    # `assay up` publishes the secret itself, so that its link outlasts a restart of this service.
    inherited = logins.find(settings.folder, "grpc", address)
    secret = inherited or logins.new_secret()

    def publishing(port: int) -> AbstractContextManager[None]:
        bound = address if address.startswith("unix:") else f"{address.rpartition(':')[0]}:{port}"
        return nullcontext() if inherited else logins.published(settings.folder, "grpc", bound, secret)

    return Listener(address, Guard(database, None, limits, secret), credentials, publishing)


def check_exposure(variable: str, address: str, auth: Auth) -> None:
    if auth is None and not is_loopback(address):
        raise InputError(
            f"{variable}: {address} can be reached from other machines. Set ASSAY_AUTH=tokens to require "
            "tokens, or ASSAY_AUTH=none to let anybody in."
        )


def warn_of_exposure(address: str, auth: Auth, *, tls: bool) -> None:
    if is_loopback(address):
        return
    if auth == "none":
        log.warning("anybody who reaches this address acts as the operator", address=address)
    elif not tls:
        log.warning("tokens arrive in clear unless a proxy ends TLS", address=address)


def _credentials(settings: Settings) -> grpc.ServerCredentials | None:
    certificate, key = settings.grpc_tls_cert, settings.grpc_tls_key
    names = "ASSAY_GRPC_TLS_CERT and ASSAY_GRPC_TLS_KEY"
    if not (certificate or key or settings.grpc_tls):
        return None
    if not (certificate and key):
        raise InputError(f"A server with TLS needs both {names}.")
    try:
        pair = key.read_bytes(), certificate.read_bytes()
        # gRPC would report a bad pair as a port that it cannot bind. The password forestalls a prompt.
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(certificate, key, password="")
    except ssl.SSLError:
        raise InputError(
            f"{names}: {certificate} and {key} are not a certificate and its key. Give PEM files with no passphrase."
        ) from None
    except OSError as error:
        raise InputError(f"{names}: cannot read {error.filename}: {error.strerror}.") from None
    return grpc.ssl_server_credentials([pair])
