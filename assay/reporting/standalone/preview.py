"""The findings and the leaderboard, or a board's table, as plain HTML, for a reader whose viewer runs no scripts."""

import re
from collections.abc import Iterator
from html import escape, unescape
from typing import Any

from assay.messages import msg, translate
from assay.reporting.tables.figures import group_name, type_name


def preview(view_model: dict[str, Any], language: str) -> str:
    notes = {text: said[language] for text, said in view_model["translations"]}
    heading = translate(msg("Findings"), language)
    parts = [f"<h2>{heading}</h2>", '<dl class="findings">']
    for finding in view_model["findings"]:
        lines = "".join(f"<p>{_sentence(line, language, notes)}</p>" for line in finding["lines"])
        parts.append(f"<div><dt>{_sentence(finding['title'], language, notes)}</dt><dd>{lines}</dd></div>")
    parts.append("</dl>")
    if leaderboard := view_model["page_tables"].get("leaderboard"):
        parts += _table(leaderboard[language])
    return _main(view_model["report"]["run"], parts, language)


def board_preview(name: str, tables: dict[str, Any], language: str) -> str:
    return _main(name, [line for table in tables.values() for line in _table(table[language])], language)


def _main(title: str, parts: list[str], language: str) -> str:
    charts = msg("The charts and the other tables appear when a browser opens this file with scripts allowed.")
    head = [f"<h1>{escape(title)}</h1>", f'<p class="faint">{translate(charts, language)}</p>']
    return "\n".join(['<main class="preview">', *head, *parts, "</main>"])


def words(phrase: dict[str, list[dict[str, Any]]]) -> str:
    """A finding's title or line, in English and without markup."""
    return unescape(re.sub("</?bdi>", "", _sentence(phrase, "en", {})))


def _sentence(phrase: dict[str, list[dict[str, Any]]], language: str, notes: dict[str, str]) -> str:
    def written(part: dict[str, Any]) -> str:
        if "name" in part:
            name = type_name if part["kind"] == "capability" else group_name
            return f"<bdi>{escape(translate(name(part['name']), language))}</bdi>"
        return escape(notes.get(part["note"], part["note"]) if "note" in part else part["text"])

    return "".join(map(written, phrase[language]))


def _table(table: dict[str, Any]) -> Iterator[str]:
    def row(tag: str, texts: list[str]) -> str:
        figures = "".join(f'<{tag} class="number">{escape(text)}</{tag}>' for text in texts[1:])
        return f"<tr><{tag}>{escape(texts[0])}</{tag}>{figures}</tr>"

    yield f'<h2>{escape(table["title"])}</h2><div class="scrolls"><table>{row("th", table["heads"])}'
    for cells in table["rows"]:
        yield row("td", [f"{cell['text']} {cell.get('detail', '')}".rstrip() for cell in cells])
    yield f'</table></div><p class="faint">{escape(" ".join(table["notes"]))}</p>'
