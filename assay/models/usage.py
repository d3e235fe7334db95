"""What a call used: as the provider reports it, or else as an estimate. No I/O."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from assay.domain.completions import is_billed
from assay.models.diagnosis import Fault, Kind
from assay.models.prices import priced
from assay.v1.domain_pb2 import ChatMessage, Endpoint, Reply
from assay.v1.work_pb2 import Usage

BYTES_PER_TOKEN = 3
"""Of UTF-8. English and Chinese both tend to take fewer tokens than this gives."""
ASSUMED_TOKENS = 1000
"""In a reply that nobody saw."""
TOKENS_PER_SECOND = 100
"""What a model is taken to write while it is waited for in vain."""
CEILING = 65_536
"""The tokens that a reply is taken to stay within where no `max_tokens` bounds it."""
_GATEWAY_SECONDS = 30


@dataclass(slots=True)
class Pace:
    """How fast a model has written the replies that arrived."""

    tokens: int = 0
    seconds: float = 0.0
    slowest: float = 0.0

    def add(self, tokens: int, seconds: float) -> None:
        self.tokens, self.seconds = self.tokens + tokens, self.seconds + seconds
        self.slowest = max(self.slowest, seconds)

    def likely_tokens(self, seconds: float, limit: int | None) -> int:
        """Of a call that has been out for so long. Long replies are the ones in flight, and the last to be seen."""
        if limit and 0 < 2 * self.slowest < seconds:
            return limit
        rate = self.tokens / self.seconds if self.seconds else TOKENS_PER_SECOND
        # On average, a call is caught halfway.
        return min(int(2 * seconds * rate), limit or CEILING)


def read_usage(body: Any, reply: Reply) -> None:
    """Copy the counts from a response's body, or from one event of a stream."""
    if not (isinstance(body, dict) and isinstance(usage := body.get("usage"), dict)):
        return
    prompt, completion = _count(usage, "prompt_tokens"), _count(usage, "completion_tokens")
    thinking = _count(usage.get("completion_tokens_details"), "reasoning_tokens") or 0
    if completion is not None and thinking > completion:
        completion = min(completion + thinking, 2**32 - 1)
    if prompt is not None:
        reply.prompt_tokens = prompt
        # Gemini and Grok bill thinking as output, and count it only in the total.
        if (rest := (_count(usage, "total_tokens") or 0) - prompt) > (completion or 0):
            completion = rest
        cached = _count(usage.get("prompt_tokens_details"), "cached_tokens") or _count(usage, "prompt_cache_hit_tokens")
        reply.cached_tokens = min(cached or 0, prompt)
    if completion is not None:
        reply.completion_tokens = completion


def _count(counts: Any, name: str) -> int | None:
    count = counts.get(name) if isinstance(counts, dict) else None
    return count if type(count) is int and 0 <= count < 2**32 else None


@lru_cache(maxsize=1024)
def limits_in(body_json: str) -> tuple[int | None, int]:
    """A request's `max_tokens`, under either name, and how many replies it asks for."""
    body = json.loads(body_json or "{}")
    limits = [limit for name in ("max_tokens", "max_completion_tokens") if (limit := _count(body, name))]
    return max(limits, default=None), max(_count(body, "n") or 1, _count(body, "best_of") or 1)


def usage_of(
    endpoint: Endpoint, messages: Sequence[ChatMessage], outcome: Reply | Fault | None, seconds: float
) -> Usage | None:
    """Of one attempt, whose outcome is None if it was hung up on. None for one that providers do not bill."""
    if isinstance(outcome, Reply):
        reply, billed, unseen = outcome, is_billed(outcome), False
    else:
        unseen = outcome is None or outcome.kind is Kind.TIMEOUT or outcome.lost or _gave_up_late(outcome, seconds)
        if outcome and outcome.kind is Kind.CUT_OFF:
            # The error comes without usage, after the model has written all that it may.
            unseen, seconds = True, (limits_in(endpoint.body_json)[0] or CEILING) / TOKENS_PER_SECOND
        reply = (outcome and outcome.partial) or Reply()
        billed = unseen or bool(reply.text or reply.reasoning)
    prompt, completion = reply.prompt_tokens, reply.completion_tokens
    # Some gateways report 0 for what they do not count.
    estimated = billed and not (prompt and (completion or not (unseen or reply.text or reply.reasoning)))
    if estimated:
        prompt = prompt or tokens_in([endpoint.system_prompt, *(message.content for message in messages)])
        limit, replies = limits_in(endpoint.body_json)
        guess = min(max(ASSUMED_TOKENS, int(seconds * TOKENS_PER_SECOND)), limit or CEILING) if unseen else 0
        completion = completion or max(tokens_in([reply.text, reply.reasoning]), guess) * replies
    if not (prompt or completion):
        return None
    return Usage(
        calls=1,
        estimated=int(estimated),
        prompt_tokens=prompt,
        cached_tokens=reply.cached_tokens,
        completion_tokens=completion,
        longest=completion,
        cost=priced(endpoint.prices, prompt, completion, reply.cached_tokens),
    )


def _gave_up_late(fault: Fault, seconds: float) -> bool:
    """A gateway's timeout comes as an error or a dropped connection."""
    return fault.kind in (Kind.PASSING, Kind.UNAVAILABLE) and seconds >= _GATEWAY_SECONDS


def add_usage(total: Usage, more: Usage) -> None:
    total.calls += more.calls
    total.estimated += more.estimated
    total.prompt_tokens += more.prompt_tokens
    total.cached_tokens += more.cached_tokens
    total.completion_tokens += more.completion_tokens
    total.longest = max(total.longest, more.longest)
    total.cost += more.cost


def tokens_in(texts: Iterable[str]) -> int:
    return -(-sum(len(text.encode()) for text in texts) // BYTES_PER_TOKEN)
