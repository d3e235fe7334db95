"""Units as people write them, read into Pint's names. Pint itself never sees the text."""

import re

from assay_judge.text.rewriting import rewriter

Unit = tuple[tuple[str, int], ...]

_PREFIXES = dict(
    zip("TGMkhdcmμunpf", "tera giga mega kilo hecto deci centi milli micro micro nano pico femto".split(), strict=True)  # noqa: SIM905
)
_PREFIXED = {
    "meter": "m", "gram": "g", "second": "s", "ampere": "A", "kelvin": "K", "mole": "mol", "liter": "L l",
    "newton": "N", "joule": "J", "watt": "W", "pascal": "Pa", "hertz": "Hz", "volt": "V", "coulomb": "C",
    "farad": "F", "ohm": "Ω", "siemens": "S", "tesla": "T", "henry": "H", "weber": "Wb", "electron_volt": "eV",
    "calorie": "cal", "molar": "M", "bar": "bar", "watt_hour": "Wh", "ampere_hour": "Ah", "dalton": "Da",
    "becquerel": "Bq", "gray": "Gy", "sievert": "Sv", "parsec": "pc", "lumen": "lm", "radian": "rad",
    "oersted": "Oe",
}  # fmt: skip
_OTHERS = {
    "meter": "米 metre metres", "kilometer": "千米 公里 kilometre kilometres", "decimeter": "分米",
    "centimeter": "厘米 centimetre centimetres", "millimeter": "毫米 millimetre millimetres", "micrometer": "微米",
    "nanometer": "纳米", "angstrom": "Å 埃", "inch": "inches 英寸", "foot": "ft feet 英尺", "yard": "yd",
    "mile": "mi 英里", "light_year": "ly 光年", "astronomical_unit": "AU", "hectare": "ha 公顷", "acre": "英亩",
    "gram": "克", "kilogram": "千克 公斤 Kg", "milligram": "毫克", "metric_ton": "吨 tonne tonnes",
    "pound": "lb lbs 磅",
    "ounce": "oz", "liter": "升 litre litres", "milliliter": "毫升", "gallon": "gal",
    "second": "秒 sec secs", "millisecond": "毫秒", "minute": "min mins 分钟", "hour": "h hr hrs 小时", "day": "天",
    "week": "周", "month": "个月", "year": "yr", "degree": "° 度 deg", "radian": "弧度",
    "degree_Celsius": "°C 摄氏度 Celsius", "degree_Fahrenheit": "°F 华氏度 Fahrenheit", "kelvin": "开尔文 Kelvin",
    "mole": "摩尔", "newton": "牛 牛顿", "joule": "焦 焦耳", "kilojoule": "千焦 KJ", "watt": "瓦 瓦特",
    "kilowatt": "千瓦",
    "kilowatt_hour": "千瓦时", "pascal": "帕 帕斯卡", "kilopascal": "千帕", "megapascal": "兆帕", "hertz": "赫兹",
    "volt": "伏 伏特", "ampere": "安 安培 amps", "ohm": "欧 欧姆", "tesla": "特斯拉", "gauss": "Gs 高斯",
    "electron_volt": "电子伏特", "atmosphere": "atm", "torr": "Torr", "millimeter_Hg": "mmHg", "psi": "psi",
    "mile_per_hour": "mph", "kilometer_per_hour": "kph kmph", "ppm": "ppm", "erg": "erg",
}  # fmt: skip
_NAMES = {
    **{
        sign + symbol: prefix + name
        for name, symbols in _PREFIXED.items()
        for sign, prefix in [*_PREFIXES.items(), ("", "")]
        for symbol in symbols.split()
    },
    **{prefix + name + s: prefix + name for name in _PREFIXED for prefix in _PREFIXES.values() for s in ("", "s")},
    **{name + s: name for name in [*_PREFIXED, *_OTHERS] for s in ("", "s")},
    **{spelling: name for name, spellings in _OTHERS.items() for spelling in spellings.split()},
}
_KIN = (
    *((name,) for name in _PREFIXED),
    ("meter", "inch", "foot", "yard", "mile"),
    ("gram", "ton", "pound", "ounce"),
    ("second", "minute", "hour", "day", "week", "month", "year"),
    ("kelvin", "Celsius", "Fahrenheit"),
)
_reworded = rewriter(
    (r"(?:square |sq\.? ?|平方)([^\W\d]+?)(?=每|\b)", r"\1^2"),
    (r"(?:cubic |立方)([^\W\d]+?)(?=每|\b)", r"\1^3"),
    (r" per |每", "/"),
    (r"(?:° ?|degrees? )(?=Celsius|Fahrenheit)", ""),
    (r"(?:° |degrees? )(?=[CF]\b)", "°"),
    (r"μ (?=\w)", "μ"),
    (r"(?<=\b[kM]) (?=Ω)", ""),
)
_FACTOR = re.compile(r" ?([*/]?) ?(\(?) ?(°[CF]?|[^\W\d_]+)(?: ?\^ ?[{(]? ?(-?\d) ?\}?|(-?[123]))? ?(\)?)")
_CHINESE = "|".join(sorted((name for name in _NAMES if name >= "一"), key=len, reverse=True))
_MENTION = re.compile(rf"°[CF]?|(?<!['’])[A-Za-zμΩÅ]+|{_CHINESE}")


def read_unit(text: str) -> Unit | None:
    """Each factor's name and power. Whatever follows a slash divides, as in J/mol K."""
    text = _reworded(text)
    powers: dict[str, int] = {}
    place, sign = 0, 1
    while place < len(text):
        factor = _FACTOR.match(text, place)
        if not factor or factor[3] not in _NAMES:
            return None
        sign = -1 if factor[1] == "/" else sign
        name = _NAMES[factor[3]]
        powers[name] = powers.get(name, 0) + sign * int(factor[4] or factor[5] or 1)
        place = factor.end()
    return tuple(sorted(powers.items())) or None


def mentioned(unit: Unit, question: str) -> bool:
    return {name for name, _ in unit} <= _mentions(question)


def has_rival(unit: Unit, question: str) -> bool:
    """Whether the question names another unit for the same thing, and so may want the answer in that."""
    names = {name for name, _ in unit}
    others = _mentions(question) - names
    return any(all(any(n.endswith(kin) for n in side) for side in (names, others)) for kin in _KIN)


def _mentions(question: str) -> set[str]:
    return {_NAMES[word] for word in _MENTION.findall(_reworded(question)) if word in _NAMES}
