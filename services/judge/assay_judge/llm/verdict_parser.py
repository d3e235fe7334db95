"""Reads a verdict from what the judge's model said. There is no default, and doubt means no verdict.

Whether an output is readable must never depend on which verdict it gives: the judge is asked again after an unreadable
one, which would favour the other verdicts.
"""

import json
import re
from typing import Any, NamedTuple

from assay.domain.marks import FULL_MARK
from assay.domain.vocabulary import Outcome
from assay.messages import msg
from assay_judge.extraction.cut import without_reasoning

MAX_CHARACTERS = 20_000

_OPENING = re.compile(r'\{\s*+"')
_VERDICT_KEY = re.compile(r"""(?<!\\)["']verdict["']\s*+:""", re.IGNORECASE)
_VERDICT = re.compile(rf"""{_VERDICT_KEY.pattern}\s*+["'][^"']{{0,100}}["']""", re.IGNORECASE)
# An escaped letter may be hiding the key.
_QUOTABLE = re.compile(r"""verdict\\*+["']\s*+:|\\u00[4-7]""", re.IGNORECASE)
_KEY = re.compile(r"""[{,]\s*+["'](\w{1,30})["']\s*+:""")
# Judges write LaTeX into their reasons, where JSON knows no \alpha and takes \frac for a form feed.
_BACKSLASH = re.compile(r"""(\\(?:["\\/nrt]|u[0-9a-fA-F]{4}))|\\""")
_MARKS = {form: mark for mark in range(FULL_MARK + 1) for form in (f"{mark}", f"{mark}.0", f"{mark}/{FULL_MARK}")}
# A judge that writes "correct" and "wrong" must not be asked again about only its wrong answers.
_WORDS = {
    **dict.fromkeys(("correct", "right", "正确"), Outcome.CORRECT),
    **dict.fromkeys(("incorrect", "wrong", "错误", "不正确"), Outcome.INCORRECT),
    **dict.fromkeys(("not_attempted", "unattempted", "未作答"), Outcome.NOT_ATTEMPTED),
}
ON_A_CRITERION: dict[str, str] = {Outcome.CORRECT: "met", Outcome.INCORRECT: "not_met"}
"""The outcomes that stand for the two answers. "Correct" itself is neither: of a fault, it could mean both."""
_CRITERION_WORDS = {
    **dict.fromkeys(("met", "yes", "true", "满足", "符合", "是"), Outcome.CORRECT),
    **dict.fromkeys(("not_met", "unmet", "no", "false", "不满足", "未满足", "不符合", "否"), Outcome.INCORRECT),
}


class Opinion(NamedTuple):
    outcome: Outcome
    reason: str
    process: int | None = None


def read_opinion(text: str, graded: str, *, with_process: bool = False, criterion: bool = False) -> Opinion | None:
    """The one verdict that the judge gives in its own words, if it is among those offered.

    `graded` is the reply that it was shown, which may hold a verdict for it to repeat.
    """
    words = _CRITERION_WORDS if criterion else _WORDS
    text = without_reasoning(text)[-MAX_CHARACTERS:]
    objects, prose = _objects_and_prose(_BACKSLASH.sub(lambda found: found[1] or r"\\", text))
    quotable = _QUOTABLE.search(graded)
    if _VERDICT_KEY.search(prose):
        # The judge's own object is broken, so any that can be read may be a quotation.
        return None if objects or quotable else _opinion(_loose_fields(text), words, with_process)
    if not objects:
        return None if _outcome(graded, words) else _opinion({"verdict": text}, words, with_process)
    planted = _without_verdicts(graded)
    opinions = [
        _opinion(fields, words, with_process)
        for fields, source in objects
        if not (str(fields["verdict"]).startswith("<") or (quotable and _is_quoted(fields, source, planted)))
    ]
    if len({opinion and (opinion.outcome, opinion.process) for opinion in opinions}) != 1:
        return None
    return opinions[-1]


def _objects_and_prose(text: str) -> tuple[list[tuple[dict[str, Any], str]], str]:
    """The JSON objects that have a verdict, each also as written, and the text around them."""
    decoder = json.JSONDecoder(strict=False, object_pairs_hook=_without_repeats)
    objects, prose, taken, position = [], [], 0, 0
    while opening := _OPENING.search(text, position):
        try:
            fields, position = decoder.raw_decode(text, opening.start())
        except (ValueError, RecursionError):
            position = opening.start() + 1
            continue
        if "verdict" in fields:
            objects.append((fields, text[opening.start() : position]))
            prose.append(text[taken : opening.start()])
            taken = position
    return objects, " ".join([*prose, text[taken:]])


def _without_repeats(members: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = {key.lower(): value for key, value in members}
    if len(fields) < len(members):
        raise ValueError("a key is given twice")
    return fields


def _loose_fields(text: str) -> dict[str, Any]:
    """Of an object that is not quite JSON. Judges quote a wrong answer, with bare quotes, more than a right one."""
    start, end = text.find("{"), text.rfind("}")
    if not 0 <= start < end or len(_VERDICT_KEY.findall(text)) > 1:
        return {}
    _, *parts = _KEY.split(text[start:end])
    return {key.lower(): value.strip(" \r\n\t,\"'") for key, value in zip(parts[::2], parts[1::2], strict=True)}


def _is_quoted(fields: dict[str, Any], source: str, planted: str) -> bool:
    # Decoding changes an escape such as \n, so the object is also looked for as it was written.
    others = (f"{key}{value}" for key, value in fields.items() if key != "verdict")
    return _without_verdicts(source) in planted or all(_without_verdicts(other) in planted for other in others)


def _without_verdicts(text: str) -> str:
    """Only its letters and digits, in lower case."""
    return re.sub(r"[\W_]+", "", _VERDICT.sub("", text)).casefold()


def _outcome(word: str, words: dict[str, Outcome]) -> Outcome | None:
    return words.get(word.strip(" \n.。*`").lower().replace(" ", "_").replace("-", "_"))


def _opinion(fields: dict[str, Any], words: dict[str, Outcome], with_process: bool) -> Opinion | None:
    if (outcome := _outcome(str(fields.get("verdict")), words)) is None:
        return None
    reason = fields.get("feedback") or fields.get("reason") or msg("The judge gave no reason.")
    return Opinion(outcome, str(reason), _MARKS.get(str(fields.get("process"))) if with_process else None)
