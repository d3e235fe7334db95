"""The `lexical` judge: settles offline, by word overlap, what the rules leave."""

from collections.abc import Sequence

from assay.domain.vocabulary import DecidedBy, ItemType, Outcome
from assay.v1.domain_pb2 import Verdict
from assay_judge.case import Case
from assay_judge.extraction.sentences import LONGEST_PROSE
from assay_judge.rules import CLOSED_TYPES, blank_by_blank
from assay_judge.symbolic.formula_guard import may_only_look_right, may_only_look_wrong
from assay_judge.text.lexical import by_overlap

# A shorter reply that says both true and false has not changed its mind for a reason.
_ROOM_FOR_A_REASON = 100
_UNCLEAR = "It is not plain which answer the reply gives. Judge it with a model."
_BEYOND_WORDS = "Word overlap cannot check the form, precision or unit. Judge it with a model."


def by_words(case: Case) -> Verdict:
    item = case.item
    if len(case.extracted or case.text) > LONGEST_PROSE:
        reason = f"Word overlap says nothing about more than {LONGEST_PROSE:,} characters. Judge it with a model."
        return case.verdict(Outcome.UNDECIDED, None, reason)
    answer, closed = case.answer, item.type in CLOSED_TYPES
    says_both = item.type == ItemType.TRUE_FALSE and answer and answer.rivals and len(case.text) < _ROOM_FOR_A_REASON
    if answer and not answer.sure and (answer.rivals or case.cut_off or closed) and not says_both:
        marked = (answer.text, *answer.rivals)
        if closed or case.cut_off or any(_by_overlap(case, one).outcome != Outcome.CORRECT for one in marked):
            return case.verdict(Outcome.UNDECIDED, None, _UNCLEAR)
    if any(label.lower() in case.text.lower() for label in item.labels):
        return case.verdict(Outcome.UNDECIDED, None, _UNCLEAR)
    if closed:
        return case.verdict(Outcome.NOT_ATTEMPTED, DecidedBy.LEXICAL, "The reply commits to no answer.")
    return _by_overlap(case, case.extracted or case.answer_text)


def _by_overlap(case: Case, answer: str) -> Verdict:
    item = case.item
    pairs = blank_by_blank(case, answer)
    if pairs is None:
        reason = f"The reply does not give {len(item.blanks)} answers in order."
        return case.verdict(Outcome.INCORRECT, DecidedBy.LEXICAL, reason)
    blank = item.type != ItemType.SHORT_ANSWER
    results = [_part(part, references, item.question, blank) for part, references in pairs]
    worst_first = (Outcome.INCORRECT, Outcome.NOT_ATTEMPTED, Outcome.UNDECIDED, Outcome.CORRECT)
    outcome, reason = min(results, key=lambda result: worst_first.index(result[0]))
    return case.verdict(outcome, None if outcome == Outcome.UNDECIDED else DecidedBy.LEXICAL, reason)


def _part(answer: str, references: Sequence[str], question: str, blank: bool) -> tuple[Outcome, str]:
    outcome, reason = by_overlap(answer, references, question, blank=blank)
    if outcome == Outcome.CORRECT:
        sure = [reference for reference in references if not may_only_look_right(answer, reference, question)]
        doubted = len(sure) < len(references) and by_overlap(answer, sure, question, blank=blank)[0] != outcome
    else:
        doubted = outcome == Outcome.INCORRECT and any(may_only_look_wrong(answer, r, question) for r in references)
    return (Outcome.UNDECIDED, _BEYOND_WORDS) if doubted else (outcome, reason)
