"""The order in which a model's answers are asked for."""

from collections.abc import Iterator, Sequence

from sqlalchemy import Connection

from assay.domain.ids import slot_of
from assay.store import replies
from assay.store.runs import Run
from assay.v1.domain_pb2 import Item


class Walk:
    """Once through some of a run's items, or all of them, with each one's repeats."""

    def __init__(self, run: Run, model: int, items: Sequence[int] | None = None) -> None:
        self._run, self._model, self._items = run, model, items
        self._place, self._places = 0, (run.item_count if items is None else len(items)) * run.repeats

    @property
    def done(self) -> bool:
        return self._place >= self._places

    def turn(self, size: int) -> range:
        """The next places."""
        page = range(self._place, min(self._place + size, self._places))
        self._place = page.stop
        return page

    def pages(self, size: int) -> Iterator[range]:
        while not self.done:
            yield self.turn(size)

    def unanswered(self, connection: Connection, places: range) -> list[tuple[int, Item]]:
        run, items = self._run, self._items
        if items is None:
            return replies.unanswered(connection, run.id, self._model, run.repeats, places)
        slots = [slot_of(self._model, items[place // run.repeats], place % run.repeats) for place in places]
        return replies.unanswered_among(connection, run.id, slots)
