"""The endpoint of the simulated models and judges, which keeps its counts while it is away."""

import asyncio
import json
import math
import re
from collections import Counter
from contextlib import suppress

from benchmarks.chaos.exam import respond
from benchmarks.speed.endpoint import USAGE
from tests.support.servers import free_port

LATENCY_SECONDS = 0.05
_LENGTH = re.compile(rb"\r\ncontent-length: *(\d+)", re.IGNORECASE)


class Valve:
    """It also holds calls back, so that no machine is fast enough to finish the run before its last fault."""

    def __init__(self) -> None:
        self._port = free_port()
        self.url = f"http://127.0.0.1:{self._port}/v1"
        self.calls: Counter[str] = Counter()
        """By model."""
        self._limit = 0.0
        self._raised = asyncio.Event()
        self._in_flight = 0
        self._listener: asyncio.Server | None = None
        self._connections: set[asyncio.Task[None]] = set()

    @property
    def passed(self) -> int:
        return self.calls.total()

    def allow(self, calls: float = math.inf) -> None:
        """Let that many more calls through, and hold the rest."""
        self._limit = self.passed + calls
        self._raised.set()

    async def open(self) -> None:
        self._listener = await asyncio.start_server(self._accept, "127.0.0.1", self._port)

    def cut(self) -> int:
        """Refuse connections and break those that are open. Return how many calls lose their replies."""
        if self._listener:
            self._listener.close()
        for connection in self._connections:
            connection.cancel()
        return self._in_flight

    def _accept(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        connection = asyncio.create_task(self._serve(reader, writer))
        self._connections.add(connection)
        connection.add_done_callback(self._connections.discard)
        connection.add_done_callback(lambda _: writer.close())

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(EOFError, ConnectionError):
            while length := _LENGTH.search(await reader.readuntil(b"\r\n\r\n")):
                request = json.loads(await reader.readexactly(int(length[1])))
                while self.passed >= self._limit:
                    self._raised.clear()
                    await self._raised.wait()
                self.calls[request["model"]] += 1
                self._in_flight += 1
                try:
                    await asyncio.sleep(LATENCY_SECONDS)
                    writer.write(_response(respond(request["model"], request["messages"]), request.get("stream")))
                finally:
                    self._in_flight -= 1


def _response(message: dict[str, object], stream: bool) -> bytes:
    choice = {"index": 0, "delta" if stream else "message": {"role": "assistant", **message}, "finish_reason": "stop"}
    body, kind = json.dumps({"choices": [choice], "usage": USAGE}), "application/json"
    if stream:
        body, kind = f"data: {body}\n\ndata: [DONE]\n\n", "text/event-stream"
    return f"HTTP/1.1 200 OK\r\nContent-Type: {kind}\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode()
