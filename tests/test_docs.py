"""The docs' links lead somewhere, and so do the paths by which the source names the docs."""

import re
import subprocess
from collections import Counter
from functools import cache
from pathlib import Path
from urllib.parse import unquote, urlsplit

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[1]
NAMED = re.compile(r"(?<![\w/.-])docs/[\w/-]+\.(?:md|png)(?:#[\w-]+)?")


def tracked(*patterns):
    listed = subprocess.check_output(["git", "ls-files", "-z", *patterns], cwd=ROOT, text=True)
    return [ROOT / name for name in listed.split("\0") if (ROOT / name).is_file()]


@cache
def tokens(page):
    return MarkdownIt("commonmark").enable("table").parse(page.read_text(encoding="utf-8"))


def links(page):
    inline = (child for token in tokens(page) for child in token.children or ())
    return [address for token in inline if (address := token.attrs.get("href") or token.attrs.get("src"))]


def anchors(page):
    """As GitHub names them."""
    seen = Counter()
    for opening, heading in zip(tokens(page), tokens(page)[1:], strict=False):
        if opening.type == "heading_open":
            text = "".join(child.content for child in heading.children)
            name = re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-")
            yield f"{name}-{seen[name]}" if seen[name] else name
            seen[name] += 1


def resolves(page, address):
    parts = urlsplit(address)
    if parts.scheme:
        return True
    target = page.parent / unquote(parts.path) if parts.path else page
    return target.exists() and (not parts.fragment or unquote(parts.fragment) in anchors(target))


def test_a_missing_file_or_heading_is_found(tmp_path):
    (page := tmp_path / "page.md").write_text(
        "# The page's `calls`\n# 方法\n# 方法\n```\n# Code\n[no link](gone.md)\n```\n"
        "[a](#the-pages-calls) [b](page.md#方法-1) [c](#code) ![d](gone.png)\n\n|a|\n|-|\n|[e](gone.md)|\n",
        encoding="utf-8",
    )
    assert [address for address in links(page) if not resolves(page, address)] == ["#code", "gone.png", "gone.md"]


def test_every_relative_link_and_anchor_resolves():
    found = [(page, address) for page in tracked("*.md") for address in links(page)]
    assert found
    assert [f"{page.relative_to(ROOT)}: {address}" for page, address in found if not resolves(page, address)] == []


def test_every_page_that_the_source_names_exists():
    found = [
        (file, address)
        for file in tracked(":!*.md", ":!*.png")
        for address in NAMED.findall(file.read_text(encoding="utf-8", errors="replace"))
    ]
    assert found
    assert [f"{file.relative_to(ROOT)}: {path}" for file, path in found if not resolves(ROOT / "README.md", path)] == []


def test_the_readme_lists_every_page():
    listed = {ROOT / urlsplit(address).path for address in links(ROOT / "README.md")}
    assert set(tracked("docs/*.md")) - listed == set()
