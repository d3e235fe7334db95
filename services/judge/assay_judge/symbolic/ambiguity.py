"""Texts that can be read in two ways: 3×10-5, 2e - 7, 42!, 3.10, kπ."""

import re

from assay_judge.symbolic.notation import plain
from assay_judge.symbolic.question import Question
from assay_judge.symbolic.tree import Node
from assay_judge.text.markup import unwrapped

CONSTANT = re.compile(r"[ABCcK](?:_\d)?")
# Copying from a PDF or a web page drops an exponent to the line.
_FLATTENED = re.compile(r"(?:(?<=\d) ?[*xX] ?10|\A10(?= ?-))( ?- ?\d\d?|\+?[1-9]\d?)(?![\d^]|\.\d)")
_E_NOTATION = re.compile(r"(?<=\d) ?[eE] ?(?:\{ ?([-+]? ?\d{1,3}) ?\}|((?:[-+]|\{[-+]\})? ?\d{1,3}))(?!\d|\.\d)")
_E_RAISED = re.compile(r"(?<=\d) ?[eE] ?\^ ?(?=\{? ?[-+]?\d)")
_EULER = re.compile(r"(?<![A-Za-z])e(?![A-Za-z])")
_SCIENTIFIC = re.compile(r"\d[eE][-+]?\d|10 ?\^|\b0\.00")
_MANTISSA = re.compile(r"-?\d\.\d+ ?(?:[eE]|[*xX] ?10-\d)")
_EXCLAIMED = re.compile(r"(?<=[\d%°])([*$} ]{0,4})!+\Z")
_DOTTED = re.compile(r"(?<![\d.])\d+(?:\.\d+)+")
_PRODUCT_VERSION = re.compile(r"(?:(?:[a-z]*+[A-Z][A-Za-z]++ ?){1,3}|[vV]|version )\d+\.\d+ ?版?本?")


def readings(text: str, other: str) -> list[str]:
    """The ways to read a text in plain notation, less those that the text it is compared with rules out."""
    if _EULER.search(_E_RAISED.sub("", _E_NOTATION.sub("", other))):
        return [re.sub(r"(?<=\d)e(?=[-+]\d)", " e ", text)]
    raised = _FLATTENED.sub(lambda found: f"{'*' * bool(found.start())}10^{{{found[1]}}}", text)
    raised = _E_NOTATION.sub(lambda found: "e" + re.sub("[ {}]", "", found[1] or found[2]), raised)
    if _SCIENTIFIC.search(other):
        return list(dict.fromkeys([raised, _E_RAISED.sub("*10^", raised)]))
    return [raised] if raised == text or _MANTISSA.match(text) else [text, raised]


def without_exclamation(answer: str) -> str | None:
    """42 for 42!, or None if the answer does not end so."""
    bare, marks = _EXCLAIMED.subn(r"\1", unwrapped(answer))
    return bare if marks else None


def may_be_factorial(bare: str, reference: str, question: Question) -> bool:
    return "!" in bare + reference or question.has_factorials


def may_be_family(answer: Node, reference: Node, question: Question) -> bool:
    """Whether a letter may run over all values, so that kπ - π/4 and kπ + 3π/4 are one set."""
    if not answer.letters() or not (letters := reference.letters()):
        return False
    periodic = letters & set("kmn") and Node("constant", text="π") in reference.walk()
    parameters = "ktλmn" if question.wants_all else "ktλ"
    free = any(CONSTANT.fullmatch(name) or name[0] in parameters for name in letters - question.variables)
    return bool(periodic) or free or question.wants_family


def is_another_version(answer: str, reference: str, question: Question) -> bool:
    """Whether the reference may be a label, as Python 3.10 is, and the answer has another, such as 3.1."""
    whole = unwrapped(reference)
    if not (_PRODUCT_VERSION.fullmatch(whole) or (_DOTTED.fullmatch(whole) and question.wants_label)):
        return False
    given, wanted = _labels(answer), _labels(reference)
    return bool(given) and not any(ours[: len(theirs)] == theirs for ours in given for theirs in wanted)


def _labels(text: str) -> list[list[str]]:
    return [re.sub(r"(?:\.0+)+\Z", "", label).split(".") for label in _DOTTED.findall(plain(text))]
