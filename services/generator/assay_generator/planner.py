"""Compares what a run needs with what is stored or on its way, and releases the difference.

Starting, resuming, retrying failures, adding a model, correcting a key, swapping the judge and recovering
from a lost broker are all this one loop. It believes only the database; signals merely wake it.
"""

import asyncio
import time
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any

import structlog
from sqlalchemy import Connection

from assay.bus import topics
from assay.bus.base import Bus, Topic
from assay.domain.ids import model_of
from assay.domain.vocabulary import ACTIVE_STATES, RunState
from assay.judges import JudgeKind
from assay.kinds import traits_of
from assay.messages import msg
from assay.messages.wire import add_problems
from assay.store import meters, order, outbox, replies, spending
from assay.store.costs import Costs
from assay.store.database import Database
from assay.store.dispatches import OVERDUE
from assay.store.failures import DISK_FULL
from assay.store.items import count_by_type
from assay.store.leases import LEASE_SECONDS, RENEW_SECONDS
from assay.store.runs import Run
from assay.tasks import alongside, wait_for
from assay.v1.bus_pb2 import MessageSetAside
from assay.v1.domain_pb2 import Progress
from assay.v1.events_pb2 import RunProgressed
from assay.v1.work_pb2 import JudgeReported, MeterReading, RunEnded, RunHalted, SandboxWanted
from assay_generator import bookkeeping, notices, progress
from assay_generator.budget import fund
from assay_generator.ledger import Ledger
from assay_generator.lost_work import TRIES, WAY_OUT, Outages, Silence
from assay_generator.pending_queries import MAX_OUT, AskingLane
from assay_generator.pending_verdicts import GradingLane
from assay_generator.reusing import Reuser
from assay_generator.store import planning
from assay_generator.store.dispatching import Finished, Result

if TYPE_CHECKING:
    from assay_generator.rounds import Rounds

TICK_SECONDS = 0.2
TOTALLED_A_SECOND = 10_000
"""How many answers a slow database totals. A large run gets that much longer to end."""


class Planner:
    """Works on one submission or shadow of one run, for as long as it holds the lease."""

    def __init__(
        self,
        run: Run,
        bus: Bus,
        database: Database,
        holder: str,
        rounds: "Rounds | None" = None,
        is_alone: Callable[[], bool] = lambda: False,
    ) -> None:
        self._run, self._bus, self._database = run, bus, database
        self._holder, self._rounds, self._is_alone = holder, rounds, is_alone
        self._log = structlog.get_logger().bind(run=run.name, team=run.team)
        self._woken = asyncio.Event()
        self._outages = Outages(lambda: database.full)
        self._asking: dict[int, AskingLane] = {}
        self._grading = {grading.number: GradingLane(run, grading) for grading in run.gradings if grading.wanted}
        self._ledger = Ledger(lapses=not run.embedded)
        self._priced = Costs(run, {}).known and not run.shadow
        self._progress = Progress()
        self._sequence = 0
        self._cancelled = run.cancelled
        self._superseded = self._out_of_money = self._ending_set_aside = False
        self._budget = run.asking.budget if run.asking.HasField("budget") else None

    def wake(self) -> None:
        self._woken.set()

    def hear(self, report: JudgeReported) -> None:
        lane = self._grading.get(report.grading)
        if lane and report.epoch == self._run.epoch:
            lane.hear(report)
            for asking in self._asking.values() if lane.awaits_sandbox and lane.problem else ():
                asking.problem = lane.problem
            if report.problem or report.returned or report.has_sandbox:
                self.wake()

    def read_meters(self, readings: Iterable[MeterReading]) -> None:
        for reading in readings:
            judged = reading.HasField("grading")
            lane = self._grading.get(reading.grading) if judged else self._asking.get(model_of(reading.slot))
            # A reading can arrive after the result that it led to.
            if self._ledger.knows(reading) or (lane and reading.slot in lane.out):
                self._ledger.hear(reading)
        self.wake()

    def give_up(self, entry: MessageSetAside) -> None:
        if entry.answer.epoch != self._run.epoch:
            return
        slot = entry.answer.slot
        if entry.queue == topics.ENDINGS.subject:
            self._ending_set_aside = True
        elif entry.queue == topics.QUERIES.subject:
            if asking := self._asking.get(model_of(slot)):
                asking.give_up(slot)
        elif grading := self._grading.get(entry.grading):
            grading.give_up(slot)
        self.wake()

    async def work(self, stop: asyncio.Event) -> None:
        await self._take_over()
        self._log.info("run started", answers=self._progress.total, scored=self._progress.scored)
        await self._report()
        await alongside(self._work(stop), self._report, every=TICK_SECONDS)
        await self._report()
        if self._progress.state not in ACTIVE_STATES:
            self._log.info("run ended", state=self._progress.state)
            # Only once the end is stored: workers would refuse the queries of a planner that took the run over.
            if not self._superseded or self._cancelled:
                halted = RunHalted(run_id=self._run.id, epoch=self._run.epoch, abandoned=self._cancelled)
                await self._bus.signal(topics.HALTED, halted)

    async def _take_over(self) -> None:
        run, read = self._run, self._database.read
        if under_way := not run.embedded and await read(planning.is_under_way, run):
            for grading in self._grading.values():
                grading.listen_first()
        self._sequence = (await read(outbox.position, run.id)).stored
        inherited, readings = await self._database.write(bookkeeping.inherit, run, self._holder, self._sequence)
        for reading in readings:
            self._ledger.hear(reading)
        for model in run.models:
            if model.endpoint:
                in_hand = {slot for slot in inherited if model_of(slot) == model.number}
                lane = self._asking[model.number] = AskingLane(run, model, model.endpoint, in_hand)
                lane.proven = under_way and await read(replies.any_since, run.id, model.number, run.submitted)
                if self._budget is not None:
                    lane.reached += (await read(replies.count, run.id, model.number))[0]
        if any(traits_of(name).runs_code for name in await read(count_by_type, run.id)):
            for number, grading in self._grading.items():
                grading.awaits_sandbox = run.gradings[number].judge.kind != JudgeKind.LABELS
        self._progress = await read(progress.at_start, run, self._rounds)
        self._remarks = await read(progress.Remarks, run)
        if self._rounds:
            await self._rounds.resume(self._database, self._holder)
        elif self._progress.replied < self._progress.total:
            in_order = await read(order.asking_order, run)
            for lane in self._asking.values():
                lane.walk(in_order)
        self._begin(self._rounds.items() if self._rounds else None, inherited)
        if self._reuser.done:
            await read(self._remarks.count_reused)

    def _begin(self, items: Sequence[Sequence[int]] | None, in_hand: Sequence[int] = ()) -> None:
        """Start on those items of each model, or on all."""
        self._reuser = Reuser(self._run, self._remarks.elsewhere, set(in_hand), items)
        if items is not None:
            for lane in self._asking.values():
                lane.walk(items[lane.number])

    async def _next_round(self) -> bool:
        if not self._rounds or self._cancelled or self._pauses():
            return False
        if (added := await self._rounds.advance(self._database, self._holder)) is not None:
            self._begin(added)
            counted = await self._database.read(progress.under_way, self._run, self._rounds)
            self._remarks.add_to(counted, await self._database.read(spending.load, self._run.id))
            self._progress = counted
        self._superseded |= self._rounds.lost
        return added is not None

    async def _work(self, stop: asyncio.Event) -> None:
        checked, stalls = False, 0
        while not stop.is_set() and not self._superseded:
            if self._database.full:
                await wait_for(stop, TICK_SECONDS)
                continue
            self._woken.clear()
            await self._step()
            if self._cancelled and not any(lane.out for lane in self._asking.values()):
                break
            # A step can refuse a call for a reason that is gone by its end, so it takes two.
            stalls = stalls + 1 if self._stalled() else 0
            if stalls > 1 or all(lane.done for lane in self._lanes()):
                if checked:
                    self._out_of_money = stalls > 1 or any(lane.unfunded for lane in self._grading.values())
                    if self._out_of_money or not await self._next_round():
                        break
                    checked, stalls = False, 0
                    continue
                # A worker taken for dead may have stored a reply since its slot was passed.
                checked, stalls = True, 1
                for lane in self._grading.values():
                    lane.walk_again()
            if stalls or self._can_read_on():
                await asyncio.sleep(0)
            else:
                await wait_for(self._woken, TICK_SECONDS)
        await self._end(stop)

    def _lanes(self) -> list[AskingLane | GradingLane]:
        return [*self._asking.values(), *self._grading.values()]

    def _may_ask(self) -> bool:
        return not self._cancelled and not any(lane.behind or lane.awaits_sandbox for lane in self._grading.values())

    def _gathers(self) -> bool:
        """Whether more replies are on their way, and nothing waits to learn what judging costs."""
        return self._budget is None and any(lane.out for lane in self._asking.values())

    def _can_read_on(self) -> bool:
        if self._may_ask() and (not self._reuser.done or any(lane.can_read_on for lane in self._asking.values())):
            return True
        gather = self._gathers()
        return not self._cancelled and any(lane.can_read_on(gather=gather) for lane in self._grading.values())

    def _stalled(self) -> bool:
        """Whether work is left that only more money can release."""
        if self._budget is None:
            return False
        unfinished = [lane for lane in self._lanes() if not lane.done]
        return bool(unfinished) and not any(lane.busy for lane in unfinished) and not self._can_read_on()

    async def _step(self) -> None:
        news = await self._database.read(bookkeeping.news, self._run, self._sequence, priced=self._priced)
        finished, verdicts, charges, stepped = news
        self._ledger.forget(stepped)
        self._note(finished, verdicts)
        may_ask = await self._read_ahead()
        unwanted = [signal for lane in self._grading.values() for signal in lane.take_unwanted()]
        collected = [event for lane in self._grading.values() if not self._cancelled for event in lane.release()]
        lost = self._ledger.take_lost()
        funded, allowance = fund(self._run, self._ledger, charges, lost, self._asking.values(), self._grading)
        queries = []
        for asking in sorted(self._asking.values(), key=lambda lane: lane.reached) if may_ask else ():
            queries += asking.release(allowance.may_ask if allowance else None)
        metered = bookkeeping.Metered(self._sequence, self._ledger.readings(), lost) if self._ledger.changed else None
        self._ledger.changed = False
        if finished or queries or metered:
            closed, opened = [row.slot for row in finished], [query.answer.slot for query in queries]
            if not await self._database.write(bookkeeping.exchange, self._run, self._holder, closed, opened, metered):
                self._superseded = True
                return
        # Only now that they are on record, so that a kill cannot hide them.
        for answer in funded:
            await self._bus.signal(topics.FUNDED, answer)
        if queries:
            await self._bus.send(topics.QUERIES, queries)
        for signal in unwanted:
            await self._bus.signal(topics.UNWANTED, signal)
        if collected:
            await self._bus.send(topics.REPLIES, collected)

    async def _read_ahead(self) -> bool:
        """Have the lanes read what they could release, and say whether models may be asked."""
        if self._may_ask() and not self._reuser.done:
            await self._reuse()
        if may_ask := self._may_ask() and self._reuser.done:
            unfinished = [lane for lane in self._asking.values() if not lane.done]
            alone = self._is_alone()
            for asking in unfinished:
                asking.limit(max(MAX_OUT // len(unfinished), 1), alone=alone)
                await asking.read_ahead(self._database)
        for grading in () if self._cancelled else self._grading.values():
            await grading.read_ahead(self._database, gather=self._gathers())
        return may_ask

    async def _reuse(self) -> None:
        if chosen := await self._database.read(self._reuser.choose):
            if not await self._database.write(self._reuser.copy, chosen):
                self._superseded = True
                return
            self._progress.replied += len(chosen)
            self._asking[model_of(min(chosen))].reached += len(chosen)
            for lane in self._grading.values():
                lane.add({slot: item_type for slot, (_, item_type) in chosen.items()})
        self._reuser.turn_page()
        if self._reuser.done:
            await self._database.read(self._remarks.count_reused)

    def _note(self, finished: Sequence[Finished], verdicts: Sequence[Sequence[Any]]) -> None:
        stored, failed = {}, 0
        for row in finished:
            item_type = self._asking[model_of(row.slot)].settle(row)
            self._ledger.settle((None, row.slot), charged=row.problem != OVERDUE)
            if row.result in (Result.REPLIED, Result.FAILED):
                stored[row.slot] = item_type
                failed += row.result == Result.FAILED
        self._progress.replied += len(stored) - failed
        self._progress.failed += failed
        for lane in self._grading.values():
            lane.add(stored)
        scored = 0
        for sequence, grading, *answer in verdicts:
            self._sequence = sequence
            self._ledger.settle((grading, answer[0]))
            if grading in self._grading and self._grading[grading].settle(*answer):
                scored += grading == self._run.grading
        self._progress.scored = min(self._progress.scored + scored, self._progress.total)

    async def _report(self) -> None:
        """Publish the progress, renew the lease, and learn whether the run is still wanted."""
        run = self._run
        # Before the state is looked at, since the run may end during this read.
        charges = await self._database.read(spending.load, run.id, run.shadow)
        if self._progress.state in ACTIVE_STATES:
            self._progress.state = RunState.CANCELLING if self._cancelled else RunState.RUNNING
            del self._progress.problems[:], self._progress.notices[:], self._progress.translatable[:]
            add_problems(self._progress, *self._pauses())
            self._remarks.add_to(self._progress, charges)
        shown = self._progress
        if self._database.full and shown.state == RunState.RUNNING:
            # A small write may still fit where the replies do not.
            shown = Progress(notices=[DISK_FULL])
            shown.MergeFrom(self._progress)
        standing = await self._database.write(bookkeeping.check_in, run, self._holder, shown, self._outages.lately)
        self._cancelled = standing.cancelled
        self._superseded |= not (standing.held and standing.current)
        if standing.cancelled or not standing.current:
            await self._bus.signal(topics.HALTED, RunHalted(run_id=run.id, epoch=run.epoch))
        for number, lane in self._grading.items():
            if lane.awaits_sandbox and not lane.problem:
                wanted = SandboxWanted(run_id=run.id, epoch=run.epoch, grading=number)
                await self._bus.signal(topics.SANDBOX_WANTED, wanted)
        if not run.shadow:
            topic = Topic(topics.public_subject("progress", run.team, run.name), RunProgressed)
            await self._bus.signal(topic, RunProgressed(team=run.team, run=run.name, progress=self._progress))

    def _pauses(self) -> list[str]:
        return list(dict.fromkeys(problem for lane in self._lanes() for problem in lane.problems if problem))

    def _final(self, connection: Connection) -> Progress:
        run = self._run
        final = progress.at_end(connection, run, self._rounds, self._pauses(), cancelled=self._cancelled)
        if not self._reuser.done:
            self._remarks.count_reused(connection)
        self._remarks.add_to(final, spending.load(connection, run.id, run.shadow), meters.load(connection, run))
        if self._rounds:
            self._rounds.close(final)
        if self._out_of_money:
            add_problems(final, notices.of_budget(final.budget, final.spent))
            final.state = RunState.INCOMPLETE
        return final

    async def _end(self, stop: asyncio.Event) -> None:
        """Have the scorer store the run's last events, and only then show the run as ended."""
        run = self._run
        if stop.is_set() or self._superseded:
            return
        final = await self._database.read(self._final)
        ended = RunEnded(run_id=run.id, epoch=run.epoch, grading=run.grading, progress=final)
        sent, silence = float("-inf"), Silence()
        while (await self._database.read(outbox.position, run.id)).ended_epoch < run.epoch:
            if stop.is_set() or self._superseded:
                return
            if self._ending_set_aside or silence.seconds() > TRIES * LEASE_SECONDS + final.total / TOTALLED_A_SECOND:
                add_problems(
                    final, msg("The run's totals and its completion event were not stored. {way_out}", way_out=WAY_OUT)
                )
                final.state = RunState.CANCELLED if self._cancelled else RunState.INCOMPLETE
                break
            self._woken.clear()
            if time.monotonic() - sent > RENEW_SECONDS:
                sent = time.monotonic()
                await self._bus.send(topics.ENDINGS, [ended])
            await wait_for(self._woken, TICK_SECONDS)
        self._progress = final
