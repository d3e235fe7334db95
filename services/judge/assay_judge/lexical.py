"""The `lexical` judge: settles offline, by word overlap, what the rules leave."""

from collections.abc import Sequence

from assay.domain.vocabulary import DecidedBy, Outcome
from assay.messages import msg
from assay.v1.domain_pb2 import Verdict
from assay_judge.case import Case
from assay_judge.extraction.sentences import LONGEST_PROSE
from assay_judge.rules import blank_by_blank
from assay_judge.symbolic.formula_guard import may_only_look_right, may_only_look_wrong
from assay_judge.text.lexical import by_overlap

_BEYOND_WORDS = msg("Word overlap cannot check the form, precision or unit. Judge it with a model.")


def too_long(case: Case) -> Verdict | None:
    if len(case.extracted or case.text) <= LONGEST_PROSE:
        return None
    reason = msg(
        "Word overlap says nothing about more than {longest_prose:,} characters. Judge it with a model.",
        longest_prose=LONGEST_PROSE,
    )
    return case.verdict(Outcome.UNDECIDED, None, reason)


def unclear(case: Case) -> Verdict:
    return case.verdict(
        Outcome.UNDECIDED, None, msg("It is not plain which answer the reply gives. Judge it with a model.")
    )


def by_shared_words(case: Case, *, in_prose: bool) -> Verdict:
    answer = case.answer
    if answer and not answer.sure and (answer.rivals or case.cut_off):
        marked = (answer.text, *answer.rivals)
        if case.cut_off or any(_by_overlap(case, one, in_prose).outcome != Outcome.CORRECT for one in marked):
            return unclear(case)
    return _by_overlap(case, case.extracted or case.answer_text, in_prose)


def _by_overlap(case: Case, answer: str, in_prose: bool) -> Verdict:
    item = case.item
    pairs = blank_by_blank(case, answer)
    if pairs is None:
        reason: str = msg("The reply does not give {count} answers in order.", count=len(item.blanks))
        return case.verdict(Outcome.INCORRECT, DecidedBy.LEXICAL, reason)
    results = [_part(part, references, item.question, not in_prose) for part, references in pairs]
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
