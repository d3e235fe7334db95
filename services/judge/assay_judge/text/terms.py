"""Tokenises a text into terms, normalised so that different spellings of one thing are equal."""

import re
import unicodedata
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from assay_judge.text import lexicon
from assay_judge.text.markup import INVISIBLE
from assay_judge.text.numerals import in_digits
from assay_judge.text.rewriting import rewriter

_SUPERSCRIPTS = re.compile("[⁰¹²³⁴-⁹⁺⁻]+")
_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "’": "'", "−": "-"})
_respelt = rewriter(
    (r"[\u0300-\u036f]|\\(?:text|mathrm|ce)\b|[${}]|_(?=[\d{])|'s\b", ""),
    (r"\\times\b", " "),
    ("|".join(lexicon.CHINESE_CONNECTIVES), "的"),
    (r"\bcan't\b|n't\b|\brather than\b|\binstead of\b", " not"),
    (r"(?<=\w)'(?=\w)|(?<=\b[A-Z])\.(?=[A-Z]\b)", ""),
    (r"(?<=[a-z]{2})(?=[A-Z][a-z]{2})|(?<=[a-z]{3})(?=\d)", " "),
    (r"(?<=\d)(?:st|nd|rd|th)\b", ""),
    (r"(?<=[A-Za-z\d])\^(?=\d?[+-](?!\d))", ""),
)
_ISO_DATE = re.compile(r"\b(\d{4})-(0[1-9]|1[0-2])-(\d\d)\b")
_CHINESE_MONTH = re.compile(r"(?<!\d)(0?[1-9]|1[0-2]) ?月")
_HAN = "\u3400-\u9fff"
_TOKEN = re.compile(
    rf"(?P<number>(?:(?<![0-9A-Za-z%)年])-)?\d+(?:\.\d+)?(?:\^-?\d+)?)"
    r"|(?P<formula>(?:[A-Z][a-z]?\d*){1,20}+(?:(?<=\d)[+-]|\+)?(?![^\W\u3400-\u9fff]))"
    rf"|(?P<han>[{_HAN}])|(?P<word>[^\W\d_{_HAN}]+|%)|(?P<stop>[,.;:!?。、()\n])"
)
_ENDINGS = re.compile(r"(?:ations?|ically|ings?|ers?|ions?|ians?|ans?|ed|ly|al|ies|ied|es|(?<!s)s)$")
# How many terms a negator denies. 不是 denies a whole name, in which each character is a term.
_NEGATION_REACH, _NAME_REACH = 2, 20


class Kind(Enum):
    WORD = auto()
    NAME = auto()
    HAN = auto()
    NUMBER = auto()
    MONTH = auto()
    SUBSTANCE = auto()


class Term(NamedTuple):
    key: str
    kind: Kind
    written: str
    denied: bool
    joined: bool
    """Whether it follows the term before with no punctuation or function word between."""


def terms(text: str) -> list[Term]:
    """The terms that carry meaning. A text of function words alone, such as "The Who", keeps them."""
    text = _regular(text)
    return _read(text, every_word=False) or _read(text, every_word=True)


def _regular(text: str) -> str:
    text = _SUPERSCRIPTS.sub(r"^\g<0>", text.translate(INVISIBLE))
    text = _respelt(unicodedata.normalize("NFKD", text).translate(_LETTERS))
    text = re.sub(r"\b[A-Z]{2,3}\b", lambda found: lexicon.ABBREVIATIONS.get(found[0], found[0]), text)
    text = _ISO_DATE.sub(r"\1 \2月 \3", text)
    return _CHINESE_MONTH.sub(lambda found: f" {lexicon.MONTHS[int(found[1]) - 1]} ", in_digits(text))


def _read(text: str, *, every_word: bool) -> list[Term]:
    found: list[Term] = []
    denying, joined = 0, False
    for token in _TOKEN.finditer(text):
        written, word = token[0], token[0].casefold()
        after_number = joined and found[-1].kind is Kind.NUMBER
        if token["stop"] or (word in lexicon.CONTRASTS and not every_word):
            denying, joined = 0, False
        elif not every_word and _negates(word, text[token.start() : token.start() + 12]):
            whole_name = text.startswith(("不是", "并非", "而非"), token.start() - (word == "非"))
            denying, joined = _NAME_REACH if whole_name else _NEGATION_REACH, False
        elif not every_word and word in lexicon.FUNCTION_WORDS and not (written == "A" and joined):
            joined = False
        else:
            key, kind = _identified(written, token.lastgroup, after_number)
            found.append(Term(key, kind, written, denying > 0, joined))
            denying, joined = max(0, denying - 1), True
    return found


def _negates(word: str, onward: str) -> bool:
    # A capital marks a title or an opening "No, ...", neither of which denies the next word.
    titled = onward[0].isupper() and word != "not"
    return word in lexicon.NEGATORS and not titled and not onward.lower().startswith(lexicon.NOT_NEGATIONS)


@lru_cache(maxsize=20_000)
def _identified(written: str, group: str | None, after_number: bool) -> tuple[str, Kind]:
    word = written.casefold()
    if group == "number":
        digits = written.rstrip("0").rstrip(".") if "." in written and "^" not in written else written
        return digits.lstrip("0") or "0", Kind.NUMBER
    if len(written) > 1 and written in lexicon.ROMAN:
        return str(lexicon.ROMAN[written]), Kind.NUMBER
    word = lexicon.SPELLINGS.get(word, word)
    if word in lexicon.MONTHS:
        return word, Kind.MONTH
    if after_number and group != "han" and len(written) <= 3 and not written.islower() and word != "bc":
        return written, Kind.WORD  # A unit, whose case is its size: mW, MW.
    if symbol := lexicon.ELEMENTS.get(word) or (len(written) > 1 and lexicon.ELEMENTS.get(written)):
        return symbol, Kind.SUBSTANCE
    if group == "han":
        return written, Kind.HAN
    if group == "formula" and not (written.isalpha() and (written.isupper() or written.istitle())):
        return written, Kind.SUBSTANCE
    if len(written) == 1 and written.isupper():
        return written, Kind.NAME
    return stem(word), Kind.NAME if written[0].isupper() else Kind.WORD


def stem(word: str) -> str:
    """The word without its English inflection. Crude, but alike on both sides of a comparison."""
    root = _ENDINGS.sub("", word)
    if len(root) < 4:
        root = word.removesuffix("s") if len(word) > 3 else word
    if len(root) > 4:
        root = root[:-1] if root[-1] in "aeyi" or root[-1] == root[-2] else root
    elif len(root) == 4 and len(word) > 4:
        return root
    return root.replace("our", "or").replace("iz", "is").replace("sulph", "sulf")
