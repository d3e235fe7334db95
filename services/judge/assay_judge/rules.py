"""The verdicts of which rules can be sure."""

from collections.abc import Sequence

from assay.v1.domain_pb2 import Reply, Verdict
from assay.vocabulary import LABELS, DecidedBy, ItemType, Outcome, Policy
from assay_judge.case import Case
from assay_judge.extraction.final import split_blanks
from assay_judge.text.abstention import abstains
from assay_judge.text.exact import same_text
from assay_judge.tools.grading import by_call

CLOSED_TYPES = (ItemType.CHOICE, ItemType.TRUE_FALSE)
_CUT_OFF = "The reply was cut off before an answer."


def by_label(case: Case, reply: Reply) -> Verdict:
    if reply.label in LABELS:
        reason = f"The verdict of {reply.label_judge}." if reply.label_judge else "The label in the replies file."
        return case.verdict(Outcome(reply.label), DecidedBy.LABEL, reason)
    return case.verdict(Outcome.UNDECIDED, None, "The reply has no label.")


def without_an_answer(case: Case, reply: Reply) -> Verdict | None:
    """The verdict on a reply that leaves a judge nothing to read."""
    if reply.refused:
        return case.verdict(Outcome.REFUSED, DecidedBy.RULE, "The provider's moderation blocked it.")
    if case.text.strip():
        return None
    if case.cut_off:
        return case.verdict(Outcome.TRUNCATED, DecidedBy.RULE, _CUT_OFF)
    return case.verdict(Outcome.NOT_ATTEMPTED, DecidedBy.RULE, "The reply is empty.")


def by_rule(case: Case, policy: str) -> Verdict | None:
    item = case.item
    if item.type in CLOSED_TYPES and case.extracted is not None:
        outcome = Outcome.CORRECT if case.extracted in item.references else Outcome.INCORRECT
        reason = f"The reply answers {case.extracted}; the key is {' or '.join(item.references)}."
        return case.verdict(outcome, DecidedBy.RULE, reason)
    if item.type == ItemType.TOOL_CALL:
        return by_call(case)
    # Prose can hold a whole short answer before the cut, so a judge gets to read that.
    if case.cut_off and case.extracted is None and item.type != ItemType.SHORT_ANSWER:
        return case.verdict(Outcome.TRUNCATED, DecidedBy.RULE, _CUT_OFF)
    if policy == Policy.PAPER:
        return None
    if _matches_reference(case):
        return case.verdict(Outcome.CORRECT, DecidedBy.RULE, "The stated answer is the reference.")
    if abstains(case.answer_text):
        return case.verdict(Outcome.NOT_ATTEMPTED, DecidedBy.RULE, "The reply declines to answer.")
    return None


def blank_by_blank(case: Case, answer: str) -> list[tuple[str, Sequence[str]]] | None:
    """Each part of the answer with its references, or None if it does not divide into the item's blanks."""
    blanks = case.item.blanks
    if not blanks:
        return [(answer, case.item.references)]
    parts = split_blanks(answer, len(blanks))
    return [(part, blank.references) for part, blank in zip(parts, blanks, strict=True)] if parts else None


def _matches_reference(case: Case) -> bool:
    pairs = blank_by_blank(case, case.extracted) if case.extracted else None
    return pairs is not None and all(any(same_text(part, r) for r in references) for part, references in pairs)
