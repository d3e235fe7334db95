"""The rules that graders share. Each gives a verdict only where it is sure."""

import re
from collections.abc import Sequence

from assay.domain.vocabulary import LABELS, DecidedBy, Outcome
from assay.messages import msg
from assay.v1.domain_pb2 import Reply, Verdict
from assay_judge.case import Case
from assay_judge.extraction.answer import extract
from assay_judge.extraction.collect import marks_in
from assay_judge.extraction.free_text import FreeText
from assay_judge.extraction.truth import Truth, truth_of
from assay_judge.text.abstention import abstains, declines_to_choose
from assay_judge.text.blanks import split_blanks
from assay_judge.text.exact import same_text

_SYMBOL = re.compile("[A-Z]")
_NAME = re.compile(r"[A-Z][a-z]{2,}(?: [A-Z][a-z]+){0,3}|[\u4e00-\u9fff]{2,8}")
_IS_THE_REFERENCE = msg("The stated answer is the reference.")


def by_label(case: Case, reply: Reply) -> Verdict:
    if reply.label in LABELS:
        reason = (
            msg("The verdict of {label_judge}.", label_judge=reply.label_judge)
            if reply.label_judge
            else msg("The label in the replies file.")
        )
        return case.verdict(Outcome(reply.label), DecidedBy.LABEL, reason)
    return case.verdict(Outcome.UNDECIDED, None, msg("The reply has no label."))


def without_an_answer(case: Case, reply: Reply) -> Verdict | None:
    """The verdict on a reply that leaves a judge nothing to read."""
    if reply.refused:
        return case.verdict(Outcome.REFUSED, DecidedBy.RULE, msg("The provider's moderation blocked it."))
    if case.text.strip():
        return None
    if case.cut_off:
        return truncated(case)
    return case.verdict(Outcome.NOT_ATTEMPTED, DecidedBy.RULE, msg("The reply is empty."))


def truncated(case: Case) -> Verdict:
    return case.verdict(Outcome.TRUNCATED, DecidedBy.RULE, msg("The reply was cut off before an answer."))


def against_the_key(case: Case, right: bool) -> Verdict:
    reason = msg(
        "The reply answers {extracted}; the key is {references}.",
        extracted=case.extracted,
        references=" or ".join(case.item.references),
    )
    return case.verdict(Outcome.CORRECT if right else Outcome.INCORRECT, DecidedBy.RULE, reason)


def declined(case: Case) -> Verdict | None:
    text = case.answer_text
    if not (abstains(text) or declines_to_choose(text, case.item.options)):
        return None
    return case.verdict(Outcome.NOT_ATTEMPTED, DecidedBy.RULE, msg("The reply declines to answer."))


def by_exact_match(case: Case) -> Verdict | None:
    answer = case.answer
    if answer and answer.rivals:
        return None
    # Extraction drops quotes and a closing full stop, which the reference may have.
    for given in (case.answer_text, *((answer.text, answer.verbatim) if answer else ())):
        pairs = blank_by_blank(case, given)
        if pairs and all(part in map(str.strip, references) for part, references in pairs):
            return case.verdict(Outcome.CORRECT, DecidedBy.RULE, _IS_THE_REFERENCE)
    return declined(case) or case.verdict(
        Outcome.INCORRECT, DecidedBy.RULE, msg("The answer is not exactly the reference.")
    )


def by_yes_or_no(case: Case) -> Verdict | None:
    """For a free-text item whose reference is just a yes or a no."""
    item, keys = case.item, {truth_of(reference) for reference in case.item.references}
    # "No" is also nobelium, so N or Y alone may be another symbol.
    if keys not in ({"true"}, {"false"}) or _SYMBOL.fullmatch(case.extracted or ""):
        return None
    answer = extract(case.traced, item.question, Truth(item.question), cut_off=case.cut_off, thought=True).answer
    if answer is None or not answer.sure:
        return None
    case.answer = case.answer if case.extracted else answer
    return against_the_key(case, answer.text in keys)


def by_own_distinction(case: Case) -> Verdict | None:
    """Two names may mean one thing, but not to a model that gives one to our question and the other to its own."""
    names = [case.extracted or "", *case.item.references]
    if not case.run_on or len(names) != 2 or not all(map(_NAME.fullmatch, names)):
        return None
    later = marks_in(case.run_on, FreeText())
    if set(names[0].split()) & set(names[1].split()) or names[0] in names[1] or names[1] in names[0]:
        return None
    return against_the_key(case, right=False) if any(mark.value == names[1] for mark in later) else None


def blank_by_blank(case: Case, answer: str) -> list[tuple[str, Sequence[str]]] | None:
    """Each part of the answer with its references, or None if it does not divide into the item's blanks."""
    blanks = case.item.blanks
    if not blanks:
        return [(answer, case.item.references)]
    parts = split_blanks(answer, len(blanks))
    return [(part, blank.references) for part, blank in zip(parts, blanks, strict=True)] if parts else None


def by_same_text(case: Case) -> Verdict | None:
    pairs = blank_by_blank(case, case.extracted) if case.extracted else None
    if pairs is None or not all(any(same_text(part, r) for r in references) for part, references in pairs):
        return None
    return case.verdict(Outcome.CORRECT, DecidedBy.RULE, _IS_THE_REFERENCE)
