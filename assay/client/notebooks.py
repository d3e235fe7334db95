"""How results show in Jupyter and IPython. They stay protobuf messages, whose classes gain the display methods."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from hashlib import blake2b
from html import escape
from typing import TYPE_CHECKING, Any

from cachetools import LRUCache

from assay.domain.text import printable
from assay.errors import AssayError
from assay.rpc.methods import Call
from assay.v1.analytics_pb2 import Report
from assay.v1.boards_pb2 import Board
from assay.v1.comparisons_pb2 import Comparison
from assay.v1.runs_pb2 import Run

if TYPE_CHECKING:
    from assay.reporting.tables.table import Table

Blocks = Iterator["Table | str"]

_MOST_ROWS = 60
# By the report's digest, as a message can hold nothing but its fields.
_findings: LRUCache[bytes, list[str]] = LRUCache(256)


def keep_findings(call: Call, run: str, models: Sequence[str], report: Report) -> None:
    """Findings take further calls, and the client may be closed by the time that the report is shown."""
    if not getattr(sys.modules.get("IPython"), "get_ipython", lambda: None)() or _digest(report) in _findings:
        return
    from assay.reporting.findings import findings
    from assay.reporting.results import Results
    from assay.reporting.standalone.preview import words

    with suppress(AssayError):
        results = Results(call, run, report.grading, models)
        _findings[_digest(report)] = [
            f"{words(one['title'])}: {' '.join(map(words, one['lines']))}"
            for one in findings(call, report, results.profile, results.portfolio)
        ]


def _digest(report: Report) -> bytes:
    return blake2b(report.SerializeToString(deterministic=True)).digest()


def _report(report: Report) -> Blocks:
    from assay.reporting.tables import columns, scores
    from assay.reporting.tables.wording import in_words

    state = report.progress.state
    yield f"Run {report.run}: {report.items:,} items, judge {report.judge}." + f" It is {state}." * (
        state != "complete"
    )
    if not report.benchmark.keyless:
        yield from map(in_words, (scores.leaderboard(report), *columns.in_full(report)))
    yield from _findings.get(_digest(report)) or (*scores.scoring(report), *scores.caveats(report), *report.notes)


def _run(run: Run) -> Blocks:
    from assay.domain.money import money
    from assay.reporting.tables import figures as f
    from assay.reporting.tables.table import Table

    progress, models = run.progress, ", ".join(f.model_name(one, one in run.simulated_models) for one in run.models)
    yield f"Run {run.name}: {f.counted(run.items, 'item')}, for {models}."
    if run.HasField("estimate"):
        named = [(one.name, one) for one in run.estimate.models]
        named += [(f"{one.name} (judge)", one) for one in run.estimate.judges]
        rows = (
            [
                name,
                *map(f.count, (one.calls, one.prompt_tokens, one.completion_tokens)),
                f.cost(one.cost) if one.HasField("cost") else "unknown",
            ]
            for name, one in named
        )
        yield "This is a dry run. Nothing was stored and nothing was called."
        heads = ["Model", "Calls", "Prompt tokens", "Reply tokens", "Cost"]
        yield Table("Calls still needed", heads, rows, run.estimate.assumptions)
        return
    scored = max(0, progress.scored - progress.failed)
    spent = f" Spent {money(progress.spent)}." * progress.HasField("spent")
    yield f"It is {progress.state}: {scored:,} of {progress.total:,} answers scored, {progress.failed:,} failed.{spent}"
    yield from (*progress.problems, *progress.notices)


def _board(board: Board) -> Blocks:
    from assay.reporting.tables import boards
    from assay.reporting.tables.wording import in_words

    yield from (in_words(boards.standings(board)), boards.left_out(board))
    yield from board.notes


def _comparison(comparison: Comparison) -> Blocks:
    from assay.reporting.tables import comparisons

    yield comparisons.heading(comparison)
    yield comparisons.tests(comparison)
    yield from comparison.notes
    if len(comparison.pairs) < comparison.total_pairs:
        yield f"These are the first {len(comparison.pairs):,} of {comparison.total_pairs:,} pairs."


def _shown(blocks: Blocks, line: Callable[[str], str], grid: Callable[["Table"], str]) -> Iterator[str]:
    for block in blocks:
        if isinstance(block, str):
            yield line(printable(block))
        elif block:
            more = len(block.rows) - _MOST_ROWS
            del block.rows[_MOST_ROWS:]
            yield grid(block)
            if notes := [f"{more:,} more rows are not shown."] * (more > 0) + block.notes:
                yield line(printable(" ".join(notes)))


def _html_grid(table: "Table") -> str:
    sides = ["right" if numeric else "left" for numeric in table.numeric()]

    def row(texts: list[str], tag: str) -> str:
        cells = zip(sides, map(escape, map(printable, texts)), strict=True)
        return "<tr>" + "".join(f'<{tag} style="text-align:{side}">{text}</{tag}>' for side, text in cells) + "</tr>"

    head, *rows = table.texts()
    body = "".join(row(texts, "td") for texts in rows)
    caption = f'<caption style="caption-side:top;text-align:left"><b>{escape(printable(table.title))}</b></caption>'
    return f"<table>{caption}<thead>{row(head, 'th')}</thead><tbody>{body}</tbody></table>"


def _text_grid(table: "Table") -> str:
    from rich.cells import cell_len, set_cell_size

    rows = [list(map(printable, row)) for row in table.texts()]
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    return "\n".join([printable(table.title), *("  ".join(map(set_cell_size, row, widths)).rstrip() for row in rows)])


def _show_as(kind: Any, blocks: Callable[[Any], Blocks]) -> None:
    def html(message: Any) -> str:
        body = "".join(_shown(blocks(message), lambda text: f"<p>{escape(text)}</p>", _html_grid))
        # Without these classes, Jupyter would set the text between two dollar signs as a formula.
        return f'<div class="tex2jax_ignore mathjax_ignore">{body}</div>'

    def pretty(message: Any, printer: Any, _cycle: bool) -> None:
        printer.text("\n".join(_shown(blocks(message), str, _text_grid)))

    kind._repr_html_, kind._repr_pretty_ = html, pretty


_show_as(Report, _report)
_show_as(Run, _run)
_show_as(Board, _board)
_show_as(Comparison, _comparison)
