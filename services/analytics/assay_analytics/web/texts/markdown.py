"""A reply's Markdown as nodes, in a dialect that hides nothing but the markup itself.

markdown-it finds the blocks. HTML, links, pictures, quotes, escapes and underscores are not markup here, since they
would swallow `<answer>`, `a[i](x)`, `> 5` and `____`. Emphasis is stricter than CommonMark's, which takes `2*3*4`.
"""

import re
from collections.abc import Iterator

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from assay_analytics.web.texts.spans import MarkedText, Node

_BLOCKS = MarkdownIt("zero").enable(["fence", "heading", "hr", "list", "table"]).disable("inline")
_MASK = "\ufffc"
# Not "# of apples", a comment above its code, or the "#### 18" that ends a reply.
_HEADING = r"^(?:#{2,6}(?= .*\n\s*\S)|#(?= .*\n *\n\s*\S))(?= +[^a-z\s])(?=.*[^\W\d_])"
_NOT_MARKUP = re.compile(rf"({_HEADING})|[#_\0]|\\[*`|]", re.MULTILINE)
_INLINE = re.compile(
    r"(?<!`)(?P<ticks>`{1,3})(?P<code>[^`\n]+)(?P=ticks)(?!`)"
    r"|(?<![A-Za-z0-9*)\]])(?P<stars>\*{2,3})(?![\s*])(?P<strong>(?:(?!\*\*).){1,1000}?)(?<!\s)(?P=stars)"
    r"(?:(?<=[:：.。]\*\*)|(?![A-Za-z0-9*(]))"
    r"|(?<![^\s(，。：])\*(?P<em>[^\W\d][^*\n]{0,1000})(?<![\s,])\*(?![^\s.,:;!?)，。：])"
)
_RULE = re.compile(r"[\s|`~]*[-*:][-*:| \t]*")
_ONLY_MARKUP = re.compile(r"[\s|#`~]*")


class _HiddenTextError(Exception):
    """As when a table's row has more cells than its head."""


def rendered(text: MarkedText) -> list[Node]:
    return list(_Renderer(text).document())


def _masked(text: MarkedText) -> str:
    """Of the same length, without the characters that must not be taken for markup."""
    characters = list(text.text.replace("\r", " "))
    for formula in text.formulas:
        characters[formula.start : formula.end] = _MASK * (formula.end - formula.start)
    return _NOT_MARKUP.sub(lambda found: found[1] or _MASK * len(found[0]), "".join(characters))


class _Renderer:
    """Tokens know only their lines, so it follows them through the text to learn their places."""

    def __init__(self, text: MarkedText) -> None:
        self._text, self._masked, self._place = text, _masked(text), 0
        self._lines = [0, *(found.end() for found in re.finditer("\n", self._masked)), len(self._masked)]

    def document(self) -> Iterator[Node]:
        blocks = SyntaxTreeNode(_BLOCKS.parse(self._masked)).children
        if all(block.type == "paragraph" for block in blocks):
            yield from self._inline(0, len(self._masked))
            return
        starts = [self._lines[block.map[0]] for block in blocks if block.map]
        for block, start, end in zip(blocks, starts, [*starts[1:], len(self._masked)], strict=True):
            self._place = start
            try:
                node = self._block(block, 0)
                self._skip_to(end)
            except _HiddenTextError:
                node = ["p", {}, *self._text.typeset(start, start + len(self._masked[start:end].rstrip()))]
            yield node

    def _block(self, block: SyntaxTreeNode, margin: int) -> Node:
        """`margin` is the column at which the text of the enclosing list item starts."""
        match block.type:
            case "list_item":
                # As written: a browser would renumber the items, and turn the minus of "- 5" into a bullet.
                start, end = self._take(block.info + block.markup)
                marker = ["•"] if block.markup == "*" else self._text.written(start, end)
                inner = (self._block(child, self._column(end) + 1) for child in block.children)
                return ["li", {}, ["span", {}, *marker], ["div", {}, *inner]]
            case "fence":
                self._take(block.markup)
                language = list(self._text.written(*self._take(block.info.strip())))
                code = self._each_line(block.content.removesuffix("\n"), margin, code=True)
                return ["figure", {}, ["figcaption", {}, *language], ["pre", {}, *code]]
            case "hr":
                self._skip_rule()
                return ["hr", {}]
            case "thead":
                head = self._block(block.children[0], margin)
                self._skip_rule()
                return ["thead", {}, head]
            case "paragraph" | "heading" | "th" | "td":
                content = self._each_line(block.children[0].content, margin if block.type == "paragraph" else None)
                return ["h5" if block.type == "heading" else block.tag, {}, *content]
        return [block.tag, {}, *(self._block(child, margin) for child in block.children)]

    def _each_line(self, content: str, margin: int | None, *, code: bool = False) -> Iterator[Node]:
        for number, line in enumerate(content.split("\n")):
            start, end = self._take(line.strip())
            if number:
                yield "\n"
            if margin is not None and start < end:
                indent = self._masked[start - self._column(start) + margin : start]
                start -= len(indent) if indent.isspace() else 0
            yield from self._text.written(start, end) if code else self._inline(start, end)

    def _inline(self, start: int, end: int) -> Iterator[Node]:
        for found in _INLINE.finditer(self._masked, start, end):
            tag = found.lastgroup or ""
            yield from self._text.typeset(start, found.start())
            yield [tag, {}, *(self._text.written if tag == "code" else self._inline)(*found.span(tag))]
            start = found.end()
        yield from self._text.typeset(start, end)

    def _column(self, place: int) -> int:
        return place - self._masked.rfind("\n", 0, place) - 1

    def _take(self, content: str) -> tuple[int, int]:
        start = self._masked.find(content, self._place)
        self._skip_to(start)
        self._place += len(content)
        return start, self._place

    def _skip_to(self, place: int) -> None:
        if place < self._place or not _ONLY_MARKUP.fullmatch(self._masked, self._place, place):
            raise _HiddenTextError
        self._place = place

    def _skip_rule(self) -> None:
        """Passes a rule, or the line under a table's head."""
        if rule := _RULE.match(self._masked, self._place):
            self._place = rule.end()
