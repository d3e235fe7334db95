"""Asking a function, plain or async, that takes the messages and returns text."""

import asyncio
import traceback
from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from inspect import isawaitable
from pathlib import Path
from typing import Any

from assay.errors import InputError
from assay.redaction import without_key, without_secrets
from assay.targets.base import Attempt
from assay.targets.body import utf8
from assay.targets.faults import Fault, FaultKind
from assay.targets.functions.objects import held
from assay.targets.functions.sources import Source, find_source
from assay.targets.functions.threads import Threads, functions_loop
from assay.targets.plain_messages import plain_messages
from assay.v1.domain_pb2 import ChatMessage, Endpoint, Reply

_MOST_STUCK = 8
_KEPT_CHARS = 8000


class FunctionTarget:
    takes_pictures = keeps_time = True

    def __init__(self, endpoint: Endpoint, function: str = "") -> None:
        self._threads, self._loading = Threads(), asyncio.Lock()
        self._most_stuck = _MOST_STUCK + endpoint.concurrency
        self._function: Any = None
        self._source: Source | None = None
        self._reference, self._version = function, endpoint.api_version
        if not function:
            if (given := held(endpoint.model, endpoint.api_version)) is None:
                raise InputError("the function is in the program that began the run, and only that can ask it")
            self._function = given.function

    async def ask(self, messages: Sequence[ChatMessage], attempt: Attempt) -> Reply | Fault:
        if self._threads.stuck >= self._most_stuck:
            return Fault(FaultKind.SETUP, f"{self._threads.stuck} calls that timed out are still running")
        try:
            async with asyncio.timeout(attempt.timeout):
                outcome = await self._call(plain_messages(messages, attempt.pictures))
        except TimeoutError:
            # Not tried again: the first call may still be at work, and a function that hangs once will hang twice.
            kind = FaultKind.SETUP if self._function is None else FaultKind.REQUEST
            return Fault(kind, f"the function did not return within {attempt.timeout:g} s; its `timeout` allows more")
        if self._source and (module := self._source.displaced()):
            self._function = None
            return Fault(FaultKind.SETUP, f'another function has a module "{module}" too; import it at the top')
        if isinstance(outcome, _Raised):
            return outcome.failure(attempt.key)
        if isinstance(outcome, str):
            return Reply(text=utf8(outcome).decode())
        if isinstance(outcome, Reply | Fault):
            return outcome
        return Fault(FaultKind.REQUEST, f"the function returned {type(outcome).__name__}, not text")

    async def _call(self, messages: list[dict[str, Any]]) -> object:
        async with self._loading:
            if self._function is None:
                loaded = await self._threads.run(partial(_caught, self._load))
                if isinstance(loaded, _Raised):
                    return Fault(FaultKind.SETUP, loaded.summary())
                self._function = loaded
        outcome = await self._threads.run(partial(_caught, self._function, messages))
        if isawaitable(outcome):
            return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(_awaited(outcome), functions_loop()))
        return outcome

    def _load(self) -> object:
        source = find_source(self._reference)
        if source.version != self._version:
            raise InputError("its code here is not the code that the run was submitted with")
        if not callable(function := source.load()):
            raise InputError(f"{source.function} is {type(function).__name__}, not a function")
        self._source = source
        return function


class _Raised:
    """An exception as a value. Raised, SystemExit or StopIteration would break the loop or future that it passed."""

    def __init__(self, error: BaseException) -> None:
        self._error = error

    def summary(self) -> str:
        error = self._error
        if isinstance(error, InputError):
            return str(error).rstrip(".")
        frames = [one for one in traceback.extract_tb(error.__traceback__) if not one.filename.startswith("<frozen")]
        return f"{self._said()}, in {Path(frames[-1].filename).name}, line {frames[-1].lineno}"

    def failure(self, key: str) -> Reply | Fault:
        error = self._error
        if isinstance(error, Fault):
            return error
        below_ours = error.__traceback__ and error.__traceback__.tb_next
        lines = without_secrets("".join(traceback.format_exception(type(error), error, below_ours)))
        kept = without_key(lines, key)[-_KEPT_CHARS:].rstrip()
        return Reply(failed=True, error=f"the function raised {self._said()}", traceback=kept)

    def _said(self) -> str:
        return without_secrets(traceback.format_exception_only(self._error)[0].strip())


def _caught(function: Callable[..., object], *arguments: object) -> object:
    try:
        return function(*arguments)
    except BaseException as error:
        return _Raised(error)


async def _awaited(pending: Awaitable[object]) -> object:
    try:
        return await pending
    except BaseException as error:
        return _Raised(error)
