"""Reduce a reply's typography to one spelling, so that each cue is written once."""

import re
import unicodedata

# Only these ranges are folded: NFKC as a whole would turn 10³ into 103.
_VARIANT = re.compile("[\uff01-\uff5e\u3000\u00a0\u2f00-\u2fd5\u249c-\u24e9\U0001d400-\U0001d6a3]+")
_LOOKS_LIKE = dict(zip("АВСЕНІЈТΑΒΕΗΙΤ", "ABCEHIJTABEHIT", strict=True))
_LOOK_ALIKE = re.compile(f"[{''.join(_LOOKS_LIKE)}](?<![\u0370-\u04ff].)(?![\u0370-\u04ff])")
_SPELLINGS = str.maketrans("’“”選項確為錯誤對說應", '\'""选项确为错误对说应', "\r\ufe0f")
EMOJI = re.compile("[\U0001f300-\U0001faff➡⭐]+")
_STYLE = re.compile(r"\\(?:text(?:bf|it|rm|sf|tt)?|math(?:rm|bf|it|sf)|bf|underline) ?\{([^{}]{0,300})\}")
_MARKUP = re.compile(r"[*$`]+|__+|\\[()\[\]]|\\(?:left|right|displaystyle)\b|</?(?:b|i|u|em|strong|code)>")
_GAP = re.compile(r"\\[ ,;!]|\\q?quad|\t")
_SPACES = re.compile("  +")
_BREAK = re.compile(r"<br ?/?>|</?p>")


def plain(text: str) -> str:
    """The text in half-width characters, without Markdown or LaTeX styling."""
    if not text.isascii():
        text = _VARIANT.sub(lambda run: unicodedata.normalize("NFKC", run[0]), text)
        text = _LOOK_ALIKE.sub(lambda letter: _LOOKS_LIKE[letter[0]], text)
        text = EMOJI.sub(" ", text)
    text = text.translate(_SPELLINGS)
    if "\\" in text:
        text = _GAP.sub(" ", _STYLE.sub(r"\1", _STYLE.sub(r"\1", text)))
    return _SPACES.sub(" ", _MARKUP.sub("", _BREAK.sub("\n", text)).replace("\t", " ")).strip()
