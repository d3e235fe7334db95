"""A scripted OpenAI-compatible endpoint on a loopback port, which answers the items of `items.py`.

python -m benchmarks.speed.endpoint [--latency SECONDS] [--rps N] [--faults SHARE] [--vary]

It prints its base URL. GET /stats gives its counts. It speaks HTTP itself because it shares the cores with what is
measured, and a web framework would cost more than the fastest client does.
"""

import argparse
import asyncio
import json
import random
import resource
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import asdict, dataclass
from http import HTTPStatus
from http.client import HTTPConnection
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.speed.items import Item, asked_in

ROOT = Path(__file__).parents[2]
WORKING = "The phosphate content and the habit of the grains point to one mineral. " * 4
USAGE = {"prompt_tokens": 80, "completion_tokens": 60, "total_tokens": 140}
OPEN_FILES = 10_240


class Script(NamedTuple):
    latency: float = 0
    """Seconds before each reply."""
    rps: float = 0
    """Calls a second beyond which it refuses. It lets one second's worth through at once."""
    faults: float = 0
    """The share of calls that fail in passing."""
    vary: bool = False
    """Each reply is right or wrong by the toss of a coin."""


@dataclass
class Stats:
    answered: int = 0
    distinct: int = 0
    """Pairs of model and item. What `answered` has beyond this was paid for twice."""
    refused: int = 0
    faults: int = 0
    strays: int = 0
    """Requests for anything else, such as those that take the endpoint for a proxy."""


def _http(status: int, body: str, kind: str = "application/json", *headers: str) -> bytes:
    content = body.encode()
    lines = f"HTTP/1.1 {status} {HTTPStatus(status).phrase}", f"Content-Type: {kind}", f"Content-Length: {len(content)}"
    return "\r\n".join((*lines, *headers, "", "")).encode() + content


def _error(status: int, code: str, message: str, *headers: str) -> bytes:
    return _http(status, json.dumps({"error": {"code": code, "message": message}}), "application/json", *headers)


HANG_UP = b""
THROTTLED = _error(429, "rate_limit_exceeded", "Too many calls a second.", "Retry-After: 1")
NO_ITEM = _error(400, "invalid_request_error", "The request asks none of the scripted items.")
NO_ROUTE = _error(404, "not_found", "Only /v1/chat/completions and /stats are served.")
FAULTS = (
    HANG_UP,
    _error(500, "server_error", "A passing fault."),
    _http(502, "<h1>The gateway got no reply</h1>", "text/html"),
    _http(200, '{"id": "torn", "choices": [{"index'),
)


def _completion(model: str, letter: str, stream: bool) -> bytes:
    message = {"role": "assistant", "content": f"{WORKING}\nConfidence: 90\nANSWER: {letter}"}
    body = json.dumps(
        {
            "id": "scripted",
            "object": "chat.completion.chunk" if stream else "chat.completion",
            "created": 0,
            "model": model,
            "choices": [{"index": 0, "delta" if stream else "message": message, "finish_reason": "stop"}],
            "usage": USAGE,
        }
    )
    return _http(200, f"data: {body}\n\ndata: [DONE]\n\n", "text/event-stream") if stream else _http(200, body)


class _Server:
    def __init__(self, script: Script) -> None:
        self._script = script
        self._stats = Stats()
        self._answered: Counter[tuple[str, int]] = Counter()
        """A bit for each item, 1,024 to a number. A set of ten million pairs would take over a gigabyte."""
        self._dice = random.Random(0)
        self._booked_until = 0.0

    async def converse(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with closing(writer), suppress(EOFError, ConnectionError):
            while response := await self._respond(*await _read_request(reader)):
                writer.write(response)
                await writer.drain()

    async def _respond(self, target: bytes, body: bytes) -> bytes:
        if target == b"/v1/chat/completions":
            return await self._answer(body)
        if target == b"/stats":
            self._stats.distinct = sum(bits.bit_count() for bits in self._answered.values())
            return _http(200, json.dumps(asdict(self._stats)))
        self._stats.strays += 1
        return NO_ROUTE

    async def _answer(self, body: bytes) -> bytes:
        if self._is_over_limit():
            self._stats.refused += 1
            return THROTTLED
        if self._dice.random() < self._script.faults:
            self._stats.faults += 1
            return self._dice.choice(FAULTS)
        try:
            request: dict[str, Any] = json.loads(body)
            model, item = request["model"], asked_in(json.dumps(request["messages"]))
        except (ValueError, KeyError, TypeError):
            return NO_ITEM
        if item is None:
            return NO_ITEM
        self._stats.answered += 1
        self._answered[model, item.number // 1024] |= 1 << item.number % 1024
        if self._script.latency:
            await asyncio.sleep(self._script.latency)
        return _completion(model, self._letter(model, item), bool(request.get("stream")))

    def _is_over_limit(self) -> bool:
        """Each call books 1/rps seconds, and bookings reach at most a second ahead."""
        if not self._script.rps:
            return False
        now, slot = time.monotonic(), 1 / self._script.rps
        start = max(now, self._booked_until)
        if start - now > max(0, 1 - slot):
            return True
        self._booked_until = start + slot
        return False

    def _letter(self, model: str, item: Item) -> str:
        right = self._dice.random() < 0.5 if self._script.vary else item.is_known_to(model)
        return item.key if right else item.wrong_letter


async def _read_request(reader: asyncio.StreamReader) -> tuple[bytes, bytes]:
    head = await reader.readuntil(b"\r\n\r\n")
    _, found, rest = head.lower().partition(b"\r\ncontent-length:")
    body = await reader.readexactly(int(rest.partition(b"\r\n")[0])) if found else b""
    return head.split(b" ", 2)[1], body


class Endpoint(NamedTuple):
    port: int

    @property
    def origin(self) -> str:
        return f"http://127.0.0.1:{self.port}"

    @property
    def url(self) -> str:
        return f"{self.origin}/v1"

    def stats(self) -> Stats:
        with closing(HTTPConnection("127.0.0.1", self.port, timeout=30)) as connection:
            connection.request("GET", "/stats")
            return Stats(**json.load(connection.getresponse()))


@contextmanager
def serving(script: Script) -> Iterator[Endpoint]:
    """The endpoint in a process of its own, which ends with the block, or with this process."""
    options = [f"--latency={script.latency}", f"--rps={script.rps}", f"--faults={script.faults}", "--until-eof"]
    command = [sys.executable, "-m", "benchmarks.speed.endpoint", *options, *["--vary"] * script.vary]
    with subprocess.Popen(command, cwd=ROOT, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout
        try:
            yield Endpoint(int(process.stdout.readline().rpartition(":")[2].removesuffix("/v1\n")))
        finally:
            process.kill()


async def _serve(script: Script, port: int, until_eof: bool) -> None:
    server = await asyncio.start_server(_Server(script).converse, "127.0.0.1", port, backlog=4096)
    print(Endpoint(server.sockets[0].getsockname()[1]).url, flush=True)
    await (asyncio.to_thread(sys.stdin.read) if until_eof else server.serve_forever())


def _allow_many_connections() -> None:
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = OPEN_FILES if hard == resource.RLIM_INFINITY else min(OPEN_FILES, hard)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--port", type=int, default=0, help="default: a free one")
    parser.add_argument("--latency", type=float, default=0, help="seconds before each reply")
    parser.add_argument("--rps", type=float, default=0, help="refuse calls beyond this many a second, with a 429")
    parser.add_argument("--faults", type=float, default=0, help="the share of calls that fail in passing")
    parser.add_argument("--vary", action="store_true", help="toss a coin for each reply")
    parser.add_argument("--until-eof", action="store_true", help="stop when standard input closes")
    options = parser.parse_args()
    _allow_many_connections()
    script = Script(options.latency, options.rps, options.faults, options.vary)
    with suppress(KeyboardInterrupt):
        asyncio.run(_serve(script, options.port, options.until_eof))


if __name__ == "__main__":
    main()
