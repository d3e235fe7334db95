"""What a call used: as the provider reports it, or else as an estimate. No I/O."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from assay.domain.completions import is_billed
from assay.domain.conversations import text_of
from assay.domain.cutoffs import reply_limits
from assay.domain.pictures import picture_tokens
from assay.models.prices import priced
from assay.targets.faults import Fault, FaultKind
from assay.v1.domain_pb2 import ChatMessage, Endpoint, Reply, ToolSpec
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
_FRAME_BYTES = 22
# A budget holds a token for each byte, and some models read a picture whole, at up to 16,384 tokens.
_MOST_PICTURE_TOKENS = 5500


@dataclass(slots=True)
class WritingSpeed:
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


def with_tools(messages: Sequence[ChatMessage], tools: Sequence[ToolSpec]) -> Sequence[ChatMessage]:
    """For counting only. Providers write the tools into the prompt, and bill them as part of it."""
    if not tools:
        return messages
    texts = [f"{tool.name} {tool.description} {tool.parameters_json}" for tool in tools]
    return [*(ChatMessage(role="system", content=text) for text in texts), *messages]


def request_bytes(endpoint: Endpoint, messages: Sequence[ChatMessage]) -> int:
    """About the size of the request as JSON, whatever the target makes of it. A picture counts as its tokens' text."""
    settings = f"{endpoint.model}{endpoint.body_json}{endpoint.options_json}".encode()
    size = len(settings) + _FRAME_BYTES + sum([message.ByteSize() + _FRAME_BYTES for message in messages])
    return size + BYTES_PER_TOKEN * picture_tokens(messages, _MOST_PICTURE_TOKENS)


def usage_of(
    endpoint: Endpoint, messages: Sequence[ChatMessage], outcome: Reply | Fault | None, seconds: float
) -> Usage | None:
    """Of one attempt, whose outcome is None if it was hung up on. None for one that providers do not bill."""
    if isinstance(outcome, Reply):
        reply, billed, unseen = outcome, is_billed(outcome), False
    else:
        unseen = outcome is None or outcome.kind is FaultKind.TIMEOUT or outcome.lost or _gave_up_late(outcome, seconds)
        if outcome and outcome.kind is FaultKind.CUT_OFF:
            # The error comes without usage, after the model has written all that it may.
            unseen, seconds = True, (reply_limits(endpoint.body_json).highest or CEILING) / TOKENS_PER_SECOND
        reply = (outcome and outcome.partial) or Reply()
        billed = unseen or bool(reply.text or reply.reasoning)
    prompt, completion = reply.prompt_tokens, reply.completion_tokens
    # Some gateways report 0 for what they do not count.
    estimated = billed and not (prompt and (completion or not (unseen or reply.text or reply.reasoning)))
    if estimated:
        prompt = prompt or tokens_in(map(text_of, messages)) + picture_tokens(messages)
        _, limit, replies = reply_limits(endpoint.body_json)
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
    return fault.kind in (FaultKind.TRANSIENT, FaultKind.UNAVAILABLE) and seconds >= _GATEWAY_SECONDS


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
