"""The findings and the leaderboard as plain HTML, for a reader whose viewer runs no scripts."""

from collections.abc import Iterator
from html import escape
from typing import Any

from assay.reporting.tables import table_of
from assay.reporting.tables.figures import group_name, type_name
from assay.reporting.tables.table import Table, translator


def preview(view_model: dict[str, Any], language: str) -> str:
    t = translator(language)
    charts = t(
        "The charts and the other tables appear when a browser opens this file with scripts allowed.",
        "用允许脚本的浏览器打开此文件，即可看到图表和其余表格。",
    )
    parts = [f"<h1>{escape(view_model['report']['run'])}</h1>", f'<p class="faint">{charts}</p>']
    parts += [f"<h2>{t('Findings', '主要发现')}</h2>", '<dl class="findings">']
    for finding in view_model["findings"]:
        lines = "".join(f"<p>{_sentence(line, language)}</p>" for line in finding["lines"])
        parts.append(f"<div><dt>{_sentence(finding['title'], language)}</dt><dd>{lines}</dd></div>")
    parts.append("</dl>")
    if leaderboard := table_of(view_model, "leaderboard", language):
        parts += _table(leaderboard)
    return "\n".join(['<main class="preview">', *parts, "</main>"])


def _sentence(phrase: dict[str, list[dict[str, Any]]], language: str) -> str:
    def written(part: dict[str, Any]) -> str:
        if "name" in part:
            name = type_name if part["kind"] == "capability" else group_name
            return f"<bdi>{escape(name(part['name'], translator(language)))}</bdi>"
        return escape(part["note"] if "note" in part else part["text"].replace("`", ""))

    return "".join(map(written, phrase[language]))


def _table(table: Table) -> Iterator[str]:
    def row(tag: str, cells: list[str]) -> str:
        figures = "".join(f'<{tag} class="number">{escape(cell)}</{tag}>' for cell in cells[1:])
        return f"<tr><{tag}>{escape(cells[0])}</{tag}>{figures}</tr>"

    yield f'<h2>{escape(table.title)}</h2><div class="scrolls"><table>{row("th", table.heads)}'
    yield from (row("td", cells) for cells in table.rows)
    yield f'</table></div><p class="faint">{escape(" ".join(table.notes))}</p>'
