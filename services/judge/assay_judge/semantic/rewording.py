"""Whether an answer can be a rewording of the reference, and what must then be alike in meaning.

Embeddings rate two sentences alike when they differ in one decisive word. So what is exact is compared here, and
each replaced phrase goes to the model on its own, where the shared words cannot drown it.
"""

import re
import unicodedata
from difflib import SequenceMatcher

from assay_judge.symbolic.formula_guard import may_only_look_right
from assay_judge.text.lexicon import FUNCTION_WORDS, OPPOSITES
from assay_judge.text.markup import unwrapped
from assay_judge.text.terms import Kind, Term, stem, terms

Pair = tuple[str, str]

LONGEST = 400
HAN = re.compile("[\u3400-\u9fff]")
_WORD = re.compile(r"[\u3400-\u9fff]|[^\W\u3400-\u9fff]+(?:['’.][^\W\u3400-\u9fff]+)*")
# `terms` drops these, yet they negate, hedge, give roles or calculate. The next character pins down where each stands.
_MARK = re.compile(
    r"""
    (\b(?:not?|never|neither|nor|cannot|without|instead|rather|or|and|but|than|by|from|between|some|any|each|per
         |could|would|should|nearly|because|so|he|she|his|her|him|mrs?|[js]r)\b
      |n['’]t\b|[不没非未无或被把比而但却]|由于|因为|所以|因此|导致|使得
      |[?!<>=≠≤≥≈±+*/^×÷√°$€£¥‰→←↑↓~|#′_\\()\[\]{}]|(?<=\d):|(?<=\b\w)'(?!\w)|(?<![^\W\d_]{2})[-−]|-(?!\w)
    )(?=\s*(\S?))
    """,
    re.VERBOSE,
)
_ASKS_FOR_NAME = re.compile(r"\b(?:who|whom|whose|where|name|named|called)\b|谁|哪|何[人地处]|叫|称|名")
_ALTERNATIVES = re.compile(r"\bor\b|\bwhich (?:one|of)\b|还是|或|哪一?[个种项]")
_PREPOSITIONS = frozenset(("in", "on", "at", "to", "into", "for", "of", "with"))
_OPPOSITES = [{stem(one), stem(other)} for one, other in OPPOSITES]
_FREE = (Kind.WORD, Kind.HAN)
_LONGEST_PHRASE = 4
_UNIT_TERMS = 3
_SHARED_LETTERS = 3


def pairs_to_compare(answer: str, reference: str, question: str) -> list[Pair] | None:
    """The pairs of texts that must all be alike, or None if the answer may differ in more than wording."""
    if max(len(answer), len(reference)) > LONGEST or may_only_look_right(answer, reference, question):
        return None
    answer, reference = unwrapped(answer), unwrapped(reference)
    if _marks(answer) != _marks(reference):
        return None
    answer = _without_echo(answer, reference, question)
    ours, theirs = terms(answer), terms(reference)
    if not ours or not theirs or _exact(ours) != _exact(theirs) or _roles_swapped(answer, reference):
        return None
    pairs = [(answer, reference)]
    # Nothing marks a name in Chinese, and models rate two poets or two cities as alike as two synonyms.
    named = bool(_ASKS_FOR_NAME.search(question.lower()))
    spellings = list(map(_spelling, ours)), list(map(_spelling, theirs))
    for change, start, end, first, last in SequenceMatcher(None, *spellings, autojunk=False).get_opcodes():
        if change != "equal":
            said, meant = ours[start:end], theirs[first:last]
            if not (_inflected(said, meant) or (not named and _replaceable(said, meant, ours, theirs))):
                return None
            pairs.append((_phrase(said), _phrase(meant)))
    return pairs


def _marks(text: str) -> list[tuple[str, str]]:
    return _MARK.findall(unicodedata.normalize("NFKC", text).lower().replace("**", ""))


def _without_echo(answer: str, reference: str, question: str) -> str:
    """The answer without an opening or an ending that only repeats the question, in the question's order."""
    if _ALTERNATIVES.search(question.lower()):
        return answer
    asked = [term.key for term in terms(question[-LONGEST:])]
    idle = set(asked) - {term.key for term in terms(reference)}
    words = [word for word in _WORD.finditer(answer) if word[0].lower() not in FUNCTION_WORDS]
    keys = [[term.key for term in terms(word[0])] for word in words]
    own = [at for at, row in enumerate(keys) if not idle.issuperset(row)]
    if not own:
        return answer
    first, last = own[0], own[-1]
    if first > 0 and last == len(words) - 1:
        echo, gap = keys[:first], answer[words[first - 1].end() : words[first].start()]
        rest = answer[words[first].start() :]
    elif first == 0 and last < len(words) - 1:
        echo, gap = keys[last + 1 :], answer[words[last].end() : words[last + 1].start()]
        rest = answer[: words[last].end()]
    else:
        return answer
    onward = iter(asked)
    in_order = all(key in onward for row in echo for key in row)
    # With no gap, the cut would fall inside a word, or drop a sign.
    return rest if in_order and gap and not _marks(gap) else answer


def _exact(row: list[Term]) -> list[tuple[str, ...]]:
    """The substances and months, and each number with the words after it, which hold its unit."""
    found: list[tuple[str, ...]] = []
    for at, term in enumerate(row):
        if term.kind is Kind.NUMBER:
            unit = [term.key]
            for after in row[at + 1 : at + 1 + _UNIT_TERMS]:
                if not after.joined:
                    break
                unit.append(after.key)
            found.append(tuple(unit))
        elif term.kind in (Kind.SUBSTANCE, Kind.MONTH):
            found.append((term.key,))
    return found


def _roles_swapped(answer: str, reference: str) -> bool:
    """Whether the same prepositions stand in another order: from heat to work, to heat from work."""
    ours, theirs = (
        [word for word in _WORD.findall(text.lower()) if word in _PREPOSITIONS] for text in (answer, reference)
    )
    return ours != theirs and sorted(ours) == sorted(theirs)


def _spelling(term: Term) -> str:
    if term.kind not in (*_FREE, Kind.NAME):
        return term.key
    return term.written if _is_symbol(term) else term.written.casefold()


def _is_symbol(term: Term) -> bool:
    """Whether it may be a unit or a variable, whose every letter and case is meaning: mW, MW."""
    word = term.written
    return term.kind is not Kind.HAN and (len(word) < 3 or (len(word) < 5 and not word[1:].islower()))


def _inflected(said: list[Term], meant: list[Term]) -> bool:
    """Whether the words differ only in their endings. Names do not inflect: Peters is not Peter."""
    return len(said) == len(meant) and all(
        one.key == other.key and Kind.WORD in (one.kind, other.kind) and not (_is_symbol(one) or _is_symbol(other))
        for one, other in zip(said, meant, strict=True)
    )


def _replaceable(said: list[Term], meant: list[Term], ours: list[Term], theirs: list[Term]) -> bool:
    """Whether the one phrase may be a synonym of the other. An addition, an omission or a move is none."""
    if not said or not meant or max(len(said), len(meant)) > _LONGEST_PHRASE:
        return False
    for phrase, own, other in ((said, ours, theirs), (meant, theirs, ours)):
        if any(term.kind not in _FREE or _is_symbol(term) for term in phrase):
            return False
        # One character tells 顺磁 from 抗磁, and a whole answer may be a name.
        if phrase[0].kind is Kind.HAN and len(phrase) in (1, len(own)):
            return False
        if {term.key for term in phrase} & {term.key for term in other}:
            return False
    return not any(_contrasting(one, other) for one in said for other in meant)


def _contrasting(one: Term, other: Term) -> bool:
    """Opposites, and look-alikes: paramagnetic and diamagnetic, sulfate and sulfite, possible and impossible."""
    ours, theirs = one.written.casefold(), other.written.casefold()
    same_start = ours[:_SHARED_LETTERS] == theirs[:_SHARED_LETTERS]
    same_end = one.key[-_SHARED_LETTERS:] == other.key[-_SHARED_LETTERS:]
    return same_start or same_end or {one.key, other.key} in _OPPOSITES


def _phrase(row: list[Term]) -> str:
    return ("" if row[0].kind is Kind.HAN else " ").join(term.written for term in row)
