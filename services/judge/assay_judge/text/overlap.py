"""Word overlap between a short answer and a reference, with checks for contradictions."""

import re
from itertools import pairwise
from typing import NamedTuple

from assay.messages import msg
from assay_judge.text.lexicon import OPPOSITES
from assay_judge.text.terms import Kind, Term, stem

_HALF, _MOST = 0.5, 0.6
# A reference with more terms than this is a sentence, which can be put in other words.
_PHRASE = 5
_CHINESE_PHRASE = 9
_EXACTING = (Kind.NUMBER, Kind.MONTH, Kind.SUBSTANCE)
_OPPOSITES = [(stem(one), stem(other)) for pair in OPPOSITES for one, other in (pair, pair[::-1])]
# One letter tells sulfate from sulfite, and ethane from ethene.
_CHEMICAL = re.compile(r"(?:[ai]te|ide|[aey]ne|[oa]l|[oa]se)s?$")


class Overlap(NamedTuple):
    """Ordered so that the best of several is the greatest."""

    enough: bool
    share: float
    reason: str


def compare(said: list[Term], reference: list[Term], asked: list[Term]) -> Overlap:
    """Weigh the terms of an answer against those of one reference."""
    echoed = {term.key for term in asked}
    wanted = _telling(reference, echoed)
    if not wanted:
        return Overlap(False, 0, msg("The reference has no words to compare."))
    if _run_together(said, reference):
        return Overlap(True, 1, msg("The answer contains the reference."))
    present = {term.key for term in said}
    missing = [term for term in wanted if term.key not in present and not _spelt_otherwise(term, said)]
    share = 1 - len(missing) / len(wanted)
    known = echoed | {term.key for term in reference}
    chinese = sum(term.kind is Kind.HAN for term in reference) * 2 >= len(reference)
    phrase = len(reference) <= (_CHINESE_PHRASE if chinese else _PHRASE)
    conflict = _contradiction(said, wanted, missing, known, phrase=phrase)
    conflict = conflict or _altered(said, reference) or _compounded(said, reference, known)
    if not conflict and phrase and not chinese:
        conflict = _substitution(said, reference, missing, known)
    if conflict:
        return Overlap(False, share, conflict)
    if chinese:
        paired = _paired_share(said, reference, asked)
        share = min(share, paired) if phrase else (share + paired) / 2
    enough = share >= _needed(reference, missing, phrase=phrase, chinese=chinese)
    return Overlap(enough, share, msg("The answer has {share:.0%} of the reference's key words.", share=share))


def _needed(reference: list[Term], missing: list[Term], *, phrase: bool, chinese: bool) -> float:
    if not phrase:
        return _HALF
    # Part of a Chinese name or of a compound's name is another thing, and a given name alone is anyone.
    compound = len(reference) == 2 and reference[0].kind is Kind.SUBSTANCE
    surname_missing = all(term.kind is Kind.NAME for term in reference) and reference[-1] in missing
    return 1 if chinese or compound else _MOST if surname_missing else _HALF


def _telling(reference: list[Term], echoed: set[str]) -> list[Term]:
    """The terms of the reference that cannot be had by repeating the question."""
    telling = [term for term in reference if term.key not in echoed] or reference
    if reference and reference[-1].kind is Kind.NAME and len(reference[-1].written) > 1:
        return [term for term in telling if term.kind is not Kind.NAME or len(term.written) > 1] or telling
    return telling


def _run_together(said: list[Term], reference: list[Term]) -> bool:
    """Whether the answer has the reference but for spaces and hyphens: coal miner, coalminer."""
    if any(term.kind not in (Kind.WORD, Kind.NAME) or term.denied for term in reference):
        return False
    whole = "".join(term.written for term in reference).casefold()
    for start, first in enumerate(said):
        if len(whole) > 4 and not first.denied and whole.startswith(first.written.casefold()):
            run = ""
            for term in said[start : start + len(reference) + 2]:
                run += term.written.casefold()
                if run == whole:
                    return True
    return False


def _spelt_otherwise(wanted: Term, said: list[Term]) -> bool:
    if wanted.kind is Kind.NUMBER:
        return any(term.kind is Kind.NUMBER and _rounds_to(wanted.key, term.key) for term in said)
    if wanted.kind not in (Kind.WORD, Kind.NAME) or len(wanted.written) < 5:
        return False
    ours = wanted.written.casefold()
    chemical = _CHEMICAL.search(ours)
    for term in said:
        theirs = term.written.casefold()
        if theirs[:2] != ours[:2] or term.kind in _EXACTING or (chemical and _CHEMICAL.search(theirs)):
            continue
        if Kind.NAME in (wanted.kind, term.kind) and len(theirs) > 4 and _one_edit_apart(ours, theirs):
            return True
        short, long = sorted((term.key, wanted.key), key=len)
        if wanted.kind is Kind.WORD and len(short) > 4 and long.startswith(short):
            return True
    return False


def _rounds_to(one: str, other: str) -> bool:
    """Whether one figure is the other with fewer decimals, and has three digits or more."""
    coarse, fine = sorted((one, other), key=len)
    if "^" in one + other or "." not in fine or len(coarse.strip("-.0")) < 2 or not 3 <= len(coarse) <= 15:
        return False
    places = len(coarse.partition(".")[2])
    return round(float(fine), places) == float(coarse) and abs(float(fine) / float(coarse) - 1) < 0.005


def _one_edit_apart(one: str, other: str) -> bool:
    short, long = sorted((one, other), key=len)
    at = next((index for index, letter in enumerate(short) if letter != long[index]), len(short))
    return long[at + 1 :] == short[at + (len(short) == len(long)) :]


def _contradiction(
    said: list[Term], wanted: list[Term], missing: list[Term], known: set[str], *, phrase: bool
) -> str | None:
    stances = {(term.key, term.denied) for term in said}
    expected = {(term.key, term.denied) for term in wanted}
    for term in wanted:
        opposed = (term.key, not term.denied)
        if opposed in stances and opposed not in expected and (term.key, term.denied) not in stances:
            return msg('Only one of the answer and the reference denies "{written}".', written=term.written)
    novel = [term for term in said if term.key not in known]
    for term in missing:
        if term.kind in _EXACTING:
            if rival := next((other for other in novel if _same_sort(other, term)), None):
                return _instead(rival.written, term.written)
            if phrase:
                return msg('The answer lacks the reference\'s "{written}".', written=term.written)
    absent, added = {term.key for term in missing}, {term.key: term.written for term in novel}
    for one, other in _OPPOSITES:
        if one in absent and other in added:
            return msg('The answer has "{added}" where the reference has the opposite.', added=added[other])
    return None


def _altered(said: list[Term], reference: list[Term]) -> str | None:
    """Another number or element in the same word is an error, even where the question gave the right one: 5f, 4f."""
    present, wanted = {term.key for term in said}, {term.key for term in reference}
    leading = {second.key: first for first, second in pairwise(said) if second.joined and first.key not in wanted}
    for term, ending in pairwise(reference):
        if term.kind in _EXACTING and term.key not in present and ending.joined and len(ending.written) == 1:
            rival = leading.get(ending.key)
            if rival and _same_sort(rival, term) and not _spelt_otherwise(term, said):
                return _instead(rival.written, term.written)
    return None


def _compounded(said: list[Term], reference: list[Term], known: set[str]) -> str | None:
    """Chinese names an alloy by running its elements together, so 硅铜 is not 硅."""
    if len(reference) != 1 or reference[0].kind is not Kind.SUBSTANCE:
        return None
    (element,) = reference
    alloys = [
        first.written + second.written
        for first, second in pairwise(said)
        if second.joined
        and all(term.kind is Kind.SUBSTANCE and not term.written.isascii() for term in (first, second))
        and element.key in (first.key, second.key)
        and not {first.key, second.key} <= known
    ]
    if alloys and len(alloys) >= sum(term.key == element.key for term in said):
        return _instead(alloys[0], element.written)
    return None


def _same_sort(one: Term, other: Term) -> bool:
    return one.kind is other.kind and _is_year(one) == _is_year(other)


def _is_year(term: Term) -> bool:
    return term.kind is Kind.NUMBER and len(term.key) == 4 and "1000" <= term.key < "2100" and term.key.isdigit()


def _substitution(said: list[Term], reference: list[Term], missing: list[Term], known: set[str]) -> str | None:
    """Another word in a missing word's place makes another thing: Jane Smith, cerium chloride."""
    names = [term for term in reference if term.kind is Kind.NAME]
    if len(names) > 2 and names[0] not in missing and names[-1] not in missing:
        return None
    for left, right in pairwise(reference):
        if not right.joined or (left in missing) == (right in missing):
            continue
        gone, kept = (left, right) if left in missing else (right, left)
        for first, second in pairwise(said):
            other, anchor = (first, second) if gone is left else (second, first)
            if not second.joined or anchor.key != kept.key or other.key in known:
                continue
            if _rivals(gone, other, kept):
                return _instead(other.written, gone.written)
    return None


def _rivals(gone: Term, other: Term, kept: Term) -> bool:
    if gone.kind is Kind.NAME and other.kind is Kind.NAME:
        # An initial, or a short form such as Dave, may stand for a given name.
        return gone.written[0] != other.written[0] or (
            min(len(gone.written), len(other.written)) > 1 and gone.key[:3] != other.key[:3]
        )
    return gone.kind in (Kind.WORD, Kind.SUBSTANCE) and other.kind in (Kind.WORD, Kind.SUBSTANCE)


def _paired_share(said: list[Term], reference: list[Term], asked: list[Term]) -> float:
    """Chinese has no spaces, so neighbouring characters stand in for words."""
    pairs = _pairs(reference)
    wanted = (pairs - _pairs(asked)) or pairs
    return len(wanted & _pairs(said)) / len(wanted) if wanted else 1


def _pairs(row: list[Term]) -> set[tuple[str, str]]:
    return {(first.key, second.key) for first, second in pairwise(row) if second.joined}


def _instead(said: str, wanted: str) -> str:
    return msg('The answer has "{said}" where the reference has "{wanted}".', said=said, wanted=wanted)
