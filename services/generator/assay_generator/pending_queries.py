"""What one model of a run still has to be asked."""

from collections import deque
from collections.abc import Callable, Sequence

from assay.messages import msg
from assay.prompts import context_for, messages_for
from assay.store import replies
from assay.store.database import Database
from assay.store.dispatches import OVERDUE
from assay.store.runs import Model, Run
from assay.v1.domain_pb2 import Endpoint, Item
from assay.v1.work_pb2 import QueryPlanned
from assay_generator.lost_work import Lane
from assay_generator.query_order import Walk
from assay_generator.store.dispatching import Finished, Result

MAX_OUT = 16_384
"""The most queries that a run has out, and the most that it has read ahead. Its unfinished models share them."""
PAGE = 256


def window_for(run: Run, concurrency: int, *, alone: bool) -> int:
    """A lone asker keeps to the concurrency itself, so queries can wait ready beside it, and go in batches."""
    budgeted = run.asking.HasField("budget")
    if not run.embedded and (budgeted or not alone):
        return concurrency
    # A budget can run out within one model's window, which is then how far that model is ahead of the others.
    batches = 0 if budgeted else min(8 * concurrency, 2 * PAGE)
    return max(3 * concurrency, batches)


class AskingLane(Lane[str]):
    """Walks the items and their repeats once, with at most a window of queries out, each with its item's type."""

    def __init__(self, run: Run, model: Model, endpoint: Endpoint, inherited: set[int]) -> None:
        super().__init__(model.number, msg('queries to "{model}"', model=model.name), dict.fromkeys(inherited, ""))
        self._run, self._model, self._concurrency = run, model, endpoint.concurrency
        self._inherited = inherited
        self._walk = Walk(run, model.number, None if model.wanted else ())
        self._ready: deque[tuple[int, Item]] = deque()
        self._returned: list[int] = []
        self._asked_earlier = set(inherited)
        self._blank = QueryPlanned(endpoint=endpoint, budgeted=run.asking.HasField("budget"))
        answer = self._blank.answer
        answer.run_id, answer.epoch = run.id, run.epoch
        answer.team, answer.run, answer.model = run.team, run.name, model.name
        self.limit(MAX_OUT, alone=False)
        self.reached = len(inherited)
        """How many answers the model has, or is being asked for."""
        self.proven = False

    @property
    def has_more(self) -> bool:
        return not self._paused and bool(not self._walk.done or self._ready or self._returned)

    @property
    def done(self) -> bool:
        return not self.out and not self.has_more

    @property
    def busy(self) -> bool:
        return bool(self.out)

    @property
    def room(self) -> int:
        return self._window - len(self.out)

    @property
    def can_read_on(self) -> bool:
        """Whether another `release` could give more, as it can after a page of answered items."""
        return not self._ready and self.has_more and self.room > 0

    @property
    def next_type(self) -> str:
        return self._ready[0][1].type if self._ready else next(reversed(self.out.values()), "")

    def limit(self, share: int, *, alone: bool) -> None:
        self._share, self._window = share, min(window_for(self._run, self._concurrency, alone=alone), share)

    def walk(self, items: Sequence[int]) -> None:
        """Ask these next, in place of any items that are yet to be read."""
        if self._model.wanted:
            self._walk = Walk(self._run, self.number, items)

    def settle(self, finished: Finished) -> str:
        """Return the item's type."""
        item_type, result = self.out.pop(finished.slot, ""), finished.result
        self.proven |= result == Result.REPLIED
        if finished.slot in self._asked_earlier:
            self._asked_earlier.remove(finished.slot)
            # This submission may have mended what stopped the last one, such as the key.
            result = Result.RETURNED if result == Result.PAUSED else result
        if finished.result != Result.RETURNED:
            self._arrived(finished.slot)
        elif finished.problem == OVERDUE:
            self._missed(finished.slot)
        if result == Result.PAUSED:
            self.problem = self.problem or finished.problem or ""
        elif result == Result.RETURNED and self._model.wanted and finished.slot not in self._given_up:
            self._returned.append(finished.slot)
            self.reached -= 1
        return item_type

    async def read_ahead(self, database: Database) -> None:
        while self._returned and not self._paused:
            slot = self._returned.pop()
            self._ready.extendleft(await database.read(replies.unanswered_among, self._run.id, [slot]))
        room = self.room
        if len(self._ready) < room and not self._walk.done and not self._paused:
            page = self._walk.turn(max(min(PAGE, self._share), room))
            unanswered = await database.read(self._walk.unanswered, page)
            self._ready.extend([pair for pair in unanswered if pair[0] not in self._inherited])

    def release(self, affords: Callable[["AskingLane", str], bool] | None) -> list[QueryPlanned]:
        queries = []
        for _ in range(0 if self._paused else min(self.room, len(self._ready))):
            if affords and not affords(self, self.next_type):
                break
            slot, item = self._ready.popleft()
            self.out[slot] = item.type
            self.reached += 1
            queries.append(self._query(slot, item))
        return queries

    def _query(self, slot: int, item: Item) -> QueryPlanned:
        query = QueryPlanned()
        query.CopyFrom(self._blank)
        answer = query.answer
        query.item_id, answer.slot, answer.item_type = item.id, slot, item.type
        query.proven = self.proven
        query.messages.extend(messages_for(item, self._run.prompts, self._run.asking))
        if (context := context_for(item, self._run.prompts, self._run.asking, query.endpoint)) is not None:
            query.context.CopyFrom(context)
            if context.episode.user_instructions:
                query.user.CopyFrom(self._run.asking.episodes.user)
        return query
