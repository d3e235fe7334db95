"""Cutting one answer into the answers to several blanks."""

import re

from assay_judge.text.markup import split_outside_brackets, unwrapped

_NUMBERINGS = (
    re.compile(r"([①-⑳])"),
    re.compile(r"(?<![A-Za-z\\_^])[(（](\d{1,2})[)）]"),
    re.compile(r"(?<![^\s;；,，])[(（]?([a-h])[)）]"),
    re.compile(r"(?<![^\s;；,，。])(\d{1,2})(?:[.．](?!\d)|[)）、])"),
    re.compile(r"(?:第([一二三四五六七八九\d])个?空|空格?(\d)|[Bb]lank ?(\d))[是为]?"),
)
_ORDINALS = ("①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳", "abcdefgh", "一二三四五六七八九")
# The strongest separator that is present decides. In 1,000 the comma may group digits.
_SEPARATORS = (r"(?<!\\)[;；]", "\n", r"，|(?<![\\\d]),|(?<=\d),(?!\d{3}(?!\d))", "、")
_BULLET = re.compile(r"\A(?:[:：]|[-*•] (?![\d\\]))")


def split_blanks(answer: str, count: int) -> list[str] | None:
    """The answer to each of `count` blanks, in order, or None if the answer does not plainly have so many."""
    answer = unwrapped(answer)
    parts = [answer] if count == 1 else _numbered(answer) or _separated(answer)
    parts = [unwrapped(_BULLET.sub("", part.strip())) for part in parts]
    whole = all(part and part.count("$") % 2 == 0 for part in parts)
    return parts if whole and len(parts) == count else None


def _numbered(answer: str) -> list[str]:
    for numbering in _NUMBERINGS:
        marks = list(numbering.finditer(answer))
        in_order = [_number(mark[mark.lastindex or 0]) for mark in marks] == list(range(1, len(marks) + 1))
        if len(marks) > 1 and in_order and not answer[: marks[0].start()].strip():
            ends = [mark.start() for mark in marks[1:]] + [len(answer)]
            parts = [answer[mark.end() : end].strip().rstrip("、") for mark, end in zip(marks, ends, strict=True)]
            # ①②；③ names options, and numbers nothing.
            if all(map(unwrapped, parts)):
                return parts
    return []


def _number(mark: str) -> int:
    return next((series.index(mark) + 1 for series in _ORDINALS if mark in series), 0) or int(mark)


def _separated(answer: str) -> list[str]:
    for separator in _SEPARATORS:
        if len(parts := split_outside_brackets(answer, separator)) > 1:
            return [part for part in parts if part.strip()] if separator == "\n" else parts
    return [answer]
