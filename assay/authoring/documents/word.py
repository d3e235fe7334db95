"""Blocks from DOCX, as it reads with its tracked changes accepted."""

import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import docx

from assay.authoring.documents.blocks import (
    EQUATION,
    GAPS,
    PICTURE,
    UNPACKED_BYTES,
    Block,
    table_row,
    too_large,
    unwrapped,
)
from assay.domain.limits import MB
from assay.encoding import Notice
from assay.errors import InputError
from assay.readers.workbook.text import LOWERED, RAISED, SYMBOL, flattened

XML_BYTES = 50 * MB

_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
# Deleted text, a second rendering of a drawing, pronunciation guides, and properties.
_UNREAD = frozenset({"del", "moveFrom", "Fallback", "rt", "pPr", "rPr", "sdtPr"})
_CHARACTERS = {"tab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-", "oMath": EQUATION, "object": EQUATION}
_HEADING_STYLE = re.compile(r"heading \d|title|标题", re.IGNORECASE)
_OFF = ("0", "false", "off")
# Of a cell that is repeated in other rows.
_CELL_CHARACTERS = 200

Element = Any


def read_blocks(path: Path, shown: str, notice: Notice) -> Iterator[Block]:
    document = _opened(path, shown)
    reader = _Reader(document.styles.element)
    body = document.element.body
    blocks = list(reader.blocks(body))
    if places := [str(block.first) for block in blocks if any(gap in block.text for gap in GAPS)]:
        notice(
            f"{shown}: equations and pictures are not read, and stand as {EQUATION} or {PICTURE} in paragraph "
            f"{', '.join(places[:10])}{' and more' * (len(places) > 10)}. Retype those that matter as text."
        )
    if next(body.iter(f"{_W}ins", f"{_W}del", f"{_W}moveTo"), None) is not None:
        notice(f"{shown}: it has tracked changes, and is read as if all were accepted.")
    if next(body.iter(f"{_W}txbxContent", f"{_W}footnoteReference", f"{_W}endnoteReference"), None) is not None:
        notice(f"{shown}: its text boxes, footnotes and endnotes are left out.")
    yield from (block for block in blocks if block.text.replace(EQUATION, "").replace(PICTURE, "").strip())


def _opened(path: Path, shown: str) -> Any:
    with path.open("rb") as file:
        if file.read(4) == b"\xd0\xcf\x11\xe0":
            raise InputError(f"{shown}: it has a password, or is in Word's old format. Save it as .docx without one.")
        try:
            parts = zipfile.ZipFile(file).infolist()
            # zipfile reads no further than a part's stated size, so a false one gains nothing.
            markup = sum(part.file_size for part in parts if part.filename.lower().endswith((".xml", ".rels")))
            if markup > XML_BYTES or sum(part.file_size for part in parts) > UNPACKED_BYTES:
                raise too_large(shown, f"it unpacks to over {UNPACKED_BYTES // MB} MB, or {XML_BYTES // MB} MB of XML")
            return docx.Document(file)
        except InputError:
            raise
        # The zip, XML and DOCX layers each have errors of their own.
        except Exception:
            raise InputError(f"{shown}: it is damaged, or is no Word document. Save it again as .docx.") from None


def _name(element: Element) -> str:
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def _value(element: Element, path: str, attribute: str = "val") -> str | None:
    """None if there is no such element, and empty if it lacks the attribute."""
    found = None if element is None else element.find("/".join(_W + step for step in path.split("/")))
    return None if found is None else str(found.get(_W + attribute, ""))


def _children(element: Element, *names: str) -> Iterator[Element]:
    """Through the wrappers that content controls and tracked changes put around them."""
    for child in element:
        if _name(child) in names:
            yield child
        elif _name(child) in ("sdt", "sdtContent", "customXml", "ins", "moveTo"):
            yield from _children(child, *names)


class _Reader:
    def __init__(self, styles: Element) -> None:
        self._styles = {style.get(f"{_W}styleId"): style for style in styles.iter(f"{_W}style")}
        self._number = 0

    def blocks(self, body: Element) -> Iterator[Block]:
        for child in _children(body, "p", "tbl"):
            if _name(child) == "tbl":
                yield from (self._block(row) for row in self._rows(child) if row)
                continue
            style = self._styles.get(_value(child, "pPr/pStyle"))
            name = _value(style, "name") or ""
            if (text := self._text(child)) and not name.lower().startswith("toc "):
                level = _value(child, "pPr/outlineLvl") or _value(style, "pPr/outlineLvl") or "9"
                yield self._block(text, is_heading=level != "9" or bool(_HEADING_STYLE.match(name)))

    def _block(self, text: str, *, is_heading: bool = False) -> Block:
        self._number += 1
        return Block(text, self._number, self._number, is_heading)

    def _rows(self, table: Element) -> list[str]:
        rows: list[list[str]] = []
        for row in _children(table, "tr"):
            if _value(row, "trPr/del") is not None:
                continue
            cells = [""] * _count(_value(row, "trPr/gridBefore"), 0)
            for cell in _children(row, "tc"):
                continued = _value(cell, "tcPr/vMerge") in ("", "continue") and rows and len(cells) < len(rows[-1])
                text = (
                    rows[-1][len(cells)] if continued else " ".join(filter(None, map(self._text, cell.iter(f"{_W}p"))))
                )
                cells += [text[:_CELL_CHARACTERS] if continued else text]
                cells += [""] * (_count(_value(cell, "tcPr/gridSpan"), 1) - 1)
            rows.append(cells)
        # A first row is often no header, and its cells would then mislabel all the others.
        has_header = _value(table, "tr/trPr/tblHeader") not in (None, *_OFF)
        if len(rows) > 1 and has_header and all(0 < len(cell) <= _CELL_CHARACTERS for cell in rows[0]):
            return [table_row(rows[0], cells) for cells in rows[1:]]
        return [table_row([], cells) for cells in rows]

    def _text(self, paragraph: Element) -> str:
        return unwrapped(flattened(self._runs(paragraph, 0), 0)[0].split("\n"))

    def _runs(self, element: Element, font: int) -> Iterator[tuple[str, int]]:
        for child in element:
            name = _name(child)
            if name == "t":
                yield child.text or "", font
            elif name == "sym":
                code = child.get(f"{_W}char", "")
                known = child.get(f"{_W}font") == "Symbol" and re.fullmatch("(?i)[0f]0[0-9a-f]{2}", code)
                yield (chr(int(code, 16)), font | SYMBOL) if known else (PICTURE, 0)
            elif name in _CHARACTERS:
                yield _CHARACTERS[name], 0
            elif name in ("drawing", "pict"):
                # A floating picture is beside the sentence, not in it.
                if not any(_name(part) in ("anchor", "textbox") for part in child.iter()):
                    yield PICTURE, 0
            elif name == "r":
                if not any(self._trait(child, off) not in (None, *_OFF) for off in ("vanish", "strike", "dstrike")):
                    yield from self._runs(child, self._font(child))
            elif name not in _UNREAD:
                yield from self._runs(child, font)

    def _font(self, run: Element) -> int:
        script = {"superscript": RAISED, "subscript": LOWERED}.get(self._trait(run, "vertAlign") or "", 0)
        # Text raised by hand, in half-points. Less than two points only aligns it.
        if (
            not script
            and re.fullmatch(r"-?\d{1,4}", shift := self._trait(run, "position") or "")
            and abs(int(shift)) >= 4
        ):
            script = RAISED if int(shift) > 0 else LOWERED
        return script | (SYMBOL if _value(run, "rPr/rFonts", "ascii") == "Symbol" else 0)

    def _trait(self, run: Element, name: str) -> str | None:
        own = _value(run, f"rPr/{name}")
        return _value(self._styles.get(_value(run, "rPr/rStyle")), f"rPr/{name}") if own is None else own


def _count(value: str | None, default: int) -> int:
    return int(value) if value and re.fullmatch("[0-9]{1,2}", value) else default
