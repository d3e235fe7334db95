"""The words and tags with which a reply marks its answer. Patterns ignore case and see half-width punctuation."""

import re
from enum import Enum, auto
from functools import cache
from typing import NamedTuple


class Scope(Enum):
    """How far the answer reaches from its cue."""

    SENTENCE = auto()
    LINES = auto()
    BRACES = auto()
    JSON = auto()


class Cue(NamedTuple):
    pattern: str
    scope: Scope = Scope.SENTENCE


def _label(pattern: str) -> Cue:
    return Cue(pattern, Scope.LINES)


def _key(names: str) -> Cue:
    return Cue(rf"""["'](?:{names})["'] ?:\s{{0,9}}""", Scope.JSON)


_ADVERB = (
    r"(?:(?:therefore|thus|then|clearly|indeed|actually|still|definitely|simply|(?:most )?(?:likely|probably)"
    r"|certainly|obviously|again|also|now|of course|here),? ){0,2}"
)
EN_IS = (
    rf",? {_ADVERB}(?:is|are|was|remains|(?:would|should|must|will|has to|seems to|appears to) {_ADVERB}be)\b"
    rf",? ?{_ADVERB}"
)
ZH_IS = r"(?:应该|应当|应|就|仍然|仍|只能|可能|确实|也|则)?(?:是|为|选择|选|有|包括|改为)(?!否[^定。\n]|什么|多少)"
_ANSWER = (
    r"(?<![a-z])(?:(?:the|my|our) )?(?:(?:final|correct) )?(?:answers?|(?<=final )result)(?:\(s\))?"
    r"(?: (?:choice|option|letter)s?)?(?: ?\([^()\n]{3,30}\)(?= is|:))?"
    r"(?: (?:to|for|from|among|based on|in) [^\n.:,]{1,60}?(?= is|:))?"
)
_ZH_ANSWER = r"(?:答案|回答|最终结果)(?:选项)?"

EXPLANATION = r"(?i:explanation|reason(?:ing)?(?=[*\s]{0,3}[:：】]))|解析|解释|理由"
"""Where a reply's answer has ended and its explanation starts."""

TAGS = (
    (r"<(?:(?:final_?)?answer|答案|solution|result|output)>", r"</(?:(?:final_?)?answer|答案|solution|result|output)>"),
    (r"\[(?:answer|solution|result)\]", r"\[/(?:answer|solution|result)\]"),
    (r"<\|begin_of_box\|>", r"<\|end_of_box\|>"),
    (r"\[\[(?=[^\[\],\n]{1,80}\]\])", r"\]\]"),
)
"""What a pair of these encloses is read as a box."""

COMMON = (
    Cue(r"\\(?:boxed|fbox) ?\{", Scope.BRACES),
    _key("(?:final[_ ]?)?answers?|(?:最终)?答案"),
    Cue(rf"{_ANSWER}{EN_IS}:?|{_ZH_ANSWER}{ZH_IS}:?|[故应]该?填[写入]?"),
    _label(rf"(?:{_ANSWER}|{_ZH_ANSWER})[*_ ]{{0,3}}[:=→—\]】]|(?<![^\s。])(?:答|ans):|<(?:(?:final_?)?answer|答案)>"),
    _label(r"^[#* ]{0,8}(?:(?:final |correct )?answer|(?:最终|正确)?答案)(?:[* ]{0,4}$| -+ )"),
    # GSM8K's mark, and not a Markdown heading.
    _label(r"^#{4} ?(?=[-\d.,$]{1,30}$|(?![^\n]*(?:answer|答案))[^\n#]{1,40}\Z)"),
)
LAST_LINE = _label(r"^A:(?=[^\n]{1,80}\Z)")
"""The "A:" of a "Q: … A: …" transcript. On a choice item it would be an option."""

CHOICE = (
    _key("(?:[a-z]{1,12}_)?(?:choice|option|letter|selection)"),
    Cue(r"^(?:my )?(?:choice|selection|correct) ?:|^answer(?= [A-Z]\.?$)|答案(?= ?[(A-Z])"),
    Cue(
        r"\b(?:correct|right|best|closest|final|my|most \w+)(?: (?:matching|possible))? (?:option|choice)s?"
        rf"(?: (?:to|for|from|among) [^\n.:,]{{1,60}}?(?= is))?(?:{EN_IS}|:)"
    ),
    Cue(
        r"\b(?:i|we)(?:'d|'ll| would| will| should| must| can|(?:'m| am) (?:going|inclined) to| have to)?"
        r" (?:choose|chose|pick|select|go (?:with|for)|say|guess|lean towards?)\b|\bi(?:'m| am) going with"
    ),
    Cue(r"\b(?:corresponds? to|matches|matching|which is|closest to)(?= (?:answer )?(?:option|choice))|对应(?=选项)"),
    Cue(rf"(?:(?<!不)正确|最佳|最合适|最恰当|(?<!不)符合题意|(?<!不)应选)的?(?:选项|选择|项)(?:{ZH_IS}|[:\]】])"),
    Cue(
        r"(?:故|所以|因此|因而|则|[本此]题|这道?题|综上(?:所述)?|我|(?<![^\s,。;]))"
        r"(?:应该|应当|应|会|可以|只能|要|将)?选择?(?![项择])[为:]?|(?<=[故以此]),?选项[为是]"
    ),
)
ODD_ONE_OUT = (
    Cue(rf"(?:不正确|错误|有误)的(?:选项|一项){ZH_IS}|\b(?:incorrect|false|wrong) (?:option|statement|one){EN_IS}"),
)
TRUTH = (
    _key("verdict|conclusion|judge?ment|result|decision|label|is_true"),
    Cue(
        r"\b(?:verdict|conclusion|judge?ment|result|decision|label|true(?: or |/)false) ?:|(?:判[断定]|结[论果])[:】\]]"
    ),
    Cue(rf"\b(?:verdict|(?:final|overall) (?:result|value)){EN_IS}|判(?:[断定](?:结果)?)?{ZH_IS}"),
    Cue(r"\bi(?:'d| would) (?:say|answer)\b"),
)


@cache
def any_of(cues: tuple[Cue, ...]) -> re.Pattern[str]:
    """One pattern for the cues, with a group for each."""
    any_cue = "|".join(f"({cue.pattern})" for cue in cues)
    # No cue starts inside an English word, and not looking there is several times faster.
    return re.compile(f"(?<![a-z](?=[a-z]))(?:{any_cue})", re.IGNORECASE | re.MULTILINE)
