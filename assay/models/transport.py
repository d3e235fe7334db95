"""One attempt at one request, over HTTP."""

import asyncio
import ipaddress
import json
import re
import socket
import sys
import urllib.request
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, Protocol
from urllib.parse import urlsplit

import aiohttp
import orjson
from yarl import URL

from assay.models.diagnosis import Fault, Kind, diagnose, retry_after
from assay.models.responses import ResponseReader, parse_json
from assay.models.trimming import TrimCheck
from assay.models.usage import read_usage
from assay.v1.domain_pb2 import ChatMessage, Endpoint, Reply

LONGEST_CALL_SECONDS = 4 * 3600.0
"""For one attempt while tokens keep coming: enough for 128,000 of them at 10 a second."""

# NAT gateways drop a connection that is silent for as little as two minutes. TCP_KEEPALIVE is macOS's TCP_KEEPIDLE.
_KEEPALIVE = {"TCP_KEEPIDLE": 60, "TCP_KEEPALIVE": 60, "TCP_KEEPINTVL": 20, "TCP_KEEPCNT": 5}
_MAX_ERROR_BYTES = 65_536
_CONNECT_SECONDS = 30.0
_REJECTIONS = (Kind.PARAMETERS, Kind.REJECTED, Kind.FORBIDDEN)
_STREAM = re.compile(r"\bstream", re.IGNORECASE)
_LINGER_SECONDS = 0.1
# For the database, the bus and the judge's processes.
_SPARE_FILES = 128


def open_session() -> aiohttp.ClientSession:
    return aiohttp.ClientSession(
        # The limits that matter are per model. This one only keeps the process from running out of files.
        connector=aiohttp.TCPConnector(limit=_most_connections(), ttl_dns_cache=60, socket_factory=_kept_alive),
        cookie_jar=aiohttp.DummyCookieJar(),
    )


def _kept_alive(address: aiohttp.AddrInfoType) -> socket.socket:
    connection = socket.socket(*address[:3])
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
    for name, value in _KEEPALIVE.items():
        if hasattr(socket, name):
            connection.setsockopt(socket.IPPROTO_TCP, getattr(socket, name), value)
    return connection


def _most_connections() -> int:
    """Raises the limit on open files, which is often 256 or 1,024, as far as allowed. 0 means no limit."""
    if sys.platform == "win32":
        return 0
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if soft == resource.RLIM_INFINITY:
        return 0
    # macOS may report no hard limit and still refuse more than 10,240.
    for wish in (10_240, 65_536):
        files = wish if hard == resource.RLIM_INFINITY else min(wish, hard)
        if files > soft:
            with suppress(ValueError, OSError):
                resource.setrlimit(resource.RLIMIT_NOFILE, (files, hard))
                soft = files
    return max(soft - _SPARE_FILES, soft // 2)


def proxy_for(url: str) -> str | None:
    """The proxy that the environment names for this URL. aiohttp's own look-up costs a thread per call."""
    parts = urlsplit(url)
    host = (parts.hostname or "").rstrip(".")
    try:
        address = ipaddress.ip_address(host)
        local = address.is_loopback or address.is_unspecified
    except ValueError:
        local = host == "localhost" or host.endswith(".localhost")
    if local or urllib.request.proxy_bypass(parts.netloc):
        return None
    proxies = urllib.request.getproxies()
    proxy = proxies.get(parts.scheme) or proxies.get("all")
    return f"http://{proxy}" if proxy and "://" not in proxy else proxy


class Reader(Protocol):
    """Takes a successful response's body piece by piece."""

    usage: dict[str, Any]
    from_ollama: bool

    @property
    def finished(self) -> bool: ...

    def billed(self, fault: Fault) -> Fault: ...
    @property
    def written(self) -> int: ...

    def feed(self, data: bytes) -> bool: ...

    def result(self) -> Reply | Fault: ...


class Transport:
    """Everything about an endpoint's requests that can be worked out once."""

    path = "/chat/completions"
    reader: Callable[[str], Reader] = ResponseReader

    def __init__(self, endpoint: Endpoint, timeout: float, first_connect: float) -> None:
        self._provider = endpoint.provider
        self._url = URL(endpoint.base_url.rstrip("/") + self.path)
        self._proxy = proxy_for(endpoint.base_url)
        self._silence, self._longest = timeout, max(timeout, LONGEST_CALL_SECONDS)
        self._timeout = aiohttp.ClientTimeout(sock_connect=_CONNECT_SECONDS)
        self._first_timeout = aiohttp.ClientTimeout(sock_connect=first_connect)
        self._trim_check = TrimCheck()
        body = {**json.loads(endpoint.body_json or "{}"), "model": endpoint.model}
        if body.get("stream"):
            body.setdefault("stream_options", {"include_usage": True})
        options = b"" if "stream_options" in body else b',"stream_options":{"include_usage":true}'
        self._stream_ending = b',"stream":true' + options + b"}" if endpoint.stream and "stream" not in body else b""
        self._opening = json.dumps(body)[:-1].encode() + b',"messages":'
        self._system_prompt = endpoint.system_prompt

    def encode(self, messages: Sequence[ChatMessage]) -> bytes:
        turns = [{"role": message.role, "content": message.content} for message in messages]
        if self._system_prompt and not any(turn["role"] == "system" for turn in turns):
            turns.insert(0, {"role": "system", "content": self._system_prompt})
        return self._opening + orjson.dumps(turns) + b"}"

    async def post(self, session: aiohttp.ClientSession, body: bytes, key: str, proven: bool) -> Reply | Fault:
        self._trim_check.note(body)
        if ending := self._stream_ending:
            outcome = await self._post(session, body[:-1] + ending, key, proven)
            if not (isinstance(outcome, Fault) and outcome.kind in _REJECTIONS and _STREAM.search(outcome.detail)):
                return outcome
            # Nobody asked for the stream, and OpenAI streams some models only to verified organisations.
            self._stream_ending = b""
        return await self._post(session, body, key, proven)

    async def _post(self, session: aiohttp.ClientSession, body: bytes, key: str, proven: bool) -> Reply | Fault:
        if self._proxy and not self._proxy.startswith(("http://", "https://")):
            return Fault(Kind.PROXY, "only http and https proxies are supported")
        headers = {"Authorization": f"Bearer {key}"} if key else None
        reader = self.reader(self._provider)
        now = asyncio.get_running_loop().time
        limit, written = now() + self._longest, 0
        silence = asyncio.timeout(self._silence)
        try:
            async with (
                silence,
                session.post(
                    self._url,
                    data=aiohttp.BytesPayload(body, content_type="application/json"),
                    headers=headers,
                    # A redirect would carry the question to an address that nobody configured.
                    allow_redirects=False,
                    proxy=self._proxy,
                    timeout=self._timeout if proven else self._first_timeout,
                ) as response,
            ):
                if response.status >= 300:
                    return await self._error(response)
                content = response.content
                while reader.feed(await content.readany()) and not content.at_eof():
                    if reader.written > written:
                        written = reader.written
                        silence.reschedule(min(now() + self._silence, limit))
                if reader.finished and not content.is_eof():
                    # The connection is reused only if the bytes that follow a stream's [DONE] arrive.
                    await asyncio.wait_for(content.wait_eof(), _LINGER_SECONDS)
        except (aiohttp.ClientError, aiohttp.http.HttpProcessingError, OSError) as error:
            if not reader.finished:
                if silence.when() == limit and silence.expired():
                    return reader.billed(Fault(Kind.TIMEOUT, f"the reply had not ended after {self._longest:g} s"))
                return reader.billed(self._broken(error))
        outcome = reader.result()
        if isinstance(outcome, Fault):
            return reader.billed(outcome)
        if not outcome.refused:
            self._fail_if_trimmed(outcome, body, reader)
        return outcome

    def _fail_if_trimmed(self, reply: Reply, body: bytes, reader: Reader) -> None:
        """The usage stays, since the call is billed."""
        if problem := self._trim_check.problem(body, reader.usage, ollama=reader.from_ollama):
            reply.failed, reply.error, reply.text, reply.cut_off = True, problem, "", False

    async def _error(self, response: aiohttp.ClientResponse) -> Fault:
        if response.status < 400:
            target = response.headers.get("Location", "").partition("?")[0]
            return Fault(Kind.REDIRECT, f"HTTP {response.status} to {target}")
        body = b""
        while len(body) < _MAX_ERROR_BYTES and (piece := await response.content.readany()):
            body += piece
        said, partial = parse_json(body), Reply()
        read_usage(said, partial)
        return replace(diagnose(self._provider, response.status, said, retry_after(response.headers)), partial=partial)

    def _broken(self, error: Exception) -> Fault:
        match error:
            case aiohttp.ClientSSLError():
                return Fault(Kind.TLS, str(error.__cause__ or error))
            case aiohttp.ClientHttpProxyError():
                kind = Kind.PROXY if error.status < 500 else Kind.UNREACHABLE
                return Fault(kind, f"the proxy answered HTTP {error.status}")
            case aiohttp.InvalidURL() if self._proxy:
                return Fault(Kind.PROXY, "its address is not a valid URL")
            case aiohttp.InvalidURL():
                return Fault(Kind.NOT_AN_API, "the URL is not valid")
            case aiohttp.ClientConnectorError():
                refused = isinstance(error.os_error, ConnectionRefusedError)
                cause = "connection refused" if refused else str(error.strerror or error.os_error)
                return Fault(Kind.UNREACHABLE, f"through the proxy: {cause}" if self._proxy else cause)
            case aiohttp.ConnectionTimeoutError():
                return Fault(Kind.UNREACHABLE, "connecting timed out")
            case TimeoutError():
                return Fault(Kind.TIMEOUT, f"no token came within {self._silence:g} s")
            case aiohttp.ClientResponseError():
                return Fault(Kind.NOT_AN_API, "the response is not valid HTTP")
            case aiohttp.ClientPayloadError():
                return Fault(Kind.PASSING, "the response broke off")
        return Fault(Kind.UNAVAILABLE, "the connection was dropped")
