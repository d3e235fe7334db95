"""Blocks from Markdown, without its markup, front matter and blocks of code."""

import html
import re
from collections.abc import Iterator
from pathlib import Path

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from assay.authoring.documents.blocks import PICTURE, Block, table_row, unwrapped
from assay.authoring.documents.text import text_lines
from assay.encoding import Notice
from assay.readers.workbook.text import LOWERED, RAISED, flattened

# To Markdown, the stars of 2*3*4 are emphasis and the backslash of \( an escape.
_FORMULA = re.compile(
    r"\$\$[^$]{1,2000}\$\$|\$[^$\s][^$]{0,500}(?<!\s)\$(?!\d)|\\\(.{1,500}?\\\)|\\\[\s.{1,2000}?\\\]"
    r"|(?<=[A-Za-z0-9)])\*(?=[A-Za-z0-9(])|(?<=\d)\*\*(?=\d)",
    re.DOTALL,
)
_TAG = re.compile(r"<(/?)([A-Za-z][A-Za-z0-9]*)\b[^<>]*>")
_SCRIPTS = {"sup": RAISED, "sub": LOWERED}
# Any other tag, as in List<T>, is text.
_BREAKS = {"br": "\n", "p": "\n", "div": "\n", "li": "\n", "tr": "\n", "td": " | ", "th": " | "}
_SILENT = re.compile(
    r"[abiu]|h\d|em|strong|span|font|center|mark|code|kbd|img|table|t(?:head|body)|[ou]l|details|summary"
)
# Markdown leaves these in place after Chinese punctuation.
_LEFT_BOLD = re.compile(r"\*\*([^*]{1,200}[。，：；！？）”])\*\*")


def read_blocks(path: Path, shown: str, notice: Notice) -> Iterator[Block]:
    # Chinese paragraphs are often indented, and would be taken for code.
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"]).disable("code")
    parser.inline.ruler.before("escape", "formula", _formula)
    tokens = parser.parse("\n".join(_without_front_matter(text_lines(path, shown, notice))))
    headings: list[str] = []
    cells: list[str] = []
    first = last = 1
    for before, token in zip([*tokens[:1], *tokens], tokens, strict=False):
        if token.map:
            first, last = token.map[0] + 1, token.map[1]
        if token.type == "inline":
            text = _text(token.children or [])
            if before.type in ("th_open", "td_open"):
                cells.append(text)
            elif text.replace(PICTURE, "").strip():
                yield Block(text, first, last, before.type == "heading_open")
        elif token.type == "thead_close":
            headings, cells = cells, []
        elif token.type == "tr_close" and before.type == "td_close":
            yield Block(table_row(headings, cells), first, last)
            cells = []
        elif token.type == "fence" and token.info.strip() == "math":
            yield Block(f"$${token.content.strip()}$$", first, last)
        elif token.type == "html_block" and not re.match(r"\s*<(?:script|style|pre)\b", token.content, re.IGNORECASE):
            yield Block(_html_text(token.content), first, last)
    if code := sum(token.type == "fence" and token.info.strip() != "math" for token in tokens):
        notice(f"{shown}: blocks of code left out: {code}.")


def _without_front_matter(lines: list[str]) -> list[str]:
    """Blanked, so that the lines keep their numbers."""
    if len(lines) > 2 and (fence := lines[0].rstrip()) in ("---", "+++") and re.match(r"[\w-]+\s*[:=]", lines[1]):
        end = next((n for n in range(1, len(lines)) if lines[n].rstrip() in (fence, "...")), -1) + 1
        return [""] * end + lines[end:]
    return lines


def _formula(state: StateInline, silent: bool) -> bool:
    if not (found := _FORMULA.match(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        state.pending += found[0]
    state.pos = found.end()
    return True


def _html_text(source: str) -> str:
    visible = "".join(part.partition("-->")[2] if n else part for n, part in enumerate(source.split("<!--")))
    tokens = [
        Token("html_inline", "", 0, content=part)
        if _TAG.fullmatch(part)
        else Token("text", "", 0, content=html.unescape(part))
        for part in re.split(r"(<[^<>]*>)", visible)
    ]
    return _text(tokens)


def _text(tokens: list[Token]) -> str:
    runs: list[tuple[str, int | None]] = []
    font, struck = 0, False
    for token in tokens:
        text = token.content
        if token.type in ("s_open", "s_close"):
            struck = token.type == "s_open"
        elif token.type in ("softbreak", "hardbreak"):
            text = "\n"
        elif token.type == "image":
            text = PICTURE
        elif token.type == "html_inline":
            tag = _TAG.fullmatch(text)
            closes, name = (bool(tag[1]), tag[2].lower()) if tag else (False, "")
            if name in _SCRIPTS:
                text, font = "", 0 if closes else _SCRIPTS[name]
            elif name in ("del", "s"):
                text, struck = "", not closes
            elif name in _BREAKS:
                text = _BREAKS[name] if closes or name == "br" else ""
            elif not tag or _SILENT.fullmatch(name):
                text = ""
        if not struck:
            runs.append((text, font))
    return _LEFT_BOLD.sub(r"\1", unwrapped(flattened(runs, 0)[0].split("\n")))
