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
from assay_cli.tables.figures import counted
from assay_cli.tables.grid import Grid, print_grid
from assay_cli.tables.runs import money
from assay_cli.tables.text import safe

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
    rows: dict[str, list[str]] = {}
    for tally in authored.tallies:
        rows.setdefault(tally.theme, []).append(f"{tally.items}/{tally.target}")
    labels = [safe(theme).plain for theme in rows]
    print_grid(console, "Items, of their targets", Grid("Theme", labels, TYPES, list(rows.values())))
    reasons = Counter(_PARTICULARS.sub("", row["reason"]) for row in authored.rejected).most_common(_REASONS_SHOWN)
    console.print()
    if reasons:
        console.print("Commonest reasons for rejection", style="bold")
        for reason, count in reasons:
            console.print(safe(f"{count:>6}  {reason}"), soft_wrap=True)
        console.print()


def estimate_line(estimate: Estimate) -> str:
    if not estimate.calls:
        return "No call is needed."
    price = "The cost is unknown without prices" if estimate.cost is None else f"They cost {money(estimate.cost)}"
    return (
        f"About {counted(estimate.calls, 'call')} to make, with {estimate.prompt_tokens:,} prompt tokens and "
        f"{estimate.reply_tokens:,} reply tokens. {price}. Rejections and a thinking model's tokens add to this."
    )


def closing_lines(authored: Authored) -> Iterator[str]:
    spent = "" if authored.spent is None else f" Spent {money(authored.spent)} in all."
    yield f"Calls made: {authored.calls}. Stored replies used: {authored.reused}.{spent}"
    if not authored.written:
        yield f"{authored.path} has more items than this unfinished work, and was left as it is."
        return
    folder = authored.path.parent
    yield f"{counted(len(authored.items), 'item')} in {authored.path}, {len(authored.rejected)} in {folder / REJECTED}."
    if authored.problems:
        yield "The work is unfinished. The same command goes on from the stored replies."
    elif short := [f"{t.theme} {t.type} ({t.items} of {t.target})" for t in authored.tallies if t.items < t.target]:
        yield f"The text ran out short of these targets: {', '.join(short)}."
    if any(row["audit"] == "unaudited" for row in authored.items):
        yield f"The items are model-written and unaudited. To audit them: assay items review {shlex.quote(str(folder))}"
