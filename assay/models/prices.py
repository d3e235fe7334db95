"""What replies cost."""

from collections.abc import Iterable

from assay.completions import is_billed
from assay.v1.domain_pb2 import Endpoint, Reply

PRICED_TOKENS = 1_000_000
"""How many tokens a price is for."""


def cost_of(reply: Reply, endpoint: Endpoint) -> float | None:
    """None without prices, or without a count of tokens that are charged for."""
    if not endpoint.HasField("prices"):
        return None
    prices = endpoint.prices
    if (prices.input and not reply.HasField("prompt_tokens")) or (
        prices.output and not reply.HasField("completion_tokens")
    ):
        return None
    return (reply.prompt_tokens * prices.input + reply.completion_tokens * prices.output) / PRICED_TOKENS


def total_cost(replies: Iterable[Reply], endpoint: Endpoint) -> float | None:
    """None unless the cost of every reply is known."""
    charged = [reply for reply in replies if is_billed(reply)]
    if endpoint.HasField("prices") and all(reply.HasField("cost") for reply in charged):
        return sum(reply.cost for reply in charged)
    return None
