"""One value, with what may follow a number: a scale, a unit or the name of what is counted."""

import re
from contextlib import suppress

from assay_judge.symbolic.chemistry import is_compound, names_element
from assay_judge.symbolic.grammar import expression
from assay_judge.symbolic.question import Question
from assay_judge.symbolic.tree import Node, UnreadableError, number
from assay_judge.symbolic.units import Unit, read_unit
from assay_judge.text.numerals import leading_number

SCALES = {"%": -2, "‰": -3, "万亿": 12, "千万": 7, "百万": 6, "万": 4, "亿": 8}
SCALES |= {"thousand": 3, "million": 6, "billion": 9, "trillion": 12}
_SCALE = re.compile(rf"({'|'.join(SCALES)}) ?(.*)")
_SUFFIX = re.compile(r"(?<=[\d})π⟯]) ?(?=[^\W\d_]|[%‰°])")
_COUNTERS = re.compile(
    r"[个种人名位只条张本件次倍元岁年项组对根块颗棵辆台层级份场道家头支枚步页票分]|[美欧日]元|英镑"
    r"|USD|EUR|GBP|RMB|yen|US dollars?"
    r"|dollars?|yuan|euros?|(?:square |cubic |sq\.? )?units?|ways|times|people|points|items|pieces|years old"
)
_NOUN = re.compile(r"[A-Za-z]{3,}(?: [a-z]{2,}){0,3}|[一-鿿]{1,4}")
# These change the number that they follow.
_QUALIFYING = re.compile(
    r"\b(?:not|more|less|fewer|plus|minus|least|most|below|above|under|over|squared|cubed|factorial|dozens?|hundreds?"
    r"|(?:thousand|million|billion)s|half|halves|(?:third|quarter|\w+th)s|bce|ago|than)\b"
    r"|\b(?:and|root|factors?|power|centur\w+|decades?)\b"
    r"|[不非没多余半成折或和及前后内外上下千百月日]|平方|立方|次方|分之|世纪|年代",
    re.IGNORECASE,
)
_CURRENCIES = {"¥": "元", "€": "euro", "£": "pound sterling"}
_NOT_ARITHMETIC = re.compile(
    r"""\d+(?:-\d+)+ | \d+(?:/\d+){2,}                    # scores, dates, telephone numbers
    | (?:1[0-2]|\d)\ ?pm | (?:1\d|20)\d0s                 # afternoons and decades
    | [A-Z]-\d{2,} | \d?[spdf]-\d?[spdfn]                 # isotopes, transitions, junctions
    | (?:[HCNOSP][_{}\d]*)+(?:-(?:[HCNOSP][_{}\d]*)+)+    # bonds
    | (?!(?:sin|cos|tan|cot|sec|csc|ln)\ [a-z]\Z)[A-Za-z\ ]{2,}  # words
    """,
    re.VERBOSE,
)


def quantity(text: str, question: Question) -> Node:
    if text[:1] in _CURRENCIES and text[1:].strip()[:1].isdecimal():
        return Node("count", (quantity(text[1:].strip(), question),), _CURRENCIES[text[0]])
    if is_compound(text):
        return Node("formula", text=text)
    text = re.sub(r"(?<=\d) ?per ?cent\Z", "%", _from_words(text))
    if _NOT_ARITHMETIC.fullmatch(text):
        raise UnreadableError(text)
    for cut in list(_SUFFIX.finditer(text))[:8]:
        with suppress(UnreadableError):
            value = expression(text[: cut.start()])
            if not value.symbols() and (measured := _with_suffix(value, text[cut.end() :], question)):
                return measured._replace(parts=(*measured.parts, *_as_product(text, measured)))
    if names_element(text):
        raise UnreadableError(text)
    return expression(text)


def unit_of(measure: Node) -> Unit:
    return tuple((name, int(power)) for name, power in (factor.split("^") for factor in measure.text.split()))


def _from_words(text: str) -> str:
    """Only where no more than a unit follows: 三角形 is no number."""
    found = leading_number(text)
    if found is None:
        return text
    digits, rest = found
    known = not rest or rest in ("%", "percent") or _COUNTERS.fullmatch(rest) or read_unit(rest)
    return f"{digits} {rest}".strip() if known else text


def _with_suffix(value: Node, suffix: str, question: Question) -> Node | None:
    if scale := _SCALE.fullmatch(suffix):
        value = Node("scaled", (value, number(f"1e{SCALES[scale[1]]}")), scale[1])
        return _with_suffix(value, scale[2], question) if scale[2] else value
    letters = re.findall("[A-Za-z]+", suffix)
    if letters and set("".join(letters)) <= question.variables and max(map(len, letters)) == 1 and "°" not in suffix:
        return None
    if unit := read_unit(suffix) or (read_unit(suffix.lower()) if re.fullmatch("[A-Z][a-z]{2,}", suffix) else None):
        return Node("measure", (value,), " ".join(f"{name}^{power}" for name, power in unit))
    noun = suffix.lower().removesuffix("s")
    words = (word.removesuffix("s") for word in noun.split() if word not in ("of", "per", "each"))
    plain_noun = _NOUN.fullmatch(suffix) and not _QUALIFYING.search(suffix)
    asked = plain_noun and all(word in question.text.lower() for word in words)
    if _COUNTERS.fullmatch(suffix) or (asked and not _as_product(f"2 {suffix}")):
        return Node("count", (value,), noun)
    return None


def _as_product(text: str, measured: Node | None = None) -> tuple[Node, ...]:
    """The other reading of 3m or 2gh."""
    if measured is None or measured.kind == "measure":
        with suppress(UnreadableError):
            return (expression(text),)
    return ()
