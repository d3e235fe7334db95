"""A reply as the judge reads it."""

from dataclasses import dataclass

from assay.domain.vocabulary import DecidedBy, ItemType, Outcome
from assay.v1.domain_pb2 import Item, Reply, Verdict
from assay_judge.extraction.answer import extract
from assay_judge.extraction.choice import Choice
from assay_judge.extraction.confidence import extract_confidence, without_confidence
from assay_judge.extraction.free_text import FreeText
from assay_judge.extraction.labels import Labels
from assay_judge.extraction.reader import Answer, Reader
from assay_judge.extraction.truth import Truth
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

    @property
    def extracted(self) -> str | None:
        """The answer that the reply surely states: sorted letters, "true", "false", a label or text."""
        return self.answer.text if self.answer and self.answer.sure else None

    @property
    def answer_text(self) -> str:
        """The reply without its stated confidence, and its instructions to a grader, which must not sway a judge."""
        return without_instructions(without_confidence(self.text), self.item).strip()

    @property
    def stated_answer(self) -> str | None:
        """`extracted`, as a judge may see it."""
        return self.extracted and (without_instructions(self.extracted, self.item) or None)

    def verdict(self, outcome: Outcome, decided_by: DecidedBy | None, reason: str) -> Verdict:
        return Verdict(
            outcome=outcome,
            decided_by=decided_by,
            reason=_storable(reason),
            extracted=self.extracted,
            confidence=self.confidence,
        )


def read_case(item: Item, reply: Reply) -> Case:
    """Find the answer and the confidence."""
    found = extract(reply.text, item.question, _reader(item), cut_off=reply.cut_off, thought=bool(reply.reasoning))
    confidence = reply.confidence if reply.HasField("confidence") else extract_confidence(found.text)
    return Case(
        item, found.text, found.cut_off, found.answer, confidence, found.text and reply.text.partition(found.text)[2]
    )


def _reader(item: Item) -> Reader | None:
    if item.type == ItemType.TOOL_CALL:
        return None
    if item.labels:
        return Labels(item.labels, item.question)
    if item.type == ItemType.CHOICE:
        options = {option.label: option.text for option in item.options[:]}
        return Choice(options, item.question, multiple=any(len(key) > 1 for key in item.references[:]))
    return Truth(item.question) if item.type == ItemType.TRUE_FALSE else FreeText()


def _storable(reason: str) -> str:
    """Models and plugins write reasons. Protobuf refuses a lone surrogate, PostgreSQL a NUL, and the bus a book."""
    return reason[:MAX_REASON].encode(errors="replace").decode().replace("\0", "?")
