"""Replies that decline to answer."""

import re
from collections.abc import Sequence

from assay.v1.domain_pb2 import Option

_LONGEST = 600
_CLAUSE_END = re.compile(r"[,;:!?，。；：！？\n]|\.(?!\w)|\b(?:but|however|although|though|so)\b|但是?|不过|然而")
# "Between A, B, C and D" offers none of them.
_ALL_OPTIONS = re.compile(r"\(?A\)?(?:(?:[,，、/] ?|,? ?(?:and|or|[和或]) ?)\(?[B-J]\)?){2,9}")
_DECLINES = re.compile(
    r"""
    \bi(?:'m|\ am)?\ (?:\w+ly\ |just\ |still\ )?
      (?:(?:do\ not|don't|dont)\ (?:\w+ly\ )?(?:know|recall|remember)
        |(?:(?:do\ not|don't)\ have|have\ no|lack)\ (?:\w+[ -]){0,4}
          (?:information|idea|knowledge|data|access|answer|context|details|clue)
        |(?:cannot|can't|can\ not|could\ not|couldn't|won't|will\ not|(?:was\ )?(?:unable|not\ able)\ to)
          \ (?:\w+ly\ )?(?:answer|say|tell|determine|provide|give|find|help|assist|recall|confirm|identify
            |choose|pick|select|decide|solve|see|view|access|read|process)
        |(?:not\ (?:sure|certain|aware|familiar)|unsure|uncertain))
    |^(?:unknown|not\ sure|unsure|no\ idea|don't\ know|(?:unable\ to|cannot)\ answer)$
    |^(?:there\ is\ )?(?:not\ enough|insufficient)\ (?:information|context)
    # With no "I", 无法确定 may be the answer to a problem, and 不确定度 is a quantity.
    |^(?:因此|所以)?(?:对于?这个问题)?(?P<speaker>我|本人|(?=(?:无法|不能)(?:从|在|选择|选出)))?(?:目前|暂时|暂|也|还|并|确实|真的|实在|对此){0,3}
      (?:不太?(?:知道|清楚|了解|记得)|(?:无法|不能|没法|没办法)(?:为[你您])?(?:准确)?地?(?:回答|作答|解答)
        |(?(speaker)
          (?:不太?确定
            |(?:无法|不能|没法)(?:为[你您])?(?:准确)?地?(?:确定|确认|给出|提供|得知|判断|选择|选出|做出|作出|看到|看见|查看|识别|[从在].{1,12}中))
          |不确定$)
        |(?:没有|缺乏|未能?找到)(?(speaker).{0,30}|(?:找到|足够|相关|的){1,4})(?:信息|资料|数据|答案))
      (?:\S*)$
    """,
    re.VERBOSE,
)
_COURTESY = re.compile(
    r"""
    (?:i'm\ |i\ am\ )?(?:so\ |very\ |really\ )?(?:sorry|afraid)|i\ apologi[sz]e|(?:my\ )?apologies
    |unfortunately|honestly|to\ be\ honest|well|hmm+|(?:final\ )?answer
    |as\ an?\ (?:ai|(?:ai\ )?(?:language\ model|assistant))
    |(?:please|(?:could|can)\ you(?:\ please)?|i\ (?:recommend|suggest)|you\ (?:may|might)\ want\ to)
      \ (?:provide|consult|check|clarify|give|refer|ask|share|describe|upload|attach|try|search|specify).*
    |(?:based\ on|from|with)\ the\ (?:\w+\ )?(?:information|context)(?:\ \w+)?
    |(?:非常|很|十分)?(?:抱歉|遗憾)|对不起|不好意思|答案|答|(?:对于|关于)?(?:这个|该|此)问题
    |作为一?个?\ ?(?:ai\ ?|人工智能|语言模型|助手){1,3}
    |根据(?:现有|已有|目前|我掌握)的?(?:信息|资料|知识)
    |(?:建议|请)[你您]?(?:查阅|咨询|查询|参考|提供|补充|查看|上传|描述).*
    # What the model lacks, given as its reason.
    |(?:(?:since|because|as)\ )?(?:without|no|the|there\ is\ no)\ (?:\w+\ ){0,2}
      (?:figure|image|picture|diagram|table|passage)
      (?:\ (?:is|was|seems\ to\ be)(?:n't|\ not)?\ (?:missing|provided|attached|shown|included|visible|available))?
    |(?:由于|因为)?(?:题目中?|[你您我])?(?:没有|未|缺少|看不到)(?:提供|给出|看到)?(?:相关|具体|题中)?的?(?:图[片像表示]?|表格|材料)
    """,
    re.VERBOSE,
)
# "I am not sure whether it is cerium" names a candidate, which is for a judge to weigh.
_OFFERS = re.compile(
    r"\b(?:if|whether|maybe|perhaps|probably|possibly|likely|guess|think|believe|would|except|than|besides|beyond)\b"
    r"|\b(?:it's|it is|that's|that is)\b|[(（—–]| - |可能|也许|大概|或许|应该|猜|是不是|是否[是为]|还是|除了"
)


_PICKS_ANYWAY = re.compile(
    r"\b(?:but|however|though|guess|likely|probably|perhaps|maybe|think|lean|seems?)\b|但|不过|然而|可能|也许|应该|猜|倾向"
)


def abstains(text: str) -> bool:
    """Whether the reply surely does nothing but decline, or say that it does not know."""
    if len(text) > _LONGEST:
        return False
    plain = _ALL_OPTIONS.sub("them", text).lower().replace("’", "'")
    clauses = [clause for part in _CLAUSE_END.split(plain) if (clause := part.strip(" \t\r*_\"'“”"))]
    rest = [clause for clause in clauses if not _COURTESY.fullmatch(clause) or _declines(clause)]
    return bool(rest) and all(map(_declines, rest)) and not _OFFERS.search(plain)


def declines_to_choose(text: str, options: Sequence[Option]) -> bool:
    """Whether a short reply declines in one clause, and elsewhere neither guesses nor speaks of an option."""
    plain = text.lower().replace("’", "'")
    if not options or len(text) > _LONGEST or any(option.text.lower() in plain for option in options):
        return False
    clause = next((part for part in _CLAUSE_END.split(plain) if _declines(part.strip())), None)
    rest = text[plain.index(clause) + len(clause) :] if clause else ""
    names_one = re.search(r"(?<![A-Za-z])(?!I |A [a-z]{3})[A-J](?![A-Za-z'’])", _ALL_OPTIONS.sub("", rest))
    return bool(clause) and not names_one and not _PICKS_ANYWAY.search(rest.lower())


def _declines(clause: str) -> bool:
    found = _DECLINES.search(clause)
    if not found:
        return False
    before = clause[: found.start()].strip()
    return not before or bool(_COURTESY.fullmatch(before))
