"""Reduce a reply's typography to one spelling, so that each cue is written once."""

import re
import unicodedata

from assay_judge.text.tracing import edited, replaced, respelt, rewrapped, stripped

# Only these ranges are folded: NFKC as a whole would turn 10³ into 103.
_VARIANT = re.compile("[\uff01-\uff5e\u3000\u00a0\u2f00-\u2fd5\u249c-\u24e9\U0001d400-\U0001d6a3]+")
_LOOKS_LIKE = dict(zip("АВСЕНІЈТΑΒΕΗΙΤ", "ABCEHIJTABEHIT", strict=True))
_LOOK_ALIKE = re.compile(f"[{''.join(_LOOKS_LIKE)}](?<![\u0370-\u04ff].)(?![\u0370-\u04ff])")
_SPELLINGS = str.maketrans("’“”選項確為錯誤對說應", '\'""选项确为错误对说应')
_UNSEEN = re.compile("[\r\ufe0f]")
EMOJI = re.compile("[\U0001f300-\U0001faff➡⭐]+")
_STYLE = re.compile(r"\\(?:text(?:bf|it|rm|sf|tt)?|math(?:rm|bf|it|sf)|bf|underline) ?\{([^{}]{0,300})\}")
_MARKUP = re.compile(r"[*$`]+|__+|\\[()\[\]]|\\(?:left|right|displaystyle)\b|</?(?:b|i|u|em|strong|code)>")
_GAP = re.compile(r"\\[ ,;!]|\\q?quad|\t")
_SPACES = re.compile("[ \t]{2,}|\t")
_BREAK = re.compile(r"<br ?/?>|</?p>")


def plain(text: str) -> str:
    """The text in half-width characters, without Markdown or LaTeX styling."""
    if text.isascii() and text.isalnum():
        return text
    if not text.isascii():
        text = replaced(_VARIANT, lambda run: unicodedata.normalize("NFKC", run[0]), text)
        text = replaced(_LOOK_ALIKE, lambda letter: _LOOKS_LIKE[letter[0]], text)
        text = replaced(EMOJI, " ", text)
        text = respelt(text, text.translate(_SPELLINGS))
    text = replaced(_UNSEEN, "", text)
    if "\\" in text:
        text = replaced(_GAP, " ", _unstyled(_unstyled(text)))
    text = replaced(_MARKUP, "", replaced(_BREAK, "\n", text))
    return stripped(replaced(_SPACES, " ", text))


def _unstyled(text: str) -> str:
    return edited(text, [edit for style in _STYLE.finditer(text) for edit in rewrapped(style, style.span(1))])
