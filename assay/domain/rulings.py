"""What a plugin's `grade` method is given and gives back."""

from dataclasses import dataclass

from assay.v1.domain_pb2 import ChatMessage, Item


@dataclass(frozen=True)
class JudgeCase:
    item: Item
    reply: str
    """The reply without its reasoning blocks and its stated confidence."""
    extracted: str | None
    """The answer that the reply states, if rules could find one."""
    conversation: tuple[ChatMessage, ...] = ()
    """What the reply answers, with the model's own earlier turns. Empty for a lone question."""


@dataclass(frozen=True)
class Ruling:
    outcome: str
    """correct, incorrect or not_attempted."""
    reason: str
    decided_by: str = "llm"
    """rule, symbolic, lexical, semantic or llm. A kind's own rulings count as rules."""
    score: float | None = None
    """Partial credit, from 0 to 1. Without it, a correct answer scores 1 and any other 0."""
