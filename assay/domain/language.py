"""Which language an item is written in."""

import re
from typing import Literal

from assay.v1.domain_pb2 import Item

Language = Literal["zh", "en"]

_HAN = re.compile(r"[\u2e80-\u2fdf\u3400-\u4dbf\u4e00-\u9fff]")
_FORMULA = re.compile(r"\$[^$]*\$|\\[A-Za-z]+|<image \d+>")
_WORD = re.compile(r"\b[A-Za-z][a-z]{2,}\b")


def language_of(item: Item) -> Language:
    """Chinese unless English words outnumber its characters, as when a question quotes a Chinese term."""
    question = item.question
    if question.isascii():
        return "en"
    characters = len(_HAN.findall(question))
    return "zh" if characters > len(_WORD.findall(_FORMULA.sub(" ", question))) else "en"
