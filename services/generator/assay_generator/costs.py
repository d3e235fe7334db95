"""The most that a call may cost. No I/O."""

from assay.domain.cutoffs import reply_limits
from assay.models.prices import priced
from assay.models.providers import providers
from assay.models.usage import CEILING
from assay.store.costs import Tally
from assay.v1.domain_pb2 import Endpoint

FIRST_REPLIES, FIRST_CEILING = 4, 2 * CEILING
"""Until it has given so many replies, a model is trusted to keep neither to its `max_tokens` nor to the ceiling."""


def worst_case(endpoint: Endpoint, request_bytes: int, seen: Tally) -> float:
    """No tokenizer makes more than a token of a byte."""
    _, limit, replies = reply_limits(endpoint.body_json)
    preset, longest = providers().get(endpoint.provider), seen.longest // replies
    if seen.paid < FIRST_REPLIES or not longest:
        tokens = max(FIRST_CEILING, limit or 0, 2 * longest)
    elif limit and longest <= limit and not (preset and preset.thinks_past_max_tokens):
        tokens = limit
    else:
        tokens = max(CEILING + (limit or 0), 2 * longest)
    return priced(endpoint.prices, request_bytes, tokens * replies)
