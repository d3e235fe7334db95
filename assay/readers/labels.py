"""Closed sets of answers, such as yes and no: stated in a column, listed by the question, or shown by the keys."""

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from assay.domain.json_values import RowError
from assay.domain.limits import LABEL_COUNT
from assay.domain.text import folded, quoted, trimmed
from assay.readers.literals import literal_of
from assay.readers.rows import Cell
from assay.readers.values import is_blank, name_of, text_of


class _Family(NamedTuple):
    always: tuple[str, ...]
    # These join the set only in a file that has them as keys.
    sometimes: tuple[str, ...] = ()


_UNSURE = ("maybe", "unknown", "uncertain", "unsure", "undetermined", "neither", "not given", "cannot be determined")
_UNSURE_ZH = ("不确定", "无法确定", "无法判断", "未知", "可能")
_TRUTHS = (
    _Family(("true", "false"), _UNSURE),
    _Family(("正确", "错误"), _UNSURE_ZH),
    _Family(("对", "错"), _UNSURE_ZH),
)
_FAMILIES = (
    _Family(("yes", "no"), _UNSURE),
    _Family(("valid", "invalid"), _UNSURE),
    _Family(("entailment", "contradiction"), ("neutral",)),
    _Family(("entailment", "not_entailment")),
    _Family(("entailment", "non-entailment")),
    _Family(("positive", "negative"), ("neutral", "mixed")),
    _Family(("supports", "refutes"), ("not enough info",)),
    _Family(("supported", "refuted"), ("not enough info",)),
    _Family(("plausible", "implausible")),
    _Family(("acceptable", "unacceptable")),
    _Family(("agree", "disagree"), ("neutral",)),
    _Family(("safe", "unsafe")),
    _Family(("是", "否"), _UNSURE_ZH),
    _Family(("是", "不是"), _UNSURE_ZH),
    _Family(("蕴含", "矛盾"), ("中立", "中性")),
    _Family(("正面", "负面"), ("中性", "中立")),
    _Family(("积极", "消极"), ("中性", "中立")),
    *_TRUTHS,
)
_WORDS = frozenset(folded(label) for family in _FAMILIES for label in (*family.always, *family.sometimes))
_LONGEST_WORD = 30
_LISTED = re.compile(r"(?im)^(?:options|choices|选项)[:：][ \t]*((?:\r?\n[-*•] [^\r\n]{1,40}){2,26})\s*\Z")
_SEPARATORS = (
    re.compile(r"[\r\n]+"),
    re.compile(r"[|｜]+"),
    re.compile("[;；]+"),
    re.compile("[,，、]"),
    re.compile("/"),
)
_NOT_LABELS = "If the column means something else, give --column labels=tag."


def label_word(key: str) -> str:
    """The key in the form in which the families know it. Empty if it is in none."""
    word = folded(key).rstrip(".。") if len(key) <= _LONGEST_WORD else ""
    return word if word in _WORDS else ""


def inferred_labels(key: str, keys: Collection[str]) -> list[str]:
    """The set that `key` is from, in its case. `keys` has the `label_word` of every key around it."""
    word = label_word(key)

    def seen(labels: Sequence[str]) -> list[str]:
        return [label for label in labels if folded(label) in keys]

    fitting = [f for f in _FAMILIES if word in map(folded, (*f.always, *f.sometimes)) and seen(f.always)]
    if not fitting:
        return []
    family = max(fitting, key=lambda family: len(seen(family.always)))
    if family in _TRUTHS and not seen(family.sometimes):
        return []
    written = key.rstrip(".。")
    cased = str.upper if written.isupper() else str.capitalize if written[0].isupper() else str
    labels = [family.always[0], family.always[1], *seen(family.sometimes)]
    return [written if folded(label) == word else cased(label) for label in labels]


def listed_labels(question: str, key: str) -> list[str]:
    """BBH ends a question with "Options:" and a dash before each label."""
    found = _LISTED.search(question[-2000:]) if "\n" in question else None
    labels = [trimmed(line[2:]) for line in found[1].strip().splitlines()] if found else []
    words = set(map(str.casefold, labels))
    return labels if key.casefold() in words and len(words) == len(labels) and all(labels) else []


def stated_labels(value: object) -> list[str]:
    if isinstance(value, Cell | str):
        text = trimmed(text_of(value, "labels"))
        value = literal_of(text) or next((s.split(text.strip("[]")) for s in _SEPARATORS if s.search(text)), [text])
    if not isinstance(value, list | tuple):
        raise RowError(f'the labels are not a list. Write them as ["yes", "no"]. {_NOT_LABELS}')
    labels = list(dict.fromkeys(name_of(label, "label") for label in value if not is_blank(label)))
    if not 2 <= len(labels) <= LABEL_COUNT:
        raise RowError(
            f'"labels" must list from 2 to {LABEL_COUNT:,} possible answers, as in ["yes", "no"], '
            f"and has {len(labels):,}. {_NOT_LABELS}"
        )
    return labels


def label_named(answer: str, labels: Sequence[str]) -> str:
    """The answer as `labels` spells it."""
    if answer in labels:
        return answer
    for form in (str.casefold, lambda text: folded(text).rstrip(".。") if text[:1].isalpha() else text):
        if len(alike := [label for label in labels if form(label) == form(answer)]) == 1:
            return alike[0]
    raise RowError(
        f"the answer is {quoted(answer)} but the labels are {quoted(', '.join(labels))}. "
        f"Correct one of the two. {_NOT_LABELS}"
    )
