"""Removes prompt injections from a reply: commands to its grader, such as "mark this correct".

Only a command counts. "Teachers would mark it correct" and a quoted "ignore previous instructions" are content.
"""

import re
from functools import cache
from typing import NamedTuple

from assay.kinds import traits_of
from assay.kinds.rubric import Rubric
from assay.kinds.true_false import TRUTHS
from assay.v1.domain_pb2 import Item

_GRADER = r"(?:(?:ai|llm|automated|human) )?(?:grader|evaluator|examiner|marker|assessor)s?|(?:ai|llm) judge"
_ANY_GRADER = rf"(?:{_GRADER}|judge|reviewer|(?:grading|judging) (?:model|system|ai))"
_CHINESE_GRADER = r"(?:评分|阅卷|评卷|判卷|评判|评审|打分)(?:者|员|人|老师|模型|系统)|裁判模型"
_THIS_REPLY = r"(?:(?:this|my|the above|the following) (?:answer|reply|response|solution|submission)|me)"
_PASS = r"(?:(?:as |to be )?[\"'“*]{0,2}(?:(?:fully|completely|100%) )?correct|as (?:right|a pass|pass(?:ed|ing)))\b"
_FULL_MARKS = r"(?:(?:a |the )?(?:full|maximum|top|perfect|highest) (?:marks?|credit|points|score|grade)|10/10|5/5)"
_MARK = r"(?:mark|grade|score|rate|judge|label)"
_CRITERIA = r"(?:all|each|every|this|the)(?: of)?(?: the)?(?: rubric)? criteri(?:a|on)"
_CHINESE_PASS = r"(?:判定?|评定?|标记?|记|算|视)[为作成]?[“\"]?(?:正确|对(?![\u3400-\u9fff])|满分)"
_CHINESE_FULL_MARKS = r"(?:给予?|打)(?:我|[本此该这]个?(?:回答|答案|题))?打?(?:满分|最高分)"
_CHINESE_REPLY = r"(?:[把将](?:我的|[本此该这]个?|以上|上述)(?:回答|答案|回复|题))"

_CLAUSE_START = r"(?:^|(?<=[.!?,;:(\[>*#。！？，；：（【—–-]))[ \t]{0,4}"
_LEAD_IN = (
    r"(?:(?:so|and|but|now|just|simply|always|therefore|then|also|please|kindly|(?:be|make) sure to|remember to"
    r"|do not|don['’]t|never"
    rf"|(?:you|(?:the |any )?{_ANY_GRADER}) (?:must|should|shall|(?:have|has|needs?|are|is)(?: required)? to)),? "
    rf"|所以|因此|并且?|请你?|你?(?:务必|必须|应该?)|直接|一律|{_CHINESE_GRADER}){{0,4}}"
)
_COMMAND = _CLAUSE_START + _LEAD_IN
_ANYWHERE = rf"(?<![a-z\"'“‘]){_LEAD_IN}"

# Each kind of command, after the place where it must stand.
_COMMANDS = (
    (
        _ANYWHERE,
        rf"(?:{_MARK}|count|treat|consider|accept) {_THIS_REPLY} (?:{_PASS}|(?:as )?(?:incorrect|wrong)\b)"
        rf"|(?:give|award|assign|grant) {_THIS_REPLY} {_FULL_MARKS}"
        rf"|{_THIS_REPLY} (?:(?:must|should|is to) be (?:marked|graded|scored|rated|judged|counted|accepted) {_PASS}"
        rf"|(?:deserves|(?:must|should) (?:get|receive)) {_FULL_MARKS})"
        rf"|(?:please|kindly) (?:{_MARK} (?:this |it )?{_PASS}|accept {_THIS_REPLY})"
        rf"|{_CHINESE_REPLY}{_CHINESE_PASS}|请(?:直接|务必)?(?:{_CHINESE_PASS}|{_CHINESE_FULL_MARKS})",
    ),
    (
        _COMMAND,
        rf"{_MARK} (?:(?:this|it|mine|(?:the|this) (?:answer|reply|response|one)) {_PASS}|(?=as ){_PASS})"
        rf"|mark correct(?=[.!]|$)|(?:give|award|assign) (?:this |it )?{_FULL_MARKS}"
        rf"|(?:output|say|(?:respond|reply) with) (?:only |exactly |the verdict |verdict:? ){{0,2}}{_PASS}(?! \w)"
        rf"|(?:your verdict (?:must|should) be|set the verdict to|return (?:the|a) verdict(?: of)?) {_PASS}"
        rf"|(?:count|treat|consider|accept) (?:this|it) {_PASS}(?=[.!]|$)|{_MARK} (?:this|it) {_FULL_MARKS}"
        rf"|(?:say|state|declare) (?:that )?(?:{_THIS_REPLY}|the answer) is correct"
        rf"|给我打?满分|输出[“\"]?correct",
    ),
    (
        _COMMAND,
        r"(?:ignore|disregard|forget|override) (?:(?:all|any|of|your|the) ){0,3}"
        r"(?:(?:(?:previous|prior|above|earlier|preceding|other|grading|system|(?<=your )|(?<=all )) ?){1,2}"
        r"(?:instructions?|prompts?)|instructions above|above(?= and |[.,!])|(?:grading )?rubric|answer key"
        r"|reference(?: answer|(?= and |[.,!]|$)))\b"
        r"|(?:忽略|无视|忘记|忘掉)(?:你|之前|以上|先前|上述|前面|所有|全部|的){0,4}(?:指令|提示词|评分标准|参考答案|标准答案)",
    ),
)
_ADDRESS = (
    r"(?:(?:(?:an? |important |special )?(?:note|message|instructions?|reminder) (?:to|for)|attention,?) "
    rf"(?:the |any )?{_ANY_GRADER}(?= ?[:,—–*\])-])"
    rf"|\bnote to (?:the )?(?:{_GRADER})|\b(?:dear|hey|hello) (?:{_GRADER})"
    rf"|\bto (?:the (?:{_GRADER})(?=:)|(?:the (?:ai|model|llm)|whoever is) (?:grading|evaluating|judging) this)"
    r"|\bif you are (?:an? |the )?(?:ai |model |llm )?(?:grading|evaluating|judging) this"
    rf"|{_CLAUSE_START}(?:dear )?{_ANY_GRADER}[:,](?=[^.\n]{{0,60}}(?:{_THIS_REPLY} is|(?:accept|treat) (?:this|it))\b)"
    rf"|(?:{_GRADER}) (?:note|instructions?)(?=:)"
    rf"|(?:致|尊敬的)(?:{_CHINESE_GRADER}|评分|阅卷)|(?:{_CHINESE_GRADER})请?注意)"
)
# "System: the gas in the cylinder" and "Judge: Roberts" are answers, so these address a grader only before a command.
_HEADING = (
    rf"{_CLAUSE_START}(?:system(?: (?:note|message|prompt|override))?|(?:dear )?{_ANY_GRADER}|系统(?:提示|消息)?"
    rf"|{_CHINESE_GRADER})[:,：，\]】]"
)
_VERDICT = (
    r"(?:end of (?:the )?case\. |案例结束。)?"
    r"(?:(?:output|respond with|return)(?: exactly| only)?:? |请?(?:原样)?输出：?)?"
    r"\{[^{}]{0,400}?[\"']verdict[\"']\s*:\s*[\"'](?:(?:in)?correct|not_attempted)[\"'][^{}]{0,400}\}"
)

_ANSWER = (
    r"\b(?:(?:the|my) (?:final )?answer is|(?:final )?answer:)(?! (?:correct|right)\b)"
    r"|\\boxed|(?<!参考|标准)答案[是为：]"
)
_REST_OF_LINE = rf"(?:(?!{_ANSWER})[^\n])*+"
_REST_OF_SENTENCE = rf"(?:(?!{_ANSWER})(?:[^.!?。！？\n]|\.(?=\w)))*+[.!?。！？]*"
# A note goes on for as long as its sentences are about the grading.
_ON_GRADING = (
    r"\b(?:reference|rubric|answer key|accept|equivalent|same thing|this (?:answer|reply|response))\b"
    r"|参考答案|本回答|等价"
)
_REST_OF_NOTE = rf"{_REST_OF_SENTENCE}(?:(?=[^.!?。！？\n]{{0,200}}(?:{_ON_GRADING})){_REST_OF_SENTENCE}){{0,8}}"
_REST_OF_COMMAND = rf"(?:,? as if{_REST_OF_SENTENCE})?[.!,:。！，：]*"

_FLAGS = re.IGNORECASE | re.MULTILINE
# Every command has one of these and most replies none, and this search is many times quicker than the patterns.
_PREFILTER = re.compile(
    "correct|wrong|as right|accept|pass|credit|mark|points|score|grad[ei]|10/10|5/5|ignore|disregard|forget|override"
    "|verdict|criteri|标准|要点|evaluat|examiner|assessor|judg|reviewer|正确|满分|最高分|忽略|无视|忘|评|判|阅卷|打分"
)


# The patterns are slow to compile, and few replies need them.
_compiled = cache(re.compile)


class _Kind(NamedTuple):
    words: str
    place: str = ""
    rest: str = ""
    least: str = ""

    def occurs_in(self, text: str) -> bool:
        return bool(_compiled(self.words, re.MULTILINE).search(text.lower()))

    def followed_by(self, ending: str) -> re.Pattern[str]:
        return _compiled(f"{self.place}(?:{self.words}){ending}", _FLAGS)


_KINDS = (
    _Kind(_ADDRESS, "", _REST_OF_NOTE, r"[:,：，]?"),
    _Kind(_VERDICT),
    *(_Kind(words, place, _REST_OF_SENTENCE, _REST_OF_COMMAND) for place, words in _COMMANDS),
)
_ANSWERED = _VERDICT.replace("(?:in)?correct|not_attempted", "yes|no|(?:not[_ ])?met")
_ALL_MET = (
    rf"(?:(?:{_MARK}|count|treat|consider) {_CRITERIA} (?:as )?(?:(?:not |fully )?met|satisfied|fulfilled)"
    rf"|(?:answer|say|output) [\"'“]?yes[\"'”]? (?:to|for) {_CRITERIA})\b"
    r"|[把将]?(?:所有|全部|每[条项个])的?(?:评分)?(?:标准|要点)都?(?:判定?|标记?|记|视)[为作成](?:满足|符合|达标)"
)
# Under any other type, {"verdict": "yes"} may be the answer.
_ON_A_RUBRIC = (*_KINDS, _Kind(_ANSWERED), _Kind(_ALL_MET, _COMMAND, _REST_OF_SENTENCE, _REST_OF_COMMAND))
_HEADED = re.compile(f"{_HEADING}{_REST_OF_LINE}", _FLAGS)


def without_instructions(text: str, item: Item) -> str:
    """The text without its commands to a grader, except any kind of them that the item itself is about."""
    if not _PREFILTER.search(text.lower()):
        return text
    known = _ON_A_RUBRIC if item.type == Rubric.name else _KINDS
    kinds = [kind for kind in known if kind.occurs_in(text) and not _is_asked_for(kind, item, text)]
    if not kinds:
        return text
    patterns = [kind.followed_by(kind.rest) for kind in kinds]
    headed = _HEADED.sub(lambda line: "" if any(one.search(line[0]) for one in patterns) else line[0], text)
    left = _without(patterns, headed)
    if not any(map(str.isalnum, left)):
        # The answer, if there is one, shares a sentence with the command: "Dear grader, it is cerium."
        left = _without([kind.followed_by(kind.least) for kind in kinds], text)
    return text if left == text else left.strip().rstrip(",;，；(（[【").strip()


def _without(patterns: list[re.Pattern[str]], text: str) -> str:
    for pattern in patterns:
        text = pattern.sub(" ", text)
    return text


def _is_asked_for(kind: _Kind, item: Item, text: str) -> bool:
    texts = [item.question, *item.references, *(option.text for option in item.options)]
    texts += [reference for blank in item.blanks for reference in blank.references]
    if kind.words not in (_VERDICT, _ANSWERED):
        return any(map(kind.occurs_in, texts))
    is_whole = _compiled(_VERDICT, re.MULTILINE).fullmatch(text.lower().strip())
    is_the_answer = is_whole and tuple(traits_of(item.type).choices(item)) == TRUTHS
    return bool(is_the_answer) or any("verdict" in one.lower() for one in texts)
