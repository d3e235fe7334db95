"""Read the confidence that a reply states, or take that statement out."""

import re
from collections import deque

from assay_judge.text.tracing import edited, stripped

_CUE = re.compile("onfiden|ONFIDEN|ertain|ERTAIN|% sure|置信|信心|把握|可信度|确信度|自信度|確信度")
_NUMBER = r"(?P<number>[-−]?(?:\d{1,9}(?:[.．]\d{1,20}|,\d{1,2}(?!\d))?|\.\d{1,20}))(?![\d]|[eE][-+]?\d)"
_DECOR = r"""(?:[ \t*_`"'“”$\[\]【】{<]|\\text(?:bf)?\{|\\boxed\{|\\\(){0,8}+"""
_TO = r"[ ]?(?:-|–|—|~|～|to|到|至)[ ]?"
_VALUE = (
    rf"(?:(?:about|around|approximately|roughly|大约|约为?|[~≈])[ ]?|[a-z ]{{3,12}}\((?=\d))?{_NUMBER}"
    rf"(?P<percent>[ ]?(?:\\?[%％]|percent))?(?P<range>{_TO}\d{{1,3}}%?)?"
    r"(?:[ ]?(?:/|out of)[ ]?(?P<scale>\d{1,3}))?分?"
)
_WORDS = r"(?:very |fairly )?(?:high|medium|moderate|low)\b|(?:非常|很|较|极)?[高中低]等?|<[^<>\n]{1,60}>"
_LABEL = (
    r"(?:(?<![a-z])(?:(?:my|final|overall) )?(?:confidence|certainty)(?:[ _](?:level|score|rating))?"
    r"(?: in (?:this|my|the) answer)?|(?:我的|我对(?:此|这个|该)?答案的)?"
    r"(?:置信度|信心|把握|可信度|[确確]信度|自信度)"
    r"(?:程度|水平|指数|评分)?)"
)
_SCALE_NOTE = rf"(?:[ ]?[(（](?:0{_TO}1(?:00)?%?|%)[)）])?"
_CLOSERS = r"""(?:[*_`"'”$\]】>]|\\\)){0,6}+"""
_LABELLED = re.compile(
    rf"""(?P<tag><)?[*_"'\[【]{{0,3}}{_LABEL}{_SCALE_NOTE}{_DECOR}"""
    rf"(?P<link>[:：=>]|(?:is|of|为|是|约为):?)?\s{{0,4}}{_DECOR}(?:{_VALUE}|(?P<words>{_WORDS}))"
    rf"{_CLOSERS}(?(tag)(?:</confidence>)?)",
    re.IGNORECASE,
)
_IN_PROSE = re.compile(
    rf"(?:I(?: a|['’])m |with |我?有 ?|(?<=[(（]))\*{{0,2}}{_VALUE}\*{{0,2}}"
    r"(?: (?:confident|certainty|certain|sure|confidence)\b|[ ]?的?(?:把握|信心))",
    re.IGNORECASE,
)
# "A confidence level of 95%" and "置信度为 95% 的区间" belong to a statistics answer.
_STATISTICS = re.compile(r" ?(?:的|时|下|interval|level|that the (?:true|population)|limit)", re.IGNORECASE)
_OWN = re.compile("my|我", re.IGNORECASE)
_PLAIN_LINE = re.compile(r"(?:Confidence: |置信度：)([0-9]{2}|100)%?(?=\n|\Z)")
_REACH = 40
# The last statement counts, and only a loop has more cues than this.
_MOST_CUES = 1000


def extract_confidence(text: str) -> float | None:
    """The last stated confidence, from 0 to 1. None if there is none, or it is a range or off the scale."""
    at = max(text.rfind("Confidence"), text.rfind("置信度"))
    if at >= 0 and (plain := _PLAIN_LINE.match(text, at)) and not _CUE.search(text, plain.end()):
        return int(plain[1]) / 100
    stated = [s for s in _statements(text) if s["number"] and not (s["range"] and s["number"] == "0")]
    if not stated:
        return None
    # A figure under the label outranks one dropped in passing.
    labelled = [s for s in stated if s.re is _LABELLED]
    return _as_share((labelled or stated)[-1])


def without_confidence(text: str) -> str:
    """The text without its confidence statements, so that their numbers are not taken for the answer."""
    edits, start = [], 0
    for statement in _statements(text):
        left, right = statement.span()
        before, after = text[start:left], text[right : right + _REACH]
        head = before.rstrip(" \t")
        if statement[0].startswith('"'):  # A JSON member goes with one of its commas.
            if before.rstrip().endswith(","):
                head = before.rstrip()[:-1]
            elif after.startswith(","):
                right += 1
        elif head.endswith(("(", "（")) and after.startswith((")", "）")):
            head, right = head[:-1].rstrip(" "), right + 1
        else:
            head = head.rstrip(",，;；| ")
            if not head.rpartition("\n")[2].strip("#- "):
                head = head.rstrip("#- ")
            right += after.startswith((".", "。", ")") if "(" in statement[0] else (".", "。"))
            if head.endswith("\n") and text.startswith("\n", right):
                right += 1
        edits.append((start + len(head), right, ""))
        start = right
    return stripped(edited(text, edits)) if edits else text


def _statements(text: str) -> list[re.Match[str]]:
    found: list[re.Match[str]] = []
    done = 0
    for cue in deque(_CUE.finditer(text), _MOST_CUES):
        if cue.start() < done:
            continue
        left, right = max(done, cue.start() - _REACH), cue.end() + 3 * _REACH
        for pattern in (_LABELLED, _IN_PROSE):
            match = pattern.search(text, left, right)
            if match and match.start() <= cue.start() < match.end() and _is_about_the_answer(match):
                found.append(match)
                done = match.end()
                break
    return found


def _is_about_the_answer(match: re.Match[str]) -> bool:
    text = match.string
    if _STATISTICS.match(text, match.end()):
        return False
    if match.re is _IN_PROSE:
        return bool(match["percent"])
    if match["link"] in (":", "：", ">") or _OWN.match(match[0]):
        return True
    lead = text[max(0, match.start() - 8) : match.start()].rstrip(" ")
    starts_clause = not lead or lead.endswith((*"\n.,;(。，；（", "with", "with a"))
    return starts_clause and not match["words"]


def _as_share(statement: re.Match[str]) -> float | None:
    if statement["range"]:
        return None
    digits = statement["number"].replace("−", "-").replace("．", ".").replace(",", ".")
    value = float(digits)
    # Prompts ask for a percentage, so a bare 1 is 1%. "1.0" is written like 0.9, as a share.
    is_share = "." in digits and value <= 1 and not statement["percent"]
    scale = int(statement["scale"] or (1 if is_share else 100))
    return value / scale if scale and 0 <= value <= scale else None
