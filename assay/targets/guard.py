"""Holds a target to the contract, so that whatever it does ends in a reply or a fault."""

import asyncio
from collections.abc import Sequence

from assay.domain.completions import fail_if_only_reasoning
from assay.targets.base import MAX_TEXT_BYTES, Attempt, Target
from assay.targets.body import TOO_LARGE
from assay.targets.faults import Fault, FaultKind, quote
from assay.v1.domain_pb2 import ChatMessage, Reply

# Only a replies file, reuse or the configured prices may set these. A label would pass for a person's.
_NOT_A_TARGETS = ("label", "label_judge", "confidence", "reused_from", "cost")


class GuardedTarget:
    def __init__(self, target: Target) -> None:
        self._target = target
        self.takes_pictures = getattr(target, "takes_pictures", False)
        self.takes_tools = getattr(target, "takes_tools", False)

    async def ask(self, messages: Sequence[ChatMessage], attempt: Attempt) -> Reply | Fault:
        deadline = asyncio.timeout(None if getattr(self._target, "keeps_time", False) else attempt.timeout)
        try:
            async with deadline:
                return _checked(await self._target.ask(messages, attempt), attempt.key)
        except Fault:
            raise
        except (Exception, SystemExit, asyncio.CancelledError) as error:
            if (task := asyncio.current_task()) and task.cancelling():
                raise asyncio.CancelledError from error
            if deadline.expired():
                return Fault(FaultKind.TIMEOUT, f"no reply came within {attempt.timeout:g} s")
            return Fault(FaultKind.REQUEST, f"the target raised {type(error).__name__}: {error}")


def _checked(outcome: object, key: str) -> Reply | Fault:
    if isinstance(outcome, Fault):
        return outcome
    if not isinstance(outcome, str | Reply):
        return Fault(FaultKind.REQUEST, f"the target returned {type(outcome).__name__}, not text or a Reply")
    reply = Reply(text=outcome) if isinstance(outcome, str) else Reply.FromString(outcome.SerializeToString())
    if reply.ByteSize() > MAX_TEXT_BYTES:
        return TOO_LARGE
    for field in _NOT_A_TARGETS:
        reply.ClearField(field)  # type: ignore[arg-type]
    reply.cached_tokens = min(reply.cached_tokens, reply.prompt_tokens)
    if reply.error:
        reply.error, reply.failed = quote(reply.error, key), not reply.refused
    fail_if_only_reasoning(reply)
    return reply
