"""The words and marks that mean true or false, with their negations."""

import re

_EN_TRUE = "true|correct|right|accurate|valid|factual|plausible"
_EN_FALSE = (
    "false|incorrect|wrong|inaccurate|invalid|untrue|mistaken|erroneous|implausible"
    "|a (?:common |popular |widespread )?(?:myth|misconception)"
)
_EN_DEGREE = (
    "(?:(?:indeed|absolutely|definitely|certainly|clearly|completely|entirely|totally|generally|actually|also|"
    "factually|technically|scientifically|historically|essentially|basically|therefore|thus|in fact|simply|"
    "mostly|largely|logically|deductively|most likely|likely|probably|"
    "typically|usually|quite|always|necessarily|strictly|considered),? ){0,3}"
)
_ZH_DEGREE = "(?:完全|基本上?|显然|确实|明显|绝对|肯定|当然|应该|并|也|都|均|是|一个){0,3}"
_VALUE = re.compile(
    r"""(?:[\s:"'(\[【「{<>#_\-]|\\boxed ?\{|[AB][.):] ?){0,12}+(?:"""
    rf"(?P<en_not>{_EN_DEGREE}not )?{_EN_DEGREE}"
    rf"(?:an? (?:resounding |clear |definite )?)?(?:(?P<en_true>{_EN_TRUE})|(?P<en_false>{_EN_FALSE})"
    r"|(?P<no>no|nope|(?:absolutely|certainly|definitely|of course|probably|generally|usually) not"
    r"|not (?:necessarily|always|really|exactly|quite|at all|usually)|(?:highly |very )?unlikely(?=[.,]))"
    r"|(?P<yes>yes|yeah|yep|indeed, (?:it|they) (?:is|are|does|do|can)(?=[.!])))(?: statement| claim)?(?![a-z]|-[a-z])"
    r"|(?:I |我)(?:(?P<agrees>agree|同意)|(?P<disagrees>disagree|do(?: not|n't) (?:agree|(?:think|believe) so)|不同意))"
    r"(?: with (?:the|this) (?:statement|claim)|(?:这[个种一]|该)(?:说法|观点))?"
    rf"|{_ZH_DEGREE}(?P<zh_not>不(?:完全|太|够|是)?|没有?|并非)?"
    r"(?:(?P<zh_true>正确|准确|对|成立|属实|真(?:命题|实)?|符合事实|无误)"
    r"|(?P<zh_false>错误|错|有误|假(?:命题)?|站不住脚|[与和]事实不符))[的了]?(?:说法|表述|陈述|观点)?[呀啊哦哟呢吧]?"
    r"|(?P<zh_no>是?否定的|不是(?:这样)?的?|否|并非如此|不然|不)|(?P<zh_yes>是?肯定的|是(?:这样)?的?[呀啊哦呢]?|确实(?:如此)?|当然是的?)"
    r"|(?P<tick>[√✓✔✅]|\\checkmark|(?-i:[TY])(?![a-z]|\.\w))"
    r"|(?P<cross>[×✗✘✕❌]|\\times|(?-i:[FNX])(?![a-z]|\.\w))"
    r")",
    re.IGNORECASE,
)
_TRUE_GROUPS = ("en_true", "yes", "zh_yes", "zh_true", "agrees", "tick")
_REPLY_WORDS = ("yes", "no", "zh_yes", "zh_no")
ENDS = re.compile(
    r""" ?(?:[\n.。,;:!~()\[\]【】」}"'<>_—–√✓✔✅×✗❌]|- |\Z)"""
    r"""| (?:because|since|as|and|but|given|based|according|explanation|reason(?:ing)?)\b|因为""",
    re.IGNORECASE,
)
_GOES_ON = re.compile(r" (?:in|for|under|with|due|it|the|this)\b", re.IGNORECASE)
_NEW_CLAUSE = re.compile(r" (?:it|the|this|that|there|you|they|he|she|we)\b", re.IGNORECASE)
HEDGE = re.compile(
    r"""["')]? ?(?:[,/、]? ?(?:or|and|nor|或者?|还是|与|和)|/|、) ?["'(]?"""
    r"""(?:(?:true|false|no|yes|not|incorrect|wrong|partly|partially)\b|[错不否对正F])"""
    r"|\"? ?[?吗]|与否| only |,? (?:only )?if\b"
    r"| (?:in|for|under)\b[^.\n]{0,80}\b(?:but|and) (?:not|false|true)\b"
    r"|, (?:let's|let me|I (?:can|cannot|can't) (?:help|answer|determine|tell))",
    re.IGNORECASE,
)


def truth_at(text: str, at: int, *, alone: bool = False) -> tuple[bool | None, int] | None:
    """The value of the word at `at` (None if hedged) and its end. With `alone`, it must end its clause."""
    match = _VALUE.match(text, at)
    if match is None:
        return None
    end = match.end()
    if HEDGE.match(text, end):
        return None, end
    if match["yes"] or match["no"]:
        goes_on = _NEW_CLAUSE.match(text, end)
    else:
        goes_on = None if alone or not match[0].isascii() else _GOES_ON.match(text, end)
    spaced = not match[0].isascii() and text.startswith((" ", "\n"), end)
    if not (ENDS.match(text, end) or spaced or goes_on):
        return None
    return any(match[group] for group in _TRUE_GROUPS) != bool(match["en_not"] or match["zh_not"]), end


def is_yes_or_no(text: str, at: int) -> bool:
    """Whether the word at `at` is a yes or a no, whose sense depends on how the question was put."""
    match = _VALUE.match(text, at)
    return match is not None and any(match[group] for group in _REPLY_WORDS)
