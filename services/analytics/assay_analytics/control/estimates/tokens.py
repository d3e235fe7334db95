"""Token counts from a text's length, and what they cost."""

from collections.abc import Sequence

from assay.domain.conversations import text_of
from assay.domain.cutoffs import reply_limits
from assay.domain.pictures import picture_tokens
from assay.models import prices
from assay.v1.domain_pb2 import ChatMessage, Endpoint
from assay.v1.runs_pb2 import CallEstimate, Estimate

ASCII_PER_TOKEN = 4
TOKENS_PER_OTHER = 0.7
TOKENS_PER_MESSAGE = 4

BY_LENGTH = (
    f"Where no usage is stored, a token is {ASCII_PER_TOKEN} ASCII characters, any other character is "
    f"{TOKENS_PER_OTHER} of one, and replies have the assumed length. A thinking model can use many times that."
)


def tokens_in(text: str) -> float:
    plain = len(text) if text.isascii() else len(text.encode("ascii", "ignore"))
    return plain / ASCII_PER_TOKEN + (len(text) - plain) * TOKENS_PER_OTHER


def tokens_of(messages: Sequence[ChatMessage]) -> float:
    return sum(tokens_in(text_of(message)) + TOKENS_PER_MESSAGE for message in messages) + picture_tokens(messages)


def capped(tokens: float, endpoint: Endpoint) -> float:
    """No more than the endpoint lets one reply have."""
    return min(tokens, reply_limits(endpoint.body_json).highest or tokens)


def priced(endpoint: Endpoint, calls: int, prompt: float, completion: float) -> CallEstimate:
    estimate = CallEstimate(
        name=endpoint.name, calls=calls, prompt_tokens=round(prompt), completion_tokens=round(completion)
    )
    if endpoint.HasField("prices") or not calls:
        estimate.cost = prices.priced(endpoint.prices, estimate.prompt_tokens, estimate.completion_tokens)
    return estimate


def totalled(estimate: Estimate) -> Estimate:
    rows = [*estimate.models, *estimate.judges]
    estimate.ClearField("cost")
    if all(row.HasField("cost") for row in rows):
        estimate.cost = sum(row.cost for row in rows)
    if any(row.calls for row in rows):
        estimate.assumptions.extend([BY_LENGTH, "Retries, and discounts for cached prompts, are not counted."])
    return estimate
