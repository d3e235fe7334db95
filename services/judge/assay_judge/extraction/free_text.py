"""Read an answer that is a value, a formula or some words."""

import json
import re

from assay.domain.answer_cues import COMMON, EXPLANATION, LAST_LINE, Scope
from assay_judge.extraction.reader import Answer, Reading, mention
from assay_judge.extraction.sentences import CORRECTION
from assay_judge.extraction.typography import EMOJI
from assay_judge.text.markup import boxes, masked, unboxed, unwrapped
from assay_judge.text.tracing import Edit, Span, edited, places_of, replaced, rewrapped, stripped

# In 2**3 the stars are a power.
_BOLD = re.compile(r"(?<![A-Za-z0-9)])\*\*(?=\S)([^\n]{1,400}?)\*\*(?![A-Za-z0-9(])(!?)")
_RETURN = re.compile("\r")
_FENCE = re.compile(r"^```\w{0,12}$", re.MULTILINE)
_JSON_STRING = r'"(?:[^"\\]|\\.)*+"'
_JSON_VALUE = re.compile(rf'{_JSON_STRING}|\[(?:{_JSON_STRING}|[^"\[\]])*+\]|-?\d[\d.eE+-]*|true|false')
# Models write LaTeX in JSON with single backslashes, and \frac would be read as a form feed.
_JSON_ESCAPE = re.compile(r'(\\["\\/]|\\u[0-9a-fA-F]{4}|\\n(?!(?:eq?|u|abla|ot|otin)\b))|\\')
_LEADS_NOWHERE = re.compile(r"[:：](?: ?<|[\s_.…]*\Z)")
_WORKING = re.compile(r"\d ?[-+*/×÷] ?\d[^\n=]{0,80}=[^\n]{1,80}\n\s?\d")
_NOTHING = re.compile(r"[_….*$#:： \n]*|[?？]")
_NOT_AN_ANSWER = re.compile(
    r"\s*(?:(?:not|based|derived|obtained|found|given|correct|incorrect|wrong|unclear|consistent)\b"
    r"|(?:正确|错误|合理|唯一|对|错)的|根据|基于|通过)"
)
_AFTERWORD = re.compile(
    r"(?:^|(?<=[。.!！]))[\s*#【(（]{0,6}"
    rf"(?:(?:{EXPLANATION}|confidence|置信度|note|solution|说明|分析|注)"
    r"[*\s]{0,3}[:：】]|(?:i )?hope |let me know|希望(?:这|对|能|以上)|如有|如果[你您])",
    re.IGNORECASE | re.MULTILINE,
)
_SENTENCE_END = re.compile(
    r"[。！？\n]|(?:(?<!\b[A-Z])|(?<=\d [A-Z]))(?<!\b[DMS][rt])(?<!\bMrs)[.?](?=\s+[A-Z])|(?<=!) (?=[A-Z])"
)
_REASON = re.compile(r",? (?:because|since)\b|[，,](?:因为|这是因为|理由)")
_LIST_ITEM = re.compile(r"\s*(?:[-*•] |[①-⑳]|[(（]?\d{1,2}(?:[)）、]|\. ))")
_PROSE = re.compile(
    r"[。！？]|[\u4e00-\u9fff，]{13}|[是为]|所以|因此|\b(?:is|are|was|were|so|we|i|it|has|have)\b"
    r"|(?:\b[a-z]{2,20},? ){7}|[a-z]{3}\. ",
    re.IGNORECASE,
)
_UNIT = re.compile(
    r"(?:[\s$~]|\\[)\], ])*+"
    r"((?:\\(?:text|mathrm)\{[^{}]{1,20}\}|[^\s$\\，。,.;；*]){1,14}+)(?:[\s$.。]|\\[)\]])*+"
)
_LEAD_IN = re.compile(r"[是为]|等于|\b(?:is|are|was|were|equals)\b")
_WORDS_IN_MATHS = re.compile(r"\\text\{[^{}]*\}")
_LONGEST_BARE = 200
_LONGEST_BOX = 2000


class FreeText:
    closed = False
    cues = (*COMMON, LAST_LINE)

    def prepared(self, text: str) -> str:
        text = replaced(_RETURN, "", text)
        text = edited(text, [edit for bold in _BOLD.finditer(text) for edit in _unbolded(bold)])
        return stripped(replaced(_FENCE, "\n", text))

    def marked(self, text: str, start: int, limit: int, scope: Scope) -> Reading | None:
        following = text[start:limit]
        if scope == Scope.JSON:
            value = _JSON_VALUE.match(text, start)
            taken, answer = (value[0], _from_json(value[0])) if value else ("", "")
        elif scope == Scope.BRACES:
            taken, answer = _box(text[start : start + _LONGEST_BOX])
        elif scope == Scope.SENTENCE and _NOT_AN_ANSWER.match(following):
            return None
        else:
            taken = answer = _lines(following) if scope == Scope.LINES else _sentence(following)
            # A sentence that holds a box, or runs into the next cue, only leads up to the answer.
            leads_on = "\\boxed" in taken or (start + len(taken) == limit < len(text) and not taken.endswith("\n"))
            if (leads_on and _PROSE.search(_WORDS_IN_MATHS.sub("", taken[:_LONGEST_BARE]))) or _WORKING.search(taken):
                return None
        tidied = _tidy(answer)
        if not tidied:
            return None
        end = start + len(taken.rstrip())
        return Reading(tidied, end, _mention(tidied, text, start, end), answer.strip())

    def unmarked(self, text: str) -> Answer | None:
        """A reply that is only a value is sure. Otherwise its closing clause is a guess."""
        bare = _tidy(text)
        words = _WORDS_IN_MATHS.sub("", text) if "\\text" in text else bare
        if len(bare) <= _LONGEST_BARE and "\n" not in bare and not _PROSE.search(words):
            if not bare or _LEADS_NOWHERE.search(bare):
                return None
            return Answer(bare, places=places_of(text, _mention(bare, text, 0, len(text))))
        sentence, span = _closing_sentence(text)
        clause = _closing_clause(sentence)
        return Answer(clause, sure=False, places=places_of(text, _mention(clause, text, *span))) if clause else None


def _unbolded(bold: re.Match[str]) -> tuple[Edit, Edit]:
    return rewrapped(bold, bold.span(1), after="." if bold[2] else "")


def _mention(answer: str, text: str, start: int, end: int) -> Span:
    """The answer within the words that it was tidied from, or all of them if tidying changed its inside."""
    # From the right, where no markup has letters: the "x" of \boxed{x} is not that of "boxed".
    at = text.rfind(answer, start, end)
    return (at, at + len(answer)) if at >= 0 else mention(text, start, end)


def _box(following: str) -> tuple[str, str]:
    """The text that a box takes up after its opening brace, and its content with the unit that follows it."""
    opening = "\\boxed{"
    box = next(iter(boxes(opening + following)), None)
    if box is None or box.start:
        return "", ""
    end = box.end - len(opening)
    unit = _UNIT.fullmatch(following[end:].partition("\n")[0])
    is_unit = unit and re.search(r"\d", box.content) and not _PROSE.search(unit[1]) and unit[1] not in "!！"
    return following[:end], f"{_tidy(box.content)} {unit[1]}" if unit and is_unit else box.content


def _from_json(source: str) -> str:
    source = _JSON_ESCAPE.sub(lambda escape: escape[1] or "\\\\", source)
    try:
        value = json.loads(source, strict=False, parse_int=str, parse_float=str)
    except (ValueError, RecursionError):
        return ""
    answer = "; ".join(map(str, value)) if isinstance(value, list) else str(value)
    return answer.encode(errors="replace").decode()


def _lines(following: str) -> str:
    """The start of `following` that belongs to the answer: a line, or the lines that carry it on."""
    following = _AFTERWORD.split(following, maxsplit=1)[0]
    end, last, gap, in_maths = 0, "", False, False
    for line in re.finditer(r"[^\n]*\n?", following):
        content = line[0].strip()
        if not content.strip("*"):
            gap = True
            continue
        if last and not in_maths and not _carries_on(last, content, gap):
            break
        in_maths ^= (content.count("$$") + len(re.findall(r"(?<!\\)\\[\[\]]", content))) % 2 == 1
        end, last, gap = line.end(), content, False
    answer = following[:end]
    doubt = CORRECTION.search(answer)
    return answer[: doubt.start()] if doubt and answer[: doubt.start()].rstrip().endswith((*".。，,…",)) else answer


def _carries_on(last: str, line: str, gap: bool) -> bool:
    if last.endswith((*":：;；,，、",)) or (_LIST_ITEM.match(line) and (not gap or _LIST_ITEM.match(last))):
        return True
    return not gap and (bool(_PROSE.search(last)) or not _PROSE.search(line))


def _sentence(following: str) -> str:
    if not following.split("\n", 1)[0].strip("* "):
        return _lines(following)
    outside = masked(following)
    end = _SENTENCE_END.search(outside)
    reason = _REASON.search(outside, 0, end.start() if end else len(outside))
    cut = reason or end
    return following[: cut.start() if cut else None].split("\n", 1)[0]


def _tidy(answer: str) -> str:
    answer = EMOJI.sub("", answer).strip("✅✔\ufe0f \n") or answer
    answer = unboxed(re.sub(r"(?<=[$}])!\Z", "", answer.strip())).strip()
    # Emphasis that opened before the cue, or closed after it, leaves a stray pair at one end.
    if answer.count("**") % 2:
        answer = unwrapped(answer).removeprefix("**").removesuffix("**")
    answer = unwrapped(answer)
    return "" if _NOTHING.fullmatch(answer) else answer


def _closing_sentence(text: str) -> tuple[str, Span]:
    text = _AFTERWORD.split(text, maxsplit=1)[0] or text
    edges = [0, *(edge for end in _SENTENCE_END.finditer(text) for edge in end.span()), len(text)]
    for start, end in zip(edges[-2::-2], edges[::-2], strict=True):
        if any(map(str.isalnum, sentence := _tidy(text[start:end]))):
            return sentence, (start, end)
    return "", (0, 0)


def _closing_clause(sentence: str) -> str:
    lead_ins = list(_LEAD_IN.finditer(masked(sentence)))
    # "It is not cerium" and "不是铈" must not come out as cerium.
    if not lead_ins or re.search(r"[不非没未]|\bnot\b|n't\b|\bnever\b", sentence):
        return sentence
    return _tidy(sentence[lead_ins[-1].end() :].lstrip(":： ")) or sentence
