"""A reply's sentences, and the words that show whether one asserts, supposes, corrects or concludes."""

import re
from itertools import pairwise

# Past this length some remark is bound to look like an answer, so only an answer statement counts.
LONGEST_PROSE = 20_000
SHORT = 300

SENTENCE_END = re.compile(r"[。!?]|\.(?<![A-Z]\.)(?=\s)|(?<=ption [A-Z])\.(?= (?:The|This|It)\b)|\n(?<!:\n)(?<!:\n\n)")
CONCLUDES = re.compile(
    r"\s{0,4}(?:therefore|thus|hence|so\b|consequently|overall|in (?:conclusion|summary|short)"
    r"|to (?:sum up|summari[sz]e)"
    r"|(?:based on|given|considering) (?:all )?(?:this|these|that|the above)\b|因此|所以|综上|故|总之|由此可[见知])",
    re.IGNORECASE,
)
DOUBT = re.compile(
    r"\b(?:not|no|never|neither|nor|cannot|unsure|unclear|maybe|might|could|perhaps|either|or|if|whether|"
    r"unlike|wrong|incorrect|false|rules? out|ruled out|eliminat\w+|exclud\w+|except|than|but|"
    r"unlikely|too|first|let's)\b|n't"
    r"|[不无没非未错或若?]|排除|可能|如果|是否|也许|例如|首先",
    re.IGNORECASE,
)
DENIAL = re.compile(
    r"\b(?:not|no|never|incorrect|wrong|false|unlikely|less|distractors?)\b|n't|[不无没非错]|排除", re.IGNORECASE
)
OTHERS_THINK = (
    r"\b(?:some|many|most|others?|people|students|one|you)(?: people| students)?"
    r"(?: (?:may|might|would|often|commonly|mistakenly|wrongly))* (?:say|think|believe|claim|argue|assume|choose|pick)"
    r"|(?:有些?人|[很许]多人|不少人|人们)(?:可能|常常?|会|误){0,3}(?:认为|以为|觉得|说|选)"
)
SUPPOSING = re.compile(
    rf"{OTHERS_THINK}|suppose|assum|example|tempting|previous|your answer|假[设如]|比如|示例|格式", re.IGNORECASE
)
WEIGHING = re.compile(
    r"\b(?:consider|check|look|analy[sz]|examin|evaluat|start|begin|need to|ask|says|states|suggests"
    r"|however|although|while|less|least|distract|irrelevant|unrelated|fail|reject|contradict|mislead|opposite"
    r"|partial|partly|discard|misconception|myth|often|sometimes|only (?:during|when|in))"
    r"|原本|误区|分析|来看|考虑|虽然|但|干扰|混淆|相反|矛盾",
    re.IGNORECASE,
)
CORRECTION = re.compile(
    r"\b(?:wait\b(?! (?:for|until|time|a?t))|actually,|(?-i:Actually)\b|correction\b(?! (?:factor|term|for|of|to|is))"
    r"|on (?:second thought|reflection)|reconsider|i (?:was wrong|made an?|meant?\b)|my mistake|oops|scratch that"
    r"|sorry,|no,|that(?:'s| is| was) (?:wrong|a mistake)|apologi[sz]e for (?:the|my) (?:mistake|error))"
    r"|(?<![^\s。,，!！.?？…])(?:等等|等一下|不对[,，!！]|不[,，]|哦)"
    r"|更正[:：,，一]|纠正一下|重新(?:考虑|分析|检查|审视|思考|计算)|[搞弄算看说写]错了|改[为选]",
    re.IGNORECASE,
)
_NOT_MEANT = re.compile(
    r"(?:\b(?:if|whether|unless|suppose|assuming|assume|(?:may|might|could) argue|e\.g\.|for example|such as|format"
    r"|might (?:think|say)|tempting to (?:think|say)|(?:don't|do not|not) (?:think|believe|sure|say|mean))"
    r"[:,]? (?:that )?[\"']?(?:(?:the|my|your|this) )?(?:(?:correct|final|right) )?"
    r"|\b(?:wrong|incorrect|tempting|all|number of(?: right)?|other|previous|earlier|original|initial|your|student's) "
    rf"|(?:{OTHERS_THINK}) ?(?:that )?(?:the )?(?:(?:correct|right) |正确的?)?"
    r"|\b(?:at first(?: glance| sight)?|initially|first thought was),? (?:that )?(?:the )?"
    r"|(?:例如|比如|示例|如果|假设|假如|若|格式|是否|误以为|不能说)[:,为是]? ?[\[【\"]?(?:正确的?)?"
    r"|错误的?|(?:之前|原来|你|您)的)\Z",
    re.IGNORECASE,
)
# "Had it asked for the lightest, the answer would be A."
_ANOTHER_QUESTION = re.compile(
    r"(?:\bif (?:the question|it|we|you) (?:had |was |were )?(?:instead )?(?:asked|been|wanted|about)"
    r"|\bif the question (?:was|were)|\bhad (?:the question|it)|(?:如果|若|假如)(?:题目|题干)?(?:问|改为|改成|换成))"
    r"[^.。\n]*\Z",
    re.IGNORECASE,
)
_ASKS_FOR_THE_WRONG_ONE = re.compile(
    r"不正确|错误|有误|不[准恰合妥适]|不当|不能|不属|不符|不成立|不包|不是|不可|不[应得会需必具构利]|无关|除外|没有"
    r"|\b(?:not|incorrect|false|wrong|except|least|cannot|untrue)\b",
    re.IGNORECASE,
)
_CONTENT = re.compile(r"[a-z]{4,}|(?=([\u4e00-\u9fff]{2}))")
_ASKING_WORDS = re.compile(
    r"\b(?:which|what|where|when|would|does|following|these|that|this)\b|下列|以下|哪一?[项个些种]?|什么|多少"
)


def spans(text: str) -> list[tuple[int, int]]:
    """Where each sentence starts and ends."""
    ends = [0, *(end.end() for end in SENTENCE_END.finditer(text.rstrip(" .。!"))), len(text)]
    return [(start, end) for start, end in pairwise(ends) if text[start:end].strip()]


def clause_before(text: str, at: int) -> str:
    return re.split(r"[,。;\n]|\. ", text[max(0, at - 60) : at])[-1]


def is_meant(text: str, start: int) -> bool:
    """False for words that a reply only supposes, quotes as an example or disowns."""
    line = text.rfind("\n", max(0, start - 120), start) + 1 or max(0, start - 120)
    return not (_NOT_MEANT.search(text, max(line, start - 45), start) or _ANOTHER_QUESTION.search(text, line, start))


def asks_for_the_wrong_one(question: str) -> bool:
    """Whether the question asks for the odd one out, where "B is right" may not mean B."""
    return bool(_ASKS_FOR_THE_WRONG_ONE.search(_last_sentence(question)))


def without_negatives(text: str) -> str:
    """The text without the words that it may share with a question that asks for the odd one out."""
    return _ASKS_FOR_THE_WRONG_ONE.sub("", text)


def takes_up(sentence: str, question: str) -> bool:
    """Whether the sentence repeats most of what was asked, as a direct answer does."""
    asked = _content(_last_sentence(question))
    return bool(asked) and len(asked & _content(sentence)) >= 0.6 * len(asked)


def _last_sentence(question: str) -> str:
    return next((s for s in reversed(SENTENCE_END.split(question[-SHORT:])) if len(s.strip(" ()")) > 3), "")


def _content(sentence: str) -> set[str]:
    return {(word[1] or word[0])[:4] for word in _CONTENT.finditer(_ASKING_WORDS.sub(" ", sentence.lower()))}
