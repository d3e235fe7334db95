"""A queue in which teams take turns, and so do the runs of each team."""

from collections import OrderedDict, deque
from collections.abc import Callable
from contextvars import ContextVar
from typing import Generic, TypeVar

T = TypeVar("T")

_party: ContextVar[tuple[str, int]] = ContextVar("party", default=("", 0))


def act_for(team: str, run_id: int) -> None:
    """From here on, this task and those that it starts wait in that run's line."""
    _party.set((team, run_id))


class FairQueue(Generic[T]):
    def __init__(self) -> None:
        self._teams: OrderedDict[str, OrderedDict[int, deque[T]]] = OrderedDict()

    def __bool__(self) -> bool:
        return bool(self._teams)

    @property
    def first(self) -> T:
        return next(iter(next(iter(self._teams.values())).values()))[0]

    def join(self, waiter: T, *, ahead: bool = False) -> None:
        """At the end of the present task's line, or `ahead` of the others in it."""
        team, run_id = _party.get()
        line = self._teams.setdefault(team, OrderedDict()).setdefault(run_id, deque())
        (line.appendleft if ahead else line.append)(waiter)

    def pop(self) -> None:
        """Remove the first, and pass the turn on."""
        team, lines = self._teams.popitem(last=False)
        run_id, line = lines.popitem(last=False)
        line.popleft()
        if line:
            lines[run_id] = line
        if lines:
            self._teams[team] = lines

    def keep(self, stays: Callable[[T], bool]) -> None:
        for team, lines in list(self._teams.items()):
            for run_id, line in list(lines.items()):
                lines[run_id] = deque(filter(stays, line))
                if not lines[run_id]:
                    del lines[run_id]
            if not lines:
                del self._teams[team]
