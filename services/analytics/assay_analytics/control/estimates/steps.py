"""The calls of an answer that takes several. Each is sent all that was said before it."""

from itertools import accumulate
from typing import NamedTuple

from assay.v1.domain_pb2 import RequestContext
from assay_analytics.control.estimates.tokens import tokens_in, tokens_of

STEPS, USER_TURNS = 10, 5
TOOLS_TOKENS, RESULT_TOKENS, USER_TOKENS = 1000, 200, 50

OF_EPISODES = (
    f"An episode is taken to have {STEPS} steps, tools of {TOOLS_TOKENS:,} tokens, results of {RESULT_TOKENS}, "
    f"and {USER_TURNS} turns of any user. Try a few with --limit to see what they really use."
)


class Steps(NamedTuple):
    """The calls of one answer, and what their prompts hold together, beside the opening messages."""

    calls: int
    replies_read: int
    other_tokens: float


def steps_of(context: RequestContext | None) -> Steps:
    if context is None:
        return Steps(1, 0, 0)
    if not context.HasField("episode"):
        return _growing(0, [tokens_of([turn]) for turn in context.later_turns])
    return _growing(TOOLS_TOKENS, [RESULT_TOKENS] * (min(STEPS, context.episode.limits.steps) - 1))


def user_steps(context: RequestContext | None) -> Steps:
    """Of the model that plays the user. The replies that it reads are the agent's."""
    if context is None or not (episode := context.episode).user_instructions:
        return Steps(0, 0, 0)
    opening = tokens_in(episode.user_instructions + episode.opening)
    steps = _growing(opening, [USER_TOKENS] * (min(USER_TURNS, episode.limits.steps) - 1))
    # Its first call has a reply to read too.
    return steps._replace(replies_read=steps.replies_read + steps.calls)


def _growing(first: float, additions: list[float]) -> Steps:
    calls = len(additions) + 1
    return Steps(calls, calls * (calls - 1) // 2, sum(accumulate(additions, initial=first)))
