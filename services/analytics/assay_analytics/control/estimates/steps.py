"""The calls of an answer that takes several. Each is sent all that was said before it."""

from typing import NamedTuple

from assay.v1.domain_pb2 import Episode, RequestContext
from assay_analytics.control.estimates.tokens import tokens_in, tokens_of

STEPS, USER_TURNS = 10, 5
TOOLS_TOKENS, RESULT_TOKENS, USER_TOKENS = 1000, 200, 50

OF_EPISODES = (
    f"An episode is taken to have {STEPS} steps, tools of {TOOLS_TOKENS:,} tokens, results of {RESULT_TOKENS}, "
    f"and {USER_TURNS} turns of any user. Try a few with --limit to see what they really use."
)


class Calls(NamedTuple):
    calls: int
    prompt: float
    completion: float


def calls_for(context: RequestContext | None, opening: float, reply: float) -> Calls:
    """Of one answer, given the tokens of its opening messages and of one reply."""
    if context is None:
        return Calls(1, opening, reply)
    if not context.HasField("episode"):
        return _growing(opening, reply, [tokens_of([turn]) for turn in context.later_turns])
    steps = min(STEPS, context.episode.limits.steps)
    return _growing(opening + TOOLS_TOKENS, reply, [RESULT_TOKENS] * (steps - 1))


def user_calls(episode: Episode, reply: float) -> Calls:
    opening = tokens_in(episode.user_instructions + episode.opening) + reply
    return _growing(opening, USER_TOKENS, [reply] * (min(USER_TURNS, episode.limits.steps) - 1))


def _growing(sent: float, reply: float, additions: list[float]) -> Calls:
    prompt = sent
    for added in additions:
        sent += reply + added
        prompt += sent
    return Calls(len(additions) + 1, prompt, (len(additions) + 1) * reply)
