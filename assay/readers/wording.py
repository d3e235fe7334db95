"""A question's wording with its spelling folded away, and whether two wordings ask the same thing."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from assay.domain.ids import short_digest
from assay.kinds import traits_of
from assay.v1.domain_pb2 import Item

NEAR = 0.7
_NEAR_OPTIONS = 0.6
_NEAR_WITH_OTHER_ANSWER = 0.85
# Or a long passage would make all the questions on it alike.
_MOST_SWAPPED = 4

# NFKC folds the Kangxi radicals, but not these simplified ones, which PDFs give in the same way.
_RADICALS = str.maketrans(
    "⺟⺠⻄⻅⻆⻉⻋⻓⻔⻘⻙⻚⻛⻜⻝⻢⻣⻤⻥⻦⻧⻨⻩⻬⻮⻰⻳−’",
    "母民西见角贝车长门青韦页风飞食马骨鬼鱼鸟卤麦黄齐齿龙龟-'",
)
_RAISED = re.compile("[⁰¹²³⁴-⁹⁺⁻]+")
_NUMBERING = re.compile(r"\A\s*\d{1,4}(?:[.、)](?!\d)|[.)]\s)")
_HAN = "\u3400-\u9fff"
_SIGNS = "+=<>≤≥≠±×÷*/^%√∞→∪∩∈"
# A hyphen between words is spelling; anywhere else it may be a minus.
_TOKEN = re.compile(rf"[{_HAN}]|[^\W\d_{_HAN}]+|\d+(?:\.\d+)?|[{_SIGNS}]|(?<![a-z]{{2}})-|-(?![a-z]{{2}})")
_TOKEN_OR_BRACKET = re.compile(rf"{_TOKEN.pattern}|[()\[\]{{}}]")
_EMPTY_PAIR = re.compile(r"\(\s*\)")
# Brackets set apart by spaces, or next to an operator, group a formula. Others are punctuation.
_GROUPING = re.compile(r"(?<!\S)[(\[{] |[\d)] ?[-+*/×÷] ?\(|\) ?[-+*/×÷^] ?[\d(]")
_CONTRACTED = re.compile(r"n't\b|(?<=\bcan)not\b")
_NEGATIONS = frozenset(
    {"not", "no", "non", "never", "none", "neither", "without", "except", "incorrect", "false", "untrue", "wrong"}
    | set("不非无没未错")
)
_NUMERALS = frozenset(
    {"two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "first", "second", "third"}
    | {"ii", "iii", "iv", "vi", "vii", "viii"}
    | set("二两三四五六七八九十百千万")
    | set(_SIGNS + "-()[]{}")
)
_FUNCTION_WORDS = frozenset(
    {"a", "an", "the", "of", "in", "on", "at", "for", "to", "is", "are", "was", "were", "what", "which", "s"}
    | {"these", "following", "below", "please", "one"}
    | set("的了是为在中请问下列以面哪什么个种项些一呢吗")
)

Words = tuple[str, ...]


class Wording(NamedTuple):
    stem: Words
    # Sorted, since shuffling the options makes no new question.
    options: tuple[Words, ...]
    # For each blank, or the one answer, what is accepted. A choice's key stands as its options' text.
    answers: tuple[tuple[str, ...], ...]
    # The answer is one of a kind's fixed few, such as true and false, so two unrelated items often share it.
    fixed_answers: bool


def wording_of(item: Item) -> Wording:
    kind = traits_of(item.type)
    question = kind.asked(item)
    options = {option.label: words_of(option.text) for option in item.options}
    answers: list[Iterable[str]]
    if options:
        answers = [["|".join(sorted(" ".join(options.get(label, ())) for label in key)) for key in item.references]]
    else:
        blanks = [blank.references for blank in item.blanks] or [item.references]
        answers = [[" ".join(words_of(text)) or text for text in blank] or [""] for blank in blanks]
    answers += [[item.data.get(name, "")] for name in kind.key_columns]
    # Like other options, other tools make another question, however much of their schemas is the same.
    options |= {tag: (str(short_digest(item.tags[tag])),) for tag in kind.question_tags if tag in item.tags}
    return Wording(
        _stem(_NUMBERING.sub("", question.replace("．", "."))) or (question,),
        tuple(sorted(options.values())),
        tuple(map(tuple, answers)),
        kind.has_fixed_choices,
    )


def plain(text: str) -> str:
    """Without differences of width or look-alike characters. 10³ stays apart from 103."""
    if text.isascii():
        return text
    return unicodedata.normalize("NFKC", _RAISED.sub(r"^\g<0>", text)).translate(_RADICALS)


def words_of(text: str, token: re.Pattern[str] = _TOKEN) -> Words:
    """Words, Chinese characters, numbers and mathematical signs."""
    return tuple(token.findall(_CONTRACTED.sub(" not", plain(text).casefold())))


def _stem(question: str) -> Words:
    return words_of(question, _TOKEN_OR_BRACKET if _GROUPING.search(_EMPTY_PAIR.sub("", plain(question))) else _TOKEN)


def decisive(stem: Words) -> list[str]:
    """The numbers, signs and negations, any one of which makes another question."""
    return [
        "not" if word in _NEGATIONS else word
        for word in stem
        if word in _NEGATIONS or word in _NUMERALS or word[:1].isdigit()
    ]


def same_answer(one: Wording, other: Wording) -> bool:
    return len(one.answers) == len(other.answers) and all(
        set(mine) & set(theirs) for mine, theirs in zip(one.answers, other.answers, strict=True)
    )


def same_question(one: Wording, other: Wording) -> bool:
    return one.stem == other.stem and one.options == other.options


def likeness(one: Wording, other: Wording) -> float:
    """The share of words and word pairs in common if these are one question, and otherwise 0."""
    if same_question(one, other):
        return 1.0
    if one.fixed_answers != other.fixed_answers or decisive(one.stem) != decisive(other.stem):
        return 0.0
    agreed = same_answer(one, other)
    # A template with another subject has another answer, except that any two truths agree half the time.
    if _swapped(one.stem, other.stem) > (_MOST_SWAPPED if agreed and not one.fixed_answers else 0):
        return 0.0
    if not agreed and one.options != other.options:
        return 0.0
    stems = _overlap([one.stem], [other.stem])
    if stems < (NEAR if agreed else _NEAR_WITH_OTHER_ANSWER):
        return 0.0
    if _overlap(one.options, other.options) < _NEAR_OPTIONS:
        return 0.0
    return _overlap([one.stem, *one.options], [other.stem, *other.options])


def _swapped(one: Words, other: Words) -> int:
    mine, theirs = set(one) - _FUNCTION_WORDS, set(other) - _FUNCTION_WORDS
    return min(len(mine - theirs), len(theirs - mine))


def _overlap(one: Sequence[Words], other: Sequence[Words]) -> float:
    mine, theirs = _shingles(one), _shingles(other)
    return len(mine & theirs) / len(mine | theirs) if mine or theirs else 1.0


def _shingles(texts: Sequence[Words]) -> set[object]:
    shingles: set[object] = set()
    for words in texts:
        shingles.update(words, pairwise(words))
    return shingles
