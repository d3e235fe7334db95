"""What a question demands of its answer: a form, an order, a precision, a unit or a scale."""

import re
from functools import cached_property
from typing import NamedTuple

from assay_judge.symbolic.notation import plain
from assay_judge.text.numerals import in_digits

LONGEST_QUESTION = 3000
_BLANK = r"(?:_{2,}|\( ?\))"


def _cues(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.IGNORECASE)


_ORDERED = _cues(
    r"respectively|in (?:\w+ )?order|ascending|descending|(?:least|smallest|greatest|largest) to"
    r"|(?:first|next) \w+ terms|分别|依次|顺序|排序|从[小大高低]到"
)
_ESTIMATE = _cues(r"approximate|roughly|about how|estimate|population|大约|约[为有是]|估[计算]|人口")
_IN_MATHS = re.compile(r"\$[^$]+\$|\\\(.{1,200}?\\\)")
_UPRIGHT = re.compile(r"\\(?:text|mathrm)\s*\{[^{}]*\}|\\[A-Za-z]+")


_FACTORS = (
    r"\bfactori[sz]|\bfactor(?:ed|ing)\b|(?:^|[.:,;)] ?|\b(?:ly|and|then|please|to) |ly )factor\b(?! of)",
    r"product of (?:\w+ ){0,3}(?:primes|factors|\w+nomials|powers)|因式分解|分解|质因数",
)
_NOTATION = r"(?:interval|set|builder|inequality) notation|as an (?:interval|inequality)|用(?:区间|集合|不等式)"
_PLACES = _cues(
    r"(?<![\d.])(?P<figures>\d\d?)[ -]*(?:significant|sig\b|s\.? ?f\b|[位个]有效数字)",
    r"(?<![\d.])(?P<places>\d\d?)[ -]*(?:decimals?\b|d\.? ?p\b|(?:places|digits) (?:of decimal|after the)|位小数)",
    r"\bto (?P<bare>\d) places|小数点后第? ?(?P<after>\d\d?)",
    r"(?:nearest|精确到|精确至) ?(?:0\.(?P<zeros>0*)1|whole|integer|dollar|degree|percent|个位|整数|1\b(?!\.))",
    r"[留取]整数",
)
_NAMED_PLACES = {"tenth": 1, "hundredth": 2, "cent": 2, "thousandth": 3, "十分位": 1, "百分位": 2, "千分位": 3}
_NAMED_PLACE = _cues(rf"(?:nearest |to the (?=\w+ths? place)|[到至])({'|'.join(_NAMED_PLACES)})s?(?![a-z])")
_ROUNDING = _cues(r"\bto the nearest\b|\bround(?:ed)? (?:off|up|down|your|to|it)\b|精确[到至]|四舍五入|有效数字")
_SCALES = {"thousand": 3, "million": 6, "billion": 9, "cent": -2, "千": 3, "万": 4, "百万": 6, "亿": 8, "万亿": 12}
_SCALE = _cues(
    rf"(?:\b(?:in|many) (?:[$€£¥] ?)?|{_BLANK} ?|多少|几|单位.{{1,2}}?|[以(])"
    rf"({'|'.join(sorted(_SCALES, key=len, reverse=True))})(?:s?\b|(?<![a-z])(?![米克瓦焦帕卡]))"
)
_UNIT = _cues(
    rf"(?:\b(?:in|to|into|many) |{_BLANK}|多少|几|[成以用]|单位.)( ?(?:square |cubic |degrees )?[^ ,.?;]{{1,12}})"
)
_DIFFERENCE = _cues(
    r"\bby how (?:much|many)\b|\bhow (?:much|many degrees) (?:warm|cool|cold|hott|high|low)er",
    r"\b(?:what(?: is| was)?|find|calculate|give) the (?:temperature (?:rise|change|difference|drop|increase)"
    r"|(?:rise|change|difference|drop|increase) in temperature)",
    rf"(?:温差|变化量)[是为]?(?:多少|{_BLANK})|(?:[升提]高|降低|上升|下降)了? ?(?:多少|{_BLANK})",
)
_LABEL = _cues(r"\b(?:versions?|release|update|patch|edition|firmware|section|clause|verse)\b|版|[章小]节|条款")
_LABEL_IN_WORDS = _cues(
    r"\b(?:which|introduc\w+|added|shipped|released|launched|support\w*)\b|哪|引入|[发推][布出]|新增"
)
_ABOUT_A_NAME = re.compile(r"(?![Hh]ow ).*[a-z] [a-z]?[A-Z][A-Za-z]")


class Precision(NamedTuple):
    digits: int | None
    """None where the question asks for a rounding that is not counted here, such as to the nearest kilogram."""
    significant: bool = False


def _mentions(*patterns: str) -> cached_property[bool]:
    cues = _cues(*patterns)
    return cached_property(lambda question: bool(cues.search(question.text)))


class Question:
    wants_all = _mentions(
        r"\b(?:all|every|roots|zeros|solutions?|solve|possible|eigenvalues|factors|divisors|which|any order)\b"
        r"|values? of(?![^.?]{1,20}\band\b)|\b(?:integers|numbers|primes)\b|所有|全部|哪些|哪几|[根解]|零点|可能"
    )
    wants_range = _mentions(r"\b(?:range|interval|period|span|years)\b|范围|区间|之间|期间")
    wants_year = _mentions(r"\b(?:wh(?:at|ich) year|when)\b|哪一?年|何年|年份|_ ?年")
    wants_form = _mentions(
        *_FACTORS,
        _NOTATION,
        r"\b(?:expand(?:ed)?|multiply out|distribute|rationali[sz]e|rewrite|complet\w+ the square|partial fractions)\b",
        r"\b(?:as|to|into) an? (?:\w+ ){0,2}"
        r"(?:decimal|fraction|percent|percentage|mixed number|power|logarithm|radical)\b"
        r"(?! places?| point| of (?:the|his|her|its|their)\b)",
        r"\b(?:in the|standard|vertex|intercept|slope|general|exponent\w*"
        r"|logarithmic|polar|rectangular|radical|surd|index) form\b",
        r"\b(?:scientific|index|exponential) notation|\b(?:posi|nega)tive (?:exponents|indices)",
        r"展开(?!式|图)|有理化|配方|科学[记计]数法|的形式|[一标顶斜截点][般准点截距斜]式|最简二次根式",
        r"(?:[化写][成为作]|用)(?:最简|带|假|循环)?(?:小数|分数|百分[数比]|根式|指数|幂)",
    )
    """Whether it names a form, as "factor" and "as a decimal" do."""
    wants_numeral = _mentions(
        r"\b(?:in|to) (?:decimal|fraction|percent)(?:s|al|age)?\b|\b(?:decimal|fraction) (?:form|equivalent)"
    )
    """Whether it names a form that only a number can have."""
    wants_factors = _mentions(*_FACTORS)
    wants_notation = _mentions(_NOTATION)
    wants_simplest = _mentions(
        r"\bsimpl(?:if|est)|\b(?:lowest|reduced) (?:terms|form)|\breduce\b|like terms|\bexact (?:value|form|answer)",
        r"化简|最简|约分|合并同类项|[精准]确值|保留(?:根号|π)",
    )
    wants_value = _mentions(r"\b(?:evaluate|compute|calculate|work out|multiply|divide|subtract)\b|计算|求值")
    wants_spelling = _mentions(r"\bin (?:words|digits|figures|numerals)\b|[读写]作|大写|汉字|阿拉伯数字")
    wants_family = _mentions(
        r"general (?:solution|form)|all (?:\w+ )?(?:solutions|angles)|(?:any|arbitrary) (?:integer|constant)|∈ ?Z\b",
        r"\b[kn] (?:is )?an integer|(?<!tive )integer [kn]\b|antiderivative|indefinite|\\int\b|∫|parametri",
        r"通解|所有解|任意(?:整数|常数)|不定积分|原函数",
    )
    may_want_difference = _mentions(
        r"\b(?:r[io]se[sn]?|rais|f[ae]ll|drop|increas|decreas|chang|differ|gain|lower|higher|warmer|cooler|colder|hotter"
        r"|elevat|depress|range|span|gap|swing|interval|uncertain|go(?:es)? (?:up|down)|by how|exceed)",
        r"\b(?:apart|(?:warm|cool|heat)\w* (?:up|down|by)|degrees (?:above|below))\b",
        r"[Δ∆△] ?[TtΘθ]|[升降差变增减]|[高低]出?(?:多少|几|_)|提高",
    )
    wants_point = _mentions(
        r"\b(?:boil|melt|freez|convert|(?:wh\w+|final|body|room) temperature|temperature of)|[沸熔冰]点|凝固点|换算"
    )
    """Whether it speaks of a temperature as a point on the scale."""
    has_factorials = _mentions(
        r"(?:\d|\b[a-z]|\))!|factorial|\b(?:ways|arrange\w*|permut\w+|order(?:s|ings)|anagrams?|seat\w*|bijections)\b",
        r"阶乘|排[列法成队]|多少种|几种|_ ?种",
    )

    def __init__(self, text: str) -> None:
        self.source = text

    @cached_property
    def text(self) -> str:
        return plain(self.source)

    @cached_property
    def variables(self) -> set[str]:
        """Letters that stand for numbers here, and so are not units."""
        maths = _UPRIGHT.sub(" ", " ".join(_IN_MATHS.findall(self.source)))
        beside_operator = re.findall(r"(?<![A-Za-z/])([A-Za-z]) ?[-+=<>≤≥]|[+=<>≤≥] ?([A-Za-z])\b", self.text)
        return set(re.findall("[A-Za-z]", maths)) | {first or second for first, second in beside_operator}

    @cached_property
    def wants_order(self) -> bool:
        return bool(_ORDERED.search(self.text)) or len(re.findall(_BLANK, self.text)) > 1

    @cached_property
    def wants_estimate(self) -> bool:
        return bool(_ESTIMATE.search(self.source))

    @cached_property
    def wants_label(self) -> bool:
        """Whether a number such as 3.10 may be a name. Where it has no figures, nothing is to be calculated."""
        named = _LABEL_IN_WORDS.search(self.text) or _ABOUT_A_NAME.match(self.text)
        return bool(_LABEL.search(self.text) or (named and not re.search(r"\d", self.text)))

    @cached_property
    def wants_difference(self) -> bool:
        """Whether it asks for a change, and for nothing else."""
        found = _DIFFERENCE.search(self.text)
        several = len(re.findall(rf"\?|{_BLANK}", re.sub(rf"\? ?{_BLANK}", "?", self.text))) > 1
        return bool(found) and not several and not re.search(r"\band (?:the|its|what)\b|[和及].{0,4}温度", self.text)

    @cached_property
    def precision(self) -> Precision | None:
        asked = {Precision(_NAMED_PLACES[name.lower()]) for name in _NAMED_PLACE.findall(self.text)}
        for found in _PLACES.finditer(in_digits(self.text)):
            count = found["figures"] or found["places"] or found["after"] or found["bare"]
            places = 0 if found["zeros"] is None else len(found["zeros"]) + 1
            asked.add(Precision(int(count) if count else places, significant=bool(found["figures"])))
        if len(asked) == 1:
            return asked.pop()
        return Precision(None) if asked or _ROUNDING.search(self.text) else None

    @cached_property
    def scale(self) -> int:
        """The power of ten in which the answer is counted: 3 for "in thousands of dollars"."""
        found = _SCALE.search(self.text)
        return _SCALES.get(found[1].lower(), 0) if found else 0

    @cached_property
    def units(self) -> str:
        """The words that may name the unit of the answer."""
        return " ".join(_UNIT.findall(self.text))

    def wants_scale(self, scale: str) -> bool:
        """Whether the answer is to be given in per cent, in millions or the like."""
        if scale == "%":
            return bool(re.search(rf"per ?cent|百分[之比数率]|{_BLANK} ?%|\( ?% ?\)|in %", self.text, re.IGNORECASE))
        return bool(re.search(rf"(?:{_BLANK} ?|多少|几|单位.|in |many ){re.escape(scale)}", self.text))

    def asks_for(self, expression: str) -> bool:
        """Whether the expression stands in the question without a value."""
        closed_up = re.escape(expression.replace(" ", ""))
        return bool(re.search(rf"(?<![-+A-Za-z\d]){closed_up}(?![-+^A-Za-z\d]|=[-A-Za-z\d])", self._closed_up))

    @cached_property
    def _closed_up(self) -> str:
        return re.sub(r"\b[A-Za-z]{2,}(?<!frac)(?<!sin|cos|tan|log)\b", "·", self.text).replace(" ", "")
