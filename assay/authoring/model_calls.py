"""Calls the author and filter models within the budget, unless the journal already has the reply."""

import asyncio
import math
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass

from assay.authoring.journal import Journal
from assay.authoring.prompts import Step, messages_for
from assay.domain.completions import is_billed
from assay.domain.conversations import text_of
from assay.domain.ids import request_id
from assay.domain.language import Language
from assay.domain.money import money
from assay.models.client import ModelClient
from assay.models.faults import EndpointDown, Withdrawn
from assay.models.meter import Meter
from assay.models.prices import priced
from assay.models.usage import tokens_in
from assay.v1.domain_pb2 import ChatMessage, Endpoint, Reply

_RESERVED_PER_JOB = 4
"""A job makes two calls at most, and each may cost twice the dearest so far."""


class Unanswered(Exception):
    """There is no reply yet. That says nothing of the item, and the next invocation asks again."""


@dataclass
class ModelCalls:
    """Without a client, it gives stored replies only."""

    journal: Journal
    client: ModelClient | None
    author: Endpoint
    judge: Endpoint
    report_progress: Callable[[], None]

    def __post_init__(self) -> None:
        self._asked: dict[str, asyncio.Future[Reply | None]] = {}
        self._room = asyncio.Condition()
        self._jobs = 0
        self.made = self.reused = self.unanswered = 0
        self.failures: list[str] = []
        self.stopped = ""
        """Why no more calls are made, if so."""

    @property
    def ended(self) -> bool:
        return bool(self.stopped or (self.client is None and self.unanswered))

    def interrupt(self) -> None:
        """Starts no more calls, and lets those in flight arrive. Any thread may call it."""
        self.stopped = "Interrupted."

    @asynccontextmanager
    async def job(self) -> AsyncIterator[None]:
        """Admit one item's calls. Concurrency falls to one as the budget runs out, so few items are left half made."""
        async with self._room:
            await self._room.wait_for(lambda: self._jobs < self._most_jobs())
            self._jobs += 1
        try:
            yield
        finally:
            self._jobs -= 1
            async with self._room:
                self._room.notify(2)

    async def ask(self, step: Step, language: Language, given: Mapping[str, object]) -> Reply:
        endpoint, messages = self.judge if step == Step.FILTER else self.author, messages_for(step, language, given)
        request = request_id("", endpoint, messages, 0).hex()
        if request not in self._asked:
            self._asked[request] = asyncio.ensure_future(self._reply(request, step, endpoint, messages))
        if (reply := await self._asked[request]) is None:
            self.unanswered += 1
            raise Unanswered
        return reply

    async def _reply(self, request: str, step: Step, endpoint: Endpoint, messages: list[ChatMessage]) -> Reply | None:
        journal = self.journal
        if request in journal.replies:
            self.reused += 1
            return journal.replies[request]
        if self.client is None or self.stopped or not self._affordable(endpoint, messages):
            return None
        meter = Meter()
        try:
            reply = await self.client.ask(endpoint, messages, lambda: not self.stopped, meter=meter)
        except EndpointDown as error:
            self.stopped = self.stopped or str(error)
            return None
        except Withdrawn:
            return None
        if reply.failed:
            self.failures.append(f"{endpoint.name}: {reply.error}")
            if is_billed(reply):  # Going on would pay for more such replies, outside the budget.
                self.stopped = self.stopped or self.failures[-1]
            return None
        reply.cost = meter.used.cost
        journal.add(request, step, endpoint.name, reply)
        self.made += 1
        self.report_progress()
        return journal.replies[request]

    def _affordable(self, endpoint: Endpoint, messages: list[ChatMessage]) -> bool:
        budget, spent = self.journal.budget, self.journal.spent
        least = priced(endpoint.prices, tokens_in(map(text_of, messages)), 0)
        expected = self.journal.max_cost.get(endpoint.name) or least
        if budget is not None and priced(endpoint.prices, 1, 1) and spent + expected > budget:
            self.stopped = (
                f"The budget of {money(budget)} allows no more calls. Give a higher --budget, or --budget none."
            )
        return not self.stopped

    def _most_jobs(self) -> float:
        budget = self.journal.budget
        if budget is None or self.client is None:
            return math.inf
        # What a call costs is known only once each of the two models has been paid.
        known = [self.journal.max_cost.get(endpoint.name) for endpoint in (self.author, self.judge)]
        if None in known:
            return 1
        max_cost = max(filter(None, known), default=0.0)
        funded = (budget - self.journal.spent) // (_RESERVED_PER_JOB * max_cost) if max_cost else math.inf
        return max(1, min(self.made, funded))
