"""Where a text has formulas."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from assay_analytics.web.texts.formulas import MAX_CHARACTERS

_ENVIRONMENT = r"(?:align(?:ed)?|equation|gather|cases|array|[pbv]?matrix)\*?"
_OPENING = re.compile(rf"```|`|\\\\|\\\$|\$\$?|\\[(\[]|\\boxed ?\{{|\\begin\{{({_ENVIRONMENT})\}}")
_CLOSING = {"$$": "$$", r"\(": r"\)", r"\[": r"\]"}
_BRACE = re.compile(r"\\.|[{}]", re.DOTALL)
_INLINE = re.compile(r"((?:[^$\\\n]|\\.|\n(?!\s*\n))++)\$(?!\d)", re.DOTALL)
_VARIABLE = re.compile(r"[A-Za-z_{(]")
_COMMAND = re.compile(r"\\(?:text[a-z]*|mathrm|operatorname|mbox|begin|end) ?\{[^{}]*\}|\\[A-Za-z]+")
_PROSE = re.compile(r"(?<![^\s(])(?:[A-Za-z][a-z]{2,}|or|to|of|is|in|at|if)(?![^\s,.:;)])|[\u4e00-\u9fff]{2}|[。，]")
_TEX = re.compile(r"\\[A-Za-z]|[\^_]\{")
_PART = re.compile(r"(?:^| [|;] )((?:(?! [|;] ).)+)")


class Formula(NamedTuple):
    start: int
    end: int
    """With the delimiters."""
    tex: str
    block: bool = False


def formulas_in(text: str) -> Iterator[Formula]:
    """In order, and never overlapping."""
    if _is_bare(text):
        # A reference joins its alternatives by " | " and its blanks by " ; ".
        parts = list(_PART.finditer(text))
        if all(part[0].count("{") == part[0].count("}") for part in parts):
            yield from (Formula(*part.span(1), part[1]) for part in parts if _TEX.search(part[0]))
        else:
            yield Formula(0, len(text), text)
        return
    place, closings = 0, _closing_braces(text)
    while opening := _OPENING.search(text, place):
        place = opening.end()
        if opening[0] in ("`", "```"):
            place = _after_code(text, opening)
        elif formula := _opened(text, opening, closings):
            yield formula
            place = formula.end


def _is_bare(text: str) -> bool:
    if len(text) > MAX_CHARACTERS or not _TEX.search(text) or re.search(r"\n|(?<!\\)\$|(?<!\\)\\[(\[]|[`\"]", text):
        return False
    return not _has_prose(text)


def _has_prose(tex: str) -> bool:
    return bool(_PROSE.search(_COMMAND.sub("#", tex)))


def _after_code(text: str, opening: re.Match[str]) -> int:
    closing = text.find(opening[0], opening.end())
    if opening[0] == "`":
        return opening.end() if closing < 0 or "\n" in text[opening.end() : closing] else closing + 1
    # A reply that was cut off leaves its fence open.
    return len(text) if closing < 0 else closing + len(opening[0])


def _closing_braces(text: str) -> dict[int, int]:
    """From just after each opening brace to just after its partner. In one pass, as a model can open thousands."""
    closings, unclosed = {}, []
    for brace in _BRACE.finditer(text):
        if brace[0] == "{":
            unclosed.append(brace.end())
        elif brace[0] == "}" and unclosed:
            closings[unclosed.pop()] = brace.end()
    return closings


def _opened(text: str, opening: re.Match[str], closings: dict[int, int]) -> Formula | None:
    mark, (start, inner) = opening[0], opening.span()
    limit = inner + MAX_CHARACTERS
    if mark == "$":
        found = _INLINE.match(text, inner, limit)
        if not found or _is_money(found[1]) or _is_script(found):
            return None
        return Formula(start, found.end(), found[1])
    if closing := _CLOSING.get(mark):
        end = text.find(closing, inner, limit)
        # A shell's process is $$, and so is a restaurant's price.
        if end < 0 or (mark == "$$" and _has_prose(text[inner:end]) and not _TEX.search(text, inner, end)):
            return None
        return Formula(start, end + len(closing), text[inner:end], mark != r"\(")
    if opening[1]:
        end = text.find(closing := rf"\end{{{opening[1]}}}", inner, limit)
        return None if end < 0 else Formula(start, end + len(closing), text[start : end + len(closing)], True)
    if mark.startswith(r"\boxed") and (end := closings.get(inner, limit + 1)) <= limit:
        return Formula(start, end, text[start:end])
    return None


def _is_script(found: re.Match[str]) -> bool:
    """Whether the second dollar sign starts a variable, as in $PATH:$HOME, and unlike $\\mu$m or $10^3$kg."""
    return bool(_VARIABLE.match(found.string, found.end())) and not re.search(r"\\[A-Za-z]|\^|_\{", found[1])


def _is_money(between: str) -> bool:
    """Whether the two dollar signs around this are more likely a currency's."""
    if _TEX.search(between) and not between[0].isdigit():
        return False
    lopsided = between[0].isspace() != between[-1].isspace()
    return _has_prose(between) or (not _TEX.search(between) and (lopsided or between[-1] in "(/,"))
