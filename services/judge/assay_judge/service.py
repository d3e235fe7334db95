"""Runs the judge. It needs the bus and nothing else."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

import structlog

from assay.bus import full_disk, topics
from assay.bus.base import Bus
from assay.bus.halted_runs import HaltedRuns
from assay.bus.metering import Meters
from assay.domain.vocabulary import MeterState, Outcome
from assay.errors import AssayError
from assay.judges import RULES_VERSION
from assay.messages import msg
from assay.messages.wire import encoded
from assay.models.client import ModelClient
from assay.models.fair_queue import act_for
from assay.models.faults import EndpointDown, Unfunded, Withdrawn
from assay.models.meter import Meter
from assay.models.usage import add_usage
from assay.sandbox.bubblewrap import sandbox_problem
from assay.tasks import Batcher, alongside, together
from assay.v1.domain_pb2 import Endpoint, Verdict
from assay.v1.work_pb2 import JudgeReported, RepliesUnwanted, ReplyCollected, SandboxWanted, VerdictReached
from assay_judge.case import Case
from assay_judge.graders import read_case
from assay_judge.judging import Pipeline, completed, judge_at_once
from assay_judge.llm.pictures import JudgePictures
from assay_judge.published.rules import as_published

log = structlog.get_logger()

CAPACITY = 40_000
"""More than one team's 32 runs have out, so that they cannot keep another's waiting in the queue."""
STUCK_BEATS = 2
"""After so many heartbeats with no verdict delivered, calls pause: the broker may give their replies to another."""

Work = tuple[int, int, int]
"""A run, its epoch and a grading."""


class JudgeService:
    def __init__(self, bus: Bus, client: ModelClient, stop: asyncio.Event) -> None:
        self._bus, self._client, self._stop = bus, client, stop
        self._pictures = JudgePictures(bus)
        self._pipeline = Pipeline(client, self._pictures)
        self._halts, self._meters = HaltedRuns(stop), Meters(bus)
        self._outgoing = Batcher(self._send)
        self._returning = Batcher(self._return)
        self._in_hand: Counter[tuple[Work, int]] = Counter()
        """By slot."""
        self._unwanted: set[tuple[Work, int]] = set()
        self._sending = self._stuck_beats = 0
        self._paused: set[Work] = set()
        self._asked_for_sandbox: set[Work] = set()
        self._sandbox_wanted = asyncio.Event()

    async def serve(self) -> None:
        await self._halts.follow(self._bus)
        await self._pictures.listen()
        self._client.pauses += [await full_disk.heard_on(self._bus), lambda: self._stuck_beats >= STUCK_BEATS]
        await self._bus.listen(topics.UNWANTED, self._on_unwanted)
        await self._bus.listen(topics.SANDBOX_WANTED, self._on_sandbox_wanted)
        trying = asyncio.create_task(self._try_sandbox())
        consuming = self._bus.consume(topics.REPLIES, self._handle, capacity=CAPACITY, stop=self._stop)
        try:
            async with self._meters.reporting():
                await alongside(consuming, self._heartbeat, every=topics.JUDGING_SECONDS)
        finally:
            trying.cancel()
            await self._pipeline.close()

    def _on_unwanted(self, told: RepliesUnwanted) -> None:
        if told.worker == self._meters.worker:
            work = told.run_id, told.epoch, told.grading
            self._unwanted.update((work, slot) for slot in told.slots if self._in_hand[work, slot])

    def _on_sandbox_wanted(self, asked: SandboxWanted) -> None:
        self._asked_for_sandbox.add((asked.run_id, asked.epoch, asked.grading))
        self._sandbox_wanted.set()

    async def _try_sandbox(self) -> None:
        while await self._sandbox_wanted.wait():
            problem = await asyncio.to_thread(sandbox_problem)
            self._sandbox_wanted.clear()
            asked, self._asked_for_sandbox = self._asked_for_sandbox, set()
            for work in asked:
                report = JudgeReported(problem=problem, translatable=encoded(problem), has_sandbox=not problem)
                await self._report(work, report)

    async def _handle(self, events: Sequence[ReplyCollected]) -> None:
        reached, open_cases = [], []
        for event in events:
            if event.judge.rules_version != RULES_VERSION:
                problem = msg("This grading began under another version of the rules. Submit the run again.")
                await self._pause(event, problem)
                continue
            try:
                case = as_published(read_case(event.item, event.reply, native_tools=event.native_tools), event)
                if (verdict := judge_at_once(case, event)) is None:
                    open_cases.append((event, case))
                else:
                    reached.append(_reached(event, completed(verdict, case, event)))
            except AssayError as error:
                await self._pause(event, msg("Judging is paused. {cause}", cause=str(error)))
            except Exception as error:
                reached.append(_reached(event, _our_fault(event, error)))
        if reached:
            await self._send(reached)
        await together(*(self._judge(event, case) for event, case in open_cases))

    async def _judge(self, event: ReplyCollected, case: Case) -> None:
        work = _work(event)
        held = work, event.answer.slot
        structlog.contextvars.bind_contextvars(run=event.answer.run, item=event.item.id)
        act_for(event.answer.team, event.answer.run_id)

        def wanted() -> bool:
            return self._halts.wanted(event.answer) and work not in self._paused and held not in self._unwanted

        meters: list[Meter] = []

        def meter_for(endpoint: Endpoint) -> Meter:
            meters.append(
                self._meters.open(event.answer, endpoint, budgeted=event.budgeted, grading=event.basis.grading)
            )
            return meters[-1]

        for endpoint in event.judge.endpoints if event.proven else ():
            self._client.take_as_proven(endpoint)
        self._in_hand[held] += 1
        try:
            verdict = completed(await self._pipeline.verdict(case, event, wanted, meter_for), case, event)
        except Withdrawn as error:
            await self._meters.abandon(meters)
            if held not in self._unwanted and (self._stop.is_set() or isinstance(error, Unfunded)):
                await self._returning.put(held)
            return  # Its planner sends it again if it is still needed.
        except AssayError as error:
            await self._meters.abandon(meters)
            problem = msg("Judging is paused. {cause}", cause=str(error))
            if isinstance(error, EndpointDown) and error.never_reached and not event.proven:
                # Only the planner can tell a wrong address from a model that was away when this process started.
                doubt = JudgeReported(problem=problem, translatable=encoded(problem), unproven=True)
                doubt.returned.append(event.answer.slot)
                await self._report(work, doubt)
            else:
                await self._pause(event, problem)
            return
        except Exception as error:
            verdict = _our_fault(event, error)
        finally:
            self._in_hand[held] -= 1
            if not self._in_hand[held]:
                self._unwanted.discard(held)
        reached = _reached(event, verdict)
        if all(endpoint.HasField("prices") for endpoint in event.judge.endpoints):
            for meter in meters:
                add_usage(reached.usage, meter.used)
        await self._outgoing.put(reached)
        self._meters.close(meters, MeterState.DELIVERED)
        # Were it left to the end of its batch, a kill would have this verdict paid for again.
        await self._bus.acknowledge([event])

    async def _send(self, reached: Sequence[VerdictReached]) -> None:
        self._sending += 1
        try:
            await self._bus.send(topics.VERDICTS, reached)
        finally:
            self._sending, self._stuck_beats = self._sending - 1, 0

    async def _return(self, unjudged: Sequence[tuple[Work, int]]) -> None:
        for work, slots in _by_work(unjudged).items():
            await self._report(work, JudgeReported(returned=slots))

    async def _pause(self, event: ReplyCollected, problem: str) -> None:
        self._paused.add(_work(event))
        await self._report(_work(event), JudgeReported(problem=problem, translatable=encoded(problem)))

    async def _heartbeat(self) -> None:
        self._stuck_beats += bool(self._sending)
        self._in_hand = +self._in_hand
        held = _by_work(self._in_hand)
        # A pause lasts here until the next beat: if the planner did not hear of it, its next try says so again.
        self._paused &= held.keys()
        for work, slots in held.items():
            await self._report(work, JudgeReported(held=slots))

    async def _report(self, work: Work, report: JudgeReported) -> None:
        report.run_id, report.epoch, report.grading = work
        report.worker = self._meters.worker
        await self._bus.signal(topics.JUDGING, report)


def _by_work(pairs: Iterable[tuple[Work, int]]) -> dict[Work, list[int]]:
    slots = defaultdict(list)
    for work, slot in pairs:
        slots[work].append(slot)
    return slots


def _work(event: ReplyCollected) -> Work:
    return event.answer.run_id, event.answer.epoch, event.basis.grading


def _reached(event: ReplyCollected, verdict: Verdict) -> VerdictReached:
    return VerdictReached(answer=event.answer, basis=event.basis, verdict=verdict, reply_length=len(event.reply.text))


def _our_fault(event: ReplyCollected, error: Exception) -> Verdict:
    """A fault of ours on one reply must neither become a wrong answer nor hold up the run."""
    log.exception("judging failed", run=event.answer.run, item=event.item.id)
    return Verdict(outcome=Outcome.JUDGE_FAILED, reason=f"Judging raised {type(error).__name__}.")
