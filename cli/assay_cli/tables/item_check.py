"""A check of items in the terminal."""

import re
from collections import Counter

from rich.console import Console

from assay.kinds import in_order
from assay.readers.checking import ItemCheck, Kind, Problem, Severity
from assay.readers.column_use import described
from assay_cli.tables.grid import Grid, print_grid, print_notes
from assay_cli.tables.text import safe

_OF_A_KIND = 10
_GROUPS = 40
_THEMES = 100
_PARTICULARS = re.compile(r'".*"|\d+|\b[A-Z]\b')
_STYLES = {Severity.ERROR: "red", Severity.WARNING: "yellow"}


def print_item_check(check: ItemCheck, console: Console) -> None:
    def line(text: str, style: str = "") -> None:
        console.print(safe(text), style=style, soft_wrap=True)

    groups = _grouped(check.problems)
    for group in groups[:_GROUPS]:
        severity = group[0].severity
        for problem in group[:_OF_A_KIND]:
            line(f"{severity.capitalize()}: {problem}", _STYLES[severity])
        if len(group) > _OF_A_KIND:
            line(f"  and {len(group) - _OF_A_KIND:,} more like these, the last at {group[-1].place}.", "dim")
    if hidden := len(check.problems) - sum(min(len(group), _OF_A_KIND) for group in groups[:_GROUPS]):
        line(f"{_counted(hidden, 'problem')} not shown. --json lists them all.", "dim")
    if check.items:
        legend = f"The first {_THEMES} of {len(check.counts):,} themes." if len(check.counts) > _THEMES else ""
        print_grid(console, "Items by theme and type", _table(check), legend=legend)
    print_notes(console, [*described(check.columns), *check.notices])
    console.print()
    totals = ((check.items, "item"), (check.errors, "error"), (check.warnings, "warning"))
    line(", ".join(_counted(*total) for total in totals) + ".", "bold")


def _grouped(problems: list[Problem]) -> list[list[Problem]]:
    """Errors first. Unread rows are alike if their messages open alike, but for the values that they quote."""
    groups: dict[tuple[str, ...], list[Problem]] = {}
    for problem in problems:
        cause = _PARTICULARS.sub("", problem.message[:1000]).split()[:7] if problem.kind == Kind.BAD_ROW else []
        groups.setdefault((problem.severity, problem.kind, *cause), []).append(problem)
    return sorted(groups.values(), key=lambda group: group[0].severity != Severity.ERROR)


def _table(check: ItemCheck) -> Grid:
    totals = sum(map(Counter, check.counts.values()), Counter[str]())
    kinds = in_order(set(totals))
    lines = [*list(check.counts.items())[:_THEMES], ("All", totals)]
    rows = [[f"{types.get(kind, 0):,}" for kind in kinds] + [f"{sum(types.values()):,}"] for _, types in lines]
    return Grid("Theme", [safe(theme).plain for theme, _ in lines], [*kinds, "All"], rows)


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
