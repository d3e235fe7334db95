"""Whose limit cut a reply off, which decides whether a `truncated` answer is settled.

A user who sets `max_tokens` makes it part of the test, so a reply that overruns it is not correct. A provider's own
limit says nothing of the model, so that answer is unsettled. It follows from what is stored, and is not itself stored.
"""

import json
import math
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple, overload

from assay.domain.vocabulary import SETTLED
from assay.v1.domain_pb2 import Endpoint
from assay.v1.events_pb2 import AnswerScored

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

_STANDARD_LIMITS = ("max_tokens", "max_completion_tokens")
_LIMITS = (*_STANDARD_LIMITS, "max_output_tokens", "max_new_tokens", "n_predict")
# Providers leave special tokens and a torn last word out of the count, so a reply at the limit can show a little less.
_SLACK_SHARE, _SLACK_TOKENS = 0.1, 16


@overload
def cut_by_provider(endpoint: Endpoint | None, completion_tokens: int) -> bool: ...
@overload
def cut_by_provider(endpoint: Endpoint | None, completion_tokens: "NDArray[np.int32]") -> "NDArray[np.bool_]": ...
def cut_by_provider(endpoint: Endpoint | None, completion_tokens: Any) -> Any:
    """Of truncated answers. Replies from a file have no endpoint, and a count under 1 is unknown usage."""
    limit = 0 if endpoint is None else reply_limits(endpoint.body_json).lowest
    well_short = min(limit * (1 - _SLACK_SHARE), limit - _SLACK_TOKENS)
    return math.isinf(limit) | ((completion_tokens > 0) & (completion_tokens < well_short))


def is_settled(answer: AnswerScored) -> bool:
    return answer.outcome in SETTLED and not answer.cut_by_provider


class ReplyLimits(NamedTuple):
    lowest: float
    """The first token limit that a reply would meet, or infinity."""
    highest: int | None
    """The token limit that a cost can rely on. A server may ignore one name, and most ignore the rare ones."""
    replies: int


@lru_cache(maxsize=1024)
def reply_limits(body_json: str) -> ReplyLimits:
    """What a request's settings say about the length and the number of its replies."""
    settings = json.loads(body_json or "{}").items()
    given = {name: math.ceil(value) for name, value in settings if type(value) in (int, float) and 0 < value < 2**32}
    return ReplyLimits(
        min((given[name] for name in _LIMITS if name in given), default=math.inf),
        max((given[name] for name in _STANDARD_LIMITS if name in given), default=None),
        max(given.get("n", 1), given.get("best_of", 1)),
    )
