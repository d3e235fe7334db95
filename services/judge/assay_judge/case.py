"""A reply as the judge reads it."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from assay.domain.vocabulary import DecidedBy, ItemType, Outcome
from assay.kinds.rubric import Rubric
from assay.messages.wire import encoded
from assay.v1.domain_pb2 import ChatMessage, Item, Verdict
from assay_judge.extraction.confidence import without_confidence
from assay_judge.extraction.reader import Answer
from assay_judge.text.grader_instructions import without_instructions

MAX_REASON = 4000


@dataclass(slots=True)
class Case:
    item: Item
    text: str
    """The model's own final turn."""
    cut_off: bool
    answer: Answer | None = None
    confidence: float | None = None
    run_on: str = ""
    """What the model wrote after its turn."""
    conversation: Sequence[ChatMessage] = ()
    """What the reply answers, where that is more than the question."""
    traced: str = field(init=False)
    """`text`, for reading an answer with its places."""

    def __post_init__(self) -> None:
        # Some libraries, such as orjson, refuse a subclass of str.
        self.traced, self.text = self.text, str(self.text)

    @property
    def extracted(self) -> str | None:
        """The answer that the reply surely states: sorted letters, "true", "false", a label or text."""
        return self.answer.text if self.answer and self.answer.sure else None

    @property
    def answer_text(self) -> str:
        """The reply without its stated confidence, and its instructions to a grader, which must not sway a judge."""
        # A rubric's prompt asks for no confidence, and a criterion may be about how sure the reply sounds.
        whole = self.item.type == Rubric.name
        # Where a call states none, the word is an argument's name.
        whole |= self.item.type == ItemType.TOOL_CALL and self.confidence is None
        text = self.text if whole else without_confidence(self.text)
        return without_instructions(text, self.item).strip()

    @property
    def stated_answer(self) -> str | None:
        """`extracted`, as a judge may see it."""
        return self.extracted and (without_instructions(self.extracted, self.item) or None)

    def verdict(self, outcome: Outcome, decided_by: DecidedBy | None, reason: str) -> Verdict:
        stored = storable(reason)
        verdict = Verdict(
            outcome=outcome,
            decided_by=decided_by,
            reason=stored,
            extracted=self.extracted,
            confidence=self.confidence,
            translatable=encoded(reason) if stored == reason else None,
        )
        self.add_places(verdict)
        return verdict

    def add_places(self, verdict: Verdict) -> None:
        """Says where this reply gives the verdict's extracted answer."""
        if self.answer and self.answer.text == verdict.extracted:
            for start, end in self.answer.places:
                verdict.places.add(start=start, end=end)


def storable(reason: str) -> str:
    """A model or plugin wrote it. Protobuf rejects lone surrogates, PostgreSQL rejects NUL, and NATS limits size."""
    return reason[:MAX_REASON].encode(errors="replace").decode().replace("\0", "?")
