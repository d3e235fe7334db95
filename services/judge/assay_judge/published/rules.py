"""The verdict of each rule in `assay.published`."""

from collections.abc import Callable
from dataclasses import replace
from operator import eq
from typing import NamedTuple

from assay.domain.ids import short_digest
from assay.domain.vocabulary import DecidedBy, Outcome
from assay.messages import msg
from assay.published import GUESSING_RULES
from assay.v1.domain_pb2 import Verdict
from assay.v1.work_pb2 import ReplyCollected
from assay_judge.case import Case
from assay_judge.extraction.cut import as_written
from assay_judge.published import letters, values
from assay_judge.published.letters import Read, first, last, quoted
from assay_judge.rules import truncated, without_an_answer
from assay_judge.text.tracing import Traced, stripped

MAX_EXTRACTED = 200


class TextRule(NamedTuple):
    read: Read
    same: Callable[[str, str], bool] = eq


TEXT_RULES = {
    # The solutions that its authors released have "A:" in the place of "####".
    "gsm8k": TextRule(first(r"#### (-?[\d.,]+)", r"(?m)^A: (-?[\d.,]+)\s*+\Z"), values.same_digits),
    "math": TextRule(values.last_box, values.same_latex),
    "aime": TextRule(values.last_box, values.same_number),
    "mmlu": TextRule(letters.answer_line),
    "mmlu_pro": TextRule(letters.mmlu_pro),
    "gpqa": TextRule(letters.answer_line),
    "bbh": TextRule(values.bbh, values.same_bbh),
    "mmmu": TextRule(letters.mmmu),
    "ceval": TextRule(letters.ceval),
    "cmmlu": TextRule(letters.cmmlu),
    "cmb": TextRule(letters.cmb),
    "exact_match": TextRule(lambda text, _: quoted(stripped(text))),
    "last_number": TextRule(last(values.NUMBER), values.same_number),
    "letter": TextRule(letters.lone_letter),
}
_MMMU_OPEN = TextRule(values.mmmu_open, values.mmmu_holds)


def as_published(case: Case, event: ReplyCollected) -> Case:
    """IFEval's checker takes a reply that was cut off for a whole one."""
    return replace(case, cut_off=False) if event.judge.rule == "ifeval" and case.text.strip() else case


def by_text_rule(case: Case, event: ReplyCollected) -> Verdict:
    item, reply, name = case.item, event.reply, event.judge.rule
    # The rules are older than reasoning blocks. Their users' servers hand them only what follows one.
    text, cut_off = as_written(Traced(reply.text), item.question, cut_off=reply.cut_off)
    case = Case(item, text, cut_off, confidence=case.confidence)
    if (verdict := without_an_answer(case, reply)) is not None:
        return verdict
    rule = _MMMU_OPEN if name == "mmmu" and not item.options else TEXT_RULES[name]
    found = rule.read(text, item)
    read = answer = found.text
    shown, keys = read[:MAX_EXTRACTED], " or ".join(item.references)
    if read:
        reason = msg("The published rule reads {answer}; the key is {keys}.", answer=shown, keys=keys)
    elif cut_off:
        return truncated(case)
    elif name in GUESSING_RULES and item.options:
        answer = item.options[short_digest(item.question + text) % len(item.options)].label
        reason = msg("The published rule finds no answer, and guesses {answer}.", answer=answer)
    else:
        reason = msg("The published rule finds no answer.")
    case.answer = found._replace(text=shown) if read else None
    right = answer and any(rule.same(answer, key) for key in item.references)
    verdict = case.verdict(Outcome.CORRECT if right else Outcome.INCORRECT, DecidedBy.RULE, reason)
    if not event.imported:
        verdict.format_ok = bool(read)
    return verdict


def not_passed(case: Case) -> Verdict:
    """A publisher's program hands nothing over."""
    return case.verdict(Outcome.INCORRECT, DecidedBy.RULE, msg("The published rule finds no answer."))
