"""TeX as a tree of MathML, with only elements and attributes that can do nothing but lay out text."""

import re
from collections import Counter
from typing import Any
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element

Tree = list[Any]
"""A tag, its attributes, and then its children: trees and strings."""

MAX_CHARACTERS = 2000
MAX_DEPTH = 40

TAGS = {
    *("math", "mrow", "mi", "mn", "mo", "mtext", "mspace", "mstyle", "mpadded", "mfrac", "msqrt", "mroot", "menclose"),
    *("msub", "msup", "msubsup", "munder", "mover", "munderover", "mtable", "mtr", "mtd"),
}
_FLAG, _SMALL = "true|false", r"\d(\.\d{1,4})?(em|ex|pt|px)?"
ATTRIBUTES = {
    name: re.compile(values)
    for name, values in {
        "display": "block|inline",
        "mathvariant": "[a-z-]{1,24}",
        "columnalign": "left|right|center",
        "form": "prefix|infix|postfix",
        "notation": "box",
        **dict.fromkeys(("stretchy", "fence", "accent", "displaystyle", "movablelimits", "largeop"), _FLAG),
        **dict.fromkeys(("width", "linethickness", "minsize", "maxsize", "lspace", "rspace"), _SMALL),
    }.items()
}

# Macros can grow without bound, and the others would not show what the model wrote.
_REFUSED = re.compile(r"\\(?:[gex]?def|let|(?:re)?new[a-z]+|Declare[A-Za-z]+|href|url|style|class|unicode)(?![A-Za-z])")
_OVERPRINTS = re.compile(r"\\(?:math)?[lrc]lap(?![A-Za-z])")
_CHARACTER = re.compile(r"&#x([0-9A-Fa-f]{1,6});")
_ROW_GAP = re.compile(r"(?<=\\\\)\[\d+(?:pt|mm|ex|em)\]")
_ALIGNED = re.compile(r"(\\(?:begin|end))\{align(?:ed)?\}")
_TEXT = re.compile(r"(\\text[a-z]{0,2} ?\{[^{}]*\})")


def tree_of(tex: str, *, block: bool = False) -> Tree | None:
    """None if the formula is too large, or cannot be shown faithfully."""
    if len(tex) > MAX_CHARACTERS or not tex.strip() or _REFUSED.search(tex) or _OVERPRINTS.search(tex) or "&#" in tex:
        return None
    tex = _ALIGNED.sub(r"\1{align*}", _ROW_GAP.sub("", tex))
    # A model means per cent, where TeX would drop the rest of the line as a comment.
    parts = enumerate(_TEXT.split(tex))
    tex = "".join(part.replace(r"\%", "%") if n % 2 else re.sub(r"(?<!\\)%", r"\\%", part) for n, part in parts)
    try:
        tree = _tree(convert_to_element(tex, display="block" if block else "inline"), 0)
    except Exception:  # The library has no common base for its errors, and also raises built-in ones.
        return None
    shown = text_of(tree)
    # It prints an unknown command as it is, and silently drops what follows some mistakes.
    return None if re.search(r"\\[A-Za-z]", shown) or _digits(tex) - _digits(shown) or not shown.strip() else tree


def text_of(tree: Tree) -> str:
    return "".join(child if isinstance(child, str) else text_of(child) for child in tree[2:])


def _digits(text: str) -> Counter[str]:
    return Counter(re.findall("[0-9]", text))


def _tree(element: Element, depth: int) -> Tree:
    if depth > MAX_DEPTH or element.tag not in TAGS or element.get("notation", "box") != "box":
        raise ValueError(element.tag)
    kept = {name: value for name, value in element.items() if name in ATTRIBUTES and ATTRIBUTES[name].fullmatch(value)}
    children: list[Any] = [_tree(child, depth + 1) for child in element]
    if element.text:
        children.insert(0, _CHARACTER.sub(lambda code: chr(int(code[1], 16)), element.text))
    return [element.tag, kept, *children]
