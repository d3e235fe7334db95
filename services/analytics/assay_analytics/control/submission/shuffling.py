"""Shuffles an item's options, leaving in place those whose meaning depends on their place.

No text is rewritten: "A and B" may name options or vitamins, and staying put is right for both.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence

from assay.domain.ids import digest
from assay.v1.domain_pb2 import Item

_BY_PLACE = re.compile(
    r"\b(?:above|below|aforementioned|foregoing|preceding|previous|former|latter)\b(?! *(?:[-+$\d]|(?:the|an?|its)\b))"
    r"|\b(?:all|none|both|neither|any|either|each|one) of (?:these|them|those|the (?:others?|following|listed))\b"
    r"|\b(?:options?|choices|answers|alternatives)\b|\b(?:first|last) (?:two|three)\b"
    r"|^\W*(?:all|none|both|neither|either)(?: (?:is|are) \w+)?\W*$"
    r"|(?<![\d%℃度倍米克岁年天个种])(?:以上|以下)|上述|前述|上面|前面|选项|答案|[前后][两二三四][者项个种]|其[他它余][两二三四几各]"
    r"|[两二三四]者[都均皆]|^\W*全?[都均皆全][不没]?(?:是|对|错|有|正确|错误|可以?|能)\W*$",
    re.IGNORECASE,
)
_SHORT = 60
"""In a longer option, words such as "previous" are part of its prose, and only these point at other options."""
_BY_PLACE_IN_PROSE = re.compile(
    r"\b(?:the|listed|given|mentioned|stated) above\b|\bof these\b|\b(?:other|above) (?:options?|choices|answers)\b"
    r"|以上|上述|选项",
    re.IGNORECASE,
)
_LETTER = r"(?<![A-Za-z\d°\\_^])[A-Za-z](?![A-Za-z\d_^'])"
_JOINT = r"(?:[\s,、/&+()和与及或]|\b(?:and|or|nor|but|not)\b|而非|但不是)"
_NAMED_IN_OPTION = re.compile(
    rf"{_LETTER}(?:{_JOINT}++{_LETTER})+"
    rf"|\b(?i:only|as|except|not|than|see) \(?(?!a \w){_LETTER}"
    rf"|{_LETTER}\)? (?:only|alone|(?:is|are) (?:correct|true|false|wrong))"
    rf"|(?:只有|仅|同|除了?){_LETTER}|{_LETTER}(?:正确|错误|不对|对|错)|(?<![A-Za-z])[A-Z]{{2,}}(?=[都均皆两三])"
    rf"|^\W*(?:[A-Z]+|[a-z])\W*$"
)
_NAMED_ANYWHERE = re.compile(
    rf"(?:\b(?i:options?|choices?|answers?) |选项 ?)\(?{_LETTER}(?:{_JOINT}++{_LETTER})*"
    rf"|{_LETTER}(?:{_JOINT}++{_LETTER}){{0,8}} ?选?项"
)
_RANGE = re.compile(rf"({_LETTER})\)? ?(?:[-–~至到]|to|through) ?\(?({_LETTER})")
_LISTED = re.compile(r"(?<![A-Za-z\d])([A-Z])[.、):]")
_LETTERS = re.compile(rf"{_LETTER}|(?<![A-Za-z])[A-Z]+(?![A-Za-z])")


def shuffle_options(item: Item, seed: int) -> None:
    """The order depends on the seed, the question and the options, and so not on the key."""
    labels, texts = [option.label for option in item.options], [option.text for option in item.options]
    if not labels:
        return
    salt = digest(seed, item.question, *texts)
    moved = {label: label for label in labels}
    for group in _free_groups(item):
        moved.update(zip(sorted(group, key=lambda label: digest(salt, label)), group, strict=True))
    placed = {moved[label]: text for label, text in zip(labels, texts, strict=True)}
    for option in item.options:
        option.text = placed[option.label]
    if item.HasField("withheld_key"):
        item.withheld_key.original_labels[:] = sorted(labels, key=lambda label: labels.index(moved[label]))
    item.references[:] = ["".join(sorted(moved[letter] for letter in key)) for key in item.references]


def _free_groups(item: Item) -> Iterator[list[str]]:
    """Labels that may trade places. None crosses an option such as "all of the above"."""
    labels = [option.label for option in item.options]
    texts = [unicodedata.normalize("NFKC", option.text) for option in item.options]
    question = unicodedata.normalize("NFKC", item.question)
    if set(labels) <= set(_LISTED.findall(question)):  # The question lists the options itself.
        return
    pinned = _named(question, [_NAMED_ANYWHERE], labels)
    for label, text in zip(labels, texts, strict=True):
        named = _named(text, [_NAMED_IN_OPTION, _NAMED_ANYWHERE], labels)
        for first, last in _RANGE.findall(text):
            named |= {one for one in labels if first.upper() <= one <= last.upper() and last.upper() in labels}
        pinned |= named | {label} if named else set()
    group: list[str] = []
    for label, text in zip(labels, texts, strict=True):
        if (_BY_PLACE if len(text) <= _SHORT else _BY_PLACE_IN_PROSE).search(text):
            yield group
            group = []
        elif label not in pinned:
            group.append(label)
    yield group


def _named(text: str, patterns: Sequence[re.Pattern[str]], labels: Sequence[str]) -> set[str]:
    """The labels that the text mentions. A mention with any other letter, such as "C and H", is of something else."""
    named: set[str] = set()
    for pattern in patterns:
        for mention in pattern.findall(text):
            letters = set("".join(_LETTERS.findall(mention)).upper())
            named |= letters if letters <= set(labels) else set()
    return named
