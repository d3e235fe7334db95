"""POSTs that differ only in their bodies, on aiohttp's pool of connections and through its parser.

`ClientSession.post` builds the URL, the headers and a task anew for each, which is most of what a call costs.
"""

import asyncio
from collections.abc import Mapping
from typing import NamedTuple

import aiohttp
from aiohttp.connector import Connection
from yarl import URL


class Response(NamedTuple):
    status: int
    headers: Mapping[str, str]
    content: aiohttp.StreamReader


class JsonPoster:
    """Follows no redirect, which would carry the question to an address that nobody configured."""

    def __init__(self, url: URL, headers: Mapping[str, str], proxy: str | None) -> None:
        if url.scheme not in ("http", "https"):
            raise aiohttp.InvalidURL(url)
        try:
            through = URL(proxy) if proxy else None
        except ValueError:
            raise aiohttp.InvalidURL(str(proxy)) from None
        self._request = aiohttp.ClientRequest(
            "POST", url, headers=headers, proxy=through, loop=asyncio.get_running_loop()
        )
        self._request.headers.setdefault("Content-Type", "application/json")
        self._request.headers.popall("Content-Length", None)
        self._head = b""

    async def connect(self, session: aiohttp.ClientSession, within: aiohttp.ClientTimeout) -> Connection:
        """The caller must `hang_up`."""
        assert session.connector
        try:
            return await session.connector.connect(self._request, [], within)
        except TimeoutError as error:
            raise aiohttp.ConnectionTimeoutError from error

    async def send(self, connection: Connection, body: bytes) -> Response:
        protocol, transport = connection.protocol, connection.transport
        if protocol is None or transport is None or transport.is_closing():
            raise aiohttp.ServerDisconnectedError
        # Not before the first connection, which adds a proxy's password to the headers.
        self._head = self._head or _head_of(self._request)
        protocol.set_response_params(read_until_eof=True)
        transport.write(b"%b%d\r\n\r\n%b" % (self._head, len(body), body))
        try:
            message, content = await protocol.read()
            while 100 <= message.code < 200:
                message, content = await protocol.read()
        except aiohttp.http.HttpProcessingError as error:
            raise aiohttp.ClientResponseError(self._request.request_info, ()) from error
        return Response(message.code, message.headers, content)


def hang_up(connection: Connection, response: Response | None) -> None:
    """Reuse the connection only after a whole exchange, or the next question would get this one's reply."""
    if (transport := connection.transport) and not transport.is_closing() and transport.get_write_buffer_size():
        transport.abort()
    elif response and response.content.is_eof():
        connection.release()
    connection.close()


def _head_of(request: aiohttp.ClientRequest) -> bytes:
    """A request up to the length of its body."""
    target = request.url if request.proxy and not request.is_ssl() else request.url.raw_path_qs
    lines = [f"POST {target} HTTP/1.1", *map(": ".join, request.headers.items()), "Content-Length: "]
    if any(sign in line for line in lines for sign in "\r\n\0"):
        raise ValueError("A header holds a line break or a NUL.")
    return "\r\n".join(lines).encode()
