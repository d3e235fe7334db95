"""The offline judge: a verdict from the words that an answer shares with the reference."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from assay.domain.vocabulary import Outcome
from assay.messages import msg
from assay.v1.domain_pb2 import Item
from assay_judge.text.abstention import abstains
from assay_judge.text.blank_matching import fills, has_formula, is_formula, without_kind
from assay_judge.text.exact import same_text
from assay_judge.text.grader_instructions import without_instructions
from assay_judge.text.lexicon import NO, YES
from assay_judge.text.markup import unwrapped
from assay_judge.text.overlap import Overlap, compare
from assay_judge.text.terms import Kind, terms

_ASIDE = re.compile(r"[(（]([^()（）]{1,80})[)）]")
# Brackets hold another name for the thing if they hold a symbol, an acronym or Chinese; else a remark.
_OTHER_NAME = re.compile(r"[A-Z][A-Za-z\d]?[A-Z\d]*|(?:又称|简称|或|即)?(《?[\u3400-\u9fff]{2,}》?)")
# An oxidation state or a group within a formula is no aside: iron(III), Ce(OH)4.
_ESSENTIAL = re.compile(r"[IVX]+|OH|[A-Z]+\d")
_FOREIGN_NAME = re.compile(r"(?:\w{1,8}·){1,4}(\w{2,8})")
_OR = re.compile(r"\bor\b|或者?|还是")
_BRIEF = 8
# Claims that an answer mentions only to call them false.
_QUOTED = r"""["“「][^"“”「」\n]{1,400}["”」]"""
_FALSE = r"(?:false|wrong|incorrect|untrue|not (?:true|correct|right)|a (?:myth|mistake|misconception))"
_CLAUSE = r"[^,.;\n]{1,400}"
_REJECTED = (
    rf"(?:\bis|'s) {_FALSE} (?:to (?:say|claim|think)(?: that)?|that) (?:{_QUOTED}|{_CLAUSE})",
    rf"{_QUOTED} is {_FALSE}(?=[,.;\n]|\Z)",
    rf"(?:{_QUOTED}(?:(?:的|这[一个种])(?:说法|观点|答案))?|(?<![^，。；：\n])[^，。；：\n]{{1,200}}的说法)"
    r"[是并]?(?:不成立|不正确|不对|错误|错的|有误)",
)
_NOT_ASSERTED = re.compile("|".join(_REJECTED), re.IGNORECASE)


def by_overlap(answer: str, references: Sequence[str], question: str, *, blank: bool) -> tuple[Outcome, str]:
    """The outcome, and a sentence that says why. Any one of the references is enough."""
    if any(same_text(answer, reference) for reference in references):
        return Outcome.CORRECT, msg("The answer is the reference.")
    if not answer.strip() or abstains(answer):
        return Outcome.NOT_ATTEMPTED, msg("The reply gives no answer.")
    answer = without_instructions(answer, Item(question=question, references=references))
    if not any(map(_NOT_ASSERTED.search, references)):
        answer = _NOT_ASSERTED.sub("\n", answer)
    stances = {_stance(reference) for reference in references} - {None}
    if stances and (stance := _stance(re.split(r"[,，.。;；!！\n]", answer.strip(), maxsplit=1)[0])) is not None:
        if stance in stances:
            return Outcome.CORRECT, msg("The answer says yes or no as the reference does.")
        return Outcome.INCORRECT, msg("The answer says the opposite of the reference.")
    wordings = list(dict.fromkeys(wording for reference in references for wording in _wordings(reference, answer)))
    if blank:
        if any(fills(answer, wording, question) for wording in wordings):
            return Outcome.CORRECT, msg("The answer has the words of the reference and no others.")
        return Outcome.INCORRECT, msg("The answer's words are not those of the reference.")
    said, asked = terms(answer), terms(question)
    best = max(
        (
            _by_formula(answer, wording) if is_formula(wording) else compare(said, terms(wording), asked)
            for wording in wordings
        ),
        default=Overlap(False, 0, msg("There is no reference to compare the answer with.")),
    )
    if best.enough and _hedges(answer, wordings):
        return Outcome.INCORRECT, msg("The answer offers several candidates and settles on none.")
    return Outcome.CORRECT if best.enough else Outcome.INCORRECT, best.reason


def _stance(text: str) -> bool | None:
    word = unwrapped(text)
    word = word if word == "NO" else word.lower()  # In capitals it may be nitric oxide.
    return True if word in YES else False if word in NO else None


def _hedges(answer: str, references: list[str]) -> bool:
    """Whether the answer is "X or Y", where X and Y are different numbers or substances."""
    known = {term.key for reference in references for term in terms(reference)}
    for left, right in pairwise(map(terms, _OR.split(answer))):
        pair = [*left[-1:], *right[:1]]
        alike = len(pair) == 2 and pair[0].kind is pair[1].kind and pair[0].kind in (Kind.NUMBER, Kind.SUBSTANCE)
        if alike and len(left + right) <= _BRIEF and (pair[0].key in known) != (pair[1].key in known):
            return True
    return False


def _by_formula(answer: str, reference: str) -> Overlap:
    if has_formula(answer, reference):
        return Overlap(True, 1, msg("The answer has the formula of the reference."))
    return Overlap(False, 0, msg("The answer lacks the formula of the reference."))


def _wordings(reference: str, answer: str) -> Iterator[str]:
    """The reference, and the shorter ways in which people give it."""
    yield reference
    if is_formula(reference):
        return
    main = unwrapped(_ASIDE.sub(_unless_essential, reference))
    yield main
    for aside in _ASIDE.findall(reference):
        if (name := _OTHER_NAME.fullmatch(aside)) and not _ESSENTIAL.fullmatch(aside):
            yield name[1] or name[0]
    yield without_kind(main)
    # A foreign surname does alone, unless the answer gives it to someone else: 皮埃尔·居里.
    surname = _FOREIGN_NAME.fullmatch(main)
    if surname and "《" not in reference and f"·{surname[1]}" not in answer:
        yield surname[1]


def _unless_essential(aside: re.Match[str]) -> str:
    return aside[0] if _ESSENTIAL.fullmatch(aside[1]) else " "
