"""What `assay author` is doing, and what it made."""

import re
import shlex
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

from assay.authoring.author import Authored, Headway
from assay.authoring.estimate import Estimate
from assay.authoring.quotas import TYPES
from assay.authoring.review.decisions import REJECTED
from assay.domain.money import money
from assay.reporting.tables import figures as f
from assay.reporting.tables.table import Cell, Table
from assay_cli.tables.drawing import print_heading, print_line, print_table

_CALLS_TO_A_LINE = 25
_REASONS_SHOWN = 8
_PARTICULARS = re.compile(r' \(.*| "[^"]*"(?= is not elsewhere)|(?<=duplicate) of .*|(?<=in review):.*', re.DOTALL)


@contextmanager
def showing_headway(console: Console) -> Iterator[Callable[[Headway], None]]:
    columns = TextColumn("Authoring"), BarColumn(), TextColumn("{task.description}"), TimeElapsedColumn()
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("", total=None)

        def show(headway: Headway) -> None:
            note = f"{headway.items}/{headway.target} items, {headway.rejected} rejected, {headway.calls} calls"
            note += f", spent {money(headway.spent)}" if headway.spent else ""
            bar.update(task, description=note, total=headway.target, completed=headway.items)
            if bar.disable and not headway.calls % _CALLS_TO_A_LINE:
                console.print(note)

        yield show


def print_authored(authored: Authored, console: Console) -> None:
    rows: dict[str, list[Cell]] = {}
    for tally in authored.tallies:
        rows.setdefault(tally.theme, [Cell(tally.theme)]).append(Cell(f"{tally.items}/{tally.target}", figure=True))
    print_table(console, Table("Items, of their targets", ["Theme", *TYPES], rows.values()))
    reasons = Counter(_PARTICULARS.sub("", row["reason"]) for row in authored.rejected).most_common(_REASONS_SHOWN)
    if reasons:
        print_heading(console, "Commonest reasons for rejection")
        for reason, count in reasons:
            print_line(console, f"{count:>6}  {reason}")
    console.print()


def estimate_line(estimate: Estimate) -> str:
    if not estimate.calls:
        return "No call is needed."
    price = "The cost is unknown without prices" if estimate.cost is None else f"They cost {money(estimate.cost)}"
    return (
        f"About {f.counted(estimate.calls, 'call')} to make, with {estimate.prompt_tokens:,} prompt tokens and "
        f"{estimate.reply_tokens:,} reply tokens. {price}. Rejections and a thinking model's tokens add to this."
    )


def closing_lines(authored: Authored) -> Iterator[str]:
    spent = "" if authored.spent is None else f" Spent {money(authored.spent)} in all."
    yield f"Calls made: {authored.calls}. Stored replies used: {authored.reused}.{spent}"
    if not authored.written:
        yield f"{authored.path} has more items than this unfinished work, and was left as it is."
        return
    folder = authored.path.parent
    items = f.counted(len(authored.items), "item")
    yield f"{items} in {authored.path}, {len(authored.rejected)} in {folder / REJECTED}."
    if authored.problems:
        yield "The work is unfinished. The same command goes on from the stored replies."
    elif short := [f"{t.theme} {t.type} ({t.items} of {t.target})" for t in authored.tallies if t.items < t.target]:
        yield f"The text ran out short of these targets: {', '.join(short)}."
    if any(row["audit"] == "unaudited" for row in authored.items):
        yield f"The items are model-written and unaudited. To audit them: assay items review {shlex.quote(str(folder))}"
