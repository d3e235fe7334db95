"""Waiting for a limit to open. Teams take turns, and so do the runs of each team."""

import asyncio
import math
from collections import OrderedDict, deque
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from contextvars import ContextVar
from typing import Any, NamedTuple, TypeVar

from assay.models.faults import RetryPolicy, Withdrawn

T = TypeVar("T")

_party: ContextVar[tuple[str, int]] = ContextVar("party", default=("", 0))


def act_for(team: str, run_id: int) -> None:
    """From here on, this task and those that it starts wait in that run's line."""
    _party.set((team, run_id))


class _Waiter(NamedTuple):
    delay: Callable[[], float]
    enter: Callable[[], Any]
    wanted: Callable[[], bool]
    turn: asyncio.Future[Any]

    def stays(self) -> bool:
        if not self.turn.done() and not self.wanted():
            self.turn.set_result(None)
        return not self.turn.done()


class FairQueue:
    def __init__(self, poll: float) -> None:
        self._poll = poll
        self._teams: OrderedDict[str, OrderedDict[int, deque[_Waiter]]] = OrderedDict()
        self._timer: asyncio.TimerHandle | None = None
        self._timer_at = self._swept_at = 0.0

    def __bool__(self) -> bool:
        return bool(self._teams)

    async def wait(
        self,
        delay: Callable[[], float],
        enter: Callable[[], T],
        leave: Callable[[T], None],
        wanted: Callable[[], bool],
        *,
        ahead: bool = False,
    ) -> T | None:
        """What `enter()` gives, once it is this task's turn and `delay()` is 0 seconds. None once not `wanted()`.

        `leave` undoes an `enter` whose task was cancelled before it woke. `ahead` puts it first in its run's line.
        """
        waiter = _Waiter(delay, enter, wanted, asyncio.get_running_loop().create_future())
        team, run_id = _party.get()
        line = self._teams.setdefault(team, OrderedDict()).setdefault(run_id, deque())
        (line.appendleft if ahead else line.append)(waiter)
        if self._first() is waiter:
            self.admit()
        try:
            entered: T | None = await waiter.turn
        except asyncio.CancelledError:
            if not waiter.turn.cancelled() and (entered := waiter.turn.result()):
                leave(entered)
            self.admit_in(0.0)
            raise
        return entered

    def admit(self) -> None:
        """Let waiters in, until one has to wait longer."""
        while self._teams:
            if (waiter := self._first()).stays():
                if (seconds := waiter.delay()) > 0:
                    self.admit_in(min(seconds, self._poll))
                    return
                waiter.turn.set_result(waiter.enter())
            team, lines = self._teams.popitem(last=False)
            run_id, line = lines.popitem(last=False)
            line.popleft()
            if line:
                lines[run_id] = line
            if lines:
                self._teams[team] = lines

    def admit_in(self, seconds: float) -> None:
        loop = asyncio.get_running_loop()
        at = loop.time() + seconds
        if self._teams and (self._timer is None or at < self._timer_at):
            if self._timer:
                self._timer.cancel()
            self._timer, self._timer_at = loop.call_later(seconds, self._wake), at

    def _first(self) -> _Waiter:
        return next(iter(next(iter(self._teams.values())).values()))[0]

    def _wake(self) -> None:
        self._timer = None
        if self._timer_at >= self._swept_at + self._poll:
            # The calls ahead may take minutes, so those further back that are no longer wanted leave now.
            self._swept_at = self._timer_at
            for lines in self._teams.values():
                for line in lines.values():
                    for waiter in line:
                        waiter.stays()
        self.admit()


class FairSemaphore:
    """A limit on work in progress. Each caller brings its limit, since runs may differ in theirs."""

    def __init__(self, poll: float = RetryPolicy.poll) -> None:
        self._taken, self._waiting = 0, FairQueue(poll)

    @asynccontextmanager
    async def one_of(self, limit: int, wanted: Callable[[], bool] = lambda: True) -> AsyncIterator[None]:
        await self.acquire(limit, wanted)
        try:
            yield
        finally:
            self.release()

    async def acquire(self, limit: int, wanted: Callable[[], bool]) -> None:
        """Raises `Withdrawn` if `wanted()` turns false meanwhile."""
        if self._taken < limit and not self._waiting:
            self._taken += 1
        elif not await self._waiting.wait(
            lambda: 0.0 if self._taken < limit else math.inf, self._take, lambda _: self.release(), wanted
        ):
            raise Withdrawn

    def release(self) -> None:
        self._taken -= 1
        self._waiting.admit()

    def _take(self) -> bool:
        self._taken += 1
        return True
