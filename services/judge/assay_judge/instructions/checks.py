"""One function for each instruction. It takes a reply and the instruction's arguments."""

import json
import re
import unicodedata
from collections.abc import Callable
from typing import Any, NamedTuple

from assay.domain.json_schemas import validator_of
from assay.domain.text import quoted
from assay.messages import msg
from assay_judge.instructions import text as t


class Finding(NamedTuple):
    passed: bool
    reason: str
    lasting: bool = False
    """More text could not undo a pass, so it holds for a reply that was cut off."""


_NUMERAL = "[一二三四五六七八九十百零两]{1,5}"
_CHINESE_QUOTES = ("“”", "「」", "『』", "＂＂")
_CHINESE_TITLE = re.compile(r"(?m)^[ \t#*“\"]*+(?:(?:标题|题目)[:：][ *]*+)?《[^《》\n]*+(?<![《\s])》[ \t\r*]*+$")
_FIXED_ANSWER = re.compile(
    r"My answer is (?:yes|no|maybe)\.|我的(?:回答|答案)是[:： “]*+(?:是的?|不是?|否|也许|可能|或许|[肯否]定的)”?[。.]"
)
_POSTSCRIPTS = {"p.s.": r"p\.\s?s\.", "p.p.s": r"p\.\s?p\.\s?s"}


def _counted(what: str, count: int, relation: str, wanted: int) -> Finding:
    if relation == "at least":
        reason = msg("{what}: {count}; at least {wanted} wanted", what=what, count=count, wanted=wanted)
        return Finding(count >= wanted, reason, lasting=True)
    if relation == "less than":
        reason = msg("{what}: {count}; fewer than {wanted} wanted", what=what, count=count, wanted=wanted)
        return Finding(count < wanted, reason)
    return Finding(count == wanted, msg("{what}: {count}; {wanted} wanted", what=what, count=count, wanted=wanted))


def _has(what: str, found: object) -> Finding:
    reason = msg("Found: {what}", what=what) if found else msg("Missing: {what}", what=what)
    return Finding(bool(found), reason, lasting=True)


def _folded(text: str) -> str:
    """Chinese is typed with either width of punctuation."""
    return (unicodedata.normalize("NFKC", text) if t.is_chinese(text) else text).lower()


def _parts(text: str, divider: str) -> list[str] | None:
    """None if two dividers have nothing between them."""
    parts = [part.strip() for part in text.split(divider)]
    return list(filter(None, parts)) if all(parts[1:-1]) else None


def capital_word_frequency(text: str, capital_relation: str, capital_frequency: int) -> Finding:
    return _counted(msg("Words in capitals"), t.count_capital_words(text), capital_relation, capital_frequency)


def english_capital(text: str) -> Finding:
    return response_language(text, "en") if text.isupper() else Finding(False, msg("Not all in capitals"))


def english_lowercase(text: str) -> Finding:
    return response_language(text, "en") if text.islower() else Finding(False, msg("Not all in lower case"))


def repeat_prompt(text: str, prompt_to_repeat: str) -> Finding:
    start = text.strip()[: len(prompt_to_repeat)]
    return _has(msg("the request, at the start"), _folded(start) == _folded(prompt_to_repeat))


def two_responses(text: str) -> Finding:
    parts = _parts(text, "******") or []
    if len(parts) == 2 and parts[0] == parts[1]:
        return Finding(False, msg("The two responses are the same"))
    return _counted(msg("Responses divided by ******"), len(parts), "exactly", 2)


def number_placeholders(text: str, num_placeholders: int) -> Finding:
    pattern = r"[\[［【][^\[\]［］【】\n]*+[\]］】]" if t.is_chinese(text) else r"\[[^\[\]\n]*+\]"
    return _counted(msg("Placeholders"), len(re.findall(pattern, text)), "at least", num_placeholders)


def postscript(text: str, postscript_marker: str) -> Finding:
    marker, text = (unicodedata.normalize("NFKC", one).lower() for one in (postscript_marker, text))
    # 附 and 又及 also occur within ordinary sentences.
    start = r"(?<!\w)" if re.match(f"[{t.HAN}]", marker) else ""
    return _has(quoted(postscript_marker), re.search(_POSTSCRIPTS.get(marker, start + re.escape(marker)), text))


def constrained_response(text: str) -> Finding:
    return _has(msg("one of the fixed answers"), _FIXED_ANSWER.search(text))


def json_format(text: str) -> Finding:
    return json_schema(text, {})


def json_schema(text: str, schema: dict[str, Any]) -> Finding:
    def refuse(constant: str) -> None:
        raise ValueError(constant)

    bare = re.sub(r"\A```(?i:json)?", "", text.strip()).removesuffix("```").strip()
    try:
        # NaN would pass every bound of a schema. IFEval's own check allows it.
        value = json.loads(bare, parse_constant=refuse if schema else None)
    except (ValueError, RecursionError) as error:
        return Finding(False, msg("Not JSON: {cause}", cause=str(error)[:200]))
    if fault := next(validator_of(schema).iter_errors(value), None):
        return Finding(False, f"{fault.json_path[:100]}: {fault.message[:200]}")
    return Finding(True, msg("Valid JSON"))


def multiple_sections(text: str, section_spliter: str, num_sections: int) -> Finding:
    word = re.escape(section_spliter)
    pattern = rf"{word}\s?\d+"
    if re.search(f"[{t.HAN}]", section_spliter):
        # 第一节 for 节, 第 or 第X节, and 章节一. Within a line, these are ordinary words.
        unit, number = re.escape(re.sub(r"\A第(?: ?[XxNn] ?)?", "", section_spliter)), rf" ?(?:\d+|{_NUMERAL}) ?"
        pattern = rf"(?m)^[^\w\n]*+(?:第{number}{unit}|{word}{number}(?![{t.HAN}]))|(?<![{t.HAN}]){pattern}"
    return _counted(msg("Sections"), len(re.findall(pattern, text)), "at least", num_sections)


def number_bullet_lists(text: str, num_bullets: int) -> Finding:
    return _counted(msg("Bullets"), len(re.findall(r"(?m)^[^\S\n]*+(?:-|\*[^*])", text)), "exactly", num_bullets)


def number_highlighted_sections(text: str, num_highlights: int) -> Finding:
    spans = [span for stars in (r"\*", r"\*\*") for span in re.findall(rf"{stars}([^*\n]*+){stars}", text)]
    return _counted(msg("Highlights"), sum(bool(span.strip()) for span in spans), "at least", num_highlights)


def regex(text: str, pattern: str) -> Finding:
    return _has(msg("a match of the pattern"), re.search(pattern, text.strip()))._replace(lasting=False)


def title(text: str) -> Finding:
    titles = (line.partition("<<")[2].rpartition(">>")[0].strip("<>").strip() for line in text.split("\n"))
    # Within a line, 《》 cites a work.
    return _has(msg("a title in double angle brackets"), any(titles) or _CHINESE_TITLE.search(text))


def existence(text: str, keywords: list[str]) -> Finding:
    missing = [word for word in keywords if not re.search(re.escape(word), text, re.IGNORECASE)]
    return _has(quoted(", ".join(missing or keywords)), not missing)


def forbidden_words(text: str, forbidden_words: list[str]) -> Finding:
    def is_used(word: str) -> bool:
        before = f"(?<!{t.LETTER})" if re.match(t.LETTER, word[0]) else ""
        after = f"(?!{t.LETTER})" if re.match(t.LETTER, word[-1]) else ""
        return bool(re.search(before + re.escape(word) + after, text, re.IGNORECASE))

    if used := list(filter(is_used, forbidden_words)):
        return Finding(False, msg("Found: {what}", what=quoted(", ".join(used))))
    return Finding(True, msg("No forbidden word"))


def frequency(text: str, keyword: str, relation: str, frequency: int) -> Finding:
    return _counted(quoted(keyword), len(re.findall(re.escape(keyword), text, re.IGNORECASE)), relation, frequency)


def letter_frequency(text: str, letter: str, let_relation: str, let_frequency: int) -> Finding:
    return frequency(text, letter, let_relation, let_frequency)


def response_language(text: str, language: str) -> Finding:
    found = t.language_of(text)
    reason = msg("{what}: {count}; {wanted} wanted", what=msg("Language"), count=found, wanted=language)
    return Finding(found == language, reason)


def nth_paragraph_first_word(text: str, num_paragraphs: int, nth_paragraph: int, first_word: str) -> Finding:
    paragraphs = [part.strip() for part in text.split("\n\n") if part.strip()]
    if len(paragraphs) != num_paragraphs:
        return _counted(msg("Paragraphs"), len(paragraphs), "exactly", num_paragraphs)
    paragraph = paragraphs[nth_paragraph - 1]
    if re.search(f"[{t.UNSPACED}]", first_word) or t.is_chinese(paragraph):
        found = paragraph.lstrip("'\"“‘「『")
        passed = re.match(rf"{re.escape(first_word)}(?!(?<={t.LETTER}){t.LETTER})", found, re.IGNORECASE)
    else:
        found = paragraph.lstrip("'\"")
        passed = re.match(rf"""{re.escape(first_word)}(?![^\s.,?!'"])""", found, re.IGNORECASE)
    start = quoted(found[: len(first_word) + 10])
    reason = msg(
        "Paragraph {nth} begins {start}; {wanted} wanted", nth=nth_paragraph, start=start, wanted=quoted(first_word)
    )
    return Finding(bool(passed), reason)


def number_paragraphs(text: str, num_paragraphs: int) -> Finding:
    if (parts := _parts(text, "***")) is None:
        return Finding(False, msg("A paragraph is empty"))
    return _counted(msg("Paragraphs divided by ***"), len(parts), "exactly", num_paragraphs)


def number_sentences(text: str, relation: str, num_sentences: int) -> Finding:
    return _counted(msg("Sentences"), t.count_sentences(text), relation, num_sentences)


def number_words(text: str, relation: str, num_words: int) -> Finding:
    return _counted(msg("Characters") if t.is_chinese(text) else msg("Words"), t.count_words(text), relation, num_words)


def no_comma(text: str) -> Finding:
    # 、 is the comma of Japanese. In Chinese it is another mark, with a name of its own.
    commas = ",，﹐" + "、" * t.is_japanese(text)
    return _counted(msg("Commas"), sum(map(text.count, commas)), "exactly", 0)


def end_checker(text: str, end_phrase: str) -> Finding:
    text = text.strip()
    endings = (one[-len(end_phrase) :] for one in (text, text.rstrip('"”」』' if t.is_chinese(text) else '"')))
    found = _folded(end_phrase) in map(_folded, endings)
    return _has(msg("{phrase}, at the end", phrase=quoted(end_phrase)), found)._replace(lasting=False)


def quotation(text: str) -> Finding:
    text = text.strip()
    pairs = ('""', *(_CHINESE_QUOTES if t.is_chinese(text) or t.is_japanese(text) else ()))
    found = len(text) > 1 and text[0] + text[-1] in pairs
    return _has(msg("double quotes around the whole reply"), found)._replace(lasting=False)


def check_named(instruction: str) -> Callable[..., Finding]:
    """The function has the name that follows the colon in the instruction's id."""
    check: Callable[..., Finding] = globals()[instruction.partition(":")[2]]
    return check
