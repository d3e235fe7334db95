"""Whose limit cut a reply off, which decides whether a `truncated` answer is settled.

A user who sets `max_tokens` makes it part of the test, so a reply that overruns it is not correct. A provider's own
limit says nothing of the model, so that answer is unsettled. It follows from what is stored, and is not itself stored.
"""

import json
import math
from functools import lru_cache
from typing import TYPE_CHECKING, Any, overload

from assay.domain.vocabulary import SETTLED
from assay.v1.domain_pb2 import Endpoint
from assay.v1.events_pb2 import AnswerScored

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

_LIMITS = ("max_tokens", "max_completion_tokens", "max_output_tokens", "max_new_tokens", "n_predict")
# Providers leave special tokens and a torn last word out of the count, so a reply at the limit can show a little less.
_SLACK_SHARE, _SLACK_TOKENS = 0.1, 16


@overload
def cut_by_provider(endpoint: Endpoint | None, completion_tokens: int) -> bool: ...
@overload
def cut_by_provider(endpoint: Endpoint | None, completion_tokens: "NDArray[np.int32]") -> "NDArray[np.bool_]": ...
def cut_by_provider(endpoint: Endpoint | None, completion_tokens: Any) -> Any:
    """Of truncated answers. Replies from a file have no endpoint, and a count under 1 is unknown usage."""
    limit = 0 if endpoint is None else _users_limit(endpoint.body_json)
    well_short = min(limit * (1 - _SLACK_SHARE), limit - _SLACK_TOKENS)
    return math.isinf(limit) | ((completion_tokens > 0) & (completion_tokens < well_short))


def is_settled(answer: AnswerScored) -> bool:
    return answer.outcome in SETTLED and not answer.cut_by_provider


@lru_cache(maxsize=1024)
def _users_limit(body_json: str) -> float:
    limits = map(json.loads(body_json or "{}").get, _LIMITS)
    return min((limit for limit in limits if isinstance(limit, int | float) and limit > 0), default=math.inf)
