"""Read whether a reply calls a statement true or false."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from assay.domain.answer_cues import COMMON, EN_IS, LAST_LINE, TRUTH, Scope
from assay_judge.extraction.reader import Answer, Reading, mention
from assay_judge.extraction.restatement import NEGATION, echoed_verb, restated
from assay_judge.extraction.sentences import CONCLUDES, CORRECTION, LONGEST_PROSE, is_meant, spans
from assay_judge.extraction.truth_words import HEDGE, is_yes_or_no, truth_at
from assay_judge.extraction.typography import plain
from assay_judge.text.tracing import part, places_of, without_prefix

_QUOTED = r"""(?:[,:]? ?"[^"\n]{1,300}",?)"""
_ABOUT_THE_STATEMENT = re.compile(
    r"(?:\b(?:the|this|that|your) |(?<![^\n]))(?:(?:given|above|original|entire|whole) )?"
    r"(?:statement|claim|assertion|proposition|sentence|information|argument|expression)"
    rf"(?:{_QUOTED}| that [^\n.]{{1,200}}?(?= is (?:not )?(?:true|false|correct|incorrect))"
    r"| (?:above|given|(?:you )?(?:provided|made|gave)|as (?:written|stated)))?"
    rf"(?:{EN_IS}| can be considered| evaluates to| as(?= (?:true|false))| (?P<isnt>isn't|cannot be)"
    r"| (?P<holds>holds|stands)\b| (?P<fails>does(?: not|n't) hold))"
    r"|\b(?:making|makes) (?:the|this) (?:statement|claim)"
    r"|(?:(?:这|该|此|本|上述|以上|原|题目中?的?|题干中?的?|题中的?|你的|您的)[个一种句条道]?"
    r"|(?<=[的\"])|(?<![^\s,。])(?:因此|所以|故)?)"
    rf"(?:说法|表述|陈述|叙述|描述|命题|观点|论断|判断|句话|句子|内容|(?<=[本此该道这])题(?![干目中])){_QUOTED}?(?:应?为)?"
    r"|(?P<pronoun>(?:(?<![^\n])|(?<=[.,;!。] )|(?<=[,。]))"
    r"(?:(?:but|so|therefore|thus|hence|I think|I believe|I'm afraid)(?: that)? |我认为|我觉得)?"
    rf"(?:(?:that|this|it)(?:'s| is)\b|you(?:'re| are)\b|(?:所以|因此)?(?:这(?=是|不)|[你您]说[得的])"
    r"|所以|因此|故|(?:so|therefore|thus|hence)\b,?))",
    re.IGNORECASE,
)
_ONLY_SUPPOSED = re.compile(
    r"(?:\b(?:if|whether|unless|suppose|assum\w+|when|cannot|can't|unable|not sure|part of|half of)\b"
    r"|如果|假设|假如|若|是否|无法|不能|难以|要使|不确定|半句|部分)[^,.。;\n]{0,24}\Z",
    re.IGNORECASE,
)
_PREAMBLE = re.compile(
    r"(?:(?:(?:based on|according to|given|contrary to) [^,.\n]{1,60}|well|actually"
    r"|in (?:short|general|fact|conclusion|summary)"
    r"|unfortunately|generally(?: speaking)?|technically|sure|certainly|of course|ok(?:ay)?"
    r"|(?:that's an? )?(?:great|good|interesting) question|(?:根据|依据)[^,。\n]{1,30}|好的|当然|其实|实际上)[,:!]\s*"
    r"|(?:一般|通常)(?:情况下|来说)?,?|原则上,?){0,3}",
    re.IGNORECASE,
)
_SENTENCE_START = re.compile(rf"(?i)(?P<resumes>(?<!\?)\n\n|[.。\n]{CONCLUDES.pattern},? ?)|[\n。]|\. ")
_TURNABOUT = re.compile(r"[^.。\n]{0,200}\bbut (?:no|yes),", re.IGNORECASE)
_YES_OR_NO = {
    **dict.fromkeys(("yes", "true", "是", "对", "正确"), "true"),
    **dict.fromkeys(("no", "false", "否", "不是", "错", "错误"), "false"),
}


class _Verdict(NamedTuple):
    value: bool | None
    start: int
    end: int


def truth_of(word: str) -> str | None:
    """ "true" or "false" for a key or an option that is just yes or no."""
    return _YES_OR_NO.get(word.strip(" .。").lower())


class Truth:
    closed = True
    cues = (*COMMON, *TRUTH, LAST_LINE)

    def __init__(self, question: str, yes: str = "true", no: str = "false") -> None:
        self._question, self._names = plain(question), {True: yes, False: no}

    def prepared(self, text: str) -> str:
        """Without a leading repetition of the question, which is no claim that it is true."""
        text, stem = without_prefix(plain(text), "A: "), self._question.rstrip(" .。?()")
        before, echo, rest = text.partition(stem) if len(stem) > 5 else ("", "", "")
        heading = before.rpartition("\n")[2].strip(' "')
        if not echo or len(before) > 200 or (heading and not heading.endswith(":")) or heading.endswith(("案:", "er:")):
            return text
        if truth_at(text, 0) or not rest.startswith((*'.。?"( \n',)):
            return text
        return without_prefix(part(text, len(text) - len(rest.lstrip(' .。?"\n'))), "is ")

    def marked(self, text: str, start: int, limit: int, scope: Scope) -> Reading | None:
        subject = _ABOUT_THE_STATEMENT.match(text, start + text.startswith(" ", start))
        found = truth_at(text, start) or (subject and _verdict_of(subject)) or echoed_verb(text, start, self._question)
        if not found:
            return None
        return Reading(None if found[0] is None else self._names[found[0]], found[1], mention(text, start, found[1]))

    def unmarked(self, text: str) -> Answer | None:
        verdict = _implied(text, self._question) if len(text) <= LONGEST_PROSE else None
        if verdict is None or verdict.value is None:
            return None
        return Answer(self._names[verdict.value], places=places_of(text, mention(text, verdict.start, verdict.end)))


def _implied(text: str, question: str) -> _Verdict | None:
    """The verdict on which the reply's opening, its closing and its remarks on the statement agree."""
    at = preamble.end() if (preamble := _PREAMBLE.match(text)) and not truth_at(text, 0, alone=True) else 0
    opening = truth_at(text, at, alone=True) or echoed_verb(text, at, question)
    found = _verdicts(text, answered=opening is not None)
    last = spans(text)[-1][0] if found else 0
    if opening is None and CONCLUDES.match(text, last):
        # A verdict in the closing "Therefore, ..." outranks those on the steps towards it.
        found = [verdict for verdict in found if verdict.start >= last] or found
    # In "Yes, the statement is false", yes only takes the turn.
    if opening and not (is_yes_or_no(text, at) and found and found[0].start <= opening[1] + 2):
        if _TURNABOUT.match(text, opening[1]) or (not found and _mirrors_a_negative(text, at, question)):
            return None
        found = found if opening[0] is None else [_Verdict(opening[0], at, opening[1]), *found]
    found += _bare_verdicts(text, question, at_the_end=bool(found))
    claim = restated(text[at:], question)
    in_its_words = claim and _Verdict(claim[0], at + claim[1][0], at + claim[1][1])
    if not found:
        return in_its_words
    corrections = [correction.start() for correction in CORRECTION.finditer(text, found[0].end + 1)]
    standing = [verdict for verdict in found if not corrections or verdict.end > corrections[-1]]
    # On the way to its conclusion, "this statement is false" may be about one that the question quotes.
    if opening is None and in_its_words is not None:
        standing.append(in_its_words)
    return standing[0] if len({verdict.value for verdict in standing}) == 1 else None


def _bare_verdicts(text: str, question: str, *, at_the_end: bool) -> Iterator[_Verdict]:
    """A yes or no that ends the reply, or else opens a later paragraph or a conclusion: "So, no, it cannot."."""
    for place in _SENTENCE_START.finditer(text):
        if reading := truth_at(text, place.end(), alone=True):
            resumes = place["resumes"] and not at_the_end and text[reading[1] : reading[1] + 1] in ".。,!\n"
            if resumes or not text[reading[1] :].strip(' .。!)]】"'):
                yield _Verdict(
                    None if _mirrors_a_negative(text, place.end(), question) else reading[0], place.end(), reading[1]
                )


def _mirrors_a_negative(text: str, at: int, question: str) -> bool:
    """To "It is not blue", both "No, it is not" and "Yes, it is" mean the opposite of their first word."""
    word = truth_at(text, at)
    if not word or not is_yes_or_no(text, at) or not NEGATION.search(question) or question.endswith("吗?"):
        return False
    sentence = re.split(r"[.。\n]", text[word[1] : word[1] + 300])[0]
    return bool(sentence.strip()) and bool(NEGATION.search(sentence)) != word[0]


def _verdicts(text: str, *, answered: bool) -> list[_Verdict]:
    found: list[_Verdict] = []
    for subject in _ABOUT_THE_STATEMENT.finditer(text):
        start = subject.start()
        reading = _verdict_of(subject)
        # In the middle of a reply or after its answer, "this is false" may be about any claim that came up.
        explaining = (found or (answered and start > 20)) and not CONCLUDES.match(text, start)
        if reading and subject["pronoun"] and (explaining or (start > 20 and len(text) - reading[1] > 20)):
            reading = reading if CORRECTION.search(text, max(0, start - 30), start) else None
        if reading and is_meant(text, start) and not _ONLY_SUPPOSED.search(text, max(0, start - 40), start):
            found.append(_Verdict(reading[0], start, reading[1]))
    return found


def _verdict_of(subject: re.Match[str]) -> tuple[bool | None, int] | None:
    text = subject.string
    if subject["holds"] or subject["fails"]:
        return None if HEDGE.match(text, subject.end()) else (bool(subject["holds"]), subject.end())
    # "It is true that..." concedes some other point, so a pronoun's verdict must end its clause.
    reading = truth_at(text, subject.end(), alone=bool(subject["pronoun"]))
    # In 正确的说法是：…, 是 is no yes.
    if reading is None or reading[0] is None or text.startswith("是:", reading[1] - 1):
        return None
    return reading[0] != bool(subject["isnt"]), reading[1]
