"""Whether an answer fills a blank as the reference does, with nothing added."""

import re
from collections.abc import Iterator

from assay_judge.text.exact import same_text
from assay_judge.text.lexicon import KINDS
from assay_judge.text.markup import unwrapped
from assay_judge.text.terms import Kind, Term, terms

_GAP = re.compile(r"_{2,}|＿+|[(（]\s*[)）]")
_SENTENCE_END = re.compile(r"[。！\n]|\.\s+(?=[A-Z])|[,，] ?(?:because|因为)")
_LEAD_IN = re.compile(r"(?<![不非])[是为填]|等于|[:：]|(?<![<>!])=|\b(?:is|are|was|were|equals)\b")
_DOUBT = re.compile(r"或|还是|可能|不是|并非|\b(?:or|maybe|perhaps|not)\b")
_ASIDE = re.compile(r"(?<=.)[(（]([^()（）]{1,40})[)）]")
_OPERATOR = re.compile(r"[\\^=<>≤≥√±*]|\w ?\+ ?\w|\d/\d|\b[a-z] ?[-/] ?[a-z\d]\b|\d[a-z] ?-|^\$?[(\[].*,")
_WORDS = re.compile(r"(?<![\\A-Za-z])[A-Za-z][a-z]{3}|[\u3400-\u9fff]")
_LAYOUT = re.compile(r"[\s$]|\\left|\\right|\\[,;!()]|(?<=\\)[dt](?=frac)")
_SINGLE_BRACED = re.compile(r"(?<=[_^])\{(\w)\}")
_SIGN = re.compile(r"[<>≤≥≠±√π∞]")
_CONTINUES = r"0-9A-Za-z\\^_+\-*/{}√"


def is_formula(reference: str) -> bool:
    """In a formula the signs matter as much as the words, so that overlap says nothing."""
    return bool(_OPERATOR.search(reference)) and not _WORDS.search(reference)


def has_formula(answer: str, reference: str) -> bool:
    formula = r"\s?".join(map(re.escape, _compact(reference)))
    spaced = re.sub(r" ?([-+*/^=]) ?", r"\1", " ".join(answer.replace("**", " ").split()))
    spaced = _SINGLE_BRACED.sub(r"\1", _LAYOUT.sub(lambda found: found[0] * found[0].isspace(), spaced))
    return bool(re.search(rf"(?<![{_CONTINUES}]){formula}(?![{_CONTINUES}]|\.\d)", spaced))


def _compact(formula: str) -> str:
    return _SINGLE_BRACED.sub(r"\1", _LAYOUT.sub("", unwrapped(formula)))


def without_kind(name: str) -> str:
    for kind, shortest in KINDS.items():
        if name.endswith(kind) and len(name) >= len(kind) + shortest:
            return name.removesuffix(kind)
    return name


def fills(answer: str, reference: str, question: str) -> bool:
    if is_formula(reference):
        wanted = _compact(reference)
        return any(wanted in (given, given.rpartition("=")[2]) for given in map(_compact, _readings(answer)))
    expected = terms(reference)
    return any(
        same_text(reading, reference) or _only(_without_gloss(reading), expected, question)
        for reading in _readings(answer)
        if _SIGN.findall(reading) == _SIGN.findall(reference)
    )


def _readings(answer: str) -> Iterator[str]:
    """The answer as a whole, and the part of its closing sentence that could stand in the blank."""
    yield answer
    yield without_kind(unwrapped(answer))
    sentences = [sentence for sentence in _SENTENCE_END.split(answer) if sentence.strip()]
    if len(sentences) == 2 and re.search("because|因为", answer):
        sentences.pop()
    if sentences and not _DOUBT.search(sentences[-1]):
        yield sentences[-1]
        yield _LEAD_IN.split(sentences[-1])[-1]


def _without_gloss(reading: str) -> list[Term]:
    """The terms of the reading, less a bracket that only says it again: 铈（Ce）."""
    outside = terms(_ASIDE.sub(" ", reading))
    whole = terms(reading)
    return outside if set(_keys(whole)) == set(_keys(outside)) else whole


def _only(given: list[Term], expected: list[Term], question: str) -> bool:
    ours, theirs = _keys(given), _keys(expected)
    if not theirs:
        return False
    if any(term.kind is Kind.MONTH for term in expected):
        return sorted(ours) == sorted(theirs)
    # An answer may repeat the words that stand right beside the blank, such as its unit.
    sides = _GAP.split(question, maxsplit=1)
    before, after = (_keys(terms(side)) for side in sides) if len(sides) == 2 else ([], [])
    for start in range(min(len(before), len(ours)) + 1):
        end = start + len(theirs)
        if ours[start:end] == theirs and ours[:start] == before[len(before) - start :]:
            return ours[end:] == after[: len(ours) - end]
    return False


def _keys(row: list[Term]) -> list[tuple[str, bool]]:
    return [(term.key, term.denied) for term in row]
