"""Formatted text as plain text that still says the same."""

import re
from collections.abc import Iterable
from itertools import groupby

# A font is the sum of those of its traits that change the meaning.
RAISED, LOWERED, STRUCK, SYMBOL = 1, 2, 4, 8

_ESCAPES = re.compile(r"(?:_x[0-9A-Fa-f]{4}_)+")
_LINE_END = re.compile(r"\r+\n?")
# Only the characters that the judge reads as raised or lowered. It would flatten others, such as ˣ.
_SCRIPTS = {
    RAISED: ("^", dict(zip("0123456789+-−–＋－n", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁺⁻ⁿ", strict=True))),
    LOWERED: ("_", dict(zip("0123456789n", "₀₁₂₃₄₅₆₇₈₉ₙ", strict=True))),
}
_ALREADY_SET = frozenset("⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻ⁿ₀₁₂₃₄₅₆₇₈₉ₙ°º′″®™©℃")
_SYMBOLS = dict(
    zip(
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ£¥«¬®°±³´¶¸¹º»Öå×ò",
        "αβχδεφγηιϕκλμνοπθρστυϖωξψζΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ≤∞↔←→°±≥×∂÷≠≡≈√∑⋅∫",
        strict=True,
    )
)
# Office stores the Symbol font's characters either as they are typed or in a private range.
_GREEK = {ord(key) + shift: value for key, value in _SYMBOLS.items() for shift in (0, 0xF000)}


def unescaped(text: str) -> str:
    if "_x" in text:
        text = _ESCAPES.sub(_characters, text)
    return _LINE_END.sub("\n", text) if "\r" in text else text


def _characters(escapes: re.Match[str]) -> str:
    return bytes.fromhex(escapes[0].replace("_x", "").replace("_", "")).decode("utf-16-be", "surrogatepass")


def flattened(runs: Iterable[tuple[str, int | None]], cell_font: int) -> tuple[str, bool]:
    """The text, and whether any of it is struck through. A run whose font is None has the cell's."""
    pieces = []
    struck = False
    fonts = ((text, cell_font if font is None else font) for text, font in runs if text)
    for script, group in groupby(fonts, lambda run: run[1] & (RAISED | LOWERED)):
        parts = []
        for text, font in group:
            struck |= bool(font & STRUCK and text.strip())
            parts.append(text.translate(_GREEK) if font & SYMBOL else text)
        pieces.append(_scripted("".join(parts), script))
    return "".join(pieces), struck


def _scripted(text: str, script: int) -> str:
    core = text.strip()
    if script not in _SCRIPTS or not core:
        return text
    mark, characters = _SCRIPTS[script]
    if all(character in characters or character in _ALREADY_SET for character in core):
        return text.replace(core, "".join(characters.get(character, character) for character in core))
    return text.replace(core, f"{mark}{{{core}}}")
