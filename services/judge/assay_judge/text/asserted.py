"""Removes the claims that an answer mentions only to call them false."""

import re

_QUOTED = r"""["“「][^"“”「」\n]{1,400}["”」]"""
_FALSE = r"(?:false|wrong|incorrect|untrue|not (?:true|correct|right)|a (?:myth|mistake|misconception))"
_CLAUSE = r"[^,.;\n]{1,400}"
_REJECTED = (
    rf"(?:\bis|'s) {_FALSE} (?:to (?:say|claim|think)(?: that)?|that) (?:{_QUOTED}|{_CLAUSE})",
    rf"{_QUOTED} is {_FALSE}(?=[,.;\n]|\Z)",
    rf"(?:{_QUOTED}(?:(?:的|这[一个种])(?:说法|观点|答案))?|(?<![^，。；：\n])[^，。；：\n]{{1,200}}的说法)"
    r"[是并]?(?:不成立|不正确|不对|错误|错的|有误)",
)
_NOT_ASSERTED = re.compile("|".join(_REJECTED), re.IGNORECASE)


def asserted(answer: str) -> str:
    """The answer without the claims that it calls false."""
    return _NOT_ASSERTED.sub("\n", answer)
