"""Which currency an amount is in."""

import re

# A sign stands for each currency that uses it. The first row that fits is taken, so 美元 is not 元.
_NAMES = (
    ("USD", r"US\\?\$|USD|U\.?S\.? dollars?|美[元金]"),
    ("HKD", r"HK\\?\$|HKD|Hong Kong dollars?|港[元币]"),
    ("CAD", r"CA?\\?\$(?=\d)|CAD|Canadian dollars?|加元"),
    ("AUD", r"AU?\\?\$(?=\d)|AUD|Australian dollars?|澳元"),
    ("USD HKD CAD AUD", r"\\\$|\$(?= ?\.?\d)|(?<=\d) ?\$|dollars?|bucks"),
    ("EUR", r"€|EUR|euros?|欧元"),
    ("GBP", r"£|GBP|sterling|英镑"),
    ("JPY", r"JPY|yen|日元|円"),
    ("KRW", r"₩|KRW|韩元"),
    ("INR", r"₹|INR|Rs\.?(?= ?\d)|rupees?|卢比"),
    ("RUB", r"₽|RUB|ro?ubles?|卢布"),
    ("CHF", r"CHF|francs?|法郎"),
    ("MXN", r"₱|MXN|pesos?|比索"),
    ("CNY", r"CNY|RMB|yuan|人民币|(?<=[\d万亿千百十少_ ])元"),
    ("CNY JPY", r"[¥￥]"),
)
# Beside an amount these are money. In a question they may be a weight, or only the price of one piece.
_BESIDE_AN_AMOUNT = (("GBP", r"(?<=\d) ?pounds?"), ("cent", r"¢|(?<=\d) ?(?:cents?|pence|美分|便士)"))
_MATHS = re.compile(r"(?<!\\)\$((?:\\.|[^$\\])++)\$(?!\d)")


def _pattern(names: tuple[tuple[str, str], ...]) -> re.Pattern[str]:
    words = "|".join(f"({spellings})" for _, spellings in names)
    return re.compile(rf"(?<![A-Za-z])(?:{words})(?![A-Za-z])", re.IGNORECASE)


_IN_A_QUESTION, _IN_AN_ANSWER = _pattern(_NAMES), _pattern(_NAMES + _BESIDE_AN_AMOUNT)


def in_another_currency(answer: str, reference: str, question: str) -> bool:
    """Whether the answer is money, and not surely in the currency of the reference or, failing that, the question."""
    if not re.search(r"\d", reference):
        return False
    if wanted := _currencies(reference, _IN_AN_ANSWER):
        given = _currencies(answer, _IN_AN_ANSWER)
        return bool(given) and not any(ours & theirs for ours in given for theirs in wanted)
    given, asked = _currencies(answer, _IN_A_QUESTION), _currencies(question, _IN_A_QUESTION)
    return any(not ours & theirs for ours in given for theirs in asked)


def _currencies(text: str, pattern: re.Pattern[str]) -> set[frozenset[str]]:
    text = re.sub(r"\\(?:text|mathrm) ?\{|[{}]", " ", _MATHS.sub(r" \1 ", text.replace("$$", " ")))
    rows = {(found.lastindex or 1) - 1 for found in pattern.finditer(text.replace("\\pounds", "£"))}
    return {frozenset((_NAMES + _BESIDE_AN_AMOUNT)[row][0].split()) for row in rows}
