"""A text's language, words and sentences. In English they are counted as IFEval's authors count them, by NLTK."""

import re
from functools import cache
from pathlib import Path

from langdetect import PROFILES_DIRECTORY, DetectorFactory, LangDetectException

HAN = "〇\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af"
KANA = "\u3041-\u30fa"
UNSPACED = HAN + KANA
LETTER = rf"[^\W{UNSPACED}]"
"""Of a script that puts spaces between its words."""

_WORD = re.compile(rf"[{UNSPACED}]|{LETTER}+")
_BETWEEN_TOKENS = re.compile(
    rf"""[\s;@#$%&?!*()\[\]{{}}<>"`«»“”‘’„‒-―\u3000-\u303f，：；！？（）{UNSPACED}]|[,:](?!\d)|--|\.\.+"""
    r"|(?i:(?=n't\b)|(?<=\w)(?='(?:[smd]|ll|re|ve)\b)|(?<=\bcan)(?=not\b))"
)
_SENTENCE_END = re.compile(
    r"""(?:(?<![\w.'’-])(?P<word>[\w'’-]++(?:\.[\w-]++)*+))?(?P<stop>[.?!]++)(?!\s*+["'’”)\]}]++\s*+\Z)"""
    r"""(?:["'’”)\]}]++(?=\s|--|\Z)|(?=[\s"'‘’“”()\[\]{}*;:@]))(?=\s*+(?P<next>\w+|\S))"""
)
_CHINESE_SENTENCE_END = re.compile(r"[。！？!?]|(?<![\dA-Za-z.])\.(?![\d.])|(?<=[a-z]{2})\.(?=\s+[A-Z])|…(?=[”」]?\n)")
_ABBREVIATION = re.compile(
    r"(?i)mrs?|ms|dr|prof|st|jr|sr|gen|col|lt|sen|rep|inc|corp|co|ltd|bros|vs|ft|ave|[ap]\.m|u\.[skn]|u\.s\.a|d\.c|ph\.d"
    r"|jan|feb|aug|sept?|oct|nov|dec"
)
_OPENS_SENTENCES = re.compile("The|This|These|There|It|He|They|In|But|However|If|When|While|Many|Some|Most")


def is_chinese(text: str) -> bool:
    """Not where it only quotes some Chinese, nor where it is Japanese."""
    characters = len(re.findall(f"[{HAN}]", text))
    return characters > len(re.findall(rf"[^\W\d{UNSPACED}]+", text)) and not is_japanese(text)


def is_japanese(text: str) -> bool:
    return 5 * len(re.findall(f"[{KANA}]", text)) > count_words(text)


@cache
def detectors() -> DetectorFactory:
    factory = DetectorFactory()
    # The detector draws samples of the text, and adds up its languages in the order of their loading.
    factory.set_seed(0)
    factory.load_json_profile([path.read_text("utf-8") for path in sorted(Path(PROFILES_DIRECTORY).iterdir())])
    return factory


def language_of(text: str) -> str:
    """Its ISO 639-1 code, or "?" for a text without letters."""
    if is_chinese(text):  # langdetect often takes Chinese for Korean.
        return "zh"
    detector = detectors().create()
    detector.append(text)
    try:
        return str(detector.detect()).partition("-")[0]
    except LangDetectException:
        return "?"


def count_words(text: str) -> int:
    """A Chinese character counts as a word, and punctuation as nothing."""
    return len(_WORD.findall(text))


def count_capital_words(text: str) -> int:
    """WELL-KNOWN is one word and DON'T is two, as in the Penn Treebank."""
    return sum(map(str.isupper, _BETWEEN_TOKENS.split(text)))


def count_sentences(text: str) -> int:
    if is_chinese(text) or is_japanese(text):
        return sum(bool(_WORD.search(part)) for part in _CHINESE_SENTENCE_END.split(text))
    return 1 + sum(_ends_sentence(end["word"] or "", end["stop"], end["next"]) for end in _SENTENCE_END.finditer(text))


def _ends_sentence(word: str, stop: str, following: str) -> bool:
    if not stop.endswith("."):
        return True
    if stop.endswith("..") or _ABBREVIATION.fullmatch(word):
        return bool(_OPENS_SENTENCES.fullmatch(following))
    goes_on = following[0].islower() or following in ";:,.!?"
    if len(word) == 1 and word.isalpha():
        return not (goes_on or following[0].isupper())
    return not (goes_on and word.replace(".", "").isdecimal())
