"""What one grading of a run still has to judge."""

import time
from collections import Counter, deque
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from typing import Any

from assay.domain.completions import fail_if_only_reasoning
from assay.domain.ids import model_of
from assay.domain.request_templates import WHOLE_PROMPT, sent_to
from assay.messages import msg
from assay.messages.wire import restored
from assay.prompts import asks_for_format
from assay.store import scores
from assay.store.database import Database
from assay.store.leases import LEASE_SECONDS
from assay.store.runs import Grading, Run
from assay.v1.work_pb2 import AnswerRef, Basis, JudgeReported, RepliesUnwanted, ReplyCollected
from assay_generator.lost_work import Holders, Lane, Silence, report_seconds

WINDOW = 1024
MAX_BACKLOG = 20_000
"""New replies that may wait for the judge before the models are made to wait too."""
BATCH, GATHER_SECONDS = 256, 0.05
"""While replies pour in, they go to the judge this many at a time, or this often."""


class GradingLane(Lane[tuple[int, int, str]]):
    """Walks the stored replies, and takes new ones as they come, with a bounded number out at a time.

    Each that is out has the versions of the item and the reply, and the item's type.
    """

    def __init__(self, run: Run, grading: Grading) -> None:
        super().__init__(grading.number, msg('replies for the judge "{judge}"', judge=grading.judge.name), {})
        self._run, self._judge = run, grading.judge
        self._window = max([WINDOW, *(2 * endpoint.concurrency for endpoint in grading.judge.endpoints)])
        self._walked_to: int | None = -1
        self._new: dict[int, str] = {}
        """The type of item of each slot."""
        self._ready: deque[ReplyCollected] = deque()
        self._blanks: dict[int, ReplyCollected] = {}
        self._silence, self._last_read = Silence(), time.monotonic()
        self._listens_until = 0.0
        self._held: set[int] = set()
        """What judges have in hand from an earlier planner."""
        self._holders = Holders()
        self._unwanted: list[RepliesUnwanted] = []
        self._proven = False
        self._doubt = ""
        """A judge's problem that pauses the grading only if no judge has reached its model."""
        self.awaits_sandbox = False
        """The run has code, and no judge has said yet that it can run it."""
        self.unfunded: set[int] = set()
        """The slots whose verdict needs a call that the budget has no money for."""

    @property
    def walking(self) -> bool:
        return self._walked_to is not None

    @property
    def done(self) -> bool:
        return self._paused or not (self.awaits_sandbox or self.walking or self._new or self._ready or self.out)

    @property
    def busy(self) -> bool:
        return bool(self.out) or self.awaits_sandbox or time.monotonic() < self._listens_until

    @property
    def behind(self) -> bool:
        return not self._paused and len(self._new) > MAX_BACKLOG

    def can_read_on(self, *, gather: bool = False) -> bool:
        waits = self.awaits_sandbox or time.monotonic() < self._listens_until
        if self._paused or self._ready or len(self.out) > self._window // 2 or waits:
            return False
        early = gather and len(self._new) < BATCH and time.monotonic() - self._last_read < GATHER_SECONDS
        return self.walking or (bool(self._new) and not early)

    def types_unjudged(self) -> Counter[str]:
        out = [item_type for _, _, item_type in self.out.values()]
        return Counter([*out, *self._new.values(), *(event.answer.item_type for event in self._ready)])

    def add(self, types: Mapping[int, str]) -> None:
        if not self._paused:
            self._new.update(types)

    def walk_again(self) -> None:
        self._walked_to = -1

    def listen_first(self) -> None:
        """Send nothing until judges have said what they hold, where judging it again could cost money."""
        if self._judge.endpoints:
            self._listens_until = time.monotonic() + report_seconds()

    def hear(self, report: JudgeReported) -> None:
        self._silence.end()
        self.awaits_sandbox &= not report.has_sandbox
        if report.unproven:
            self._doubt = restored(report.problem, report.translatable)
        elif report.problem and not self.problem:
            self.problem = restored(report.problem, report.translatable)
        if time.monotonic() < self._listens_until:
            self._held.update(report.held)
        if report.held:
            self._find_unwanted(report.worker, set(report.held))
        self._take_back(report.returned)

    def _find_unwanted(self, judge: str, held: set[int]) -> None:
        unawaited = held - self.out.keys() - {event.answer.slot for event in self._ready}
        needless = {slot for slot in unawaited if self._walked_to is None or slot <= self._walked_to}
        self._held -= needless
        if slots := needless | self._holders.hear(judge, held - needless):
            self._unwanted.append(
                RepliesUnwanted(
                    run_id=self._run.id, epoch=self._run.epoch, grading=self.number, worker=judge, slots=slots
                )
            )

    def take_unwanted(self) -> list[RepliesUnwanted]:
        """Signal these before what is released next, which may have the same slots."""
        unwanted, self._unwanted = self._unwanted, []
        return unwanted

    def _take_back(self, slots: Iterable[int]) -> None:
        for slot in slots:
            self._held.discard(slot)
            if awaited := self.out.pop(slot, None):
                self.add({slot: awaited[2]})

    def settle(self, slot: int, item_version: int, reply_version: int) -> bool:
        """Note a stored verdict, and say whether it is one that was awaited."""
        self._arrived(slot)
        self.unfunded.discard(slot)
        awaited = self.out.get(slot)
        if awaited is None or (item_version, reply_version) < awaited[:2]:
            return False
        del self.out[slot]
        self._silence.end()
        return True

    async def read_ahead(self, database: Database, *, gather: bool = False) -> None:
        if self._doubt:
            await self._resolve_doubt(database)
        if not self.out:
            self._silence.end()
        elif self._silence.seconds() > LEASE_SECONDS:
            # No judge has these and none has come back, so the bus has lost them.
            for slot in self.out:
                self._missed(slot)
            self._take_back(list(self.out))
            self._silence.end()
        if not self.can_read_on(gather=gather):
            return
        self._last_read = time.monotonic()
        room = self._window - len(self.out)
        work = (self._run.id, self.number, self._run.epoch)
        rows: Sequence[Sequence[Any]]
        if self._walked_to is not None:
            rows = await database.read(scores.ungraded_after, *work, self._walked_to, room)
            self._walked_to = rows[-1][0] if len(rows) == room else None
        else:
            slots = list(islice(self._new, room))
            self._new = dict(islice(self._new.items(), room, None))
            # In the order of their asking, so that what is judged first is a fair sample too.
            place = {slot: number for number, slot in enumerate(slots)}
            rows = sorted(await database.read(scores.ungraded_among, *work, slots), key=lambda row: place[row[0]])
        self._ready.extend([event for row in rows if (event := self._event(row)) is not None])

    async def _resolve_doubt(self, database: Database) -> None:
        if not (self._proven or self.problem):
            self._proven = await database.read(scores.any_by_model, self._run.id, self.number, self._run.epoch)
            self.problem = self.problem or ("" if self._proven else self._doubt)
        self._doubt = ""

    def release(self) -> list[ReplyCollected]:
        released = []
        while self._ready and not self._paused:
            answer, basis = self._ready[0].answer, self._ready[0].basis
            self.out[answer.slot] = (basis.item_version, basis.reply_version, answer.item_type)
            event = self._ready.popleft()
            event.proven = self._proven
            if answer.slot not in self._held:
                released.append(event)
        self._holders.forget([event.answer.slot for event in released])
        return released

    def _event(self, row: Sequence[Any]) -> ReplyCollected | None:
        slot, item_version, reply_version, item, reply = row
        if model_of(slot) >= len(self._run.models):  # A later submission added it, and has its own planner.
            return None
        if slot in self._given_up or slot in self.unfunded:
            return None
        if slot in self.out and self.out[slot][:2] == (item_version, reply_version):
            return None
        event = ReplyCollected()
        event.CopyFrom(self._blank(model_of(slot)))
        event.item.ParseFromString(item)
        event.reply.ParseFromString(reply)
        fail_if_only_reasoning(event.reply)  # Also one that came through the API, or that an older release stored.
        # Verdicts rest on what the model answered, and its reasoning can be many times as long.
        event.reply.ClearField("reasoning")
        endpoint = self._run.models[model_of(slot)].endpoint
        saw_prompt = endpoint is not None and not WHOLE_PROMPT.isdisjoint(sent_to(endpoint))
        event.prompted = saw_prompt and asks_for_format(event.item, self._run.prompts)
        answer, basis = event.answer, event.basis
        answer.slot, answer.item_type = slot, event.item.type
        basis.item_version, basis.reply_version = item_version, reply_version
        return event

    def _blank(self, number: int) -> ReplyCollected:
        """What all the events of one model have in common."""
        if number not in self._blanks:
            run, model = self._run, self._run.models[number]
            self._blanks[number] = ReplyCollected(
                answer=AnswerRef(
                    run_id=run.id, epoch=run.epoch, team=run.team, run=run.name, model=model.name, shadow=run.shadow
                ),
                basis=Basis(grading=self.number),
                judge=self._judge,
                imported=model.endpoint is None,
                native_tools=run.asking.native_tools and model.endpoint is not None,
                budgeted=run.asking.HasField("budget"),
            )
        return self._blanks[number]
