"""`POST api/NAME`: a JSON object in, and a JSON object out."""

import asyncio
import gzip
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from typing import Any

import orjson
import structlog
from aiohttp import web
from google.protobuf.message import Message

from assay.domain.limits import MB
from assay.errors import AssayError, DatabaseFailedError, DeniedError, InputError, UnauthenticatedError
from assay.messages import msg
from assay.messages.page import translations, wording
from assay.messages.wire import restored
from assay.plain import to_plain
from assay.reporting.tables.page import response_tables
from assay.rpc.statuses import DATABASE_AWAY, DATABASE_FULL, status_of
from assay.store.failures import DatabaseBusyError, DatabaseFullError
from assay.v1.analytics_pb2 import GetAccuracyResponse
from assay_analytics.access.limits import MAX_CALLS
from assay_analytics.web.calls import Endpoint, endpoints
from assay_analytics.web.origins import check_host, check_origin
from assay_analytics.web.visitors import Admit

log = structlog.get_logger()

MAX_BODY_MB = 4
BODY_SECONDS = 30.0
_STRANGERS_BYTES = 64 << 10
_MESSAGE_CHARACTERS = 2000
_WORTH_COMPRESSING = 2048
_HTTP_STATUSES = {
    "INVALID_ARGUMENT": 400,
    "UNAUTHENTICATED": 401,
    "PERMISSION_DENIED": 403,
    "NOT_FOUND": 404,
    "FAILED_PRECONDITION": 409,
    "RESOURCE_EXHAUSTED": 429,
    "INTERNAL": 500,
    "UNAVAILABLE": 503,
}


class RefusalError(Exception):
    """`code` is gRPC's. `token` marks a refusal of the browser's own token, which signing in can mend."""

    def __init__(self, code: str, message: str, *, status: int | None = None, token: bool = False) -> None:
        # It may quote the request. Its end has the way out.
        if len(message) > _MESSAGE_CHARACTERS:
            message = f"{message[: _MESSAGE_CHARACTERS // 2]}…{message[1 - _MESSAGE_CHARACTERS // 2 :]}"
        super().__init__(message)
        self.status = status or _HTTP_STATUSES[code]
        self.body: dict[str, Any] = {"error": {"code": code, "message": message, "token": token}}

    def response(self, request: web.Request) -> web.Response:
        body, status = self.body, self.status
        if _from_page(request):
            # A browser logs every failing status as an error, though a mistyped run's name is no fault of the page.
            body, status = body | {"translations": [(str(self), wording(str(self)))]}, 200
        response = _json(request, body, status)
        if status == 401:
            response.headers["WWW-Authenticate"] = "Bearer"
        return response


class Api:
    def __init__(self, admit: Admit, hosts: Collection[str]) -> None:
        self._admit, self._hosts = admit, hosts
        # A thread for each call, so that none waits for a slow report.
        self._threads = ThreadPoolExecutor(MAX_CALLS, "web-call")
        self._open = 0

    def close(self) -> None:
        self._threads.shutdown(wait=False)

    async def handle(self, request: web.Request) -> web.Response:
        name = request.match_info["name"]
        try:
            check_origin(request.headers, self._hosts)
            endpoint = _endpoint(request, name)
            if request.content_length is None or request.content_length > _STRANGERS_BYTES:
                # The token comes first, or strangers could fill the memory with requests that never end.
                await self._in_thread(request, endpoint._replace(answer=lambda *_: {}), b"{}")
            return await self._in_thread(request, endpoint, await _body(request))
        except RefusalError as error:
            refusal = error
        except DatabaseBusyError as error:
            # Where the database is concerns the operator alone.
            log.warning("call failed", rpc=name, cause=str(error))
            cause = DATABASE_FULL if isinstance(error, DatabaseFullError) else DATABASE_AWAY
            refusal = RefusalError(
                "UNAVAILABLE", msg("The server cannot be used: {cause}. Try again shortly.", cause=cause)
            )
        except DatabaseFailedError as error:
            log.error("call failed", rpc=name, cause=str(error))
            refusal = RefusalError("INTERNAL", error.for_clients)
        except AssayError as error:
            message = restored(str(error), error.translatable) if error.translatable else str(error)
            refusal = RefusalError(status_of(error).name, message)
        except Exception:
            log.exception("call failed", rpc=name)
            refusal = RefusalError("INTERNAL", msg("The server failed on this call. Its log has the cause."))
        return refusal.response(request)

    async def _in_thread(self, request: web.Request, endpoint: Endpoint, body: bytes) -> web.Response:
        if self._open >= MAX_CALLS:
            raise RefusalError(
                "RESOURCE_EXHAUSTED",
                msg("The server has {max_calls} calls open. Try again shortly.", max_calls=MAX_CALLS),
            )
        self._open += 1
        try:
            return await asyncio.wrap_future(self._threads.submit(self._answer, request, endpoint, body))
        finally:
            self._open -= 1

    def _answer(self, request: web.Request, endpoint: Endpoint, body: bytes) -> web.Response:
        authorization = request.headers.get("Authorization", "")
        with ExitStack() as stack:
            try:
                if not authorization.isascii():
                    raise UnauthenticatedError("The Authorization header holds no token, as it is not ASCII.")
                admitted = self._admit(authorization, endpoint.needs, lambda: request.transport is not None)
                visitor = stack.enter_context(admitted)
            except (UnauthenticatedError, DeniedError) as error:
                raise RefusalError(status_of(error).name, str(error), token=True) from None
            if not visitor.token:
                check_host(request.headers, self._hosts)
            answer = endpoint.answer(visitor, _fields(body))
            if isinstance(answer, Message):
                answer = _for_page(answer) if _from_page(request) else to_plain(answer)
            return _json(request, answer)


def _for_page(response: Message) -> dict[str, Any]:
    added = {"translations": translations(response), "tables": response_tables(response)}
    if isinstance(response, GetAccuracyResponse):
        # The page reads these only from `tables`, and they are nearly all of the response.
        for model in response.models:
            model.ClearField("by_theme")
            model.ClearField("by_type")
            model.ClearField("by_theme_and_type")
    return to_plain(response) | added


def _from_page(request: web.Request) -> bool:
    return request.headers.get("Assay-Errors") == "in-body"


def accepts_gzip(request: web.Request) -> bool:
    return "gzip" in request.headers.get("Accept-Encoding", "").replace(" ", "").split(",")


def _endpoint(request: web.Request, name: str) -> Endpoint:
    if request.method != "POST":
        raise RefusalError("INVALID_ARGUMENT", f"Calls are made with POST, not {request.method}.", status=405)
    # Another site cannot send this type without asking first, and it is never given leave.
    if request.content_type != "application/json":
        raise RefusalError("INVALID_ARGUMENT", "Send the request with Content-Type: application/json.", status=415)
    if name not in endpoints():
        offered = ", ".join(sorted(endpoints()))
        raise RefusalError("NOT_FOUND", f'There is no call "{name[:80]}" over HTTP. There are: {offered}.')
    return endpoints()[name]


async def _body(request: web.Request) -> bytes:
    try:
        if (request.content_length or 0) <= MAX_BODY_MB * MB:
            async with asyncio.timeout(BODY_SECONDS):
                return await request.read()
    except web.HTTPRequestEntityTooLarge:
        pass
    except (TimeoutError, ConnectionError, web.RequestPayloadError):
        raise RefusalError(
            "INVALID_ARGUMENT", msg("The request did not arrive whole. Try again."), status=408
        ) from None
    raise RefusalError(
        "RESOURCE_EXHAUSTED",
        msg("A request may be at most {max_body_mb} MB. Split it.", max_body_mb=MAX_BODY_MB),
        status=413,
    )


def _fields(body: bytes) -> dict[str, Any]:
    try:
        fields = orjson.loads(body)
    except orjson.JSONDecodeError as error:
        raise InputError(f"The request is not JSON: {error}.") from None
    if not isinstance(fields, dict):
        raise InputError('The request must be a JSON object, such as {"run": "demo"}.')
    return fields


def _json(request: web.Request, value: Any, status: int = 200) -> web.Response:
    body, headers = orjson.dumps(value), {"Cache-Control": "no-store"}
    if len(body) >= _WORTH_COMPRESSING and accepts_gzip(request):
        body, headers["Content-Encoding"] = gzip.compress(body, 1), "gzip"
    return web.Response(body=body, status=status, headers=headers, content_type="application/json")
