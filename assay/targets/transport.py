"""What all HTTP targets share: one POST, with its deadlines and what its errors mean."""

import asyncio
import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import aiohttp
from yarl import URL

from assay.targets.base import Attempt
from assay.targets.body import BodyReader, parse_json, read_usage
from assay.targets.connections import proxy_for
from assay.targets.faults import Fault, FaultKind
from assay.targets.provider_errors import diagnose, retry_after
from assay.v1.domain_pb2 import ChatMessage, Reply

LONGEST_CALL_SECONDS = 4 * 3600.0
"""For one attempt while tokens keep coming: enough for 128,000 of them at 10 a second."""

_MAX_ERROR_BYTES = 65_536
_LINGER_SECONDS = 0.1
_REJECTIONS = (FaultKind.PARAMETERS, FaultKind.REJECTED, FaultKind.FORBIDDEN)
_STREAM = re.compile(r"\bstream", re.IGNORECASE)


class HttpTarget(ABC):
    """A subclass encodes the request, and gives `post` a reader for its API's responses."""

    def __init__(self, url: str) -> None:
        self._url, self._proxy = URL(url), proxy_for(url)

    @abstractmethod
    async def ask(self, messages: Sequence[ChatMessage], attempt: Attempt) -> Reply | Fault: ...

    def headers(self, key: str) -> dict[str, str] | None:
        return {"Authorization": f"Bearer {key}"} if key else None

    async def post(self, body: bytes, reader: BodyReader, attempt: Attempt) -> Reply | Fault:
        if self._proxy and not self._proxy.startswith(("http://", "https://")):
            return Fault(FaultKind.PROXY, "only http and https proxies are supported")
        longest = max(attempt.timeout, LONGEST_CALL_SECONDS)
        now = asyncio.get_running_loop().time
        limit, written = now() + longest, 0
        silence = asyncio.timeout(attempt.timeout)
        try:
            async with (
                silence,
                attempt.session().post(
                    self._url,
                    data=aiohttp.BytesPayload(body, content_type="application/json"),
                    headers=self.headers(attempt.key),
                    # A redirect would carry the question to an address that nobody configured.
                    allow_redirects=False,
                    proxy=self._proxy,
                    timeout=_connect_within(attempt.connect_timeout),
                ) as response,
            ):
                if response.status >= 300:
                    return await _error_in(response, reader.provider)
                content = response.content
                while reader.feed(await content.readany()) and not content.at_eof():
                    if reader.written > written:
                        written = reader.written
                        silence.reschedule(min(now() + attempt.timeout, limit))
                if reader.finished and not content.is_eof():
                    # The connection is reused only if the bytes that follow a stream's [DONE] arrive.
                    await asyncio.wait_for(content.wait_eof(), _LINGER_SECONDS)
        except (aiohttp.ClientError, aiohttp.http.HttpProcessingError, OSError) as error:
            if not reader.finished:
                if silence.when() == limit and silence.expired():
                    return reader.billed(Fault(FaultKind.TIMEOUT, f"the reply had not ended after {longest:g} s"))
                return reader.billed(self._broken(error, attempt.timeout))
        outcome = reader.result()
        return reader.billed(outcome) if isinstance(outcome, Fault) else outcome

    def _broken(self, error: Exception, timeout: float) -> Fault:
        match error:
            case aiohttp.ClientSSLError():
                return Fault(FaultKind.TLS, str(error.__cause__ or error))
            case aiohttp.ClientHttpProxyError():
                kind = FaultKind.PROXY if error.status < 500 else FaultKind.UNREACHABLE
                return Fault(kind, f"the proxy answered HTTP {error.status}")
            case aiohttp.InvalidURL() if self._proxy:
                return Fault(FaultKind.PROXY, "its address is not a valid URL")
            case aiohttp.InvalidURL():
                return Fault(FaultKind.NOT_AN_API, "the URL is not valid")
            case aiohttp.ClientConnectorError():
                refused = isinstance(error.os_error, ConnectionRefusedError)
                cause = "connection refused" if refused else str(error.strerror or error.os_error)
                return Fault(FaultKind.UNREACHABLE, f"through the proxy: {cause}" if self._proxy else cause)
            case aiohttp.ConnectionTimeoutError():
                return Fault(FaultKind.UNREACHABLE, "connecting timed out")
            case TimeoutError():
                return Fault(FaultKind.TIMEOUT, f"no token came within {timeout:g} s")
            case aiohttp.ClientResponseError():
                return Fault(FaultKind.NOT_AN_API, "the response is not valid HTTP")
            case aiohttp.ClientPayloadError():
                return Fault(FaultKind.TRANSIENT, "the response broke off")
        return Fault(FaultKind.UNAVAILABLE, "the connection was dropped")


def refuses_stream(outcome: Reply | Fault) -> bool:
    """OpenAI streams some models only to verified organisations. A stream that nobody asked for is then given up."""
    return isinstance(outcome, Fault) and outcome.kind in _REJECTIONS and bool(_STREAM.search(outcome.detail))


@cache
def _connect_within(seconds: float) -> aiohttp.ClientTimeout:
    return aiohttp.ClientTimeout(sock_connect=seconds)


async def _error_in(response: aiohttp.ClientResponse, provider: str) -> Fault:
    if response.status < 400:
        location = response.headers.get("Location", "").partition("?")[0]
        return Fault(FaultKind.REDIRECT, f"HTTP {response.status} to {location}")
    body = b""
    while len(body) < _MAX_ERROR_BYTES and (piece := await response.content.readany()):
        body += piece
    said, partial = parse_json(body), Reply()
    read_usage(said, partial)
    return replace(diagnose(provider, response.status, said, retry_after(response.headers)), partial=partial)
