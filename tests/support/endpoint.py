"""A scripted OpenAI-compatible endpoint on a loopback port, for faults and timing."""

import asyncio
import inspect
import json
import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from aiohttp import web


@dataclass(frozen=True)
class Raw:
    """A response sent as given.

    `body` is bytes, text, or a value to send as JSON. `drop` closes the connection: at once without a body,
    and otherwise after sending the body as an unfinished response. `drip` is sent again and again after it.
    """

    status: int = 200
    body: object = b""
    headers: Mapping[str, str] = field(default_factory=dict)
    drop: bool = False
    drip: bytes = b""


def completion(content, finish_reason="stop", model="scripted", **message):
    """The body of a plain reply."""
    message = {"role": "assistant", "content": content, **message}
    return {
        "model": model,
        "choices": [{"index": 0, "message": message, "finish_reason": finish_reason}],
        "usage": {"prompt_tokens": 10, "completion_tokens": 5},
    }


def delta(content=None, finish_reason=None, **fields):
    """One event of a streamed reply."""
    return {"choices": [{"index": 0, "delta": {"content": content, **fields}, "finish_reason": finish_reason}]}


def sse(*events):
    """The body of a stream. Text is sent as it is, and anything else as JSON."""
    return "".join(f"data: {e if isinstance(e, str) else json.dumps(e)}\n\n" for e in events).encode()


def in_turn(*responses):
    """A script that gives these responses in order, and then repeats the last."""
    left = list(responses)
    return lambda request: left.pop(0) if len(left) > 1 else left[0]


class ScriptedEndpoint:
    """Serves `script(request)` from a background thread.

    `calls` holds every request's body, those refused for their key included, `tokens` their bearer tokens,
    and `peak` the most that were in progress at once. `script`, `latency` and `key` may be changed while it
    runs. The script runs on the server's loop, so one that waits should be `async`. An error in it is raised
    when the block ends. Entering again serves on the same port.
    """

    def __init__(self, script: Callable[[dict], str | Raw], latency=0.0, key=None, path="/v1/chat/completions"):
        self.path = path
        self.script = script
        self.latency = latency
        self.key = key
        self.calls: list[dict] = []
        self.tokens: list[str | None] = []
        self.headers: Mapping[str, str] = {}
        self.peak = 0
        self.port = 0
        self._active = 0
        self._errors: list[Exception] = []

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}/v1"

    def __enter__(self):
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        self._run(self._start())
        return self

    def __exit__(self, *exception):
        self._run(self._stop())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()
        if self._errors:
            raise self._errors[0]

    def _run(self, coroutine):
        asyncio.run_coroutine_threadsafe(coroutine, self._loop).result(30)

    async def _start(self):
        app = web.Application(client_max_size=2**26)
        app.router.add_post(self.path, self._handle)
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.05, handler_cancellation=True)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", self.port, backlog=2048).start()
        self.port = self._runner.addresses[0][1]

    async def _stop(self):
        await self._runner.cleanup()

    async def _handle(self, request):
        body = json.loads(await request.read())
        token = request.headers.get("Authorization", "").removeprefix("Bearer ") or None
        self.calls.append(body)
        self.tokens.append(token)
        self.headers = request.headers
        if self.key is not None and token != self.key:
            error = {"code": "invalid_api_key", "message": f"Incorrect API key provided: {token}"}
            return web.json_response({"error": error}, status=401)
        self._active += 1
        self.peak = max(self.peak, self._active)
        try:
            if self.latency:
                await asyncio.sleep(self.latency)
            return await _send(request, await self._answer(body))
        finally:
            self._active -= 1

    async def _answer(self, body):
        try:
            answer = self.script(body)
            if inspect.isawaitable(answer):
                answer = await answer
        except Exception as error:
            self._errors.append(error)
            return Raw(404, f"the test's script raised {error!r}")
        if isinstance(answer, Raw):
            return answer
        plain = completion(answer, model=body["model"])
        if not body.get("stream"):
            return Raw(body=plain)
        half = len(answer) // 2
        events = delta(answer[:half]), delta(answer[half:], "stop"), {**plain, "choices": []}, "[DONE]"
        return Raw(body=sse(*events), headers={"Content-Type": "text/event-stream"})


async def _send(request, raw):
    body = raw.body
    if not isinstance(body, bytes):
        body = (body if isinstance(body, str) else json.dumps(body)).encode()
    headers = {"Content-Type": "application/json", **raw.headers}
    if not (raw.drop or raw.drip):
        return web.Response(status=raw.status, body=body, headers=headers)
    response = web.StreamResponse(status=raw.status, headers=headers)
    try:
        if body or raw.drip:
            await response.prepare(request)
            await response.write(body)
            await asyncio.sleep(0.02)
        while raw.drip:
            await response.write(raw.drip)
            await asyncio.sleep(0.005)
    except ConnectionError:
        pass
    if request.transport:
        request.transport.close()
    return response
