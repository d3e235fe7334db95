"""The NATS connection. It reconnects after the broker restarts, and creates the streams that it needs."""

import asyncio
import ssl
from collections import defaultdict
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, Self, TypeVar

import orjson
import structlog
from nats import errors
from nats.aio.client import Client
from nats.js.api import StreamConfig
from nats.js.errors import APIError, NotFoundError

from assay.bus.address import Address, tls_context
from assay.bus.streams import EVENTS as EVENTS
from assay.errors import InputError, UnavailableError
from assay.settings import Settings

T = TypeVar("T")

log = structlog.get_logger()

CONNECT_SECONDS = 3.0
REQUEST_SECONDS = 2.0
RETRY_SECONDS = 0.2
TRANSIENT = (errors.Error, TimeoutError, OSError)
"""What a call may raise while the broker is unreachable."""

DEFAULT_CONTROL_LINE = 4096
MAX_CONTROL_LINE = 32768
_BESIDE_SUBJECT = 128
"""Room on a protocol line for the verb, the reply subject and the sizes."""

_CLUSTER_REPLICAS = 3
NOT_CLUSTERED, _NAME_IN_USE = 10074, 10058


class Broker:
    def __init__(
        self,
        url: str,
        name: str,
        tls: ssl.SSLContext | None = None,
        replicas: int | None = None,
        home: Path | None = None,
    ) -> None:
        self._address, self._name, self._replicas = Address(url, tls, home), name, replicas
        self.address = str(self._address)
        self.client = Client()
        self.jetstream = self.client.jetstream(timeout=REQUEST_SECONDS)
        self.denied: str | None = None
        """The last thing that the server did not permit this user."""
        self._last_error: Exception | None = None
        self._refusal: str | None = None
        self._declared: dict[str | None, tuple[int, str]] = {}
        self._declaring: dict[str | None, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._longest_line = (0, DEFAULT_CONTROL_LINE)

    @classmethod
    def of(cls, settings: Settings, name: str) -> Self:
        return cls(settings.nats_url, name, tls_context(settings), settings.nats_replicas, settings.folder)

    @property
    def session(self) -> int:
        """Changes at each reconnection, after which the broker may have lost anything."""
        return int(self.client.stats["reconnects"])

    async def open(self) -> None:
        connecting = asyncio.create_task(
            self.client.connect(
                **self._address.options,
                name=self._name,
                error_cb=self._on_error,
                disconnected_cb=self._on_disconnect,
                reconnected_cb=self._on_reconnect,
                max_reconnect_attempts=-1,
                reconnect_time_wait=RETRY_SECONDS,  # type: ignore[arg-type]
                ping_interval=20,
                # What was buffered during an outage would overtake what the outage lost.
                pending_size=0,
            )
        )
        try:
            await asyncio.wait([connecting], timeout=CONNECT_SECONDS)
        finally:
            # nats-py may swallow a cancellation, and would then go on trying for ever.
            while connecting.cancel():
                await asyncio.wait([connecting], timeout=RETRY_SECONDS)
        error = TimeoutError() if connecting.cancelled() else connecting.exception()
        if error is None:
            return
        await self.close()
        if not isinstance(error, TRANSIENT):
            raise error
        last = self._last_error or error
        problem = f": {self._refusal}" if self._refusal else f" ({cause_of(last)}). {self._address.advice(last)}"
        raise UnavailableError(f"Cannot connect to NATS at {self.address}{problem}")

    async def close(self) -> None:
        with suppress(*TRANSIENT):
            if self.client.is_connected:
                await self.client.flush(timeout=2)
        with suppress(*TRANSIENT, RuntimeError):
            await self.client.close()

    async def connected(self) -> None:
        """Wait until the connection is back."""
        while not self.client.is_connected:
            if self.client.is_closed:
                cause = self.client.last_error or "closed by this process"
                raise UnavailableError(f"The connection to NATS at {self.address} has ended ({cause}).")
            await asyncio.sleep(RETRY_SECONDS / 4)

    async def request(self, api: str, body: dict[str, Any] | None = None) -> dict[str, Any]:
        """JetStream's own JSON, since nats-py's classes drop the fields that they do not know."""
        payload = orjson.dumps(body) if body else b""
        reply = await self.client.request(f"$JS.API.{api}", payload, timeout=REQUEST_SECONDS)
        answer: dict[str, Any] = orjson.loads(reply.data)
        if "error" in answer:
            APIError.from_error(answer["error"])
        return answer

    async def retrying(self, stream: StreamConfig, call: Callable[[], Awaitable[T]]) -> T:
        """Retry `call`, which uses `stream`, for as long as the broker or the stream's leader is unavailable."""
        reported = None
        while True:
            await self.connected()
            try:
                await self.declare(stream)
                return await call()
            except TRANSIENT as error:
                if reported != (reported := cause_of(error)):
                    log.warning("stream not ready, retrying", stream=stream.name, problem=reported)
            self.invalidate(stream)
            await asyncio.sleep(RETRY_SECONDS)

    async def declare(self, stream: StreamConfig) -> str:
        """Make `stream` if it is missing, and say when it was made. Limits that an operator tuned are kept."""
        async with self._declaring[stream.name]:
            session = self.session
            known = self._declared.get(stream.name)
            if known is None or known[0] != session:
                try:
                    info = await self.request(f"STREAM.INFO.{stream.name}")
                except NotFoundError:
                    info = await self._create(stream)
                await self._widen(stream, info)
                known = self._declared[stream.name] = (session, info["created"])
            return known[1]

    def invalidate(self, stream: StreamConfig) -> None:
        """Forget that the stream exists, so that the next `declare` checks again."""
        self._declared.pop(stream.name, None)

    async def _create(self, stream: StreamConfig) -> dict[str, Any]:
        async def create(replicas: int) -> dict[str, Any]:
            return await self.request(f"STREAM.CREATE.{stream.name}", stream.evolve(num_replicas=replicas).as_dict())

        try:
            await create(self._replicas or _CLUSTER_REPLICAS)
        except APIError as error:
            if error.err_code == NOT_CLUSTERED and self._replicas is None:
                await create(1)
            elif error.err_code != _NAME_IN_USE:
                raise
        # Another service may have made it in the same moment.
        return await self.request(f"STREAM.INFO.{stream.name}")

    async def _widen(self, stream: StreamConfig, info: dict[str, Any]) -> None:
        """Give an older stream the subjects and the replicas that it lacks."""
        config, update = info["config"], f"STREAM.UPDATE.{stream.name}"
        if missing := [subject for subject in stream.subjects or () if subject not in config["subjects"]]:
            config["subjects"] += missing
            await self.request(update, config)
        replicas = self._replicas or _CLUSTER_REPLICAS
        if config["num_replicas"] >= replicas:
            return
        if info.get("cluster", {}).get("name"):
            try:
                await self.request(update, config | {"num_replicas": replicas})
            except APIError as error:
                log.warning("stream has too few replicas", stream=stream.name, cause=cause_of(error))
        elif self._replicas:
            log.warning("stream has too few replicas", stream=stream.name, cause="the server is not in a cluster")

    def check_size(self, subject: str, size: int) -> None:
        """The server drops a client that sends too much, and nats-py does not count the headers."""
        if size > self.client.max_payload:
            raise InputError(
                f"A message of {size:,} bytes on {subject[:80]} is over the limit of "
                f"{self.client.max_payload:,} bytes at NATS {self.address}. "
                "Shorten it, or raise max_payload in the server's configuration."
            )

    def known_to_fit(self, subject: str) -> bool:
        session, longest = self._longest_line
        limit = longest if session == self.session else DEFAULT_CONTROL_LINE
        return len(subject) + _BESIDE_SUBJECT <= limit

    async def check_subject(self, subject: str) -> None:
        if self.known_to_fit(subject):
            return
        session, line = self.session, len(subject) + _BESIDE_SUBJECT
        if line > MAX_CONTROL_LINE:
            limit, way_out = f"{MAX_CONTROL_LINE - _BESIDE_SUBJECT:,} bytes", ""
        elif await self._accepts_line(line):
            self._longest_line = (session, line)
            return
        else:
            limit = f"max_control_line ({DEFAULT_CONTROL_LINE:,} bytes by default) at NATS {self.address}"
            way_out = f", or set max_control_line to {MAX_CONTROL_LINE} in the server's configuration"
        raise InputError(
            f"The subject {subject[:80]}… has {len(subject):,} bytes, over the limit of {limit}. "
            f"Shorten the name of the run, model or theme{way_out}."
        )

    async def _accepts_line(self, length: int) -> bool:
        """Probe max_control_line on a spare connection: a server hides it, and drops a client that exceeds it."""
        spare = Client()
        try:
            async with asyncio.timeout(CONNECT_SECONDS):
                await spare.connect(**self._address.options, name=self._name, error_cb=_ignore, allow_reconnect=False)
            await spare.subscribe(spare.new_inbox().ljust(length - len("  1"), "x"))
            # A ping can overtake what is buffered, so only the second one proves anything.
            await spare.flush(timeout=1)
            await spare.flush(timeout=1)
        except TRANSIENT:
            if "control line" in str(spare.last_error).lower():
                return False
            raise
        finally:
            with suppress(*TRANSIENT, RuntimeError):
                await spare.close()
        return True

    async def _on_error(self, error: Exception) -> None:
        refusal = self._address.refusal(error)
        if "permissions violation" in str(error):
            self.denied = str(error).removeprefix("nats: ")
        # An outage fails in the same way several times a second.
        if self.client.is_connected or (self.client.is_reconnecting and str(error) != str(self._last_error)):
            log.warning("broker error", broker=self.address, error=refusal or cause_of(error))
        self._last_error, self._refusal = error, refusal or self._refusal

    async def _on_disconnect(self) -> None:
        if not self.client.is_closed:
            log.warning("broker away, reconnecting", broker=self.address)

    async def _on_reconnect(self) -> None:
        log.info("broker back", broker=self.address)


def cause_of(error: BaseException) -> str:
    return getattr(error, "description", None) or str(error) or "no answer"


async def _ignore(error: Exception) -> None:
    """Without a callback, nats-py logs a traceback."""
