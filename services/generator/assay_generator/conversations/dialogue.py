"""One answer's calls, each committed with its cost before the next begins.

A conversation is always played from its start. A call whose very request is stored is answered from the database,
so resuming needs no code of its own, and nothing that was said under other settings or to another item is taken up.
"""

from collections.abc import Awaitable, Callable, Sequence

from assay.bus.metering import Meters, RunMeter
from assay.domain.cutoffs import cut_by_provider
from assay.domain.ids import model_of, repeat_of, request_id
from assay.domain.limits import MB, REPLY_BYTES
from assay.messages import msg
from assay.models.meter import Meter
from assay.models.prices import cost_of
from assay.models.usage import add_usage, usage_of
from assay.store.database import Database
from assay.store.spending import Account, Payee, charge_of, served_name
from assay.v1.domain_pb2 import ChatMessage, Endpoint, Reply, RequestContext
from assay.v1.work_pb2 import QueryPlanned, Usage
from assay_generator.store import steps
from assay_generator.store.steps import Step

Call = Callable[[Endpoint, Sequence[ChatMessage], RequestContext, Meter], Awaitable[Reply]]


class CutShort(Exception):
    """The conversation cannot go on, and `reply` says why."""

    def __init__(self, reply: Reply) -> None:
        self.reply = reply


class Dialogue:
    def __init__(self, query: QueryPlanned, database: Database, meters: Meters, holder: str) -> None:
        self.query, self._database, self._meters, self._holder = query, database, meters, holder
        self._stored: list[Step] = []
        self._number = 0
        self.said: list[ChatMessage] = []
        """Since the opening messages."""
        self.replies: list[Reply] = []
        """Those of the evaluated model, whose usage is `used`."""
        self.used = Usage()
        self.uncharged = Meter()
        """Of a call that an exception ended."""

    async def play(self, call: Call, script: Callable[["Dialogue"], Awaitable[Reply]]) -> Reply:
        """The script's last reply, with the conversation before it and the usage of all the model's calls."""
        self._call = call
        self._stored = await self._database.read(steps.load, self.query.answer)
        try:
            reply = await script(self)
        except CutShort as short:
            reply = short.reply
        last_tokens = self.replies[-1].completion_tokens if self.replies else 0
        self._total(reply)
        endpoint = self.query.endpoint
        if reply.cut_off and cut_by_provider(endpoint, last_tokens) > cut_by_provider(
            endpoint, reply.completion_tokens
        ):
            # By the summed tokens it would pass for a reply that overran the user's own limit, and count as wrong.
            reply.failed, reply.error = True, msg("The provider cut a reply off short of the limit that was set.")
        reply.conversation.extend(self.said)
        return reply

    def add(self, message: ChatMessage) -> None:
        if sum(one.ByteSize() for one in (*self.said, message)) > REPLY_BYTES // 2:
            raise CutShort(Reply(failed=True, error=f"The conversation is over {REPLY_BYTES // 2 // MB} MB."))
        self.said.append(message)

    async def ask(self, context: RequestContext, *, last: bool = False) -> Reply:
        """The evaluated model's next reply. Raises `CutShort` if the conversation cannot go on from it."""
        endpoint, messages = self.query.endpoint, [*self.query.messages, *self.said]

        def usable(reply: Reply) -> bool:
            # A provider's cut may fail the answer, and a stored one would fail it again at every retry.
            return not (reply.failed or (reply.cut_off and cut_by_provider(endpoint, reply.completion_tokens)))

        reply = await self.step(Payee.MODEL, endpoint, messages, context, usable)
        if reply.failed:
            raise CutShort(reply)
        self.replies.append(reply)
        add_usage(self.used, usage_of(endpoint, messages, reply, 0) or Usage())
        if (reply.refused or reply.cut_off) and not last:
            # Its text is kept out of the answer, where it would be graded against a question that was never put.
            self.add(ChatMessage(role="assistant", content=reply.text))
            raise CutShort(Reply(refused=reply.refused, cut_off=reply.cut_off, error=reply.error))
        return reply

    async def step(
        self,
        payee: Payee,
        endpoint: Endpoint,
        messages: Sequence[ChatMessage],
        context: RequestContext,
        usable: Callable[[Reply], bool],
    ) -> Reply:
        """A reply that is not `usable` is charged and not stored, so that a retry asks again."""
        answer, number = self.query.answer, self._number
        self._number += 1
        request = request_id(answer.team, endpoint, messages, repeat_of(answer.slot), context)
        if number < len(self._stored) and self._stored[number].request == request:
            return self._stored[number].reply
        del self._stored[number:]
        meter = self._meters.open(answer, endpoint, budgeted=self.query.budgeted, of_user=payee is Payee.USER)
        self.uncharged = meter
        reply = await self._call(endpoint, messages, context, meter)
        account = Account(payee.value, model_of(answer.slot), answer.item_type, served_name(reply))
        # The model's calls count as one answer when that is stored. The user's are reckoned one by one.
        charge = account, charge_of(payee, meter.used, answered=payee is Payee.USER)
        step = Step(request, reply) if usable(reply) else None
        reading = meter.reading if isinstance(meter, RunMeter) else None
        await self._database.write(steps.save, answer, number, step, charge, reading, self._holder)
        self._meters.close([meter])
        self.uncharged = Meter()
        return reply

    def _total(self, reply: Reply) -> None:
        if not (calls := self.replies):
            return
        reply.served_model, reply.finish_reason = calls[-1].served_model, calls[-1].finish_reason
        reply.latency, reply.cached_tokens = sum(one.latency for one in calls), sum(one.cached_tokens for one in calls)
        for name in ("prompt_tokens", "completion_tokens"):
            if all(one.HasField(name) for one in calls):
                setattr(reply, name, min(sum(getattr(one, name) for one in calls), 2**32 - 1))
            else:
                reply.ClearField(name)
        reply.ClearField("cost")
        if (cost := cost_of(reply, self.query.endpoint)) is not None:
            reply.cost = cost
