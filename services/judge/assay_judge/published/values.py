"""How publishers find a number, a formula or a phrase in a reply, and compare it with the key."""

import re

from assay.v1.domain_pb2 import Item
from assay_judge.extraction.reader import Answer
from assay_judge.published.letters import NOTHING, quoted
from assay_judge.text.tracing import lowered, part, stripped

NUMBER = r"-?\d[\d,]*+(?:\.\d+)?"

_LATEX_REWRITES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"\n|\\!", ""),
        (r"\\\\", r"\\"),
        ("[td]frac", "frac"),
        (r"\\left|\\right|\^\{\\circ\}|\^\\circ|\\\$|\\?%", ""),
        (r"\\text\{ .*", ""),
        (r"(^|[ {])\.", r"\g<1>0."),
        (r"^[^=]{0,2}=(?=[^=]*$)", ""),
        (r"\\sqrt([^{])", r"\\sqrt{\1}"),
        (" ", ""),
        (r"\\frac([^{])([^{])", r"\\frac{\1}{\2}"),
        (r"\\frac([^{])(?=\{)", r"\\frac{\1}"),
        (r"^0\.5$", "1/2"),
        (r"^(0|-?[1-9]\d*)/(-?[1-9]\d*)$", r"\\frac{\1}{\2}"),
    )
]


def last_box(text: str, _: Item) -> Answer:
    start = text.rfind("\\boxed{")
    inside, depth = part(text, start + len("\\boxed{")) if start >= 0 else "", 1
    for brace in re.finditer("[{}]", inside):
        depth += 1 if brace[0] == "{" else -1
        if not depth:
            return quoted(inside, (0, brace.start()))
    return NOTHING


def same_latex(answer: str, key: str) -> bool:
    for pattern, replacement in _LATEX_REWRITES:
        answer, key = pattern.sub(replacement, answer), pattern.sub(replacement, key)
    return answer == key


def same_digits(answer: str, key: str) -> bool:
    return answer.replace(",", "") == key.replace(",", "")


def same_number(answer: str, key: str) -> bool:
    return (number := _number(answer)) is not None and number == _number(key)


def _number(text: str) -> float | None:
    try:
        return float(text.replace(",", ""))
    except ValueError:
        return None


def bbh(text: str, item: Item) -> Answer:
    """What follows the last cue, or else the whole reply, without a full stop."""
    before, cue, _ = text.rpartition("answer is ")
    said = stripped(part(text, len(before + cue)))
    answer = quoted(said, (0, len(said.removesuffix("."))))
    # The publisher's keys are "(C)" or the option's own word. Assay's reader has made a letter of either.
    for option in item.options:
        bracketed = f"({option.label})"
        if answer.text in (bracketed, option.text):
            return answer._replace(text=option.label)
        if cue and (at := said.find(bracketed)) >= 0:
            return quoted(said, (at, at + len(bracketed)))._replace(text=option.label)
    return answer


def same_bbh(answer: str, key: str) -> bool:
    """Assay's reader has made "true" and "false" of the publisher's Yes, valid, True and their opposites."""
    words = {"true": ("True", "Yes", "yes", "valid"), "false": ("False", "No", "no", "invalid")}
    return answer in words.get(key, (key,))


_MMMU_CUES = ("could be ", "so ", "is ", "thus ", "therefore ", "final ", "answer ", "result ")
_MMMU_NUMBERS = (
    r"-?\b\d{1,3}(?:,\d{3})+\b",
    r"-?(?<!\d)\d++(?:\.\d++)?e[+-]?\d+",
    r"-?(?:(?<!\d)\d++(?:\.\d+|\b)|\.\d+)(?!e[+-]?\d|[,\d])",
)


def mmmu_open(text: str, _: Item) -> Answer:
    """The shortest end of each line after a cue, one to a line, or else the whole reply."""
    text = lowered(stripped(stripped(text), "."))
    lines, ends, start = text.split("\n"), [], 0
    for number, line in enumerate(lines, 1):
        cues = (*_MMMU_CUES, "=") if number == len(lines) else _MMMU_CUES
        end = min(filter(None, (line.rpartition(cue)[2].strip() for cue in cues if cue in line)), key=len, default="")
        if end not in ("", *":,.!?;'"):
            stop = start + len(line.rstrip())
            ends.append((stop - len(end), stop))
        start += len(line) + 1
    return quoted(text, *ends, joint="\n")


def mmmu_holds(answer: str, key: str) -> bool:
    """Any of its numbers equals the key to two decimals, or its words contain the key."""
    ends, key = answer.split("\n"), key.strip().lower()
    if (wanted := _number(key)) is None:
        signs = (f" {key}", f"{key} ") if len(key) == 1 else (key,)
        return any(sign in (f" {end} " if len(end) == 1 else end) for end in ends for sign in signs)
    numbers = map(_number, [*ends, *(one for pattern in _MMMU_NUMBERS for one in re.findall(pattern, answer))])
    return any(number is not None and round(number, 2) == round(wanted, 2) for number in numbers)
