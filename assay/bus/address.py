"""Parses the NATS URL, credentials and TLS settings, and explains why a connection failed."""

import re
import ssl
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import SplitResult, unquote, urlsplit

from nats import errors

from assay import logins
from assay.errors import InputError
from assay.settings import Settings

SERVICE_USER = "assay"
DEFAULT_PORT = 4222


class Address:
    """A NATS server or cluster. `str()` gives only hosts and ports, never credentials."""

    def __init__(self, url: str, tls: ssl.SSLContext | None = None, home: Path | None = None) -> None:
        """If `url` has no login and names the broker of the `assay up` in `home`, that broker's login is used."""
        servers = [_split(part.strip()) for part in re.split(r",(?=\s*\w+://)", url)]
        self._hosts = [server.netloc.rpartition("@")[2] for server in servers]
        self._urls = [f"{server.scheme}://{host}" for server, host in zip(servers, self._hosts, strict=True)]
        self._login = next((_login(server) for server in servers if server.username), {})
        self._owners_password: Callable[[], str] | None = None
        if home and not self._login and len(servers) == 1:
            host = f"{self._hosts[0]}:{DEFAULT_PORT}" if servers[0].port is None else self._hosts[0]
            if logins.find(home, "nats", logins.pinned(host)):
                host = logins.pinned(host)
                self._urls = [f"{servers[0].scheme}://{host}"]
            if host.startswith(("127.", "[::1]")):
                # Read at each connection: `assay up` may start later, and has another after each start.
                self._owners_password = lambda: logins.find(home, "nats", host) or ""
        if tls is None and any(server.scheme == "tls" for server in servers):
            tls = ssl.create_default_context()
        self._tls = tls

    def __str__(self) -> str:
        return ", ".join(self._hosts)

    @property
    def options(self) -> dict[str, Any]:
        """For nats-py, which would not decode a password left in the URL."""
        options = {"servers": self._urls, "tls": self._tls, **self._login}
        if password := self._owners_password:
            # Another broker may let in clients that name no user.
            return options | {"user": lambda: SERVICE_USER if password() else "", "password": password}
        return options

    def url_with(self, user: str, password: str) -> str:
        return ",".join(url.replace("://", f"://{user}:{password}@", 1) for url in self._urls)

    @property
    def owners_url(self) -> str:
        """With the login that was found in `home`, or else empty."""
        password = self._owners_password and self._owners_password()
        return self.url_with(SERVICE_USER, password) if password else ""

    def refusal(self, error: BaseException | None) -> str | None:
        """A message for the user if `error` is permanent, such as a wrong password. None if a retry may succeed."""
        text = str(error).lower()
        if isinstance(error, ssl.SSLCertVerificationError):
            return (
                f"its certificate is not trusted ({error.verify_message.rstrip('.')}). Set ASSAY_NATS_TLS_CA to the "
                "authority that signed it, and name the server in ASSAY_NATS_URL as its certificate does."
            )
        if isinstance(error, errors.SecureConnWantedError):
            return "it does not offer TLS. Give the server a tls block, or use nats:// without ASSAY_NATS_TLS_*."
        if "authorization violation" in text:
            cause = "it refused the user or password" if self._login else "it needs a user and password"
            return (
                f"{cause}. Write ASSAY_NATS_URL as nats://USER:PASSWORD@HOST:PORT, with %XX for punctuation. "
                "For the broker of `assay up`, `assay nats-login` prints it."
            )
        if isinstance(error, ssl.SSLError) and "alert" in text:
            return f"it refused the TLS handshake ({error.reason}). {_CLIENT_CERTIFICATE}"
        return None

    def advice(self, error: BaseException | None) -> str:
        # Under TLS 1.3 a refused client certificate may show only as a connection that ends.
        if self._tls and isinstance(error, ConnectionResetError | BrokenPipeError | errors.UnexpectedEOF):
            return _CLIENT_CERTIFICATE
        return "Start it with `assay up`, or correct ASSAY_NATS_URL."


_CLIENT_CERTIFICATE = "Set ASSAY_NATS_TLS_CERT and ASSAY_NATS_TLS_KEY to a client certificate that it accepts."


def _split(url: str) -> SplitResult:
    with suppress(ValueError):
        parts = urlsplit(url if "://" in url else f"nats://{url}")
        # An unescaped / ? or # in a password would pass its first part off as the host.
        hidden = "@" in parts.path + parts.query + parts.fragment
        if parts.scheme in ("nats", "tls") and parts.hostname and parts.port != 0 and not hidden:
            return parts
    raise InputError(
        "ASSAY_NATS_URL is not a NATS address. Write it as nats://[USER:PASSWORD@]HOST:PORT, or with tls://, "
        "and with %XX for punctuation in the password."
    )


def _login(server: SplitResult) -> dict[str, str]:
    user = unquote(server.username or "")
    return {"token": user} if server.password is None else {"user": user, "password": unquote(server.password)}


def tls_context(settings: Settings) -> ssl.SSLContext | None:
    ca, certificate, key = settings.nats_tls_ca, settings.nats_tls_cert, settings.nats_tls_key
    if not (ca or certificate or key):
        return None
    if key and not certificate:
        raise InputError("ASSAY_NATS_TLS_KEY needs its certificate. Set ASSAY_NATS_TLS_CERT too.")
    try:
        context = ssl.create_default_context(cafile=ca)
    except OSError as error:
        raise _unreadable("ASSAY_NATS_TLS_CA", ca, error, "a certificate authority in PEM") from None
    try:
        if certificate:
            # Given no password, OpenSSL would ask for one at the terminal.
            context.load_cert_chain(certificate, key, password="")
    except OSError as error:
        wanted = "a certificate and its unencrypted key in PEM"
        raise _unreadable("ASSAY_NATS_TLS_CERT and ASSAY_NATS_TLS_KEY", certificate, error, wanted) from None
    return context


def _unreadable(variables: str, path: Path | None, error: OSError, wanted: str) -> InputError:
    cause = "not what was expected" if isinstance(error, ssl.SSLError) else error.strerror
    # Whoever puts a key's own text in the variable must not find it in a log.
    shown = "the value" if "-----" in str(path) else path
    return InputError(f"{variables}: cannot use {shown} ({cause}). Give the path of {wanted}.")
