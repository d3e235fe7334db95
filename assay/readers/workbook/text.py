"""Formatted text as plain text that still says the same."""

import re
from collections.abc import Iterable
from itertools import groupby

from assay.domain.limits import MB, ROW_CHARACTERS
from assay.readers.workbook.package import Attributes, ExcessError, Listener

# A font is the sum of those of its traits that change the meaning.
RAISED, LOWERED, STRUCK, SYMBOL = 1, 2, 4, 8
# Pairs of a text and its font, which is None where the cell's font applies.
Runs = list[tuple[str, int | None]]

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


def trait_of(element: str, attributes: Attributes) -> int:
    value = attributes.get("val", "")
    if element == "vertAlign":
        return {"superscript": RAISED, "subscript": LOWERED}.get(value, 0)
    if element == "strike":
        return 0 if value in ("0", "false") else STRUCK
    return SYMBOL if element in ("name", "rFont") and value == "Symbol" else 0


def unescaped(text: str) -> str:
    if "_x" in text:
        text = _ESCAPES.sub(_characters, text)
    return _LINE_END.sub("\n", text) if "\r" in text else text


def _characters(escapes: re.Match[str]) -> str:
    return bytes.fromhex(escapes[0].replace("_x", "").replace("_", "")).decode("utf-16-be", "surrogatepass")


def flattened(runs: Iterable[tuple[str, int | None]], cell_font: int) -> tuple[str, bool]:
    """The text, and whether any of it is struck through."""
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


class RichText(Listener):
    """Gathers one string, shared or inline."""

    def __init__(self) -> None:
        self._runs: Runs = []
        self._font: int | None = None
        self._phonetic = False
        self._size = 0

    def start(self, name: str, attributes: Attributes) -> None:
        if name == "rPr":
            self._font = 0
        elif name == "rPh":
            self._phonetic = True
        elif self._font is not None:
            self._font |= trait_of(name, attributes)

    def end(self, name: str, text: str) -> None:
        if name == "t" and not self._phonetic:
            # A run costs memory even when it is empty.
            self._size += len(text) + 64
            if self._size > ROW_CHARACTERS:
                raise ExcessError(f"a text is over {ROW_CHARACTERS // MB} MB long")
            self._runs.append((unescaped(text), self._font))
        elif name == "r":
            self._font = None
        elif name == "rPh":
            self._phonetic = False

    def take(self) -> str | Runs:
        runs, self._runs, self._size = self._runs, [], 0
        return runs[0][0] if len(runs) == 1 and runs[0][1] is None else runs
