"""A reply as the judge reads it."""

from dataclasses import dataclass

from assay.v1.domain_pb2 import Item, Reply, Verdict
from assay.vocabulary import DecidedBy, ItemType, Outcome
from assay_judge.extraction.choice import extract_choice
from assay_judge.extraction.confidence import extract_confidence, without_confidence
from assay_judge.extraction.final import final_answer
from assay_judge.extraction.reasoning import visible
from assay_judge.extraction.truth import extract_truth
from assay_judge.text.grader_instructions import without_instructions

MAX_REASON = 4000


@dataclass(slots=True)
class Case:
    item: Item
    text: str
    """The reply without its reasoning blocks."""
    cut_off: bool
    extracted: str | None = None
    """The answer that the reply states: sorted letters, "true", "false" or text."""
    confidence: float | None = None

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
    """Find the answer and the confidence, without a look at the reference."""
    text = visible(reply.text)
    case = Case(item, text or "", cut_off=reply.cut_off or text is None)
    case.confidence = reply.confidence if reply.HasField("confidence") else extract_confidence(case.text)
    if item.type == ItemType.CHOICE:
        options = {option.label: option.text for option in item.options[:]}
        multiple = any(len(key) > 1 for key in item.references[:])
        case.extracted = extract_choice(case.text, options, item.question, multiple=multiple, cut_off=case.cut_off)
    elif item.type == ItemType.TRUE_FALSE:
        truth = extract_truth(case.text, item.question, cut_off=case.cut_off)
        case.extracted = None if truth is None else str(truth).lower()
    elif item.type != ItemType.TOOL_CALL and (stated := final_answer(case.text)) and stated.explicit:
        # An answer that runs up to the cut may be only the start of one.
        unfinished = case.cut_off and case.text.rstrip(" ").endswith(stated.text)
        case.extracted = None if unfinished else stated.text
    return case


def _storable(reason: str) -> str:
    """Models and plugins write reasons. Protobuf refuses a lone surrogate, PostgreSQL a NUL, and the bus a book."""
    return reason[:MAX_REASON].encode(errors="replace").decode().replace("\0", "?")
