"""CREA-Eval's script checks: each turns a model's reply into an item's content, or raises `Rejected`. No I/O."""

import json
import re
from collections.abc import Mapping
from difflib import SequenceMatcher
from typing import Any

import orjson

from assay.authoring.documents import GAPS
from assay.authoring.negation import negates_twice, only_shortens
from assay.authoring.quotes import Span, holds, length_of, occurrences, squeezed, whole_sentences, wording
from assay.v1.domain_pb2 import Reply

BLANK = "____"
LETTERS = "ABCD"
MAX_FIELD = 4000
CRITERIA = {
    "in_domain": "outside the domain",
    "standard_terms": "terms or symbols are not standard",
    "timeless": "the answer may change with time",
    "sound_answer": "the answer is not correct, unique and true to the source",
}

Content = dict[str, Any]
"""`question`, `reference`, and for a choice `options`."""

_FEWEST_WORDS = 3
_LEAST_KEPT_BY_NEGATION = 0.5
_OBJECTS_TRIED = 20
_OBJECT = re.compile(r'\{\s*"')
_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f]")
_TEXT = r"(?:passage|text|article|document|paragraph|excerpt|sentence|author)s?"
_LEANS_ON_TEXT = re.compile(
    rf"\b(?:according to|based on|(?:mentioned|described|stated|given|discussed) (?:in|by)) (?:the|this) "
    rf"(?:above |given )?{_TEXT}\b"
    rf"|\b(?:in|from|does) (?:the|this) (?:passage|text|article|excerpt|paragraph)\b(?! of\b)"
    rf"|\b(?:the|this) {_TEXT} (?:says|states|mentions|describes|above)\b|\bthis (?:paper|chapter|section)\b"
    r"|\b(?:mentioned|described|shown|stated) (?:above|below|earlier)\b(?! \d)|\b(?:figure|fig\.|table) ?\d"
    r"|(?:根据|依据|按照|结合)(?:[上原本短课]文|文章|文本|文档|段落|该段|这段|(?:所给)?材料[，,])"
    r"|(?<![论英中天水])文中|[上下前]文|本[文章节](?![化明])|上述|如前所述|如[上下]?[图表]所示|[如见][图表] ?\d",
    re.IGNORECASE,
)
_DANGLING = re.compile(
    r"(?:It|Its|They|Their|This|These|Those|Such|However|Therefore|Thus)\b"
    r"|它|该|这|其[^他它]|因此|所以|但是|然而|此外|前者|后者"
)


class Rejected(Exception):
    """Its message is the reason that rejected.jsonl gives."""


def object_in(reply: Reply) -> Mapping[str, object]:
    """The last JSON object of a reply, which may have thinking, a fence or a remark around it."""
    if reply.refused:
        raise Rejected("the provider refused the request")
    if reply.cut_off:
        raise Rejected("the reply was cut off at its length limit (see --max-tokens)")
    text = reply.text.rpartition("</think>")[2]
    found: dict[str, object] | None = None
    end = 0
    for _ in range(_OBJECTS_TRIED):
        if not (opening := _OBJECT.search(text, end)):
            break
        try:
            end = json.JSONDecoder().raw_decode(text, opening.start())[1]
            found = orjson.loads(text[opening.start() : end])
        except (ValueError, RecursionError):
            # An earlier object may be the very draft that this one was meant to correct.
            found, end = None, opening.end()
    if found is None:
        raise Rejected("the reply is not a JSON object")
    return found


def text_in(value: object, name: str) -> str:
    if not isinstance(value, str) or not value.strip():
        raise Rejected(f'the reply has no text for "{name}"')
    if len(value) > MAX_FIELD:
        raise Rejected(f'"{name}" is over {MAX_FIELD} characters')
    if any(gap in squeezed(value) for gap in GAPS):
        raise Rejected(f'"{name}" has a picture or an equation that could not be read as text')
    return value.strip()


def list_in(reply: Mapping[str, object], name: str) -> list[object]:
    if not isinstance(value := reply.get(name), list):
        raise Rejected(f'the reply has no list "{name}"')
    return value


def quoted_span(quote: object, passage: str) -> Span:
    found = list(occurrences(text_in(quote, "quote"), passage))
    if not found:
        raise Rejected("the quoted sentence is not in the document's passage")
    if span := next(filter(None, (whole_sentences(one, passage) for one in found)), None):
        return span
    raise Rejected("the quote is only a part of a sentence")


def check_sentence(sentence: str) -> None:
    if sentence.endswith(("?", "？")) or length_of(sentence) < _FEWEST_WORDS:
        raise Rejected("the quote is not a declarative sentence")
    if _DANGLING.match(sentence):
        raise Rejected("the sentence leans on the one before it")
    _check_stands_alone(sentence)


def negated(reply: Mapping[str, object], sentence: str, text: str) -> Content:
    statement = _written(reply, "statement")
    before, after = (re.sub(r"[,、;:\"'“”‘’](?!\d)", "", wording(one)) for one in (sentence, statement))
    if before == after:
        raise Rejected("the negation does not differ from the sentence")
    if any(whole_sentences(span, text) for span in occurrences(statement, text, any_case=True)):
        raise Rejected("the negation is itself a sentence of the document")
    if SequenceMatcher(None, before, after, autojunk=False).ratio() < _LEAST_KEPT_BY_NEGATION:
        raise Rejected("the negation is another sentence altogether")
    if negates_twice(sentence, statement):
        raise Rejected("the negation is a double one, so it may be true")
    if only_shortens(sentence, statement):
        raise Rejected("the negation only leaves out a clause, so it is still true")
    _check_stands_alone(statement)
    return {"question": statement, "reference": "false"}


def choice(reply: Mapping[str, object], sentence: str, text: str, position: int) -> Content:
    """`text` is all that the model was shown, and `position` that of the right option."""
    question, answer = _written(reply, "question"), _written(reply, "answer")
    distractors = [text_in(one, "distractors") for one in list_in(reply, "distractors")]
    if len(distractors) != len(LETTERS) - 1:
        raise Rejected(f"there are {len(distractors)} distractors, not three")
    if len({wording(one) for one in (answer, *distractors)}) < len(LETTERS):
        raise Rejected("the options are not distinct")
    if not holds(sentence, answer):
        raise Rejected("the right option is not in the quoted sentence")
    elsewhere = text.replace(sentence, "\0")
    if invented := [one for one in distractors if not holds(elsewhere, one)]:
        raise Rejected(f'the distractor "{invented[0]}" is not elsewhere in the text')
    if rivals := [one for one in distractors if holds(sentence, one) or holds(one, answer)]:
        raise Rejected(f'the distractor "{rivals[0]}" may be right too: it is in the sentence, or holds the answer')
    if holds(question, answer):
        raise Rejected("the question gives its answer away")
    _check_stands_alone(question)
    options = [*distractors[:position], answer, *distractors[position:]]
    return {"question": question, "options": dict(zip(LETTERS, options, strict=True)), "reference": LETTERS[position]}


def blanked(reply: Mapping[str, object], sentence: str) -> Content:
    found = list(occurrences(text_in(reply.get("answer"), "answer"), sentence, any_case=True))
    if not found:
        raise Rejected("the answer is not in the quoted sentence")
    if len(found) > 1:
        raise Rejected("the question gives its answer away")
    if "__" in sentence:
        raise Rejected("the sentence already has a blank")
    start, end = found[0]
    if not 0 < length_of(sentence[start:end]) <= length_of(sentence) / 2:
        raise Rejected("the blank has no word, or is most of the sentence")
    return {"question": sentence[:start] + BLANK + sentence[end:], "reference": sentence[start:end]}


def short_answer(entry: Mapping[str, object]) -> Content:
    question, answer = _written(entry, "question"), _written(entry, "answer")
    if holds(question, answer.rstrip(".。")):
        raise Rejected("the question gives its answer away")
    _check_stands_alone(question)
    return {"question": question, "reference": answer}


def check_verdict(reply: Reply) -> None:
    """Only a plain `true` for each of the four criteria lets an item through."""
    try:
        verdict = object_in(reply)
    except Rejected as error:
        raise Rejected(f"the filter gave no verdict: {error}") from None
    if missing := [name for name in CRITERIA if not isinstance(verdict.get(name), bool)]:
        raise Rejected(f'the filter gave no verdict: "{missing[0]}" is neither true nor false')
    if failed := [fault for name, fault in CRITERIA.items() if not verdict[name]]:
        reason = str(verdict.get("reason") or "")[:MAX_FIELD]
        raise Rejected(f"filter: {'; '.join(failed)}" + (f" ({reason})" if reason else ""))


def _written(reply: Mapping[str, object], name: str) -> str:
    text = text_in(reply.get(name), name)
    # JSON reads the \t of an unescaped \times as a tab.
    if _CONTROL.search(text):
        raise Rejected(f'"{name}" holds a control character, as from LaTeX that was not escaped')
    return text


def _check_stands_alone(question: str) -> None:
    if found := _LEANS_ON_TEXT.search(question):
        raise Rejected(f'it refers to text that the reader will not see ("{found[0]}")')
